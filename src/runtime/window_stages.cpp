#include "runtime/window_stages.h"

#include <future>
#include <utility>

#include "base/invariant.h"
#include "table/open_type.h"

namespace windrow {
namespace {

size_t shard_count(const Plan& plan, const RunOptions& options) {
  // Every shard looks at every row to find its own, so beyond this more would not pay.
  constexpr size_t kMostShards = 8;
  // A window that fires again after a pause is ranked again, which takes all its keys.
  if (plan.job.top && plan.job.idle) return 1;
  if (options.shards > 0) return options.shards;
  return plan.rows.keys().empty() ? 1 : std::min(options.threads, kMostShards);
}

}  // namespace

WindowStages::WindowStages(const Plan& plan, const Outputs& outputs, RejectLog& rejects,
                           const RunOptions& options, WorkLock& lock, Stats& stats,
                           std::span<const SavedBytes> saved)
    : plan_(plan),
      sink_(*outputs.results),
      rejects_(rejects),
      lock_(lock),
      stats_(stats),
      threads_(options.threads),
      results_per_block_(options.results_per_block),
      depth_(2 * options.threads),
      merger_(shard_count(plan, options)) {
  for (size_t column = 0; column < plan.schema.size(); ++column) {
    if (is_open_type(plan.schema.types[column])) open_columns_.push_back(column);
  }
  const size_t count = shard_count(plan, options);
  const Notify notify = at_most_once_a_minute(options.notify);
  for (size_t index = 0; index < count; ++index) {
    shards_.push_back({Shard(plan, index, count, notify)});
  }
  if (saved.empty()) return;
  std::vector<std::future<void>> loads;
  for (ShardQueue& queue : shards_) {
    loads.push_back(
        std::async(options.threads > 1 ? std::launch::async : std::launch::deferred, [&] {
          queue.shard.load(saved);
          queue.count();
        }));
  }
  for (std::future<void>& load : loads) load.get();
}

bool WindowStages::is_full() const {
  return std::ranges::any_of(shards_,
                             [&](const ShardQueue& queue) { return queue.turns.size() >= depth_; });
}

bool WindowStages::is_empty() const {
  return !is_writing_ && merger_.empty() && encoded_.empty() &&
         std::ranges::all_of(shards_, [](const ShardQueue& queue) { return queue.turns.empty(); });
}

void WindowStages::add(const std::shared_ptr<Turn>& turn, size_t worker) {
  bad_rows_.push_back(std::move(turn->bad_rows));
  std::vector<Dealt*> places;
  for (ShardQueue& queue : shards_) places.push_back(&queue.turns.emplace_back(Dealt{turn}));
  lock_.unlocked([&] {
    turn->deal(shards_.size(), plan_.rows.arguments(),
               [&](size_t shard) { return owner_of(shard) != worker ? &abroad_ : nullptr; });
  });
  for (Dealt* place : places) place->is_ready = true;
}

bool WindowStages::window(std::optional<size_t> worker) {
  for (size_t index = 0; index < shards_.size(); ++index) {
    if (worker && owner_of(index) != worker) continue;
    ShardQueue& queue = shards_[index];
    if (queue.is_busy || queue.turns.empty() || !queue.turns.front().is_ready ||
        merger_.waiting(index) >= depth_)
      continue;
    queue.is_busy = true;
    ResultMerger::Block block;
    lock_.unlocked([&, &turn = queue.turns.front().turn] {
      block = queue.shard.work(*turn, results_per_block_);
      if (block.ends_turn) turn.reset();  // freeing it takes too long to do under the lock
    });
    if (block.ends_turn) {
      queue.turns.pop_front();
      queue.count();
    }
    merger_.add(index, std::move(block));
    queue.is_busy = false;
    return true;
  }
  return false;
}

bool WindowStages::present() {
  if (encoded_.size() >= depth_) return false;
  std::optional<Piece> piece = merger_.next();
  if (!piece) return false;
  std::vector<BadRow> bad_rows = std::exchange(bad_rows_.front(), {});
  if (piece->ends_turn) bad_rows_.pop_front();
  // Only a turn of one piece can be passed over: in any other, bad rows may be waiting.
  const bool is_whole_turn = piece->ends_turn && !is_within_turn_;
  is_within_turn_ = !piece->ends_turn;
  if (is_whole_turn && piece->runs.empty() && bad_rows.empty()) return true;
  Encoded& encoded = encoded_.emplace_back(
      Encoded{.bad_rows = std::move(bad_rows), .ends_turn = piece->ends_turn});
  if (!piece->runs.empty()) {
    const bool must_wait = !open_columns_.empty();
    lock_.unlocked([&] {
      encoded.rest = plan_.results.choose_from(*piece);
      piece.reset();
      if (!must_wait) encode(encoded);
    });
  }
  encoded.is_ready = true;
  return true;
}

void WindowStages::encode(Encoded& encoded) {
  ResultPlan::Presented presented =
      plan_.results.present_next(*encoded.rest, std::bind_front(&Sink::find_unwritable, &sink_));
  encoded.rows = presented.table.rows;
  encoded.write = sink_.encode(presented.table);
  encoded.bad_results = std::move(presented.bad);
  if (!open_columns_.empty()) {
    std::erase_if(encoded.still_open.emplace(open_columns_), [&](size_t column) {
      const auto cells = std::span(presented.table.columns[column]).first(encoded.rows);
      return !std::ranges::all_of(cells, &Value::is_null);
    });
  }
  if (encoded.rest->is_done) encoded.rest.reset();
}

bool WindowStages::write() {
  if (is_writing_ || encoded_.empty() || !encoded_.front().is_ready) return false;
  is_writing_ = true;
  Encoded& front = encoded_.front();
  lock_.unlocked([&] { write_out(front); });
  stats_.bad_results += front.bad_results.size();
  stats_.results += front.rows;
  if (front.still_open) open_columns_ = *std::exchange(front.still_open, std::nullopt);
  if (front.rest) {
    lock_.unlocked([&] { encode(front); });
  } else {
    encoded_.pop_front();
  }
  is_writing_ = false;
  return true;
}

/// Rejects go first, so that once a result is seen, so is what it lacks. But a bad result that
/// stops the run comes after the results before it.
void WindowStages::write_out(Encoded& encoded) {
  const auto write_results = [&] {
    if (encoded.write) std::exchange(encoded.write, {})();
  };
  if (!plan_.job.skips_bad_rows) write_results();
  rejects_.expect(std::exchange(encoded.bad_rows, {}));
  for (const BadResult& result : encoded.bad_results) rejects_.add(result);
  if (encoded.ends_turn && !encoded.rest) rejects_.end_turn();
  rejects_.flush();
  write_results();
}

bool WindowStages::tick() {
  constexpr std::chrono::milliseconds kBetweenTicks{50};
  if (is_writing_ || now() < next_tick_) return false;
  is_writing_ = true;
  lock_.unlocked([&] {
    sink_.tick();
    rejects_.tick();
  });
  next_tick_ = now() + kBetweenTicks;
  is_writing_ = false;
  return true;
}

std::vector<std::string> WindowStages::save() {
  WINDROW_ASSERT(is_empty(), "state is saved only when every result before it has been written");
  std::vector<std::string> saved;
  for (ShardQueue& queue : shards_) saved.push_back(queue.shard.save());
  return saved;
}

void WindowStages::describe(RunStatus& status) const {
  for (const ShardQueue& queue : shards_) {
    status.open_windows += queue.open_windows;
    status.keys += queue.keys;
  }
}

}  // namespace windrow
