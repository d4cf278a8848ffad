#pragma once

#include <span>
#include <string>
#include <vector>

#include "compute/expr/syntax.h"

namespace windrow {

/// Reads an option that names a column: by one of the `known` plain names, such as `Created Date`,
/// or else as an expression.
Expr parse_column(std::string_view text, const Phrase& option, std::span<const std::string> known,
                  size_t max_depth);

/// Like `parse_column`, for a list such as `Created Date, properties.net, h=hour(ts)`. Every item
/// gets a name.
std::vector<NamedExpr> parse_columns(std::string_view text, const Phrase& option,
                                     std::span<const std::string> known, size_t max_depth);

/// The option that keeps each window's greatest keys, which is written `N by COL [with ties]`.
struct TopClause {
  size_t count;
  Expr ranked;
  bool keeps_ties;
};
TopClause parse_top_clause(std::string_view written, std::span<const std::string> known,
                           size_t max_depth);

/// The aggregates that a session's extent adds.
constexpr std::string_view kSessionExtent = "session_last=last_time(), session_seconds=span()";

/// What an unnamed item is called in results: `properties.net`, `count`, `sum_v`.
std::string default_name(const Expr& expr);

}  // namespace windrow
