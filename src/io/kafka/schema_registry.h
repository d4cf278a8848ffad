#pragma once

#include <set>

#include "io/format/record_schema.h"
#include "io/kafka/properties.h"
#include "io/remote/http_client.h"

namespace windrow {

enum class SchemaKind { kAvro, kProtobuf, kJson };

/// The kind of schema that a text looks like.
SchemaKind kind_of_schema(const std::string& text);

/// A client of Confluent's Schema Registry, or of one with the same API, for one thread at a time.
/// Each call waits for as long as the registry is away, and throws a RunError if it is refused.
class SchemaRegistry {
 public:
  struct Options {
    std::string url;             ///< As it was typed, with its variables.
    KafkaProperties properties;  ///< These may hold a login or a token.
    std::string ca_file;
    Notify notify;
    std::function<bool()> is_stopping;
  };
  struct Found {
    SchemaKind kind;
    SchemaText schema;
  };

  /// Connects to nothing. Throws a UsageError for a bad address.
  explicit SchemaRegistry(const Options& options);

  /// The name for messages. It holds no secret.
  const std::string& name() const { return name_; }

  /// Fetches a schema with all that it refers to. Returns nothing if there is none with that id.
  std::optional<Found> fetch(uint32_t id);

  /// Fetches the latest version of a subject. Returns nothing if it has none that may be read.
  std::optional<Found> fetch_latest(const std::string& subject);

  /// Registers an Avro schema under `subject`, unless it is there already, and returns its id.
  uint32_t add(const std::string& subject, const std::string& schema);

 private:
  struct Entry;

  RemoteAnswer send(const std::string& path, std::optional<std::string_view> body = std::nullopt);
  Entry entry_in(const RemoteAnswer& answer) const;
  Found schema_in(const RemoteAnswer& answer);
  void add_references(const Entry& entry, std::set<std::string>& seen, SchemaText& schema);
  [[noreturn]] void refuse(const RemoteAnswer& answer, const Phrase& cure) const;

  std::string name_;
  Notify notify_;
  std::string base_url_;
  std::vector<std::string> headers_;
  std::optional<HttpClient> client_;
};

/// Throws a UsageError unless `url` is one, as far as that shows before its variables are expanded.
void check_registry_url(std::string_view url);

}  // namespace windrow
