#include "runtime/pipeline.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/sequencer.h"
#include "runtime/shard.h"
#include "time/wall_clock.h"

namespace windrow {
namespace {

/// Every shard looks at every row to find its own, so beyond this more would not pay.
constexpr size_t kMostShards = 8;

class Pipeline {
 public:
  Pipeline(const Plan& plan, Inputs& inputs, const Outputs& outputs, const RunOptions& options,
           Stats& stats)
      : plan_(plan),
        inputs_(inputs),
        sink_(*outputs.results),
        options_(options),
        stats_(stats),
        depth_(2 * options.threads),
        rota_(plan.job, inputs, options.threads),
        sequencer_(plan, outputs, options.notify, stats),
        merger_(shard_count()) {
    for (size_t i = 0; i < shard_count(); ++i) shards_.push_back({Shard(plan, i, shard_count())});
  }

  void run() {
    {
      std::vector<std::jthread> helpers;
      for (size_t i = 1; i < options_.threads; ++i) helpers.emplace_back([this, i] { work(i); });
      work(0);
    }
    if (failure_) std::rethrow_exception(failure_);
    if (input_failure_) std::rethrow_exception(input_failure_);
  }

 private:
  struct ShardQueue {
    Shard shard;
    std::deque<std::shared_ptr<const Turn>> turns;
    bool is_busy = false;
  };
  struct Encoded {
    Sink::Write write;
    size_t rows = 0;
    bool is_ready = false;
  };

  size_t shard_count() const {
    if (options_.shards > 0) return options_.shards;
    return plan_.rows.keys().empty() ? 1 : std::min(options_.threads, kMostShards);
  }

  void work(size_t worker) {
    std::unique_lock lock(mutex_);
    while (!failure_ && !is_done()) {
      try {
        // A shard's state is in its own thread's cache, so another takes it only as a last resort.
        const bool has_worked = write() || present() || window(worker, options_.threads) ||
                                sequence() || read() || window(0, 1);
        if (!has_worked) changed_.wait(lock);
      } catch (...) {
        if (!failure_) failure_ = std::current_exception();
      }
    }
    changed_.notify_all();
  }

  bool is_done() const {
    return input_is_over_ && merger_.empty() && encoded_.empty() &&
           std::ranges::all_of(shards_, [](const auto& queue) { return queue.turns.empty(); });
  }

  /// Does `task` without the lock. There may be more to do, so a sleeping thread takes a look.
  template <class Task>
  void unlocked(Task task) {
    mutex_.unlock();
    changed_.notify_one();
    try {
      task();
    } catch (...) {
      mutex_.lock();
      throw;
    }
    mutex_.lock();
  }

  // Each stage is called with the lock held, and returns false if it has nothing to do.

  bool write() {
    if (is_writing_ || encoded_.empty() || !encoded_.front().is_ready) return false;
    is_writing_ = true;
    unlocked([&, &front = encoded_.front()] { std::exchange(front.write, {})(); });
    stats_.results += encoded_.front().rows;
    encoded_.pop_front();
    is_writing_ = false;
    return true;
  }

  bool present() {
    if (encoded_.size() >= depth_) return false;
    std::optional<Piece> piece = merger_.next();
    if (!piece) return false;
    if (piece->runs.empty()) return true;
    Encoded& encoded = encoded_.emplace_back();
    unlocked([&] {
      const Table table = plan_.results.present(*piece);
      piece.reset();
      encoded.rows = table.rows;
      encoded.write = sink_.encode(table);
    });
    encoded.is_ready = true;
    return true;
  }

  bool window(size_t first_shard, size_t stride) {
    for (size_t index = first_shard; index < shards_.size(); index += stride) {
      ShardQueue& queue = shards_[index];
      if (queue.is_busy || queue.turns.empty() || merger_.waiting(index) >= depth_) continue;
      queue.is_busy = true;
      ResultMerger::Block block;
      unlocked([&, &turn = *queue.turns.front()] {
        block = queue.shard.work(turn, options_.results_per_block);
      });
      if (block.ends_turn) queue.turns.pop_front();
      merger_.add(index, std::move(block));
      queue.is_busy = false;
      return true;
    }
    return false;
  }

  bool sequence() {
    const auto is_full = [&](const ShardQueue& queue) { return queue.turns.size() >= depth_; };
    if (is_sequencing_ || input_is_over_ || std::ranges::any_of(shards_, is_full)) return false;
    const std::optional<Portion> portion = rota_.next();
    if (!portion) return false;
    is_sequencing_ = true;
    const bool is_last = !portion->batch && portion->other_watermarks == kAfterTime;
    auto turn = std::make_shared<Turn>();
    try {
      unlocked([&] {
        if (portion->batch && portion->batch->error) throw_read_error(*portion);
        if (is_last) inputs_.finish();
        sequencer_.sequence(*portion, *turn);
      });
    } catch (const Error&) {
      input_failure_ = std::current_exception();  // results from before it still go out
    }
    if (turn->rows > 0) {
      for (ShardQueue& queue : shards_) queue.turns.push_back(turn);
    }
    input_is_over_ = is_last || input_failure_;
    is_sequencing_ = false;
    return true;
  }

  [[noreturn]] static void throw_read_error(const Portion& portion) {
    try {
      std::rethrow_exception(portion.batch->error);
    } catch (const RunError& error) {
      if (portion.batch->first_line == 0) throw;  // it could not be opened, and says which it is
      throw RunError("{}: {}", place_of(*portion.lane, portion.batch->first_line), error.what());
    }
  }

  bool read() {
    Lane* lane = input_is_over_ ? nullptr : rota_.lane_to_read();
    if (lane == nullptr) return false;
    auto batch = std::make_shared<Batch>();
    lane->is_being_read = true;
    bool has_ended = true;
    unlocked([&] { keep_error(*batch, [&] { has_ended = read_chunk(*lane, *batch); }); });
    lane->is_being_read = false;
    lane->is_read = has_ended;
    // On the wall clock, a pause is news too.
    if (!batch->chunk && !batch->error && !plan_.uses_wall_clock()) return true;

    Lane::Pending& pending = lane->pending.emplace_back(Lane::Pending{batch});
    // The thread that read the chunk has it in its cache.
    if (batch->chunk) unlocked([&] { keep_error(*batch, [&] { plan_.rows.prepare(*batch); }); });
    pending.is_ready = true;
    return true;
  }

  /// True if the input has ended.
  bool read_chunk(Lane& lane, Batch& batch) {
    if (!lane.source) {
      lane.source = inputs_.open(lane.index);
      lane.next_line = lane.source->first_line();
      lane.line_noun = lane.source->line_noun();
    }
    // Without a clock to serve, the wait ends only so that a failure elsewhere is noticed.
    batch.chunk = lane.source->read(Patience{plan_.uses_wall_clock() ? 2 : 50});
    batch.arrival = wall_clock();
    if (lane.source->has_ended()) lane.source.reset();
    return !lane.source;
  }

  /// Reading runs ahead, so its errors wait for their place in the stream.
  template <class Task>
  static void keep_error(Batch& batch, Task task) {
    try {
      task();
    } catch (const Error&) {
      batch.error = std::current_exception();
    }
  }

  const Plan& plan_;
  Inputs& inputs_;
  Sink& sink_;
  const RunOptions options_;
  Stats& stats_;
  const size_t depth_;  ///< How much may wait between two stages.

  std::mutex mutex_;  ///< Guards all below, except what a busy stage works on.
  std::condition_variable changed_;

  InputRota rota_;
  Sequencer sequencer_;
  bool is_sequencing_ = false;
  bool input_is_over_ = false;
  std::deque<ShardQueue> shards_;
  ResultMerger merger_;
  std::deque<Encoded> encoded_;
  bool is_writing_ = false;

  std::exception_ptr input_failure_;
  std::exception_ptr failure_;  ///< Stops everything at once.
};

}  // namespace

void run_pipeline(const Plan& plan, Inputs& inputs, const Outputs& outputs,
                  const RunOptions& options, Stats& stats) {
  Pipeline(plan, inputs, outputs, options, stats).run();
}

}  // namespace windrow
