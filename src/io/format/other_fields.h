#pragma once

// A job's columns are settled at its start, but later rows of live input may have other fields.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/name_index.h"
#include "table/source.h"

namespace windrow {

class JsonRecord;

/// The name of the column that holds a row's other fields as one JSON object, whose members a JSON
/// writer puts in its place. It is not UTF-8, so no column of an input can have it.
constexpr std::string_view kLaterFields = "\xFFlater fields";

/// One field of one row of a chunk. Its value is not null.
struct RowField {
  size_t row;
  std::string_view name;
  Value value;
};
using RowFields = std::vector<RowField>;

/// Implemented by chunks whose rows may have other fields than the job's first rows had.
class HasOtherFields {
 public:
  virtual ~HasOtherFields() = default;
  /// Appends the outermost fields that are not `known`. Their text goes in `arena`. Call it only
  /// after `decode`.
  virtual void add_other_fields(const NameIndex& known, Arena& arena, RowFields& fields) const = 0;
};

/// Does nothing for a chunk that does not implement HasOtherFields.
void add_other_fields_of(const Chunk& chunk, const NameIndex& known, Arena& arena,
                         RowFields& fields);

/// Appends the cells of a column that are not null.
void add_column_fields(std::string_view name, std::span<const Value> cells, Arena& arena,
                       RowFields& fields);

/// Appends the members of `json`, a padded object, that are not `known`. Returns true if it has
/// any, even null ones.
bool add_json_fields(JsonRecord& parser, std::string_view json, size_t row, const NameIndex& known,
                     Arena& arena, RowFields& fields);

}  // namespace windrow
