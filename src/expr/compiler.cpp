#include "expr/compiler.h"

#include <fmt/core.h>

#include "base/text.h"
#include "expr/conversion.h"
#include "expr/function.h"
#include "expr/inference.h"

namespace windrow {
namespace {

std::string_view cure_for_mismatch(const Expr& expr, ExprType found, ExprType wanted) {
  if (found == ExprType::kText && expr.form == Expr::Form::kLiteral) {
    return "leave out the quotes, or use \"double quotes\" for a column's name";
  }
  if (wanted == ExprType::kBool) return "compare it with something";
  if (wanted == ExprType::kTime) {
    return found == ExprType::kText ? "read it with time(x) or strptime(x, pattern)"
                                    : "from_epoch(x) makes a time of seconds since 1970";
  }
  return found == ExprType::kTime ? "epoch(x) gives a time's seconds since 1970"
                                  : "convert it with int(x) or float(x)";
}

}  // namespace

NodePtr Compiler::compile(const Expr& expr, Need need) {
  NodePtr node = compile_preferring(expr, need);
  const ExprType wanted = type_demanded_by(need);
  if (wanted == ExprType::kUnknown || node->type == ExprType::kUnknown || node->type == wanted)
    return node;
  if (wanted == ExprType::kTime && node->type == ExprType::kText && node->constant()) {
    return folded(*converted(std::move(node), wanted, expr.place), expr.place);
  }
  expr.place.refuse(fmt::format("this is {}, but {} is needed here; {}", describe(node->type),
                                describe(wanted), cure_for_mismatch(expr, node->type, wanted)));
}

NodePtr Compiler::compile_preferring(const Expr& expr, Need need) {
  if (expr.form == Expr::Form::kLiteral) return constant_node(value_of(expr.literal));
  if (const auto column = scope_.bind(expr, need)) {
    ++columns_bound_;
    return column_node(*column);
  }
  if (expr.form == Expr::Form::kField) {
    expr.place.refuse(fmt::format("there is no column {} here", quote(to_string(expr.field))));
  }
  return call(expr, need);
}

NodePtr Compiler::compile_as(const Expr& expr, ExprType type) {
  NodePtr node = compile(expr, need_for(type));
  const bool is_constant = node->constant().has_value();
  node = converted(std::move(node), type, expr.place);
  return is_constant ? folded(*node, expr.place) : std::move(node);
}

std::string Compiler::constant_text(const Expr& expr, std::string_view role) {
  const NodePtr node = compile(expr, Need::kVerbatim);
  const auto value = node->constant();
  if (!value || value->kind() != Kind::kText) {
    expr.place.refuse(
        fmt::format("the {} must be the same text in every row; put it in 'single quotes'", role));
  }
  return std::string(value->as_text());
}

NodePtr Compiler::call(const Expr& expr, Need need) {
  const Function* function = find_function(expr.function);
  if (function == nullptr) refuse_unknown_function(expr, scope_.function_names());
  function->check_argument_count(expr);

  const size_t bound_before = columns_bound_;
  NodePtr node = function->build({expr, *function, need, *this});
  if (columns_bound_ == bound_before && !is_random(expr)) return folded(*node, expr.place);
  if (const ExprType* result = std::get_if<ExprType>(&function->result)) node->type = *result;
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
