#pragma once

#include <arrow/type_fwd.h>

#include <string>
#include <vector>

#include "table/field.h"

namespace windrow {

/// Where a field lies in a schema.
struct ColumnPlace {
  std::string name;  ///< As it was asked for.
  int column;        ///< The outermost.
  std::string column_name;
  FieldPath steps;  ///< From there: members as the schema spells them, map keys, list positions.
};

/// Every column and struct member, each after the one that holds it.
std::vector<FieldPath> fields_of(const arrow::Schema& schema);

/// Throws a UsageError that begins with `input` if the schema has no such field.
ColumnPlace find_place(const arrow::Schema& schema, const FieldPath& path,
                       const std::string& input);

}  // namespace windrow
