#include <algorithm>

#include "compute/expr/comparer.h"
#include "compute/expr/json_items.h"
#include "compute/expr/row_function.h"

namespace windrow {
namespace {

Value no_list(RowArguments& arguments) {
  return arguments.fault(fmt::format(
      "{} is no list; make one with split(text, separator) or collect(x)", arguments.show(0)));
}

/// Calls `Kernel` if the first argument is a list, and faults otherwise.
template <Function::Kernel Kernel>
Value of_a_list(RowArguments& arguments) {
  return arguments[0].kind() == Kind::kList ? Kernel(arguments) : no_list(arguments);
}

Value split_into_list(RowArguments& arguments) {
  std::string_view text = arguments.text(0);
  const std::string_view separator = arguments.text(1);
  std::vector<Value> parts;
  for (size_t at = 0; !separator.empty() && (at = text.find(separator)) != text.npos;) {
    parts.push_back(Value::of_text(text.substr(0, at)));
    text.remove_prefix(at + separator.size());
  }
  parts.push_back(Value::of_text(text));
  return arguments.evaluation().keep(Value::of_list(parts));
}

Value list_item(RowArguments& arguments) {
  const std::span<const Value> items = arguments[0].as_list();
  const int64_t position = arguments.whole(1);
  const int64_t index = position < 0 ? std::ssize(items) + position : position - 1;
  return index >= 0 && index < std::ssize(items) ? arguments.evaluation().keep(items[index])
                                                 : Value::null();
}

template <bool kIsDistinct>
Value sorted_list(RowArguments& arguments) {
  std::vector<Value> items(arguments[0].as_list().begin(), arguments[0].as_list().end());
  std::ranges::stable_sort(items, [](const Value& a, const Value& b) { return compare(a, b) < 0; });
  if (kIsDistinct) {
    const auto same = [](const Value& a, const Value& b) { return compare(a, b) == 0; };
    items.erase(std::unique(items.begin(), items.end(), same), items.end());
  }
  return arguments.evaluation().keep(Value::of_list(items));
}

Value joined_list(RowArguments& arguments) {
  std::string& text = arguments.scratch();
  std::string_view separator;
  for (const Value& item : arguments[0].as_list()) {
    text.append(separator).append(arguments.evaluation().text_of(item));
    separator = arguments.text(1);
  }
  return arguments.new_text(text);
}

/// It compares as `in` does, but null items are skipped. An array from the input comes as JSON.
NodePtr build_list_contains(const Call& call) {
  std::vector<const Expr*> group;
  if (call[0].function == "list_value") group = all_arguments(call[0]);
  group.push_back(&call[1]);
  const Comparer comparer(call, group);
  Nodes operands;
  operands.push_back(call.compiler.compile(call[0], RequiredType::kAny));
  operands.push_back(comparer.compile(call[1], call.compiler));
  return row_function(call, std::move(operands), [comparer](RowArguments& arguments) {
    const auto has_it = [&](std::span<const Value> items) {
      return Value::of_bool(std::ranges::any_of(items, [&](const Value& item) {
        return comparer.equality(item, arguments[1], arguments.row(), arguments.evaluation()) ==
               kEqual;
      }));
    };
    if (arguments[0].kind() == Kind::kList) return has_it(arguments[0].as_list());
    if (arguments[0].kind() != Kind::kJson || !arguments.text(0).starts_with('['))
      return no_list(arguments);
    return has_it(json_items(arguments.text(0), arguments.evaluation().arena()));
  });
}

NodePtr build_list_value(const Call& call) { return list_of_arguments(call, RequiredType::kAny); }

Type type_of_list(const Expr& call, const Typing& typing) {
  return Type::list(type_of_choice(all_arguments(call), typing));
}

Type type_of_item(const Expr& call, const Typing& typing) {
  const Type list = typing.of(call.arguments[0]);
  return list.is(TypeId::kList) ? list.children[0] : Type::mixed();
}

using enum RequiredType;

constexpr Function kListFunctions[] = {
    {"split", "text, separator", type_of_texts, split_into_list, {kVerbatim, kVerbatim}},
    {"list_value", "[x, ...", type_of_list, build_list_value},
    {"list_contains", "list, x", TypeId::kBoolean, build_list_contains, {kVerbatim}},
    {"list_item", "list, position", type_of_item, of_a_list<list_item>, {kAny, kWhole}},
    {"list_sort", "list", type_of_first, of_a_list<sorted_list<false>>},
    {"list_distinct", "list", type_of_first, of_a_list<sorted_list<true>>},
    {"list_join", "list, separator", TypeId::kText, of_a_list<joined_list>, {kAny, kVerbatim}},
};

}  // namespace

NodePtr list_of_arguments(const Call& call, RequiredType required) {
  Nodes items;
  for (size_t i = 0; i < call.size(); ++i)
    items.push_back(call.compiler.compile(call[i], required));
  const auto make = [](RowArguments& arguments) {
    const auto list = arguments.evaluation().arena().allocate<Value>(arguments.size());
    for (size_t i = 0; i < list.size(); ++i) list[i] = arguments.evaluation().keep(arguments[i]);
    return Value::of_list(list);
  };
  return row_function(call, std::move(items), make, Nulls::kArePassed);
}

std::span<const Function> list_functions() { return kListFunctions; }

}  // namespace windrow
