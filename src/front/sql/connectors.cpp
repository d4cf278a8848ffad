// Translates Flink's connectors and formats into inputs, outputs and their options.

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "front/sql/record_formats.h"
#include "front/sql/remote_connectors.h"
#include "front/sql/table_options.h"
#include "io/connector/object_store.h"
#include "io/format/format.h"

namespace windrow {
namespace {

using sql::TableOptions;

/// Declares the type of a field, or those of its members.
void declare_field(Schema& schema, const std::string& name, const Type& type) {
  if (type.is(TypeId::kStruct)) {
    for (size_t i = 0; i < type.children.size(); ++i)
      declare_field(schema, name + "." + type.member_names[i], type.children[i]);
  } else if (type.is(TypeId::kTimestamp)) {
    // Flink too keeps the digits that a time has beyond its declared precision.
    schema.add(name, Type::instant());
  } else if (!type.is_nested() && !type.is(TypeId::kBinary) && !type.is(TypeId::kTimeOfDay)) {
    schema.add(name, type);
  }
}

/// The value that follows `name=` in a JAAS configuration, without its quotes.
std::optional<std::string> jaas_value(std::string_view config, std::string_view name) {
  const auto skip_to = [&](size_t at) {
    config = trim(config.substr(std::min(at, config.size())));
  };
  for (size_t equals = 0; (equals = config.find('=')) != config.npos;) {
    const bool is_wanted = trim(config.substr(0, equals)).ends_with(name);
    skip_to(equals + 1);
    const bool is_quoted = config.starts_with('"') || config.starts_with('\'');
    const std::string_view ends = is_quoted ? config.substr(0, 1) : " \t\r\n;";
    std::string value;
    size_t at = is_quoted ? 1 : 0;
    for (; at < config.size() && ends.find(config[at]) == ends.npos; ++at)
      value += config[at] == '\\' && at + 1 < config.size() ? config[++at] : config[at];
    if (is_wanted) return value;
    skip_to(at + 1);
  }
  return std::nullopt;
}

class AddressBuilder {
 public:
  AddressBuilder(const TableDefinition& table, Direction direction)
      : table_(table), options_(table), is_source_(direction == Direction::kInput) {}

  TableAddress build() {
    const std::string connector = options_.connector();
    if (is_source_) {
      options_.ignore({"sink.", "scan.parallelism", "scan.watermark.alignment.",
                       "scan.watermark.emit.strategy"});
      if (const auto idle = options_.duration("scan.watermark.idle-timeout"))
        set(opt::kIdle, *idle);
      declare_types();
    } else {
      options_.ignore({"scan.", "source.", "sink.parallelism"});
      refuse_unwritable_columns(connector);
    }
    if (connector == "filesystem") {
      filesystem();
    } else if (connector == "kafka") {
      kafka();
    } else if (is_source_) {
      TableOptions::refuse(*options_.find("connector"),
                           "this connector is only for INSERT; read 'filesystem' or 'kafka'");
    } else if (connector == "jdbc") {
      address_.paths = {sql::postgres_url_of(table_, options_)};
    } else if (connector == "http") {
      options_.choice("format", {"json"});
      json();
      sql::add_webhook(address_, options_);
    } else if (connector == "print") {
      options_.ignore({"print-identifier"});
      address_.paths = {options_.is_on("standard-error") ? "/dev/stderr" : "-"};
    } else {
      address_.discards = true;
    }
    options_.refuse_the_rest();
    return std::move(address_);
  }

 private:
  Direction direction() const { return is_source_ ? Direction::kInput : Direction::kOutput; }

  void set(Option option, std::string value = "true") {
    address_.settings[option].push_back(std::move(value));
  }

  void declare_types() {
    Schema schema;
    for (const TableDefinition::Column& column : table_.columns) {
      if (column.type) declare_field(schema, column.name, *column.type);
    }
    set(opt::kTypes, to_string(schema));
  }

  void refuse_unwritable_columns(std::string_view connector) const {
    for (const TableDefinition::Column& column : table_.columns) {
      if (column.is_written_metadata)
        column.place.refuse("metadata cannot be written; declare this column as VIRTUAL");
      if (column.is_partition && connector != "filesystem")
        column.place.refuse(
            "only the connector 'filesystem' has partitions; leave out PARTITIONED BY");
      if (column.is_partition && column.computed)
        column.place.refuse("a partition column must be stored; compute it in the INSERT");
    }
  }

  // Formats.

  void json() {
    set(is_source_ ? opt::kInputFormat : opt::kFormat, "jsonl");
    if (options_.is_on("json.ignore-parse-errors") && is_source_) set(opt::kOnError, "skip");
    options_.choice("json.timestamp-format.standard", {"sql", "iso-8601"});
    options_.ignore({"json.map-null-key.", "json.encode.decimal-as-plain-number",
                     "json.decode.json-parser.enabled"});
    const std::string_view keys[] = {"json.fail-on-missing-field",
                                     "json.encode.ignore-null-fields"};
    options_.refuse_unless(keys[is_source_ ? 0 : 1], "false", "leave it out");
    options_.ignore({keys[0], keys[1]});
  }

  std::optional<char> character(std::string_view key) {
    const TableOptions::Property* property = options_.find(key);
    if (property == nullptr) return std::nullopt;
    const std::string text = property->value == "\\t" ? "\t" : property->value;
    const bool is_delimiter = key.ends_with("delimiter");
    if (text.size() != 1 || (text[0] & 0x80) != 0 ||
        (is_delimiter ? text.find_first_of("\"\r\n") == 0 : std::ispunct(text[0]) == 0)) {
      TableOptions::refuse(*property, "this character will not do; give one punctuation mark");
    }
    return text[0];
  }

  void csv() {
    set(is_source_ ? opt::kInputFormat : opt::kFormat, "csv");
    std::string names;
    for (const TableDefinition::Column& column : table_.columns) {
      if (!column.type || column.is_partition) continue;
      if (column.type->is_nested() && !column.type->is(TypeId::kJson))
        column.place.refuse("CSV cannot hold this type here; declare a STRING, or use 'json'");
      if (column.name.find(',') != std::string::npos)
        column.place.refuse("a column of CSV cannot have a comma in its name; rename it");
      names += (names.empty() ? "" : ",") + column.name;
    }
    const char delimiter = character("csv.field-delimiter").value_or(',');
    options_.refuse_unless("csv.null-literal", "", "use nullif or coalesce in the query");
    options_.ignore({"csv.array-element-delimiter", "csv.write-bigdecimal-in-scientific-notation"});
    if (!is_source_) {
      address_.csv_delimiter = delimiter;
      options_.refuse_unless("csv.quote-character", "\"", "leave it out");
      options_.refuse_unless("csv.disable-quote-character", "false", "leave it out");
      options_.refuse_unless("csv.escape-character", std::nullopt, "leave it out");
      options_.ignore({"csv.ignore-parse-errors", "csv.allow-comments"});
      return;
    }
    set(opt::kColumns, names);
    set(options_.is_on("csv.ignore-first-line") ? opt::kHeader : opt::kNoHeader);
    if (!options_.is_on("csv.allow-comments")) set(opt::kSkipLines, "0");
    set(opt::kDecimal, "point");
    set(opt::kDelimiter, {delimiter});
    const char mark = character("csv.quote-character").value_or('"');
    set(opt::kQuote, options_.is_on("csv.disable-quote-character") ? "none" : std::string{mark});
    if (const auto escape = character("csv.escape-character")) set(opt::kEscape, {*escape});
    if (options_.is_on("csv.ignore-parse-errors")) set(opt::kOnError, "skip");
  }

  // The filesystem connector.

  std::string file_path() {
    const TableOptions::Property& property = options_.require("path", "orders.jsonl");
    std::string path = property.value;
    // Flink names the S3 file systems of Hadoop and Presto so.
    if (path.starts_with("s3a://") || path.starts_with("s3p://")) path.erase(2, 1);
    if (is_s3_address(path)) return path;
    const std::optional<std::string> local = sql::local_path(std::move(path));
    if (!local)
      TableOptions::refuse(property,
                           "this is no local path; name a file, a folder or s3://BUCKET/KEY");
    return *local == "-" ? "./-" : *local;
  }

  void filesystem() {
    const std::string format = options_.format();
    if (format == "json") {
      json();
    } else if (format == "csv") {
      csv();
    } else if (format == "avro") {
      sql::add_avro_file_settings(table_, options_, direction(), address_.settings);
    } else {
      set(is_source_ ? opt::kInputFormat : opt::kFormat, format);
      options_.ignore({"parquet."});
    }
    address_.paths = {file_path()};
    options_.ignore({"auto-compaction", "compaction.", "partition.time-extractor.",
                     "source.report-statistics"});
    options_.refuse_unless("partition.default-name", "__HIVE_DEFAULT_PARTITION__", "use nullif");
    if (!is_source_) return rolling(format);
    if (is_s3_address(address_.paths[0]))
      options_.refuse_unless("source.monitor-interval", std::nullopt,
                             "S3 is read once; leave it out");
    if (options_.duration("source.monitor-interval")) set(opt::kFollow);
    options_.refuse_unless("source.path.regex-pattern", std::nullopt, "put a glob in 'path'");
  }

  /// As in Flink, the path is a folder of parts, unless it is named like a file of a known format.
  void rolling(const std::string& format) {
    std::string& path = address_.paths[0];
    const TableOptions::Property* size = options_.find("sink.rolling-policy.file-size");
    const auto interval = options_.duration("sink.rolling-policy.rollover-interval");
    options_.ignore({"sink.rolling-policy.check-interval",
                     "sink.rolling-policy.inactivity-interval", "sink.shuffle-by-partition.enable",
                     "sink.partition-commit."});
    if (!table_.partitioned_by.empty()) {
      for (const std::string& name : table_.partitioned_by) set(opt::kPartitionBy, name);
      set(opt::kAppend);
      if (size != nullptr) set(opt::kRollSize, size->value);
      if (interval) set(opt::kRollEvery, *interval);
      return;
    }
    std::error_code ignored;
    const std::filesystem::file_status status = std::filesystem::status(path, ignored);
    if (is_other(status)) return;
    address_.makes_folder = is_directory(status) || !format_of_path(path);
    if (address_.makes_folder) path = std::filesystem::path(path) / ("part." + format);
    if (size != nullptr || address_.makes_folder)
      set(opt::kRollSize, size != nullptr ? size->value : "128M");
    if (interval || address_.makes_folder) set(opt::kRollEvery, interval.value_or("30m"));
    address_.is_declared_file = !address_.makes_folder && size == nullptr && !interval;
  }

  // The Kafka connector.

  /// Joins a list with commas. An item may have letters, digits and `marks`, so that none can pass
  /// for another part of an address.
  static std::string kafka_list(const TableOptions::Property& property, std::string_view marks,
                                char separator) {
    std::string list;
    for (const std::string_view item : split(property.value, separator)) {
      if (!is_made_of(trim(item), marks)) {
        TableOptions::refuse(
            property, fmt::format("give names of letters, digits and any of {}, with '{}' between",
                                  marks, separator));
      }
      list.append(list.empty() ? "" : ",").append(trim(item));
    }
    return list;
  }

  void kafka() {
    if (const std::string format = options_.format(); format == "json") {
      json();
      if (is_source_) set(opt::kSchema, "");  // The run's schema is for other tables.
    } else {
      sql::add_record_settings(table_, options_, format, direction(), address_.settings);
    }
    options_.refuse_unless("topic-pattern", std::nullopt, "list them, as in 'topic' = 'a;b'");
    const TableOptions::Property& topic = options_.require("topic", "orders");
    const std::string topics = kafka_list(topic, "._-", ';');
    if (!is_source_ && topics.find(',') != std::string::npos)
      TableOptions::refuse(topic, "an INSERT writes to one topic; name only that");
    const std::string brokers = kafka_list(
        options_.require("properties.bootstrap.servers", "localhost:9092"), "._-:[]", ',');
    address_.paths = {fmt::format("kafka://{}/{}", brokers, topics)};
    kafka_properties();

    options_.ignore({"version", "scan.topic-partition-discovery.interval"});
    if (!is_source_) {
      options_.refuse_unless("value.fields-include", "all", "keep all columns in the value");
      for (const std::string_view key : {"key.format", "key.fields"})
        options_.refuse_unless(key, std::nullopt, "a record's key is that of its GROUP BY");
      options_.choice("sink.partitioner", {"default", "fixed", "round-robin"});
      options_.ignore({"sink.delivery-guarantee", "sink.semantic", "sink.transactional-id-prefix",
                       "sink.transaction-naming-strategy"});
      return;
    }
    sql::add_key_settings(table_, options_, address_.settings);
    const std::string start = options_.choice(
        "scan.startup.mode",
        {"group-offsets", "earliest-offset", "latest-offset", "timestamp", "specific-offsets"});
    const std::string stop = options_.choice(
        "scan.bounded.mode", {"unbounded", "latest-offset", "timestamp", "specific-offsets"});
    // Where the script is silent, the run's own options hold.
    if (options_.find("scan.startup.mode") != nullptr || options_.find(kGroup) != nullptr)
      set(opt::kKafkaStart, kafka_position("scan.startup.", start, topics));
    if (stop != "unbounded") set(opt::kKafkaStop, kafka_position("scan.bounded.", stop, topics));
    options_.ignore({"scan.startup.timestamp-millis", "scan.startup.specific-offsets",
                     "scan.bounded.timestamp-millis", "scan.bounded.specific-offsets"});
  }

  std::string kafka_position(const std::string& prefix, const std::string& mode,
                             const std::string& topic) {
    if (mode == "group-offsets") {
      const std::string reset = options_.choice(kReset, {"earliest", "latest", "none"});
      return reset == "latest" ? "committed-or-latest" : "committed";
    }
    if (mode.ends_with("-offset")) return mode.substr(0, mode.find('-'));
    if (mode == "timestamp") {
      const auto& property = options_.require(prefix + "timestamp-millis", "1772355600000");
      const int64_t millis = number_in<int64_t>(property.value).value_or(-1);
      if (millis < 0 || millis > kAfterTime / kMillisecond)
        TableOptions::refuse(property, "this is no time; give the milliseconds since 1970");
      return format_time(millis * kMillisecond);
    }
    const auto& property = options_.require(prefix + mode, "partition:0,offset:42");
    std::string offsets;
    for (const std::string_view entry : split(property.value, ';')) {
      const std::vector<std::string_view> parts = split(entry, ',');
      const auto number = [&](size_t i, std::string_view label) {
        const std::string_view part = parts.size() == 2 ? trim(parts[i]) : "";
        const auto value =
            part.starts_with(label) ? number_in<uint64_t>(part.substr(label.size())) : std::nullopt;
        if (value && topic.find(',') == std::string::npos) return *value;
        TableOptions::refuse(
            property,
            "give the offsets of one topic, as in 'partition:0,offset:42;partition:1,offset:7'");
      };
      offsets += fmt::format("{}{}:{}={}", offsets.empty() ? "" : ",", topic,
                             number(0, "partition:"), number(1, "offset:"));
    }
    return offsets;
  }

  /// Flink's properties are those of Kafka's Java client. Only the listed ones reach librdkafka,
  /// which has others that load and run code.
  void kafka_properties() {
    const auto pass = [&](std::string_view name, const std::string& value) {
      set(opt::kKafkaOption, fmt::format("{}={}", name, value));
    };
    for (const std::string name :
         {"group.id", "client.id", "client.rack", "compression.type", "security.protocol",
          "sasl.mechanism", "sasl.username", "sasl.password", "ssl.ca.location",
          "ssl.certificate.location", "ssl.key.location", "ssl.key.password"}) {
      if (const auto* property = options_.find("properties." + name)) pass(name, property->value);
    }
    if (const auto* check = options_.find("properties.ssl.endpoint.identification.algorithm"))
      pass("ssl.endpoint.identification.algorithm", check->value.empty() ? "none" : check->value);
    if (const auto* jaas = options_.find("properties.sasl.jaas.config")) {
      for (const std::string name : {"username", "password"}) {
        const std::optional<std::string> value = jaas_value(jaas->value, name);
        if (!value) {
          TableOptions::refuse(*jaas, Phrase("only a username and a password can be given here; "
                                             "set up other logins with {}",
                                             opt::kKafkaConfig));
        }
        pass("sasl." + name, *value);
      }
    }
    for (const TableOptions::Property& property : options_.all()) {
      if (property.key.find("store.") == std::string::npos) continue;
      TableOptions::refuse(property,
                           "Java's key stores cannot be read; name PEM files with "
                           "'properties.ssl.ca.location', 'properties.ssl.certificate.location' "
                           "and 'properties.ssl.key.location'");
    }
    options_.refuse_unless("properties.isolation.level", "read_committed",
                           "only committed records are read");
    options_.ignore({kReset,
                     "properties.acks",
                     "properties.allow.",
                     "properties.auto.commit.",
                     "properties.batch.",
                     "properties.buffer.",
                     "properties.commit.",
                     "properties.connections.",
                     "properties.delivery.",
                     "properties.enable.",
                     "properties.fetch.",
                     "properties.flink.",
                     "properties.heartbeat.",
                     "properties.linger.",
                     "properties.max.",
                     "properties.metadata.",
                     "properties.partition.",
                     "properties.receive.",
                     "properties.reconnect.",
                     "properties.request.",
                     "properties.retries",
                     "properties.retry.",
                     "properties.send.",
                     "properties.session.",
                     "properties.transaction."});
  }

  static constexpr std::string_view kGroup = "properties.group.id";
  static constexpr std::string_view kReset = "properties.auto.offset.reset";

  const TableDefinition& table_;
  TableOptions options_;
  bool is_source_;
  TableAddress address_;
};

}  // namespace

TableAddress source_address(const TableDefinition& table) {
  return AddressBuilder(table, Direction::kInput).build();
}

TableAddress sink_address(const TableDefinition& table) {
  return AddressBuilder(table, Direction::kOutput).build();
}

}  // namespace windrow
