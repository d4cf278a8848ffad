#pragma once

#include "columnar/memory_input.h"
#include "connector/typed_inputs.h"
#include "runtime/plan.h"

namespace windrow::detail {

/// A plan for rows that the caller brings.
class PushedInput {
 public:
  using Rows = std::shared_ptr<const MemoryRows>;

  /// What `layout` does not say is learned from `first`, which must then be pushed first. Rows of
  /// a known `type` need neither. `job` must outlive this.
  struct Beginning {
    std::shared_ptr<const DataType> type;
    SavedBytes layout;
    Rows first;
  };
  PushedInput(const Job& job, const ReadOptions& reading, const Beginning& beginning);

  const Plan& plan() const { return *plan_; }
  const TypedInputs& inputs() const { return inputs_; }

  /// Gives `take` the rows as batches, which are yet to be prepared.
  void push(Rows rows, const std::function<void(const std::shared_ptr<Batch>&)>& take);

 private:
  Rows waiting_;
  const MemoryRows* first_;
  TypedInputs inputs_;
  std::optional<Plan> plan_;
  std::unique_ptr<Source> source_;
};

}  // namespace windrow::detail
