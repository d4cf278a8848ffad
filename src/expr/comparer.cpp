#include "expr/comparer.h"

#include <fmt/core.h>

#include "expr/conversion.h"
#include "expr/inference.h"

namespace windrow {
namespace {

Type common_type(std::span<const Expr* const> group) {
  bool has_text = false;
  bool has_time_literal = false;
  for (const Expr* expr : group) {
    const Type type = infer_type(*expr);
    if (type == Type::kUnknown) continue;
    if (type != Type::kText) return type;
    (spells_a_time(*expr) ? has_time_literal : has_text) = true;
  }
  if (has_text) return Type::kText;
  return has_time_literal ? Type::kTime : Type::kUnknown;
}

}  // namespace

Comparer::Comparer(const Call& call, std::span<const Expr* const> group)
    : place_(call.expr.place), type_(common_type(group)) {}

Comparer::Comparer(const Call& call, Type fallback) : Comparer(call, all_arguments(call.expr)) {
  if (type_ == Type::kUnknown) type_ = fallback;
}

NodePtr Comparer::compile(const Expr& expr, Compiler& compiler) const {
  if (type_ == Type::kUnknown) return compiler.compile(expr, Need::kOrdered);
  // Not converted, since a column that turns out to hold times must not be compared as text.
  if (type_ == Type::kText) return compiler.compile(expr, Need::kVerbatim);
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

  Type shared = type_of(a.kind() == Kind::kText ? b.kind() : a.kind());
  if (type_ == Type::kText && shared != Type::kTime) shared = Type::kText;
  if (shared != Type::kUnknown) {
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

Type compared_type(const Expr& call) { return common_type(all_arguments(call)); }

}  // namespace windrow
