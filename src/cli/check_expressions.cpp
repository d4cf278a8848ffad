#include "cli/check_expressions.h"

#include <algorithm>

#include "cli/pipeline_flags.h"
#include "compute/aggregate/call.h"
#include "compute/expr/bucket.h"
#include "compute/expr/program.h"

namespace windrow {
namespace {

/// A scope in which every name is a column.
class AnyColumns final : public Scope {
 public:
  explicit AnyColumns(bool has_aggregates) : has_aggregates_(has_aggregates) {}

  void check(const Expr& expr, RequiredType required) {
    const Program program(expr, required, *this, Zone());
  }

  std::optional<size_t> bind(const Expr& expr, RequiredType /*required*/) override {
    if (expr.form == Expr::Form::kField) return 0;
    if (std::ranges::count(function_names(), expr.function) == 0) return std::nullopt;
    for (const Expr& argument : expr.arguments) {
      if (!interval_of(argument))
        AnyColumns(fills_results(expr.function)).check(argument, RequiredType::kAny);
    }
    return 0;
  }

  std::vector<std::string> function_names() const override {
    std::vector<std::string> names;
    if (!has_aggregates_) return names;
    for (const AggregateFunction& function : aggregate_functions()) {
      names.emplace_back(function.name);
    }
    return names;
  }

 private:
  bool has_aggregates_;
};

struct ExpressionCheck {
  AnyColumns scope;
  size_t max_depth;

  void each(const std::vector<std::string>& texts, const Phrase& option, RequiredType required) {
    for (const std::string& text : texts) {
      scope.check(parse_expression(text, option, max_depth), required);
    }
  }

  void lists(const std::vector<std::string>& texts, const Phrase& option) {
    for (const std::string& text : texts) {
      for (const NamedExpr& item : parse_named_list(text, option, max_depth)) {
        scope.check(item.expr, RequiredType::kAny);
      }
    }
  }
};

}  // namespace

void check_expressions(const FilterSpec& filter, size_t max_depth) {
  ExpressionCheck check{AnyColumns(false), max_depth};
  const Arguments arguments = arguments_with({filter.settings});
  check.lists(arguments.all(opt::kLet), opt::kLet);
  check.each(arguments.all(opt::kWhere), opt::kWhere, RequiredType::kBool);
  check.lists(filter.select, "filter.select");
  check.lists(filter.keys, "filter.keys");
  check.lists(filter.tags, "filter.tags");
  if (filter.value) check.each({*filter.value}, "filter.value", RequiredType::kAny);
  if (filter.time) check.each({*filter.time}, "filter.time", RequiredType::kAny);
}

void check_expressions(const Job& job) {
  ExpressionCheck check{AnyColumns(true), job.limits.expression_depth};
  check.lists(job.aggregates, opt::kAgg);
  check.each(job.having, opt::kHaving, RequiredType::kBool);
}

}  // namespace windrow
