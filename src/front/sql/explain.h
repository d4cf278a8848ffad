#pragma once

#include "front/sql/sql.h"
#include "io/connector/typed_inputs.h"

namespace windrow {

/// Gives a table's rows, for a plan that is bound but not run.
using RowsToBind = std::function<std::shared_ptr<TypedInputs>(const SqlPlan::End&)>;

/// Binds a script's plan, and describes each of its steps on a line, with the types of the columns
/// that are read and written. Throws a UsageError if a column is missing or does not fit its use.
std::string explain_plan(const SqlPlan& planned, const RowsToBind& rows_of);

}  // namespace windrow
