// Rows and alarms are handled in the order of their times, so the output does not depend on the
// steps in which the watermark moves.
//
// What is saved: the rows that the watermark has not passed, in order, each with its key. Then for
// each partition, in the order of their keys: its key, the time of its last row, and its frames.

#include "compute/window/reorder_buffer.h"
#include "exec/over/over_operator.h"
#include "plan/metadata.h"

namespace windrow {
namespace {

/// Gives the key with the earliest time. A key's time may only rise, so that setting it costs one
/// store: the heap is put right when the key comes to its top. Keys in the heap are held.
class KeysByTime {
 public:
  explicit KeysByTime(KeyTable& keys) : keys_(keys) {}

  /// kAfterTime takes the key out.
  void set(KeyId key, Instant time) {
    if (key >= entries_.size()) entries_.resize(keys_.id_limit());
    entries_[key].time = time;
    if (time == kAfterTime || std::exchange(entries_[key].is_in_heap, true)) return;
    keys_.hold(key);
    push(key);
  }

  Instant earliest() {
    while (!heap_.empty() && heap_[0].first != entries_[heap_[0].second].time) {
      const KeyId key = heap_[0].second;
      std::ranges::pop_heap(heap_, std::greater());
      heap_.pop_back();
      entries_[key].is_in_heap = entries_[key].time != kAfterTime;
      entries_[key].is_in_heap ? push(key) : keys_.release(key);
    }
    return heap_.empty() ? kAfterTime : heap_[0].first;
  }

  /// Takes out all keys that have the earliest time, and puts them in `found`.
  void take_earliest(CountedVector<KeyId>& found) {
    found.clear();
    for (const Instant time = earliest(); earliest() == time;) {
      found.push_back(heap_[0].second);
      set(found.back(), kAfterTime);
    }
    std::ranges::sort(found, [&](KeyId a, KeyId b) { return keys_[a] < keys_[b]; });
  }

 private:
  struct Entry {
    Instant time = kAfterTime;
    bool is_in_heap = false;
  };

  void push(KeyId key) {
    heap_.emplace_back(entries_[key].time, key);
    std::ranges::push_heap(heap_, std::greater());
  }

  KeyTable& keys_;
  CountedVector<Entry> entries_;  ///< Indexed by key.
  CountedVector<std::pair<Instant, KeyId>> heap_;
};

class TimeOrderOperator final : public OverOperator {
 public:
  using OverOperator::OverOperator;

 private:
  struct HeldRow {
    Instant time;
    StoredRow row;
    KeyId key;
  };
  /// A partition holds its key from its first row until it expires.
  struct Partition : FrameEvaluator::Partition {
    Instant last_time = kBeforeTime;
    bool is_waiting = false;  ///< True if it is in `waiting_`.
  };

  void bind_order() override {
    for (const SortKey& key : std::span(over_.order).subspan(1))
      add_sort_key(key, key.expr, RequiredType::kOrdered);
    if (!order_.keys.empty())
      time_cell_ = cells_->add(metadata::field(metadata::kTime), RequiredType::kTime);
    following_ = functions_->time_following();
    if (const auto preceding = functions_->time_preceding())
      lifetime_ = std::max(*preceding, following_);
  }

  void add(const Batch& batch, std::span<const uint32_t> rows,
           std::span<const KeyId> keys) override {
    partitions_.resize(keys_.id_limit());
    Buffer<StoredRow> stored(rows.size());
    store_->add(batch, rows, stored.data(), context_.log);
    for (size_t at = 0; at < rows.size(); ++at) {
      keys_.hold(keys[at]);
      held_.add({batch.times[rows[at]], stored[at], keys[at]});
    }
    held_.seal();
  }

  bool advance(Instant watermark) override {
    while (true) {
      for (; next_touched_ < touched_.size(); ++next_touched_) {
        if (!evaluate(touched_[next_touched_])) return false;
      }
      touched_.clear();
      next_touched_ = 0;
      const Instant alarm = alarms_.earliest();
      if (held_.has_row_before(std::min(watermark, shift(alarm, 1)))) {
        take_next_time();
      } else if (alarm < watermark) {
        through_ = alarm;
        alarms_.take_earliest(touched_);
      } else if (watermark == kAfterTime && waiting_.earliest() != kAfterTime) {
        through_ = kAfterTime;
        waiting_.take_earliest(touched_);
      } else {
        expire_before(watermark);
        return true;
      }
    }
  }

  /// Appends all rows of the earliest time to their partitions.
  void take_next_time() {
    through_ = held_.first().time;
    if (order_.keys.empty()) {
      do {
        append(held_.take_first(), through_);
      } while (held_.has_row_before(through_ + 1));
      return;
    }
    tied_.clear();
    while (held_.has_row_before(through_ + 1)) tied_.push_back(held_.take_first());
    const auto is_less = [&](const HeldRow& a, const HeldRow& b) {
      return order_.compare(a.row, b.row) < 0;
    };
    if (!std::ranges::is_sorted(tied_, is_less)) std::ranges::stable_sort(tied_, is_less);
    for (size_t at = 0; at < tied_.size(); ++at) {
      if (at == 0 || is_less(tied_[at - 1], tied_[at])) ++peer_groups_;
      append(tied_[at], peer_groups_);
    }
  }

  void append(const HeldRow& held, int64_t position) {
    Partition& partition = partitions_[held.key];
    if (partition.size() > 0) keys_.release(held.key);
    partition.rows.push_back({position, held.row});
    if (std::exchange(partition.last_time, held.time) != held.time) touched_.push_back(held.key);
  }

  bool evaluate(KeyId key) {
    const bool was_waiting = partitions_[key].is_waiting;
    if (!evaluator_->evaluate(partitions_[key], through_)) return false;
    if (was_waiting || partitions_[key].has_waiting_rows()) note_waiting(key);
    if (lifetime_) expiries_.set(key, shift(partitions_[key].last_time, *lifetime_));
    return true;
  }

  void note_waiting(KeyId key) {
    Partition& partition = partitions_[key];
    partition.is_waiting = partition.has_waiting_rows();
    Instant time = kAfterTime;
    if (partition.is_waiting) {
      const auto [position, row] = partition[partition.next];
      time = time_cell_ ? row[*time_cell_].as_time() : position;
    }
    waiting_.set(key, time);
    const Instant due = shift(time, following_);
    alarms_.set(key, due > through_ ? due : kAfterTime);
  }

  void expire_before(Instant watermark) {
    while (watermark != kAfterTime && expiries_.earliest() < watermark) {
      expiries_.take_earliest(expired_);
      for (const KeyId key : expired_) {
        evaluator_->clear(partitions_[key]);
        partitions_[key] = {};
        keys_.release(key);
      }
    }
  }

  Instant earliest_waiting() override { return waiting_.earliest(); }

  void save_rows(Saver& saver) override {
    std::vector<HeldRow> rows = held_.rows([](const HeldRow&) { return true; });
    std::ranges::stable_sort(rows, {}, &HeldRow::time);
    saver(through_, peer_groups_, rows.size());
    for (const auto& [time, row, key] : rows) {
      saver(time, keys_[key].bytes());
      store_->save(row, saver);
    }
    std::vector<KeyId> keys;
    for (KeyId key = 0; key < partitions_.size(); ++key) {
      if (partitions_[key].size() > 0) keys.push_back(key);
    }
    std::ranges::sort(keys, [&](KeyId a, KeyId b) { return keys_[a] < keys_[b]; });
    saver(keys.size());
    for (const KeyId key : keys) {
      saver(keys_[key].bytes(), partitions_[key].last_time);
      evaluator_->save(partitions_[key], saver);
    }
  }

  void load_rows(Loader& loader) override {
    change_state([&] { load_all(loader); });
  }

  void load_all(Loader& loader) {
    loader(through_, peer_groups_);
    for (size_t left = loader.next_count(); left > 0; --left) {
      const auto time = loader.next<Instant>();
      const KeyId key = load_key(loader);
      keys_.hold(key);
      held_.add({time, store_->load(loader), key});
    }
    held_.seal();
    partitions_.resize(keys_.id_limit());
    for (size_t left = loader.next_count(); left > 0; --left) {
      const KeyId key = load_key(loader);
      keys_.hold(key);
      partitions_.resize(keys_.id_limit());
      loader(partitions_[key].last_time);
      evaluator_->load(partitions_[key], loader);
      note_waiting(key);
      if (lifetime_) expiries_.set(key, shift(partitions_[key].last_time, *lifetime_));
    }
  }

  /// Set if there are further sort keys. A row's position then counts peer groups, and is no time.
  std::optional<size_t> time_cell_;
  Nanos following_ = 0;
  /// A partition is forgotten this long after its last row. Unset if it never is.
  std::optional<Nanos> lifetime_;

  ReorderBuffer<HeldRow> held_;
  CountedVector<Partition> partitions_;  ///< Indexed by key.
  Instant through_ = kBeforeTime;        ///< All rows up to this time are in their partitions.
  int64_t peer_groups_ = 0;
  KeysByTime waiting_{keys_};  ///< By the time of a partition's first row that is not given yet.
  KeysByTime alarms_{keys_};   ///< By the time at which that row's frames end.
  KeysByTime expiries_{keys_};
  CountedVector<KeyId> touched_;  ///< From `next_touched_` on, these are to be evaluated.
  size_t next_touched_ = 0;
  CountedVector<HeldRow> tied_;
  CountedVector<KeyId> expired_;
};

}  // namespace

std::unique_ptr<Operator> make_time_order_operator(const OperatorContext& context, OverNode over) {
  return std::make_unique<TimeOrderOperator>(context, std::move(over));
}

}  // namespace windrow
