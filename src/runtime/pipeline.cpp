#include "runtime/pipeline.h"

#include <thread>
#include <utility>

#include "runtime/checkpointer.h"
#include "runtime/input_rota.h"
#include "runtime/sequencer.h"
#include "runtime/window_stages.h"

namespace windrow {
namespace {

using Occasion = Checkpointer::Occasion;

InputRota::Rules rota_rules(const Plan& plan, const RunOptions& options) {
  const Job& job = plan.job;
  return {job.delay,
          job.jump_limit(),
          job.idle,
          job.delay || job.watermark_field,
          plan.uses_wall_clock(),
          options.checkpoints != nullptr,
          options.threads};
}

bool has_live_input(const InputSet& inputs) {
  for (size_t index = 0; index < inputs.count(); ++index) {
    if (inputs.flow(index) != Flow::kFile) return true;
  }
  return false;
}

class Pipeline {
 public:
  Pipeline(const Plan& plan, Inputs& inputs, const Outputs& outputs, const RunOptions& options,
           SavedRun start, Stats& stats)
      : plan_(plan),
        inputs_(inputs),
        outputs_(outputs),
        threads_(options.threads),
        control_(options.control != nullptr ? *options.control : own_control_),
        checkpoints_(options.checkpoints),
        stats_(stats),
        rota_(rota_rules(plan, options), inputs, start),
        sequencer_(plan, outputs, options.notify, stats),
        rejects_(plan.job, outputs, options.notify, has_live_input(inputs)),
        stages_(plan, outputs, rejects_, options, lock_, stats, start.shard_parts()),
        last_lanes_(std::move(start.lanes)) {
    if (!start.sequencer.empty()) sequencer_.load(start.part(start.sequencer));
  }

  Ending run() {
    {
      std::vector<std::jthread> helpers;
      for (size_t i = 1; i < threads_; ++i) helpers.emplace_back([this, i] { work(i); });
      work(0);
    }
    if (failure_) std::rethrow_exception(failure_);
    if (input_failure_) std::rethrow_exception(input_failure_);
    const Ending ending = end();
    report();
    return ending;
  }

 private:
  void work(size_t worker) {
    std::unique_lock lock(lock_.mutex);
    while (!failure_ && !(input_is_over_ && is_at_rest())) {
      try {
        look_outside();
        // A shard's state and a batch's rows are in their own thread's cache, so another takes them
        // only as a last resort.
        if (work_once(worker, true) || (rows_are_under_way() && lock_.linger())) continue;
        if (work_once(worker, false) || listen()) continue;
        if (!failure_ && !(input_is_over_ && is_at_rest())) lock_.changed.wait(lock);
      } catch (...) {
        if (!failure_) failure_ = std::current_exception();
      }
    }
    lock_.changed.notify_all();
  }

  /// Does the waiting work that is nearest to the output.
  bool work_once(size_t worker, bool keeps_to_own) {
    const auto owner = keeps_to_own ? std::optional(worker) : std::nullopt;
    const bool may_sequence = !keeps_to_own || rota_.next_worker().value_or(worker) == worker;
    return (!is_saving_ && stages_.tick()) || stages_.write() || stages_.present() ||
           stages_.window(owner) || checkpoint() || (may_sequence && sequence(worker)) ||
           read(worker);
  }

  bool rows_are_under_way() const { return !is_at_rest() || rota_.next_worker(); }
  bool is_at_rest() const { return !is_sequencing_ && !is_saving_ && stages_.is_empty(); }

  /// Obeys a stop, and tells how the run stands.
  void look_outside() {
    if (is_sequencing_ || is_saving_) return;
    if (control_.is_stopping() && !input_is_over_) {
      is_stopped_ = true;
      input_is_over_ = checkpoints_ != nullptr;  // otherwise the inputs are drained, and end
      if (checkpoints_ == nullptr) control_.cut_short();
    }
    constexpr std::chrono::milliseconds kBetweenReports{20};
    if (now() < next_report_) return;
    sequencer_.tick();
    report();
    next_report_ = now() + kBetweenReports;
  }

  void report() {
    RunStatus status{true, stats_, sequencer_.watermark(), rota_.status()};
    stages_.describe(status);
    if (checkpoints_ != nullptr) status.checkpoints = checkpoints_->status();
    control_.set_status(std::move(status));
  }

  // Each stage is called with the lock held, and returns false if it has nothing to do.

  bool checkpoint() {
    if (!owes_checkpoint() || input_is_over_ || !is_at_rest()) return false;
    is_saving_ = true;
    lock_.unlocked([&, lanes = rota_.save_lanes()] { take_checkpoint(lanes, Occasion::kRoutine); });
    is_saving_ = false;
    has_news_ = false;
    return true;
  }

  /// However short the interval, rows get their turn between two checkpoints.
  bool owes_checkpoint() const {
    return !is_saving_ && has_news_ && checkpoints_ != nullptr && checkpoints_->is_due();
  }

  bool sequence(size_t worker) {
    if (is_sequencing_ || is_saving_ || input_is_over_ || owes_checkpoint() || stages_.is_full())
      return false;
    const std::optional<Portion> portion = rota_.next();
    has_news_ |= portion || has_waited_;
    has_waited_ = false;
    if (!portion) return false;
    is_sequencing_ = true;
    auto turn = std::make_shared<Turn>();
    try {
      lock_.unlocked([&, is_whole = !is_stopped_] {
        throw_if_unread(*portion);
        if (portion->is_last() && is_whole) inputs_.finish();
        sequencer_.sequence(*portion, *turn);
      });
    } catch (const Error&) {
      input_failure_ = std::current_exception();  // results from before it still go out
    }
    if (turn->lead_in) stages_.add(std::exchange(turn->lead_in, nullptr), worker);
    input_is_over_ = portion->is_last() || input_failure_;
    is_sequencing_ = false;
    if (turn->rows > 0) stages_.add(turn, worker);
    return true;
  }

  bool read(size_t worker) {
    Lane* lane = input_is_over_ ? nullptr : rota_.lane_to_read();
    if (lane == nullptr) return false;
    Lane::Reading reading;
    lock_.unlocked([&, patience = rota_.patience_for(*lane), drains = is_stopped_] {
      reading = lane->read(inputs_, patience, drains);
    });
    Lane::Pending* pending = rota_.note(*lane, reading);
    if (pending == nullptr) return true;
    // The thread that read the chunk has it in its cache.
    Batch& batch = *reading.batch;
    batch.worker = worker;
    if (batch.chunk) lock_.unlocked([&] { keep_error(batch, [&] { plan_.rows.prepare(batch); }); });
    pending->is_ready = true;
    return true;
  }

  /// One thread waits for the streams, so that the others can sleep.
  bool listen() {
    const std::optional<Patience> pause = rota_.pause();
    if (!pause || is_listening_ || input_is_over_) return false;
    is_listening_ = true;
    lock_.mutex.unlock();
    control_.doorbell().wait(*pause);
    lock_.mutex.lock();
    is_listening_ = false;
    has_waited_ = true;
    rota_.want_all();
    return true;
  }

  void take_checkpoint(const std::vector<SavedLane>& lanes, Occasion occasion) {
    checkpoints_->take(
        [&] {
          return saved(SavedRun{lanes, rota_.save_idleness(), inputs_.save_layout(), stats_,
                                sequencer_.save(), stages_.save()});
        },
        occasion);
    release_inputs(inputs_, std::exchange(last_lanes_, lanes), lanes);
  }

  Ending end() {
    if (is_stopped_ && checkpoints_ != nullptr) {
      take_checkpoint(rota_.save_lanes(), Occasion::kStop);
      return Ending::kPaused;
    }
    // Results last: once they are there, so is the account of what is missing from them.
    for (Sink* sink : {outputs_.late, outputs_.rejects, outputs_.results}) {
      if (sink != nullptr) sink->commit();
    }
    if (checkpoints_ != nullptr) take_checkpoint(rota_.save_lanes(), Occasion::kEnd);
    return is_stopped_ ? Ending::kCutShort : Ending::kDone;
  }

  const Plan& plan_;
  Inputs& inputs_;
  const Outputs& outputs_;
  const size_t threads_;
  RunControl own_control_;
  RunControl& control_;
  Checkpointer* const checkpoints_;
  Stats& stats_;

  WorkLock lock_;  ///< Guards all below, except what a busy stage works on.
  InputRota rota_;
  Sequencer sequencer_;
  RejectLog rejects_;
  WindowStages stages_;
  std::vector<SavedLane> last_lanes_;  ///< In the newest checkpoint.
  Moment next_report_;

  bool is_listening_ = false;
  bool is_sequencing_ = false;
  bool is_saving_ = false;
  bool has_waited_ = false;  ///< For streams, since the sequencer last looked for rows.
  bool has_news_ = true;     ///< Rows or time have passed since the last checkpoint.
  bool is_stopped_ = false;
  bool input_is_over_ = false;

  std::exception_ptr input_failure_;
  std::exception_ptr failure_;  ///< Stops everything at once.
};

}  // namespace

Ending run_pipeline(const Plan& plan, Inputs& inputs, const Outputs& outputs,
                    const RunOptions& options, SavedRun start, Stats& stats) {
  Pipeline pipeline(plan, inputs, outputs, options, std::move(start), stats);
  return pipeline.run();
}

}  // namespace windrow
