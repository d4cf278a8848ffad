#include "compute/expr/program.h"

#include <numeric>

#include "compute/expr/compiler.h"
#include "compute/expr/conversion.h"
#include "compute/expr/inference.h"
#include "compute/expr/row_function.h"
#include "table/type_rules.h"

namespace windrow {

Program::Program(const Expr& expr, RequiredType required, Scope& scope, const Zone& zone)
    : expr_(std::make_shared<const Expr>(expr)), required_(required), zone_(zone) {
  // Booleans count as 0 and 1, so `sum(v > 0)` is a count and `mean(v > 0)` a fraction.
  const bool counts_truth =
      required == RequiredType::kNumber && Typing().of(expr).is(TypeId::kBoolean);
  NodePtr node = Compiler(scope, zone, columns_)
                     .compile(*expr_, counts_truth ? RequiredType::kBool : required);
  if (counts_truth) {
    node = map_values(converted(std::move(node), RequiredType::kBool, expr.place),
                      [](const Value& truth) {
                        return truth.is_null() ? truth : Value::of_int(truth.as_bool() ? 1 : 0);
                      });
  }
  plain_column_ = node->column();
  root_ = converted(std::move(node), conversion_for(required), expr.place);
}

Type Program::type(std::span<const Type> columns, bool refuses_text) const {
  const auto column_type = [&](const Expr& expr) {
    const auto bound = columns_.find(&expr);
    return bound == columns_.end() ? std::nullopt : std::optional(columns[bound->second]);
  };
  return type_for_use(Typing(column_type, refuses_text).of(*expr_, required_), required_);
}

Column Program::evaluate(Table& table, RowFaults& faults) const {
  Buffer<uint32_t> rows(table.rows);
  std::iota(rows.begin(), rows.end(), 0);
  return evaluate(table, rows, faults);
}

Column Program::evaluate(Table& table, std::span<const uint32_t> rows, RowFaults& faults,
                         RepeatedTime fallback) const {
  Evaluation evaluation(table, faults, zone_, fallback);
  Values values = root_->evaluate(evaluation, rows);
  Column result;
  if (values.is_computed()) {
    result = std::move(values).release();
  } else {
    result = evaluation.new_column();
    for (const uint32_t row : rows) result[row] = values[row];
  }
  if (rows.size() == table.rows) return result;
  size_t gap = 0;
  for (const uint32_t row : rows) {
    while (gap < row) result[gap++] = Value::null();
    ++gap;
  }
  while (gap < table.rows) result[gap++] = Value::null();
  return result;
}

}  // namespace windrow
