#include <algorithm>
#include <cmath>

#include "compute/expr/comparer.h"
#include "compute/expr/inference.h"
#include "compute/expr/row_function.h"

namespace windrow {
namespace {

Value truth_of(Order order, unsigned satisfying) {
  return order == kUnordered ? Value::null() : Value::of_bool((order & satisfying) != 0);
}

/// A node that compares all its arguments.
class Comparing : public Node {
 public:
  explicit Comparing(const Call& call) : comparer(call), operands(comparer.compile_all(call)) {}

  Comparer comparer;
  Nodes operands;
};

class Comparison final : public Comparing {
 public:
  Comparison(const Call& call, unsigned satisfying) : Comparing(call), satisfying_(satisfying) {}

  Values evaluate(Evaluation& evaluation, Rows rows) const override {
    const Values a = operands[0]->evaluate(evaluation, rows);
    const Values b = operands[1]->evaluate(evaluation, rows);
    Column result = evaluation.new_column();
    if (const std::optional<Value> bound = operands[1]->constant(); bound && bound->is_number()) {
      // This is the commonest test, and it is quicker with all that does not vary in registers.
      const Value number = *bound;
      const double rough = number.as_number();
      const unsigned satisfying = satisfying_;
      Value* truths = result.data();
      for (const uint32_t row : rows) {
        const Value cell = a[row];
        const bool is_plain_float =
            cell.kind() == Kind::kFloat && std::islessgreater(cell.as_float(), rough);
        const Order order =
            is_plain_float ? Comparer::order_of(cell.as_float() > rough, cell.as_float() < rough)
                           : comparer.order(cell, number, row, evaluation);
        truths[row] = truth_of(order, satisfying);
      }
    } else if (satisfying_ == kEqual || satisfying_ == (kLess | kGreater)) {
      for (const uint32_t row : rows) {
        result[row] = truth_of(comparer.equality(a[row], b[row], row, evaluation), satisfying_);
      }
    } else {
      for (const uint32_t row : rows) {
        result[row] = truth_of(comparer.order(a[row], b[row], row, evaluation), satisfying_);
      }
    }
    return Values::computed(std::move(result));
  }

 private:
  unsigned satisfying_;
};

class Between final : public Comparing {
 public:
  using Comparing::Comparing;

  Values evaluate(Evaluation& evaluation, Rows rows) const override {
    const std::vector<Values> values = evaluate_all(operands, evaluation, rows);
    Column result = evaluation.new_column();
    for (const uint32_t row : rows) {
      const Order to_low = comparer.order(values[0][row], values[1][row], row, evaluation);
      const Order to_high = comparer.order(values[0][row], values[2][row], row, evaluation);
      const bool outside = to_low == kLess || to_high == kGreater;
      const bool unknown = to_low == kUnordered || to_high == kUnordered;
      result[row] = unknown && !outside ? Value::null() : Value::of_bool(!outside);
    }
    return Values::computed(std::move(result));
  }
};

class In final : public Comparing {
 public:
  explicit In(const Call& call) : Comparing(call) {
    constexpr size_t kLongestToScan = 8;
    const auto items = std::span(operands).subspan(1);
    const auto is_plain = [&](const NodePtr& item) {
      return item->constant() && item->meets == comparer.type() &&
             item->meets != RequiredType::kAny;
    };
    if (items.size() <= kLongestToScan || !std::all_of(items.begin(), items.end(), is_plain))
      return;
    for (const NodePtr& item : items) sorted_.push_back(*item->constant());
    std::sort(sorted_.begin(), sorted_.end(), is_less);
  }

  Values evaluate(Evaluation& evaluation, Rows rows) const override {
    const std::vector<Values> values = evaluate_all(operands, evaluation, rows);
    Column result = evaluation.new_column();
    for (const uint32_t row : rows) result[row] = find(values, row, evaluation);
    return Values::computed(std::move(result));
  }

 private:
  static bool is_less(const Value& a, const Value& b) { return std::is_lt(compare(a, b)); }

  Value find(std::span<const Values> values, uint32_t row, Evaluation& evaluation) const {
    const Value& subject = values[0][row];
    if (subject.is_null()) return subject;
    if (!sorted_.empty() && requirement_met_by(subject.kind()) == comparer.type()) {
      return Value::of_bool(std::binary_search(sorted_.begin(), sorted_.end(), subject, is_less));
    }
    Value answer = Value::of_bool(false);
    for (const Values& item : values.subspan(1)) {
      const Order order = comparer.equality(subject, item[row], row, evaluation);
      if (order == kEqual) return Value::of_bool(true);
      if (order == kUnordered) answer = Value::null();
    }
    return answer;
  }

  /// The sorted items, if they are many constants of the compared type.
  std::vector<Value> sorted_;
};

/// `ts >= '06/01/2024'` would otherwise compare text, and quietly pick the wrong rows.
void refuse_ambiguous_dates(const Call& call) {
  if (compared_type(call.expr) != RequiredType::kVerbatim) return;
  const auto& sides = call.expr.arguments;
  const auto is_text = [](const Expr& side) {
    return implied_requirement(side) == RequiredType::kVerbatim;
  };
  const auto date = std::find_if(sides.begin(), sides.end(), resembles_a_time);
  if (date == sides.end() || std::all_of(sides.begin(), sides.end(), is_text)) return;
  date->place.refuse(
      "this could be a date or plain text; write a date as '2024-06-30', or compare text(x)");
}

template <unsigned Satisfying>
NodePtr build_comparison(const Call& call) {
  if (Satisfying != kEqual && Satisfying != (kLess | kGreater)) refuse_ambiguous_dates(call);
  return std::make_unique<Comparison>(call, Satisfying);
}

NodePtr build_between(const Call& call) {
  refuse_ambiguous_dates(call);
  return std::make_unique<Between>(call);
}

NodePtr build_in(const Call& call) { return std::make_unique<In>(call); }

template <Order Better>
NodePtr build_extreme(const Call& call) {
  const Comparer comparer(call, conversion_for(call.required));
  const auto pick = [comparer](RowArguments& arguments) {
    Value best = arguments[0];
    for (size_t i = 1; i < arguments.size(); ++i) {
      if (best.is_null() ||
          comparer.order(arguments[i], best, arguments.row(), arguments.evaluation()) == Better) {
        best = arguments[i];
      }
    }
    return best;
  };
  return row_function(call, comparer.compile_all(call), pick, Nulls::kArePassed);
}

NodePtr build_nullif(const Call& call) {
  const Comparer comparer(call, conversion_for(call.required));
  const auto blank = [comparer](RowArguments& arguments) {
    const Order order =
        comparer.equality(arguments[0], arguments[1], arguments.row(), arguments.evaluation());
    return order == kEqual ? Value::null() : arguments[0];
  };
  return row_function(call, comparer.compile_all(call), blank, Nulls::kArePassed);
}

NodePtr build_is_distinct(const Call& call) {
  const Comparer comparer(call);
  const auto differ = [comparer](RowArguments& arguments) {
    const Order order =
        comparer.equality(arguments[0], arguments[1], arguments.row(), arguments.evaluation());
    return Value::of_bool(order != kEqual && !(arguments[0].is_null() && arguments[1].is_null()));
  };
  return row_function(call, comparer.compile_all(call), differ, Nulls::kArePassed);
}

Type type_of_extreme(const Expr& call, const Typing& typing) {
  const Type choice = type_of_choice(all_arguments(call), typing);
  // Text that spells a time is read as one when it is compared with a time.
  return choice.is(TypeId::kMixed) && std::ranges::any_of(call.arguments, spells_a_time)
             ? Type::instant()
             : choice;
}

using enum RequiredType;

constexpr Function kComparisonFunctions[] = {
    {"=", "x, y", TypeId::kBoolean, build_comparison<kEqual>},
    {"!=", "x, y", TypeId::kBoolean, build_comparison<kLess | kGreater>},
    {"<", "x, y", TypeId::kBoolean, build_comparison<kLess>, {kOrdered}},
    {"<=", "x, y", TypeId::kBoolean, build_comparison<kLess | kEqual>, {kOrdered}},
    {">", "x, y", TypeId::kBoolean, build_comparison<kGreater>, {kOrdered}},
    {">=", "x, y", TypeId::kBoolean, build_comparison<kGreater | kEqual>, {kOrdered}},
    {"is distinct from", "x, y", TypeId::kBoolean, build_is_distinct},
    {"between", "x, low, high", TypeId::kBoolean, build_between, {kOrdered}},
    {"in", "x, item, ...", TypeId::kBoolean, build_in},
    {"least", "x, ...", type_of_extreme, build_extreme<kLess>, {kOrdered}},
    {"greatest", "x, ...", type_of_extreme, build_extreme<kGreater>, {kOrdered}},
    {"nullif", "x, y", type_of_first, build_nullif},
};

}  // namespace

std::span<const Function> comparison_functions() { return kComparisonFunctions; }

}  // namespace windrow
