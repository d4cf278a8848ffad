#pragma once

#include <array>
#include <span>
#include <string_view>
#include <variant>

#include "base/error.h"
#include "compute/expr/compiler.h"
#include "compute/expr/inference.h"
#include "compute/expr/node.h"

namespace windrow {

class RowArguments;
struct Function;

/// A call that is being compiled. It has the right number of arguments.
struct Call {
  const Expr& expr;
  const Function& function;
  RequiredType required;
  Compiler& compiler;
  /// True if the last argument is a zone. The compiler deals with that, so `size` leaves it out.
  bool has_zone = false;

  size_t size() const { return expr.arguments.size() - (has_zone ? 1 : 0); }
  const Expr& operator[](size_t i) const { return expr.arguments[i]; }
  /// Compiles an argument as `type`. A function that takes a zone must do it this way.
  NodePtr operand(size_t i, RequiredType type) const;
};

/// One function or operator. Each file in functions/ has a table of them.
struct Function {
  /// Computes one row from arguments that meet `requirements`, none of which is null.
  using Kernel = Value (*)(RowArguments& arguments);
  /// Builds the node for a function that compiles its own arguments.
  using Builder = NodePtr (*)(const Call& call);
  /// Gives the type of a call whose result depends on its arguments, and checks them.
  using TypeRule = Type (*)(const Expr& call, const Typing& typing);

  /// The result type: a fixed type, a rule, or a rule that picks one of the numeric types.
  struct Result {
    // NOLINTBEGIN(*-explicit-*): the tables of functions name a type or a rule alone
    constexpr Result(TypeId always, TypeRule refine = nullptr) : id(always), rule(refine) {}
    constexpr Result(TypeRule derive) : rule(derive) {}
    // NOLINTEND(*-explicit-*)

    /// The type as far as it is known without the arguments. Integers and floats have 64 bits.
    Type type() const {
      return {.id = id, .bits = id == TypeId::kInteger || id == TypeId::kFloat ? 64 : 0};
    }

    TypeId id = TypeId::kMixed;
    TypeRule rule;
  };

  std::string_view name;
  /// The parameters as messages show them, such as `text, start[, length]` or `x, ...`. The allowed
  /// number of arguments is derived from this.
  std::string_view parameters;
  Result result;
  std::variant<Kernel, Builder> body;
  std::array<RequiredType, 3> requirements{RequiredType::kAny, RequiredType::kAny,
                                           RequiredType::kAny};  ///< One for each parameter.

  void check_argument_count(const Expr& call) const;
  /// True if the last argument of `call` is a zone, as in zone_argument.h.
  bool is_given_zone(const Expr& call) const;
  NodePtr build(const Call& call) const;
};

/// Applies `read` to the text of a constant argument. Its UsageErrors get the argument's place.
template <class Read>
auto read_constant(const Call& call, size_t index, std::string_view role, Read read) {
  const std::string text = call.compiler.constant_text(call[index], role);
  try {
    return read(text);
  } catch (const UsageError& error) {
    call[index].place.refuse(error.message());
  }
}

/// Also finds a function by another name that Flink or DuckDB has for it.
const Function* find_function(std::string_view name);

[[noreturn]] void refuse_unknown_function(const Expr& call, std::vector<std::string> other_names);

/// A node that lists the call's arguments, nulls too.
NodePtr list_of_arguments(const Call& call, RequiredType required);

std::span<const Function> arithmetic_functions();
std::span<const Function> bucket_functions();
std::span<const Function> cast_functions();
std::span<const Function> choice_functions();
std::span<const Function> comparison_functions();
std::span<const Function> internal_functions();
std::span<const Function> json_functions();
std::span<const Function> list_functions();
std::span<const Function> logic_functions();
std::span<const Function> mask_functions();
std::span<const Function> math_functions();
std::span<const Function> pattern_functions();
std::span<const Function> random_functions();
std::span<const Function> text_functions();
std::span<const Function> time_functions();
std::span<const Function> time_text_functions();

}  // namespace windrow
