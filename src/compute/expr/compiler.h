#pragma once

#include "compute/expr/node.h"
#include "compute/expr/program.h"

namespace windrow {

/// Compiles syntax trees to nodes. Constants are folded at once, so their faults are UsageErrors.
class Compiler {
 public:
  /// Each field or call that the scope binds is entered in `columns`.
  Compiler(Scope& scope, const Zone& zone, BoundColumns& columns)
      : scope_(scope), zone_(zone), columns_(columns) {}

  /// Rejects an expression that can never meet `required`. The node may still give any kind of
  /// value.
  NodePtr compile(const Expr& expr, RequiredType required);
  /// Like `compile`, for a consumer that also accepts other types.
  NodePtr compile_preferring(const Expr& expr, RequiredType required);
  /// Like `compile`, but converts the values, so that the node gives only `type`.
  NodePtr compile_as(const Expr& expr, RequiredType type);

  /// The text of an argument that must be constant. `role` names the argument in errors.
  std::string constant_text(const Expr& expr, std::string_view role);

  const Zone& zone() const { return zone_; }

 private:
  NodePtr call(const Expr& expr, RequiredType required);
  NodePtr folded(const Node& node, const Place& place) const;

  Scope& scope_;
  const Zone& zone_;
  BoundColumns& columns_;
  size_t columns_bound_ = 0;
};

}  // namespace windrow
