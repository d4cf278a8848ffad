#include "expr/comparer.h"

#include <fmt/core.h>

#include "expr/conversion.h"
#include "expr/inference.h"

namespace windrow {
namespace {

Need common_need(std::span<const Expr* const> group) {
  bool has_text = false;
  bool has_time_literal = false;
  for (const Expr* expr : group) {
    const Need type = implied_need(*expr);
    if (type == Need::kAny) continue;
    if (type != Need::kVerbatim) return type;
    (spells_a_time(*expr) ? has_time_literal : has_text) = true;
  }
  if (has_text) return Need::kVerbatim;
  return has_time_literal ? Need::kTime : Need::kAny;
}

}  // namespace

Comparer::Comparer(const Call& call, std::span<const Expr* const> group)
    : place_(call.expr.place),
      type_(common_need(group)),
      need_of_unknown_(call.function.needs[0]) {}

Comparer::Comparer(const Call& call, Need fallback) : Comparer(call, all_arguments(call.expr)) {
  if (type_ == Need::kAny) type_ = fallback;
}

NodePtr Comparer::compile(const Expr& expr, Compiler& compiler) const {
  if (type_ == Need::kAny) return compiler.compile(expr, need_of_unknown_);
  // Not converted, since a column that turns out to hold times must not be compared as text.
  if (type_ == Need::kVerbatim) return compiler.compile(expr, Need::kVerbatim);
  return compiler.compile_as(expr, type_);
}

Nodes Comparer::compile_all(const Call& call) const {
  Nodes nodes;
  for (const Expr& argument : call.expr.arguments)
    nodes.push_back(compile(argument, call.compiler));
  return nodes;
}

Order Comparer::general_order(const Value& a, const Value& b, uint32_t row,
                              Evaluation& evaluation) const {
  if (a.is_null() || b.is_null()) return kUnordered;
  if (a.kind() == b.kind() || (a.is_number() && b.is_number())) {
    const auto ordering = compare(a, b);
    return order_of(std::is_gt(ordering), std::is_lt(ordering));
  }

  Need shared = need_met_by(a.kind() == Kind::kText ? b.kind() : a.kind());
  if (type_ == Need::kVerbatim && shared != Need::kTime) shared = Need::kVerbatim;
  if (shared != Need::kAny) {
    const auto left = convert(a, shared, evaluation);
    const auto right = convert(b, shared, evaluation);
    if (left && right) return general_order(*left, *right, row, evaluation);
  }
  evaluation.fault(
      row, place_,
      fmt::format("{} is {} and {} is {}; cast one of them, as in text(x) or time(x)",
                  evaluation.show(a), describe(a.kind()), evaluation.show(b), describe(b.kind())));
  return kUnordered;
}

Need compared_type(const Expr& call) { return common_need(all_arguments(call)); }

}  // namespace windrow
