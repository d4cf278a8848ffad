#pragma once

#include "front/options/arguments.h"
#include "table/source.h"

namespace windrow {

/// Writes the query that gives the results of a command of `aggregate` or `assign`, and takes the
/// options that the query says out of `arguments`. `rows` may have no fields, if they are unknown.
/// Throws a UsageError that says why, if SQL cannot say it.
std::string sql_of_flags(Arguments& arguments, Inputs& rows);

}  // namespace windrow
