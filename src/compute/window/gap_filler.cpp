// What is saved for a key: for each fill its latest result that was not null, with that window's
// bounds; and its results that wait, in order, each with its bounds and its cells.

#include "compute/window/series.h"

#include <algorithm>
#include <deque>
#include <list>

#include "compute/aggregate/owned_value.h"
#include "table/saved_cell.h"

namespace windrow {
namespace {

/// A cell of a result that owns its data. Unlike an OwnedValue it may be a list.
struct KeptCell {
  OwnedValue value;  ///< For a list, this is a text that holds its saved bytes.
  bool is_list = false;

  static KeptCell of(const Value& cell) {
    if (cell.kind() != Kind::kList) return {OwnedValue(cell)};
    Saver saver;
    save_cell(cell, saver);
    return {OwnedValue(Value::of_text(saver.take())), true};
  }

  Value copied_to(Arena& arena) const {
    const Value copy = value->copied_to(arena);
    if (!is_list) return copy;
    Loader loader{SavedBytes(copy.as_text(), kCheckpointFormat)};
    return load_cell(loader, arena);
  }

  bool is_null() const { return value->is_null(); }
  static void fields(auto& self, auto& archive) { archive(self.value, self.is_list); }
};

class GapFiller final : public WrappingProcessor {
 public:
  GapFiller(std::unique_ptr<EvictableProcessor> inner, const Windowing& windowing,
            const SeriesPlan& plan)
      : WrappingProcessor(std::move(inner), windowing, plan),
        stale_after_(windowing.rules().stale_after.value_or(kAfterTime)),
        longest_wait_(windowing.longest_wait()) {}

  void push(const Steps& steps) override {
    steps_ = steps;
    row_ = 0;
    is_inner_done_ = false;
    inner_->push(steps);
  }

  bool take(Results& out, size_t enough) override {
    out.has_steps = true;
    while (!give_ready(out, enough)) {
      if (is_inner_done_) {
        forget_stale(steps_.watermarks[steps_.rows]);
        keys_.sweep();
        return true;
      }
      Results fired;
      is_inner_done_ = inner_->take(fired, enough);
      if (!fired.heads.empty()) add(fired);
      if (is_inner_done_) end_waits_by(steps_.watermarks[steps_.rows]);
    }
    return false;
  }

  size_t open_windows() const override { return inner_->open_windows() + waiting_count_; }
  Instant next_due() const override {
    return std::min(inner_->next_due(), waits_.empty() ? kAfterTime : end_of_first_wait());
  }

 private:
  /// A result that has not been given yet. It holds its key.
  struct Result {
    Interval window;
    CountedVector<KeptCell> cells;  ///< Those of the aggregates, and then those of the fills.
    KeyId key;
    uint32_t step;
  };
  /// A key's latest result that is not null, for one fill. It holds its key.
  struct Known {
    KeptCell cell;
    Interval window;
    /// How many of the key's latest results wait for the next such one, unless their wait is over.
    size_t open;

    static void fields(auto& self, auto& archive) {
      archive(self.cell, self.window.start, self.window.end, self.open);
    }
  };
  using Waiting = std::list<Result, CountingAllocator<Result>>;

  void resize_keys(size_t id_limit) override {
    known_.resize(id_limit * plan_.fills.size());
    waiting_.resize(id_limit);
  }
  std::span<Known> known_of(KeyId key) {
    return std::span(known_).subspan(key * plan_.fills.size(), plan_.fills.size());
  }

  /// The step in which the watermark reaches `time`. Times must come in ascending order.
  uint32_t step_at(Instant time) {
    while (row_ + 1 < steps_.rows && steps_.watermarks[row_ + 1] < time) ++row_;
    return step_of(row_, Phase::kWatermarkMoves);
  }

  void add(const Results& fired) {
    const Table table = plan_.compute(fired, steps_.coverage);
    const std::vector<KeyId> ids = look_up(fired.heads);
    for (size_t at = 0; at < ids.size(); ++at) {
      const Interval window = fired.heads[at].window;
      const Instant due = windowing_.due(window);
      end_waits_by(due - 1);
      Result result{window, {}, ids[at], step_at(due)};
      keys_.hold(result.key);
      result.cells.reserve(fired.values.size() + plan_.fills.size());
      for (const Column& column : fired.values) result.cells.push_back(KeptCell::of(column[at]));
      for (size_t fill = 0; fill < plan_.fills.size(); ++fill)
        add_cell(result, fill, table.columns[plan_.fills[fill].argument][at]);
      queue(std::move(result));
    }
  }

  void add_cell(Result& result, size_t fill, const Value& value) {
    Known& known = known_of(result.key)[fill];
    KeptCell& cell = result.cells.emplace_back(KeptCell::of(value));
    const bool is_fresh =
        !known.cell.is_null() && result.window.end <= shift(known.window.end, stale_after_);
    if (value.is_null()) {
      if (!plan_.fills[fill].interpolates) {
        if (is_fresh) cell = known.cell;
      } else {
        known.open = is_fresh ? known.open + 1 : 0;
      }
      return;
    }
    auto gap = waiting_[result.key].rbegin();
    for (; is_fresh && known.open > 0 && gap != waiting_[result.key].rend(); --known.open, ++gap) {
      const auto since = [&](Instant start) {
        return static_cast<double>(WideNanos{start} - known.window.start) / kSecond;
      };
      const double from = known.cell.value->as_float();
      const double rise =
          (value.as_float() - from) * since(gap->window.start) / since(result.window.start);
      gap->cells[result.cells.size() - 1] = KeptCell::of(Value::of_float(from + rise));
    }
    if (known.cell.is_null()) keys_.hold(result.key);
    known = {cell, result.window, 0};
  }

  /// Puts a result behind those of its key that wait, and makes ready all that need not.
  void queue(Result result) {
    const KeyId key = result.key;
    const uint32_t step = result.step;
    const size_t open = std::ranges::max_element(known_of(key), {}, &Known::open)->open;
    Waiting& waiting = waiting_[key];
    if (open == 0 && waiting.empty()) return ready_.push_back(std::move(result));
    if (waiting.empty()) waits_.emplace(result.window.end, key);
    waiting.push_back(std::move(result));
    ++waiting_count_;
    while (waiting.size() > open) end_first_wait(key, step);
  }

  Instant end_of_wait(Instant window_end) const {
    if (longest_wait_ == kAfterTime) return kAfterTime;
    return shift(windowing_.due({0, window_end}), longest_wait_);
  }
  Instant end_of_first_wait() const { return end_of_wait(waits_.begin()->first); }

  void end_waits_by(Instant time) {
    while (!waits_.empty() && end_of_first_wait() <= time)
      end_first_wait(waits_.begin()->second, step_at(end_of_first_wait()));
  }

  void end_first_wait(KeyId key, uint32_t step) {
    Waiting& waiting = waiting_[key];
    waits_.erase({waiting.front().window.end, key});
    waiting.front().step = step;
    ready_.push_back(std::move(waiting.front()));
    waiting.pop_front();
    --waiting_count_;
    if (!waiting.empty()) waits_.emplace(waiting.front().window.end, key);
  }

  ResultHead head_of(const Result& result) const {
    return {result.step, result.window, keys_[result.key]};
  }

  /// Gives the results that no other can come before. Returns true if it stopped at `enough`.
  bool give_ready(Results& out, size_t enough) {
    const auto newcomers = ready_.begin() + static_cast<ptrdiff_t>(sorted_);
    const auto is_earlier = [&](const Result& a, const Result& b) {
      return head_of(a) < head_of(b);
    };
    if (!std::is_sorted(newcomers, ready_.end(), is_earlier))
      std::sort(newcomers, ready_.end(), is_earlier);
    if (newcomers != ready_.end()) {
      std::inplace_merge(std::upper_bound(ready_.begin(), newcomers, *newcomers, is_earlier),
                         newcomers, ready_.end(), is_earlier);
    }
    sorted_ = ready_.size();
    // A result that waits may yet be given in this step.
    const std::pair bound(step_of(row_, Phase::kWatermarkMoves),
                          waits_.empty() ? kAfterTime : waits_.begin()->first);
    for (; !ready_.empty(); ready_.pop_front(), --sorted_) {
      const Result& result = ready_.front();
      ResultHead head = head_of(result);
      if (out.heads.size() >= enough && head.group() != out.heads.back().group()) return true;
      if (!is_inner_done_ && std::pair(head.step, head.window.end) >= bound) break;
      head.key = head.key.copied_to(out.arena);
      out.heads.push_back(head);
      out.values.resize(result.cells.size());
      for (size_t i = 0; i < result.cells.size(); ++i)
        out.values[i].push_back(result.cells[i].copied_to(out.arena));
      keys_.release(result.key);
    }
    return !is_inner_done_ && out.heads.size() >= enough;
  }

  void forget_stale(Instant watermark) {
    if (!is_time_to_forget(watermark)) return;
    for (KeyId key = 0; key < waiting_.size(); ++key) {
      for (Known& known : known_of(key)) {
        if (known.cell.is_null() || shift(known.window.end, stale_after_) >= watermark) continue;
        known = {};
        keys_.release(key);
      }
    }
  }

  KeySaver key_saver() override {
    return [this](KeyId key, Saver& saver) {
      for (const Known& known : known_of(key)) {
        saver(known);
        if (!known.cell.is_null()) note_due(shift(shift(known.window.end, stale_after_), 1));
      }
      if (!waiting_[key].empty()) note_due(end_of_wait(waiting_[key].front().window.end));
      saver(waiting_[key].size());
      for (const Result& result : waiting_[key])
        saver(result.window.start, result.window.end, result.cells);
    };
  }

  void load_key(KeyId key, Loader& loader) override {
    for (Known& known : known_of(key)) {
      loader(known);
      if (!known.cell.is_null()) keys_.hold(key);
    }
    Waiting& waiting = waiting_[key];
    for (size_t left = loader.next_count(); left > 0; --left, ++waiting_count_) {
      Result& result = waiting.emplace_back(Result{.key = key});
      loader(result.window.start, result.window.end, result.cells);
      keys_.hold(key);
    }
    if (!waiting.empty()) waits_.emplace(waiting.front().window.end, key);
  }

  const Nanos stale_after_;
  const Nanos longest_wait_;

  CountedVector<Known> known_;      ///< Indexed by key, and then by fill.
  CountedVector<Waiting> waiting_;  ///< Indexed by key.
  size_t waiting_count_ = 0;
  /// The end of the first window that waits, for each key that has one.
  CountedSet<std::pair<Instant, KeyId>> waits_;
  std::deque<Result, CountingAllocator<Result>> ready_;  ///< It is empty between batches.
  size_t sorted_ = 0;  ///< This many at its front are in the order of results.

  Steps steps_;
  size_t row_ = 0;
  bool is_inner_done_ = false;
};

}  // namespace

std::unique_ptr<EvictableProcessor> with_gaps_filled(std::unique_ptr<EvictableProcessor> inner,
                                                     const Windowing& windowing,
                                                     const SeriesPlan& plan) {
  return std::make_unique<GapFiller>(std::move(inner), windowing, plan);
}

}  // namespace windrow
