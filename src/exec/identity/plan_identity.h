#pragma once

#include "exec/operator.h"
#include "exec/saved_run.h"

namespace windrow {

/// How a job differs from the one that saved its state.
struct JobChanges {
  std::optional<Phrase> misfit;  ///< Why the state is of no use to this job, if it is not.
  struct Change {
    std::string_view label;  ///< Such as `added` or `lost`.
    Phrase what;
    std::string_view effect;  ///< What it means for the state.

    bool operator==(const Change&) const = default;
  };
  std::vector<Change> to_allow;  ///< The changes that the user must allow.
  std::vector<Phrase> kept;
  /// A change that is free while a job runs, but that results already given do not reflect.
  std::optional<Phrase> of_results;
  bool moves_state = false;  ///< True if saved records must be converted as they are loaded.
};

/// The identities of a dataflow's operators, which are in topological order.
class PlanIdentity {
 public:
  /// `operators` and `plan` must outlive this.
  PlanIdentity(const Plan& plan, const std::vector<std::unique_ptr<Operator>>& operators,
               NodeSettings settings)
      : plan_(plan), operators_(operators), settings_(std::move(settings)) {}

  /// Adds the identities to what the operators have saved, which is in their order.
  void add_to(std::vector<SavedOperator>& saved);

  /// Finds each operator's state in `run` by what the operator is, and files it under the id that
  /// its node has now. Call it once the operators are bound, and before they start.
  JobChanges take_over(SavedRun& run);

 private:
  /// What the operators after one need to know of it.
  struct Output {
    Digest origin = 0;
    Meanings columns;
    Traits conditions;  ///< What its rows have met since the last operator with state.
  };
  class Matcher;

  void identify_all();
  size_t producer_of(const Operator::Input& input) const;
  /// Identifies an operator from the outputs of those before it.
  Identification identify(size_t index) const;
  /// Gives it its uid, and notes its output.
  void settle(size_t index, Identification& found, uint64_t uid);

  const Plan& plan_;
  const std::vector<std::unique_ptr<Operator>>& operators_;
  const NodeSettings settings_;
  std::vector<OperatorIdentity> identities_;
  std::vector<Output> outputs_;
};

}  // namespace windrow
