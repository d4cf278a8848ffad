#include "expr/program.h"

#include <numeric>

#include "expr/compiler.h"
#include "expr/conversion.h"

namespace windrow {

Program::Program(const Expr& expr, Need need, Scope& scope, const Zone& zone) : zone_(zone) {
  NodePtr node = Compiler(scope, zone).compile(expr, need);
  plain_column_ = node->column();
  root_ = converted(std::move(node), type_demanded_by(need), expr.place);
}

Column Program::evaluate(Table& table, RowFaults& faults) const {
  Buffer<uint32_t> rows(table.rows);
  std::iota(rows.begin(), rows.end(), 0);
  return evaluate(table, rows, faults);
}

Column Program::evaluate(Table& table, std::span<const uint32_t> rows, RowFaults& faults) const {
  Evaluation evaluation(table, faults, zone_);
  Values values = root_->evaluate(evaluation, rows);
  if (rows.size() == table.rows && values.is_computed()) return std::move(values).release();

  Column result(table.rows, Value::null());
  for (const uint32_t row : rows) result[row] = values[row];
  return result;
}

}  // namespace windrow
