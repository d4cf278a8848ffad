#pragma once

#include <map>

#include "exec/stats.h"
#include "plan/job.h"
#include "table/sink.h"
#include "table/source.h"

namespace windrow {

class Checkpointer;
class MemoryBudget;
class Operator;
class RunControl;
class TableSource;
struct OperatorContext;

/// The destinations of rows that do not reach the results. Both sinks are optional.
struct Logs {
  Sink* late = nullptr;     ///< Receives late and partly late rows.
  Sink* rejects = nullptr;  ///< Receives the bad rows and bad results that were skipped.
  /// False for a host, which returns each reject as the input row that it supplied.
  bool rejects_take_results = true;
  /// How the reasons in `rejects` spell options. By default they are flags.
  Wording wording;
};

/// What the ends of a plan are connected to, by the ids of their nodes.
struct Connectors {
  struct Scan {
    TableSource* source;
    std::string identity_suffix;  ///< Keeps the inputs of two sources apart in a checkpoint.
  };
  using MakeOperator = std::function<std::unique_ptr<Operator>(const OperatorContext&)>;

  std::map<std::string, Scan> scans;
  std::map<std::string, Sink*> sinks;
  std::map<std::string, MakeOperator> externals;
  /// The ids of the nodes that write to the same stream.
  std::vector<std::string> sinks_of_one_stream;
  Logs logs;
};

/// The connectors for the plan that `plan_of` makes of a Job.
Connectors connectors_of_job(TableSource& source, Sink& results, const Logs& logs);

/// Execution settings. None of them changes any result.
struct RunOptions {
  size_t threads = 1;
  /// How many parts each window's keys are split into. 0 leaves it to the thread count.
  size_t shards = 0;
  /// About how many results leave an operator at once.
  size_t results_per_block = 4096;
  /// Receives notices of late rows, bad rows and bad results on live input, which may never end.
  Notify notify = [](const Notice&) {};

  RunControl* control = nullptr;        ///< Optional, unless an input uses its notifier.
  Checkpointer* checkpoints = nullptr;  ///< Optional. It holds the durable outputs.
  MemoryBudget* memory = nullptr;       ///< Optional. Without it, all state stays in memory.
};

enum class Ending {
  kDone,
  kWasDone,   ///< An earlier run had finished, so this one read nothing.
  kPaused,    ///< The run was stopped, and its open windows are in a checkpoint.
  kCutShort,  ///< The run was stopped, and its open windows fired as they were.
};

/// Runs the plan to the end of its inputs, and commits its outputs, or until it is stopped. If it
/// throws, nothing since the last checkpoint is committed, and `stats` says how far it came.
Ending run_plan(const Plan& plan, const Connectors& connectors, const RunOptions& options,
                RunStats& stats);

/// The same for a job's plan.
Ending run_job(const Job& job, Inputs& inputs, Sink& results, const Logs& logs,
               const RunOptions& options, RunStats& stats);

}  // namespace windrow
