#pragma once

#include "io/connector/record_format.h"
#include "io/kafka/schema_registry.h"

// In Confluent's wire format, a value or a key begins with a zero byte and its schema's id in four
// bytes, most significant first.

namespace windrow {

/// The five bytes that begin a record of this schema.
std::string header_for_schema(uint32_t id);

/// The subject under which the schemas of a topic's values are registered by default.
inline std::string value_subject_of(const std::string& topic) { return topic + "-value"; }

/// Parses a schema that the user gave with `option`, and throws a UsageError if it is invalid.
/// Returns null for a JSON Schema, which records do not need.
std::shared_ptr<const RecordSchema> parse_given_schema(const SchemaText& schema, Option option);

/// Where the schemas of a source's records come from. A given schema goes before the registry.
struct WireFormatOptions {
  std::optional<SchemaRegistry::Options> registry;
  /// Each is a result of `parse_given_schema`, if one was given.
  std::optional<std::shared_ptr<const RecordSchema>> value_schema;
  std::optional<std::shared_ptr<const RecordSchema>> key_schema;
  /// The latest Avro schema in the subject of one of these is the reader's schema for values.
  std::vector<std::string> topics;
};

/// Connects to nothing until a record names a schema.
std::shared_ptr<RecordFormat> make_wire_format(WireFormatOptions options);

}  // namespace windrow
