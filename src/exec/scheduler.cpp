// Runs a plan on a pool of threads. No thread belongs to an operator. Each takes the waiting task
// that is nearest to the output, so queues stay short and a result never waits for more input.
// Before a checkpoint, new rounds wait until all operators are at rest, so all state is as of the
// same row.

#include <thread>
#include <utility>

#include "base/invariant.h"
#include "base/text.h"
#include "exec/identity/resume.h"
#include "exec/lookup_files.h"
#include "exec/source_watermarks.h"

namespace windrow {
namespace {

using Occasion = Checkpointer::Occasion;

bool any_source(const Plan& plan, const auto& holds) {
  return std::ranges::any_of(plan.all<WatermarkNode>(),
                             [&](const auto* source) { return holds(*source); });
}

InputScheduler::Rules scheduling_rules(const Plan& plan, const SourceSet& inputs,
                                       const RunOptions& options) {
  return {[&inputs](size_t index) { return inputs.rules_of(index); },
          any_source(plan, [](auto& source) { return source.idle.has_value(); }),
          any_source(plan, [](auto& source) { return source.delay || source.watermark_field; }),
          plan.uses_wall_clock(),
          options.checkpoints != nullptr,
          options.threads};
}

class Scheduler {
 public:
  Scheduler(const Plan& plan, Dataflow& dataflow, PlanIdentity& identity, SourceSet& inputs,
            const RunOptions& options, SavedRun start)
      : dataflow_(dataflow),
        identity_(identity),
        inputs_(inputs),
        threads_(options.threads),
        control_(options.control != nullptr ? *options.control : own_control_),
        checkpoints_(options.checkpoints),
        needs_empty_rounds_(
            inputs.is_live() &&
            (dataflow.needs_empty_rounds() ||
             any_source(plan, [](auto& source) { return source.idle_steps.has_value(); }))),
        lock_(dataflow.lock()),
        input_scheduler_(scheduling_rules(plan, inputs, options), inputs, start),
        sources_(input_scheduler_, inputs),
        lookups_(plan, dataflow, inputs, input_scheduler_, options.notify),
        last_partitions_(std::move(start.partitions)) {}

  Ending run() {
    {
      std::vector<std::jthread> helpers;
      for (size_t i = 1; i < threads_; ++i) helpers.emplace_back([this, i] { work(i); });
      work(0);
    }
    if (failure_) std::rethrow_exception(failure_);
    dataflow_.throw_failure();
    WINDROW_ASSERT(dataflow_.is_at_rest() || dataflow_.early_end(),
                   "a run that has not failed leaves no work undone");
    const Ending ending = end();
    report();
    return ending;
  }

 private:
  void work(size_t worker) {
    std::unique_lock lock(lock_.mutex);
    while (!failure_ && !is_finished_) {
      try {
        look_outside();
        // A shard's state and a batch's rows are in their own thread's cache, so another takes them
        // only as a last resort.
        if (work_once({worker, true}) || (rows_are_under_way() && lock_.linger())) continue;
        if (work_once({worker, false}) || listen()) continue;
        is_finished_ = input_is_over() && !is_saving_ && dataflow_.is_idle();
        if (!failure_ && !is_finished_) lock_.changed.wait(lock);
      } catch (...) {
        if (!failure_) failure_ = std::current_exception();
      }
    }
    lock_.changed.notify_all();
  }

  bool work_once(Worker worker) {
    const bool may_start = !worker.keeps_to_own ||
                           input_scheduler_.next_worker().value_or(worker.index) == worker.index;
    return (!is_saving_ && (finish_checkpoint() || dataflow_.tick() || dataflow_.work(worker))) ||
           checkpoint() || reload() || (may_start && start_round()) || read(worker.index);
  }

  bool rows_are_under_way() const {
    return !dataflow_.is_at_rest() || input_scheduler_.next_worker();
  }
  bool input_is_over() const {
    return has_last_round_ || dataflow_.failure() != nullptr || dataflow_.early_end();
  }

  /// Handles a stop request, and publishes the run's status.
  void look_outside() {
    if (is_saving_ || dataflow_.is_sequencing()) return;
    if (control_.is_stopping() && !input_is_over()) {
      is_stopped_ = true;
      has_last_round_ = checkpoints_ != nullptr;  // Otherwise the inputs are drained, and end.
      if (checkpoints_ == nullptr) control_.cut_short();
    }
    constexpr std::chrono::milliseconds kBetweenReports{20};
    if (now() < next_report_) return;
    report();
    next_report_ = now() + kBetweenReports;
  }

  void report() {
    RunStatus status{true, dataflow_.stats(), dataflow_.watermark(), input_scheduler_.status(),
                     dataflow_.state_size()};
    if (checkpoints_ != nullptr) status.checkpoints = checkpoints_->status();
    control_.set_status(std::move(status));
  }

  // Each task is called with the lock held, and returns false if it has nothing to do.

  bool checkpoint() {
    if (!owes_checkpoint() || input_is_over() || !dataflow_.is_at_rest()) return false;
    is_saving_ = true;
    lock_.unlocked([&, partitions = input_scheduler_.save_partitions(),
                    idleness = input_scheduler_.save_idleness()] {
      take_checkpoint(partitions, idleness, Occasion::kRoutine);
    });
    is_saving_ = false;
    has_news_ = false;
    return true;
  }

  bool finish_checkpoint() {
    if (checkpoints_ == nullptr || !checkpoints_->has_stored()) return false;
    is_saving_ = true;
    lock_.unlocked([&] { release_passed_input(); });
    is_saving_ = false;
    return true;
  }

  /// However short the interval, some rows or time are processed between two checkpoints.
  bool owes_checkpoint() const {
    return !is_saving_ && has_news_ && checkpoints_ != nullptr && checkpoints_->is_due();
  }

  bool reload() { return !is_saving_ && !is_stopped_ && !input_is_over() && lookups_.reload(); }

  bool start_round() {
    if (is_saving_ || input_is_over() || owes_checkpoint() ||
        (lookups_.is_stale() && !is_stopped_) || !dataflow_.can_start_round())
      return false;
    std::optional<RowRange> range = input_scheduler_.next();
    has_news_ |= range || has_waited_;
    has_waited_ = false;
    if (needs_empty_rounds_) {
      constexpr std::chrono::milliseconds kBetweenEmptyRounds{10};
      if (!range && now() >= next_empty_round_) range.emplace();
      if (range) next_empty_round_ = now() + kBetweenEmptyRounds;
    }
    if (!range) return false;
    has_last_round_ = range->is_last();
    dataflow_.start_round(sources_.split(std::move(*range)), !is_stopped_);
    return true;
  }

  bool read(size_t worker) {
    InputPartition* partition = input_is_over() ? nullptr : input_scheduler_.partition_to_read();
    if (partition == nullptr) return false;
    InputPartition::Reading reading;
    const auto read_chunk = [&, timeout = input_scheduler_.timeout_for(*partition),
                             drains = is_stopped_ && !partition->rules.is_reloaded] {
      reading = partition->read(inputs_, timeout, drains);
    };
    const SourceSet::Place place = inputs_.place_of(partition->index);
    ScanOperator& scan = *dataflow_.scans()[place.source];
    // Reading anything but a file is mostly waiting.
    partition->flow == Flow::kFile ? scan.timed_as_serial(read_chunk) : lock_.unlocked(read_chunk);
    InputPartition::Pending* pending = input_scheduler_.note(*partition, reading);
    if (pending == nullptr) return true;
    // The thread that read the chunk has it in its cache.
    Batch& batch = *reading.batch;
    batch.worker = worker;
    if (batch.chunk)
      scan.timed([&] { keep_error(batch, [&] { scan.prepare_read(batch, place.index); }); });
    pending->is_ready = true;
    return true;
  }

  /// One thread waits for the streams, so that the others can sleep.
  bool listen() {
    const std::optional<ReadTimeout> pause = input_scheduler_.pause();
    if (!pause || is_listening_ || input_is_over()) return false;
    is_listening_ = true;
    lock_.mutex.unlock();
    control_.notifier().wait(*pause);
    lock_.mutex.lock();
    is_listening_ = false;
    has_waited_ = true;
    input_scheduler_.want_all();
    return true;
  }

  void take_checkpoint(const std::vector<SavedPartition>& partitions, const std::string& idleness,
                       Occasion occasion) {
    if (checkpoints_->is_storing()) release_passed_input();
    checkpoints_->take(
        [&] {
          SavedRun run{partitions, idleness, dataflow_.save()};
          identity_.add_to(run.operators);
          return saved(run);
        },
        occasion);
    earlier_partitions_ = std::exchange(last_partitions_, partitions);
    if (!checkpoints_->is_storing()) release_passed_input();
  }

  /// Tells the inputs of the newest checkpoint, once that is durable.
  void release_passed_input() {
    if (checkpoints_->is_storing()) checkpoints_->finish();
    release_inputs(inputs_, earlier_partitions_, last_partitions_);
  }

  Ending end() {
    const bool pauses = is_stopped_ && checkpoints_ != nullptr;
    if (!pauses) dataflow_.commit();
    if (checkpoints_ != nullptr) {
      take_checkpoint(input_scheduler_.save_partitions(), input_scheduler_.save_idleness(),
                      pauses ? Occasion::kStop : Occasion::kEnd);
    }
    return pauses ? Ending::kPaused : is_stopped_ ? Ending::kCutShort : Ending::kDone;
  }

  Dataflow& dataflow_;
  PlanIdentity& identity_;
  SourceSet& inputs_;
  const size_t threads_;
  RunControl own_control_;
  RunControl& control_;
  Checkpointer* const checkpoints_;
  const bool needs_empty_rounds_;

  WorkLock& lock_;  ///< Guards the members below, except what a running task works on.
  InputScheduler input_scheduler_;
  SourceWatermarks sources_;
  LookupFiles lookups_;
  std::vector<SavedPartition> last_partitions_;     ///< The partitions in the newest checkpoint.
  std::vector<SavedPartition> earlier_partitions_;  ///< Those in the one before it.
  Moment next_report_;
  Moment next_empty_round_;

  bool is_listening_ = false;
  bool is_saving_ = false;
  bool has_waited_ = false;  ///< True if it has waited for streams since it last looked for rows.
  bool has_news_ = true;     ///< True if rows or time have passed since the last checkpoint.
  bool is_stopped_ = false;
  bool has_last_round_ = false;
  bool is_finished_ = false;
  std::exception_ptr failure_;  ///< An error that stops all threads at once.
};

}  // namespace

Ending run_plan(const Plan& plan, const Connectors& connectors, const RunOptions& options,
                RunStats& stats) {
  SourceSet inputs(plan, connectors);
  Dataflow dataflow(plan, connectors, options, inputs.is_live());
  SavedRun run;
  const RunStage stage = restore_run(plan, inputs, options.checkpoints, run);
  PlanIdentity identity(
      plan, dataflow.operators(),
      options.checkpoints != nullptr ? options.checkpoints->job().settings : NodeSettings());
  bind_to_state(dataflow, identity, connectors, options, stage, run);
  dataflow.restore_stats(run);
  stats = dataflow.stats();
  if (options.checkpoints != nullptr) options.checkpoints->resume_outputs();
  if (stage == RunStage::kFinished) return Ending::kWasDone;
  if (stage == RunStage::kRunning)
    options.notify("resuming from the checkpoint, after " + count_of(stats.read(), "row"));
  dataflow.start(run);
  run.operators.clear();

  Scheduler scheduler(plan, dataflow, identity, inputs, options, std::move(run));
  try {
    const Ending ending = scheduler.run();
    stats = dataflow.stats();
    return ending;
  } catch (...) {
    stats = dataflow.stats();
    throw;
  }
}

Ending run_job(const Job& job, Inputs& inputs, Sink& results, const Logs& logs,
               const RunOptions& options, RunStats& stats) {
  TableSource source(inputs);
  return run_plan(plan_of(job), connectors_of_job(source, results, logs), options, stats);
}

Connectors connectors_of_job(TableSource& source, Sink& results, const Logs& logs) {
  return {.scans = {{Job::kSource, {&source}}}, .sinks = {{Job::kSink, &results}}, .logs = logs};
}

}  // namespace windrow
