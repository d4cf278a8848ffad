#include "io/kafka/wire_format.h"

#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <utility>

#include "base/bytes.h"
#include "base/option_ids.h"
#include "io/format/record_modules.h"

namespace windrow {
namespace {

using namespace std::chrono_literals;

constexpr size_t kSchemaHeaderSize = 5;

uint32_t schema_id_of(std::string_view bytes) {
  return __builtin_bswap32(load<uint32_t>(bytes.data() + 1));
}

std::shared_ptr<const RecordSchema> parse_schema_of_kind(SchemaKind kind, const SchemaText& schema,
                                                         std::span<const SchemaText> readers = {}) {
  if (kind == SchemaKind::kJson) return nullptr;
  return kind == SchemaKind::kAvro ? avro_module().parse_schema(schema, readers)
                                   : protobuf_module().parse_schema(schema);
}

/// The payload of bytes that begin with the id of `schema`, which is null for JSON.
Payload after_header(std::string_view bytes, const RecordSchema* schema) {
  bytes.remove_prefix(kSchemaHeaderSize);
  if (schema == nullptr) return {bytes, Payload::Kind::kJson};
  schema = schema->take_message_index(bytes);
  return {bytes, schema != nullptr ? Payload::Kind::kEncoded : Payload::Kind::kBad, schema};
}

/// A schema from a file, for records with or without Confluent's header.
class GivenSchema {
 public:
  GivenSchema(std::shared_ptr<const RecordSchema> schema, Option option)
      : schema_(std::move(schema)), option_(option) {
    // Neither JSON nor Protobuf can begin with a zero.
    if (schema_ && schema_->format_name() == "Avro")
      checker_ = schema_->compile({}, {{}, kDeepestCheck, 0});
  }

  /// Avro may begin with a zero, so the first record that can be read in only one way decides
  /// whether the records have headers.
  void learn_from(std::string_view bytes) {
    if (!checker_ || has_headers_) return;
    const bool fits_after_header = has_schema_id(bytes) && fits(bytes.substr(kSchemaHeaderSize));
    if (fits_after_header == fits(bytes)) return;
    has_headers_ = fits_after_header;
    if (fits_after_header) id_ = schema_id_of(bytes);
  }

  Payload unwrap(std::string_view bytes) const {
    if (!has_schema_id(bytes) || (checker_ && !has_headers_.value_or(false)))
      return {bytes, schema_ ? Payload::Kind::kEncoded : Payload::Kind::kJson, schema_.get()};
    // With the wrong schema, Avro may be misread without any error.
    if (checker_ && schema_id_of(bytes) != id_) {
      throw RunError(
          "the records have several schemas, with the ids {} and {}; give {} in place of {}", id_,
          schema_id_of(bytes), opt::kSchemaRegistry, option_);
    }
    return after_header(bytes, schema_.get());
  }

 private:
  static constexpr size_t kDeepestCheck = 1024;

  bool fits(std::string_view bytes) const {
    Table table;
    RowFaults faults;
    const EncodedRow row{0, bytes};
    checker_->decode({&row, 1}, table, faults);
    return faults.empty();
  }

  std::shared_ptr<const RecordSchema> schema_;
  Option option_;
  std::unique_ptr<RecordDecoder> checker_;  ///< Set for Avro. It reads no column.
  std::optional<bool> has_headers_;
  uint32_t id_ = 0;
};

/// The schemas of a registry. They are fetched one at a time on a thread of their own, so that
/// checkpoints and other inputs go on while it is away.
class RegisteredSchemas {
 public:
  /// A schema that records name. That of a value is resolved against a reader's schema.
  struct Use {
    uint32_t id = 0;
    bool is_key = false;

    auto operator<=>(const Use&) const = default;
  };
  struct Known {
    bool exists = false;
    std::shared_ptr<const RecordSchema> schema;  ///< It is null for JSON.
    Moment asked_at;
  };

  RegisteredSchemas(SchemaRegistry::Options options, std::vector<std::string> topics)
      : registry_(until_closed(std::move(options))), unasked_topics_(std::move(topics)) {}
  ~RegisteredSchemas() { is_closing_ = true; }
  RegisteredSchemas(const RegisteredSchemas&) = delete;
  RegisteredSchemas& operator=(const RegisteredSchemas&) = delete;

  const std::string& name() const { return registry_.name(); }
  bool has(Use use) const { return known_.contains(use); }

  /// Returns null while the schema is being fetched. An id that the registry lacked before
  /// `stale_before` is asked for again, since a replica may have been behind.
  const Known* find(Use use, Moment stale_before) {
    const auto found = known_.find(use);
    if (found != known_.end() && (found->second.exists || found->second.asked_at >= stale_before))
      return &found->second;
    if (!fetching_.valid()) {
      fetching_use_ = use;
      fetching_ = std::async(std::launch::async, [this, use] { return fetch(use); });
    }
    if (fetching_.wait_for(0s) != std::future_status::ready) return nullptr;
    Known fetched = fetching_.get();
    known_[fetching_use_] = std::move(fetched);
    return find(use, stale_before);
  }

 private:
  SchemaRegistry::Options until_closed(SchemaRegistry::Options options) {
    options.is_stopping = [this] { return is_closing_.load(); };
    return options;
  }

  /// They are fetched once, so that equal records give equal rows throughout a run.
  std::span<const SchemaText> readers() {
    for (const std::string& topic : std::exchange(unasked_topics_, {})) {
      const auto latest = registry_.fetch_latest(value_subject_of(topic));
      if (latest && latest->kind == SchemaKind::kAvro) readers_.push_back(latest->schema);
    }
    return readers_;
  }

  Known fetch(Use use) {
    const std::optional<SchemaRegistry::Found> found = registry_.fetch(use.id);
    if (!found) return {.asked_at = now()};
    const bool is_resolved = found->kind == SchemaKind::kAvro && !use.is_key;
    const auto wanted = is_resolved ? readers() : std::span<const SchemaText>();
    try {
      return {true, parse_schema_of_kind(found->kind, found->schema, wanted), now()};
    } catch (const RunError& error) {
      throw RunError("schema {} of {} cannot be used: {}; give one that can with {}", use.id,
                     name(), error.message(), opt::kSchema);
    }
  }

  std::atomic<bool> is_closing_ = false;
  SchemaRegistry registry_;
  // Only the fetching thread uses these two.
  std::vector<std::string> unasked_topics_;
  std::vector<SchemaText> readers_;

  std::map<Use, Known> known_;
  Use fetching_use_;
  std::future<Known> fetching_;  ///< It is the last member, since destroying it awaits the thread.
};

class WireFormat final : public RecordFormat {
 public:
  explicit WireFormat(WireFormatOptions options) {
    if (options.value_schema) given_value_.emplace(*options.value_schema, opt::kSchema);
    if (options.key_schema) given_key_.emplace(*options.key_schema, opt::kKeySchema);
    if (options.registry) registry_.emplace(std::move(*options.registry), options.topics);
  }

  std::optional<Payloads> unwrap(const Records& records, Moment read_at) override {
    const std::lock_guard lock(mutex_);
    stale_before_ = read_at - 10s;
    for (const Record& record : records.items) {
      if (given_value_) given_value_->learn_from(record.value);
      if (given_key_ && record.key) given_key_->learn_from(*record.key);
    }
    Payloads payloads;
    payloads.values.reserve(records.items.size());
    for (const Record& record : records.items) {
      const size_t row = payloads.values.size();
      const std::optional<Payload> value = value_of(record.value);
      const std::optional<Payload> key = record.key ? key_of(*record.key) : Payload{};
      if (!value || !key) return std::nullopt;
      payloads.values.push_back(*value);
      if (value->kind == Payload::Kind::kBad)
        payloads.faults.push_back({row, why_bad(record.value)});
      if (key->kind == Payload::Kind::kPlain) continue;
      payloads.keys.resize(records.items.size());
      payloads.keys[row] = *key;
    }
    return payloads;
  }

 private:
  std::optional<Payload> value_of(std::string_view bytes) {
    if (given_value_) return given_value_->unwrap(bytes);
    if (!registry_ || !has_schema_id(bytes)) return Payload{bytes};
    const RegisteredSchemas::Known* known = registry_->find({schema_id_of(bytes)}, stale_before_);
    if (known == nullptr) return std::nullopt;
    return known->exists ? after_header(bytes, known->schema.get())
                         : Payload{bytes, Payload::Kind::kBad};
  }

  /// A key that is a binary number often begins with a zero too. No registry has ids as high as
  /// most of those would name, and only so many others are tried.
  std::optional<Payload> key_of(std::string_view bytes) {
    constexpr uint32_t kHighestId = 0xFFFFFF;
    constexpr size_t kMostUnknownIds = 100;
    if (given_key_) return given_key_->unwrap(bytes);
    const uint32_t id = registry_ && has_schema_id(bytes) ? schema_id_of(bytes) : 0;
    if (id == 0 || id > kHighestId ||
        (unknown_key_ids_.size() >= kMostUnknownIds && !registry_->has({id, true})))
      return Payload{};
    const RegisteredSchemas::Known* known = registry_->find({id, true}, stale_before_);
    if (known == nullptr) return std::nullopt;
    if (known->exists) return after_header(bytes, known->schema.get());
    unknown_key_ids_.insert(id);
    return Payload{};
  }

  Phrase why_bad(std::string_view value) {
    const uint32_t id = schema_id_of(value);
    if (given_value_ || registry_->find({id}, stale_before_)->exists)
      return "its value names a message that its Protobuf schema lacks; check how it was written";
    return Phrase("its value has the schema {}, which {} lacks; check {}", id, registry_->name(),
                  opt::kSchemaRegistry);
  }

  std::mutex mutex_;
  std::optional<GivenSchema> given_value_;
  std::optional<GivenSchema> given_key_;
  std::optional<RegisteredSchemas> registry_;
  Moment stale_before_;
  std::set<uint32_t> unknown_key_ids_;
};

}  // namespace

std::string header_for_schema(uint32_t id) {
  std::string header(1, '\0');
  for (const int shift : {24, 16, 8, 0}) header += static_cast<char>(id >> shift);
  return header;
}

std::shared_ptr<const RecordSchema> parse_given_schema(const SchemaText& schema, Option option) {
  const SchemaKind kind = kind_of_schema(schema.text);
  try {
    return parse_schema_of_kind(kind, schema);
  } catch (const RunError& error) {
    throw UsageError(At{option}, "this {} schema cannot be used: {}; correct it",
                     kind == SchemaKind::kAvro ? "Avro" : "Protobuf", error.message());
  }
}

std::shared_ptr<RecordFormat> make_wire_format(WireFormatOptions options) {
  return std::make_shared<WireFormat>(std::move(options));
}

}  // namespace windrow
