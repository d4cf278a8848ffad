#pragma once

// SQL's spellings of windows.

#include "compute/window/shape.h"
#include "front/sql/syntax.h"

namespace windrow::sql {

/// Windows, and the time that puts a row in them.
struct Bucket {
  WindowShape shape;
  Expr time;
  bool fills = false;  ///< True for `time_bucket_gapfill`.
};

/// True for `tumble`, `hop`, `cumulate` and `session`.
bool names_windows(std::string_view function);

/// The windows of one of those functions, with its intervals in their positional order.
WindowShape shape_of(std::string_view function, std::span<const Expr> intervals, const Zone& zone,
                     const Place& place);

/// The fixed windows whose starts `expr` gives, if it is a call of `time_bucket` or `date_trunc`.
std::optional<Bucket> bucket_of(const Expr& expr, const Zone& zone);

}  // namespace windrow::sql
