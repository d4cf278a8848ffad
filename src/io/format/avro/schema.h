#pragma once

#include <deque>

#include "io/format/record_schema.h"
#include "table/name_index.h"

// Apache's Avro C library (1.11.1) is not used. It drops logical types from the schemas that it
// reads and writes, and it builds every field of every record.

namespace windrow::avro {

/// One type of an Avro schema. Named types are shared, and may contain themselves.
struct Node {
  enum class Id : uint8_t {
    kNull,
    kBoolean,
    kInt,
    kLong,
    kFloat,
    kDouble,
    kBytes,
    kString,
    kRecord,
    kEnum,
    kArray,
    kMap,
    kFixed,
    kUnion,
    kConstant  ///< A field that records lack. Its value is `bytes`, with the type of its one child.
  };
  enum class Logical : uint8_t {
    kNone,
    kDecimal,
    kUuid,
    kDate,
    kTimeOfDay,
    kTimestamp,
    kLocalTimestamp,
    kDuration
  };
  /// What a record's field has besides its name and type.
  struct Field {
    std::vector<std::string> aliases;
    std::optional<std::string> default_bytes;  ///< The encoded default, if it has a valid one.
  };

  Id id = Id::kNull;
  Logical logical = Logical::kNone;
  Nanos unit = 0;     ///< The unit of a time.
  int precision = 0;  ///< How many digits a decimal has.
  int scale = 0;      ///< How many of those follow the point.
  /// The bytes that each value takes, if that is always the same.
  std::optional<uint64_t> size;
  /// A record's fields, a union's branches, or the one type of an array's or a map's values.
  std::vector<const Node*> children;
  NameIndex names;  ///< A record's fields, or an enum's symbols.
  std::vector<Field> fields;
  std::string type_name;  ///< The name of a named type, without its namespace.
  std::string bytes;

  /// The index of the field with this name, or else of one that had it before it was renamed.
  std::optional<size_t> find_field(std::string_view name) const;
  /// For a union of null and one other type, the index of the null.
  std::optional<size_t> null_branch() const;
};

/// A parsed Avro schema, which owns its nodes.
class ParsedSchema {
 public:
  /// Throws a RunError that says what is wrong with the text. The schema is resolved against the
  /// first of `readers` that describes the same records.
  explicit ParsedSchema(const SchemaText& schema, std::span<const SchemaText> readers = {});
  ParsedSchema(const ParsedSchema&) = delete;
  ParsedSchema& operator=(const ParsedSchema&) = delete;

  const Node& root() const { return *root_; }

 private:
  std::deque<Node> nodes_;
  const Node* root_;
};

/// The Type of a node's cells. A record within itself is JSON.
Type logical_type(const Node& node);

}  // namespace windrow::avro
