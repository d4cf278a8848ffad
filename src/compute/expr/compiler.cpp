#include "compute/expr/compiler.h"

#include <fmt/core.h>

#include "base/text.h"
#include "compute/expr/conversion.h"
#include "compute/expr/function.h"
#include "compute/expr/inference.h"
#include "compute/expr/zone_argument.h"

namespace windrow {

NodePtr Compiler::compile(const Expr& expr, RequiredType required) {
  NodePtr node = compile_preferring(expr, required);
  const RequiredType wanted = conversion_for(required);
  if (wanted == RequiredType::kAny || node->meets == RequiredType::kAny || node->meets == wanted)
    return node;
  if (wanted == RequiredType::kTime && node->meets == RequiredType::kVerbatim && node->constant()) {
    return folded(*converted(std::move(node), wanted, expr.place), expr.place);
  }
  expr.place.refuse(mismatch(expr, describe(node->meets), node->meets, wanted));
}

NodePtr Compiler::compile_preferring(const Expr& expr, RequiredType required) {
  if (expr.form == Expr::Form::kLiteral) return constant_node(value_of(expr.literal));
  if (const auto column = scope_.bind(expr, required)) {
    ++columns_bound_;
    columns_[&expr] = *column;
    return column_node(*column);
  }
  if (expr.form == Expr::Form::kField) {
    expr.place.refuse(fmt::format("there is no column {} here", quote(to_string(expr.field))));
  }
  return call(expr, required);
}

NodePtr Compiler::compile_as(const Expr& expr, RequiredType type) {
  NodePtr node = compile(expr, required_of_field(type));
  const bool is_constant = node->constant().has_value();
  node = converted(std::move(node), type, expr.place);
  return is_constant ? folded(*node, expr.place) : std::move(node);
}

std::string Compiler::constant_text(const Expr& expr, std::string_view role) {
  const NodePtr node = compile(expr, RequiredType::kVerbatim);
  const auto value = node->constant();
  if (!value || value->kind() != Kind::kText) {
    expr.place.refuse(
        fmt::format("the {} must be the same text in every row; put it in 'single quotes'", role));
  }
  return std::string(value->as_text());
}

NodePtr Compiler::call(const Expr& expr, RequiredType required) {
  const Function* function = find_function(expr.function);
  if (function == nullptr) refuse_unknown_function(expr, scope_.function_names());
  function->check_argument_count(expr);
  if (expr.has_filter)
    expr.place.refuse("only an aggregate takes FILTER; write if(condition, ...)");

  const size_t bound_before = columns_bound_;
  const bool has_zone = function->is_given_zone(expr);
  NodePtr node = function->build({expr, *function, required, *this, has_zone});
  if (has_zone) {
    const Expr& zone = expr.arguments.back();
    node = in_named_zones(std::move(node), compile_as(zone, RequiredType::kVerbatim), zone.place);
  }
  if (columns_bound_ == bound_before && !is_random(expr)) return folded(*node, expr.place);
  if (function->result.id != TypeId::kMixed)
    node->meets = requirement_met_by(function->result.type());
  return node;
}

NodePtr Compiler::folded(const Node& node, const Place& place) const {
  Table table{.rows = 1};
  RowFaults faults;
  Evaluation evaluation(table, faults, zone_);
  constexpr uint32_t kOnlyRow[] = {0};
  const Values values = node.evaluate(evaluation, kOnlyRow);
  if (!faults.empty()) place.refuse(evaluation.first_cause());
  return constant_node(values[0]);
}

}  // namespace windrow
