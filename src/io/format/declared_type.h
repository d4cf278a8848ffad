#pragma once

// Parses and applies the column types that the user declares.

#include <optional>
#include <string>

#include "table/field.h"
#include "table/type.h"
#include "time/zone.h"

namespace windrow {

/// Reads a list of declared types. Throws a UsageError, also for a type that text cannot be read
/// as.
Schema parse_declared_types(std::string_view text);

/// The type as which a declared column's cells are read for a use. Returns nothing if the use
/// itself decides, as when integers are used as epoch times.
std::optional<RequiredType> required_of_declared(const Type& declared, RequiredType use);

/// A quick `fit_to_type` for a column whose cells are null or have the type's own kind, or are
/// numbers where it is a float. Returns false for any other column.
bool fit_plain_cells(std::span<Value> cells, const Type& declared);

/// Converts a cell that was read as `required_of_declared` says to the exact declared type. Returns
/// false if the type cannot hold it.
bool fit_to_type(Value& cell, const Type& declared, const Zone& zone, Arena& arena);

}  // namespace windrow
