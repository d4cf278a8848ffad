#pragma once

#include <span>

#include "compute/expr/function.h"

namespace windrow {

/// The result of a comparison. These are bits, so that an operator is the set of orders it accepts.
enum Order : unsigned { kUnordered = 0, kLess = 1, kEqual = 2, kGreater = 4 };

/// Compares a group of expressions with each other, in the one type that they imply together.
class Comparer {
 public:
  Comparer(const Call& call, std::span<const Expr* const> group);
  /// Compares all the arguments of `call`. Uses `fallback` if they imply no type.
  explicit Comparer(const Call& call, RequiredType fallback = RequiredType::kAny);

  RequiredType type() const { return type_; }

  /// Compiles one expression of the group.
  NodePtr compile(const Expr& expr, Compiler& compiler) const;
  Nodes compile_all(const Call& call) const;

  /// Returns kUnordered if either value is null, or, with a fault, if they cannot be compared.
  [[gnu::always_inline]] Order order(const Value& a, const Value& b, uint32_t row,
                                     Evaluation& evaluation) const {
    if (a.form() == b.form() && !a.is_view() && (a.is_exact() || a.kind() == Kind::kTime)) {
      return order_of(a.as_int() > b.as_int(), a.as_int() < b.as_int());
    }
    if (a.is_number() && b.is_number()) {
      // Rounding to floats can create a tie, but never reverses the order.
      const Order rough = order_of(a.as_number() > b.as_number(), a.as_number() < b.as_number());
      if (rough != kEqual) return rough;
    }
    return general_order(a, b, row, evaluation);
  }

  /// Like `order`, for callers that only test for equality.
  [[gnu::always_inline]] Order equality(const Value& a, const Value& b, uint32_t row,
                                        Evaluation& evaluation) const {
    if (a.kind() != Kind::kText || b.kind() != Kind::kText) return order(a, b, row, evaluation);
    return a.as_text() == b.as_text() ? kEqual : kLess;
  }

  static Order order_of(bool greater, bool less) {
    return static_cast<Order>(1U << (1 + int{greater} - int{less}));
  }

 private:
  Order general_order(const Value& a, const Value& b, uint32_t row, Evaluation& evaluation) const;

  Place place_;
  RequiredType type_;
  /// Used if no type is implied: kOrdered, or kAny for equality.
  RequiredType required_of_unknown_;
};

/// The type in which all the arguments of `call` would be compared.
RequiredType compared_type(const Expr& call);

}  // namespace windrow
