#pragma once

#include "api/results_state.h"
#include "columnar/memory_input.h"
#include "connector/typed_inputs.h"
#include "runtime/engine.h"

namespace windrow::detail {

/// An engine before and after its first rows, from which its plan is made.
class EngineState {
 public:
  explicit EngineState(JobState described);

  void push(std::shared_ptr<const MemoryRows> rows);
  void advance(Instant to);

  std::string save();
  void load(std::string_view bytes);

  Instant watermark() const { return bound_ ? bound_->engine->watermark() : early_watermark_; }
  const Stats& stats() const { return stats_; }
  KeptTables& tables() { return tables_; }

  /// The type of rows with these columns: the same object while they stay the same.
  const std::shared_ptr<const DataType>& type_with(std::span<const std::string_view> columns);

 private:
  struct Bound {
    TypedInputs inputs;
    std::optional<Plan> plan;
    std::unique_ptr<Source> source;
    std::optional<Engine> engine;
  };

  /// With the `type` of the first rows, or the `layout` that was learned from them.
  void bind(std::shared_ptr<const DataType> type, std::string_view layout);
  /// Does what cannot be undone if it throws.
  void change(const std::function<void()>& task);
  void check_whole() const;
  Traits traits() const;

  const JobState described_;
  Job job_;
  ReadOptions reading_;
  KeptTables tables_;
  const Outputs outputs_;
  const Engine::Take take_;
  Stats stats_;
  Lane lane_;

  Instant early_watermark_ = kBeforeTime;  ///< Until there are rows.
  std::shared_ptr<const MemoryRows> waiting_;
  std::unique_ptr<Bound> bound_;
  std::shared_ptr<const DataType> row_type_;
  bool is_broken_ = false;
};

}  // namespace windrow::detail
