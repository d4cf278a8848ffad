#pragma once

#include <map>

#include "front/sql/plan_builder.h"

namespace windrow::sql {

/// How plainly a query uses an expression as a time. This decides whether it may become the event
/// time of a table that has declared none.
enum class Evidence {
  kNone,    ///< It is a key, which need not be a time.
  kLikely,  ///< It orders an OVER window.
  kSure,    ///< Windows or intervals are measured on it.
};

/// Finds which expressions are time attributes, as Flink calls them: those that the watermark says
/// something about. An operator that goes by one can give results, and drop state, as time passes.
class TimeAttributes {
 public:
  /// The value of `base`, which is some time of the row, lies at most `lag` behind the watermark.
  /// The expression less that time is between `least` and `most`.
  struct Attribute {
    /// A window's start that still comes straight from its Window node, which can then be told to
    /// hold the watermark back for it.
    struct Start {
      NodeIndex window;
      Nanos least = 0;  ///< The expression less the start is at least this.
    };

    std::pair<NodeIndex, size_t> base;
    Nanos lag = 0;
    Nanos least = 0;
    Nanos most = 0;
    std::optional<Start> start;
    bool is_event_time = false;     ///< True if the rows have it as their event time already.
    std::map<size_t, Expr> claims;  ///< The event times that sources must take for this to hold.
    std::set<NodeIndex> held_sessions;  ///< These must hold the watermark back for their starts.

    /// How far the expression may lie behind the watermark.
    Nanos postponement() const { return start ? -start->least : lag - least; }
  };

  explicit TimeAttributes(PlanBuilder& builder) : builder_(builder) {}

  /// Returns nothing if `expr` is no time attribute of `rows`, or if no watermark moves there.
  std::optional<Attribute> find(NodeIndex rows, const Expr& expr, Evidence evidence) const;
  /// The expression that is a time attribute and lies least behind the watermark, or null.
  const Expr* best_of(NodeIndex rows, std::span<const Expr> exprs) const;

  /// Makes `time` the event time of `rows`, which it may advance, for the operator that comes next.
  /// Returns that operator's postponement, under which no row is late but those that were late at
  /// their source. On input that ends, any time will do. `subject` names the clause for errors.
  /// Without a watermark, a row whose time is null takes `if_null`, or else is a bad row.
  Nanos use_as_event_time(NodeIndex& rows, const Expr& time, std::string_view subject,
                          std::optional<Instant> if_null = std::nullopt);
  /// Prepares `rows` for a global window, whose aggregates may ask for the order of the rows.
  void use_arrival_order(NodeIndex& rows, const Place& place);

  /// Gives each source the event time and the watermark that the query has come to rely on.
  void settle_sources();

 private:
  class Search;
  /// What an operator goes by.
  struct Use {
    Expr time;
    std::optional<Attribute> attribute;
  };

  bool can_move(NodeIndex rows) const;

  PlanBuilder& builder_;
  std::map<NodeIndex, Use> uses_;  ///< These are found by the operator's input.
};

}  // namespace windrow::sql
