#pragma once

#include <deque>

#include "exec/event_times.h"

namespace windrow {

/// The per-row nodes between two operators: Project, Filter, EventTime and the columns of
/// Watermark. They run on one batch, on whichever thread made it, and add to its columns and fates
/// without copying any row.
class RowChain {
 public:
  /// Tests whether a row gives the same results as its twin: a copy whose ambiguous local time is
  /// read as the later instant.
  using Sameness = std::function<bool(const Batch& rows, const Batch& twins, size_t row)>;

  /// What the operator at the end of the chain requires of it.
  struct End {
    Zone zone;
    bool needs_times = false;
    const Windowing* windowing = nullptr;
    std::span<const OwnAggregate> own_aggregates;
  };

  /// All arguments must outlive the chain. Throws a UsageError.
  RowChain(Relation& input, const Plan& plan, std::span<const NodeIndex> nodes, const End& end);
  RowChain(const RowChain&) = delete;
  RowChain& operator=(const RowChain&) = delete;

  // The operator at the end of the chain uses these while the plan is bound.
  const RowScope& scope() const { return scope_; }
  RowColumns& columns() { return columns_; }
  const RowColumns& columns() const { return columns_; }
  std::vector<FieldPath> fields() const { return scope_.fields(scope_.end()); }
  std::vector<FieldRequest> whole_row() const { return scope_.columns(scope_.end()); }
  /// Null unless the chain fills in the batch's times.
  const EventTimes* times() const { return times_.empty() ? nullptr : &times_.back(); }

  /// The columns of its filters' conditions.
  std::vector<size_t> conditions() const;

  /// Requests from the input all the fields that the added columns need.
  void request();
  std::vector<FieldRequest> requests() const;
  /// Takes the types of all requests to the input. Throws a UsageError if a column's type does not
  /// fit its use.
  void set_types(std::span<const FieldType> requested);
  /// The type of each column of a batch.
  const std::vector<FieldType>& types() const { return types_; }
  /// The range of this chain's columns among all that the input gives.
  std::pair<size_t, size_t> requested_columns() const { return requested_; }

  /// For a batch whose table has the requested columns: gives each row its fate, and computes the
  /// columns. Any thread may call it.
  void prepare(Batch& batch, const Sameness& is_same = {}) const;
  /// If a prepared column holds lists, turns them into JSON arrays. Keys and the states of
  /// aggregates can hold only those.
  void turn_lists_into_json(Batch& batch, size_t column, const Zone& zone) const;

 private:
  struct Link {
    RowColumns::Stage stage;
    const EventTimes* times = nullptr;
    std::vector<size_t> conditions;
    Fate fate = Fate::kDropped;  ///< The fate of a row that fails a condition.
  };

  void add_times(const EventTimes::Rules& rules, const Zone& zone);
  void evaluate(Batch& batch, RepeatedTime fallback) const;
  void judge_repeated_times(Batch& batch, RowFaults repeats, const Sameness& is_same) const;

  RowScope scope_;
  RowColumns columns_;
  std::deque<EventTimes> times_;
  std::vector<Link> links_;
  std::pair<size_t, size_t> requested_;
  std::vector<FieldType> types_;
};

/// A UsageError that already names its node.
class NodeError : public UsageError {
  using UsageError::UsageError;
};

/// Runs `task` and returns its result. Prefixes its errors with `place`, unless they have a place.
template <class Task>
decltype(auto) at_place(const std::string& place, Task&& task) {
  try {
    return task();
  } catch (const Restart&) {
    throw;
  } catch (const RunError& error) {
    if (place.empty() || !error.place().empty()) throw;
    throw RunError(At{place}, "{}", error.message());
  } catch (const NodeError&) {
    throw;
  } catch (const UsageError& error) {
    if (place.empty()) throw;
    throw NodeError(At{place}, "{}", error.message());
  }
}

}  // namespace windrow
