#pragma once

#include "compute/expr/syntax.h"
#include "compute/window/shape.h"

namespace windrow {

/// The fixed windows whose starts a call of `time_bucket` gives, in the job's `zone` unless the
/// call names another. Throws a UsageError that points at an argument.
WindowShape bucket_shape(const Expr& call, const Zone& zone);

/// True for a call of `time_bucket` whose zone is read from the rows. Its buckets are then not one
/// set of windows.
bool has_zone_from_rows(const Expr& call);

/// The length of the windows whose starts `date_trunc` gives for this unit. It is unset if there is
/// no such unit.
std::optional<Duration> truncation_length(const Expr& unit);

/// The value of an INTERVAL literal. It is unset for any other expression.
std::optional<Duration> interval_of(const Expr& expr);

}  // namespace windrow
