#include "io/kafka/topic_sink.h"

#include <algorithm>

#include "io/format/date_columns.h"
#include "io/format/record_modules.h"
#include "table/value_text.h"

namespace windrow {
namespace {

constexpr size_t kLongestEscape = 6;

/// Removes at least `excess` bytes from a report's last field, `row`, or empties that field if it
/// is shorter.
std::string cut_report(std::string_view json, size_t excess) {
  constexpr std::string_view kField = R"(,"row":")";
  constexpr std::string_view kEnding = R"(..."})";
  const size_t first = json.find(kField) + kField.size();
  size_t end = std::max(first, json.size() - std::min(json.size(), excess + kEnding.size()));
  const auto splits_something = [&] {
    const std::string_view before = json.substr(end - kLongestEscape, kLongestEscape);
    return (json[end] & 0xC0) == 0x80 || before.find('\\') != before.npos;
  };
  while (end > first && splits_something()) --end;
  return std::string(json.substr(0, end)).append(kEnding);
}

/// A ByteSink that passes a writer's output to a callback.
class Lines final : public ByteSink {
 public:
  explicit Lines(std::function<void(std::string_view)> take) : take_(std::move(take)) {}

  void write(std::string_view lines) override { take_(lines); }
  void commit() override {}

 private:
  std::function<void(std::string_view)> take_;
};

std::unique_ptr<Sink> json_lines_to(std::function<void(std::string_view)> take,
                                    const WriteOptions& writing) {
  return make_json_writer(std::make_unique<Lines>(std::move(take)), writing);
}

void set_values(std::span<OutgoingRecord> records, std::string_view lines) {
  for (OutgoingRecord& record : records) {
    record.value = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(record.value.size() + 1);
  }
}

/// Returns an upper bound on the value's size as JSON.
size_t most_bytes_of(const Value& value) {
  size_t size = 64;
  if (value.kind() == Kind::kText || value.kind() == Kind::kJson)
    size += kLongestEscape * value.as_text().size();
  if (value.kind() != Kind::kList) return size;
  for (const Value& item : value.as_list()) size += most_bytes_of(item);
  return size;
}

}  // namespace

/// A table's records, with only their keys so far.
struct TopicSink::Keys {
  std::vector<OutgoingRecord> records;
  Arena arena;
};

TopicSink::TopicSink(std::shared_ptr<KafkaProducer> producer, const std::string& topic,
                     const WriteOptions& writing, Content content, Header avro_header)
    : producer_(std::move(producer)),
      limits_(producer_->add_topic(topic)),
      content_(content),
      writing_{.format = Format::kJsonLines,
               .times = writing.times,
               .input_zone = writing.input_zone,
               .schema = writing.schema},
      json_(json_lines_to([this](std::string_view lines) { send_lines(lines); }, writing_)),
      avro_header_(std::move(avro_header)) {}

void TopicSink::set_roles(const std::vector<Role>& roles) {
  key_columns_.clear();
  for (size_t column = 0; column < roles.size(); ++column) {
    if (roles[column] == Role::kKey) key_columns_.push_back(column);
  }
}

void TopicSink::begin(const Schema& schema) {
  schema_ = schema;
  if (!avro_header_) return json_->begin(schema);
  avro_ = avro_module().make_encoder(schema, writing_);
  header_ = avro_header_(avro_->schema_text());
}

/// A cheap, conservative check that saves nearly all tables from being encoded twice.
bool TopicSink::surely_fits(const Table& table) const {
  size_t names = 0;
  for (const std::string& name : schema_.names) names += most_bytes_of(Value::of_text(name));
  for (size_t row = 0; row < table.rows; ++row) {
    size_t size = names;
    for (const Column& column : table.columns) size += most_bytes_of(column[row]);
    // The size counts twice, since a record's key repeats some of its cells.
    if (limits_.excess_of({}) + 2 * static_cast<int64_t>(size) > 0) return false;
  }
  return !limits_.needs_keys || key_columns_.size() != 1 ||
         std::ranges::none_of(table.columns[key_columns_.front()], &Value::is_null);
}

RowFaults TopicSink::find_unwritable(const Table& table) const {
  if (avro_) return find_unwritable_avro(table);
  RowFaults faults;
  if (surely_fits(table)) return faults;
  Keys keys = keys_of(table);
  const auto judge = [&](std::string_view lines) {
    set_values(keys.records, lines);
    for (size_t row = 0; row < table.rows; ++row) {
      if (auto fault = limits_.fault_of(keys.records[row], !key_columns_.empty()))
        faults.push_back({row, std::move(*fault)});
    }
  };
  const std::unique_ptr<Sink> trial = json_lines_to(judge, writing_);
  trial->begin(schema_);
  trial->write_now(table);
  return faults;
}

RowFaults TopicSink::find_unwritable_avro(const Table& table) const {
  Keys keys = keys_of(table);
  EncodedRecords values = avro_->encode(table, header_);
  for (size_t row = 0; row < table.rows; ++row) {
    keys.records[row].value = values[row];
    if (auto fault = limits_.fault_of(keys.records[row], !key_columns_.empty()))
      values.faults.push_back({row, std::move(*fault)});
  }
  return std::move(values.faults);
}

Sink::Write TopicSink::encode_avro(const Table& table) {
  return [this, keys = std::make_shared<Keys>(keys_of(table)),
          values = std::make_shared<EncodedRecords>(avro_->encode(table, header_))] {
    if (!values->faults.empty()) throw RunError("{}", values->faults.front().message);
    for (size_t row = 0; row < keys->records.size(); ++row)
      keys->records[row].value = (*values)[row];
    producer_->send(limits_.topic, keys->records);
  };
}

Sink::Write TopicSink::encode(const Table& table) {
  if (avro_) return encode_avro(table);
  return [this, keys = std::make_shared<Keys>(keys_of(table)), write = json_->encode(table)] {
    unsent_ = keys->records;
    write();
  };
}

TopicSink::Keys TopicSink::keys_of(const Table& table) const {
  Keys keys{.records = std::vector<OutgoingRecord>(table.rows)};
  if (key_columns_.empty()) return keys;
  TimeWriter times(writing_.times);
  std::string text;
  std::vector<Value> parts;
  for (size_t row = 0; row < table.rows; ++row) {
    parts.clear();
    for (const size_t column : key_columns_) {
      parts.push_back(with_dates_as_text(table.columns[column][row], schema_.types[column],
                                         writing_, keys.arena));
    }
    const Value key = parts.size() == 1 ? parts.front() : Value::of_list(parts);
    if (key.is_null()) continue;
    text.clear();
    append_text(text, key, times);
    keys.records[row].key = keys.arena.copy(text);
  }
  return keys;
}

void TopicSink::send_lines(std::string_view lines) {
  set_values(unsent_, lines);
  Arena cut_reports;
  for (OutgoingRecord& record : unsent_) {
    const int64_t excess = content_ == Content::kReports ? limits_.excess_of(record) : 0;
    if (excess > 0) record.value = cut_reports.copy(cut_report(record.value, excess));
  }
  producer_->send(limits_.topic, unsent_);
}

}  // namespace windrow
