// What is saved: the rank and the key of each open partition, the number of the next one, and the
// table of their rows, as SortedRuns writes it.

#include <boost/container/small_vector.hpp>

#include <future>

#include "base/bucket_sort.h"
#include "base/counted_hash.h"
#include "exec/checkpointer.h"
#include "exec/over/over_operator.h"
#include "exec/over/sorted_runs.h"
#include "plan/metadata.h"

namespace windrow {
namespace {

class PartitionOperator final : public OverOperator {
 public:
  using OverOperator::OverOperator;

 private:
  /// The rows of one partition. Those that tie are in the order in which they came.
  struct Rows {
    boost::container::small_vector<OrderedRow, 1, CountingAllocator<OrderedRow>> all;
    /// With `top`, this many of the first rows are sorted, and were the best at the last pruning.
    uint32_t best = 0;
    bool is_full = false;  ///< True if no row that sorts after those can be among the top.
    bool is_open = false;

    std::span<OrderedRow> span() { return {all.data(), all.size()}; }
  };
  struct OpenPartition {
    KeyId key;
    uint64_t number;
  };
  using OpenPartitions = CountedVector<OpenPartition>;
  using Ranking = WindowFunctions::Ranking::Kind;

  static constexpr size_t kAhead = 8;

  void bind_order() override {
    by_time_ = std::ranges::any_of(functions_->frames, measures_time);
    for (const SortKey& key : over_.order) {
      if (over_.ordering == TimeOrdering::kAscending && order_.keys.empty()) {
        add_sort_key(key, metadata::field(metadata::kTime), RequiredType::kTime);
      } else {
        add_sort_key(key, key.expr, by_time_ ? RequiredType::kTime : RequiredType::kOrdered);
      }
    }
  }

  void bind_output() override {
    OverOperator::bind_output();
    runs_.emplace(order_, store_->width(), memory_);
  }

  /// Works on a few rows at a time, so that those which cannot be among the top are soon known, and
  /// are never copied.
  void add(const Batch& batch, std::span<const uint32_t> rows,
           std::span<const KeyId> keys) override {
    partitions_.resize(keys_.id_limit());
    constexpr size_t kAtOnce = 256;
    std::array<uint32_t, kAtOnce> chosen;
    std::array<std::pair<KeyId, int64_t>, kAtOnce> places;
    std::array<StoredRow, kAtOnce> stored;
    for (size_t at = 0; at < rows.size();) {
      size_t count = 0;
      for (; at < rows.size() && count < kAtOnce; ++at) {
        if (at + kAhead < rows.size()) __builtin_prefetch(&partitions_[keys[at + kAhead]]);
        const auto cell_at = [&](size_t cell) -> const Value& {
          return batch.columns[cells_->columns()[cell]][rows[at]];
        };
        const int64_t prefix = order_.prefix_of(cell_at);
        if (is_beaten(partitions_[keys[at]], prefix, cell_at)) continue;
        chosen[count] = rows[at];
        places[count++] = {keys[at], prefix};
      }
      store_->add(batch, std::span(chosen).first(count), stored.data(), context_.log);
      for (size_t i = 0; i < count; ++i) {
        const auto [key, prefix] = places[i];
        const bool has_time = over_.ordering == TimeOrdering::kSameTime;
        if (!partitions_[key].is_open)
          open(key, {has_time ? batch.times[chosen[i]] : kAfterTime - 1, opened_++});
        append(partitions_[key], {prefix, stored[i]});
      }
    }
  }

  bool is_beaten(const Rows& rows, int64_t prefix, const auto& cell_at) const {
    if (!rows.is_full) return false;
    const OrderedRow& last = rows.all[rows.best - 1];
    if (prefix != last.position) return prefix > last.position;
    for (const RowOrder::Key& key : order_.keys) {
      if (const auto order = key.compare(cell_at(key.cell), last.row[key.cell]); order != 0)
        return order > 0;
    }
    return functions_->top_kind() == Ranking::kRowNumber;
  }

  void open(KeyId key, PartitionRank rank) {
    keys_.hold(key);
    partitions_[key].is_open = true;
    by_time_of_rows_[rank.time].push_back({key, rank.number});
  }

  void append(Rows& rows, const OrderedRow& row) {
    rows.all.push_back(row);
    const size_t size = rows.all.size();
    if (over_.top && size >= *over_.top && (size <= kFewToSort || size >= 2 * size_t{rows.best}))
      prune(rows);
  }

  void prune(Rows& rows) {
    order_.sort(rows.span());
    const Ranking kind = functions_->top_kind();
    const uint64_t top = std::max<uint64_t>(*over_.top, 1);
    const auto ties = [&](size_t at) {
      return kind != Ranking::kRowNumber && order_.compare(rows.all[at - 1], rows.all[at]) == 0;
    };
    uint64_t rank = kind == Ranking::kDenseRank ? 1 : top;
    size_t end = rank;
    for (; end < rows.all.size(); ++end) {
      if (ties(end)) continue;
      if (rank == top) break;
      ++rank;
    }
    for (const OrderedRow& beaten : rows.span().subspan(end)) store_->release(beaten.row);
    rows.all.resize(end);
    rows.best = end;
    rows.is_full = rank == top;
  }

  bool advance(Instant watermark) override {
    while (!current_.has_waiting_rows() || evaluator_->evaluate(current_, through_)) {
      if (through_ != kAfterTime) {
        merge_rows();
        continue;
      }
      evaluator_->clear(current_);
      if (next_whole_ == whole_.size() && !take_whole_partitions(watermark)) return true;
      const KeyId key = whole_[next_whole_++].key;
      current_.rows.assign(partitions_[key].all.begin(), partitions_[key].all.end());
      if (is_merging_) merge_rows();
      // At the end, nothing is gained by freeing keys one by one.
      if (watermark == kAfterTime) continue;
      std::destroy_at(&partitions_[key]);
      std::construct_at(&partitions_[key]);
      keys_.release(key);
    }
    return false;
  }

  /// Takes the partitions of the earliest time if they are whole. If any has rows on disk, all
  /// their rows go there, to be merged.
  bool take_whole_partitions(Instant watermark) {
    const auto first = by_time_of_rows_.begin();
    if (first == by_time_of_rows_.end() || first->first >= watermark) return false;
    whole_time_ = first->first;
    whole_ = std::move(first->second);
    next_whole_ = 0;
    by_time_of_rows_.erase(first);
    is_merging_ = has_spilled_rows() && runs_->partition().time == whole_time_;
    sort_rows(whole_, !is_merging_ && numbers_peers());
    if (is_merging_) {
      runs_->add_run(
          [&](const SortedRuns::RowVisitor& visit) { visit_rows(whole_time_, whole_, visit); });
      for (const auto [key, number] : whole_) {
        for (const OrderedRow& one : partitions_[key].all) store_->release(one.row);
        forget_rows(key);
      }
    }
    return true;
  }

  bool numbers_peers() const { return functions_->needs_positions() && !by_time_; }

  /// Reads back some more rows of the current partition. A frame may need all peers of a row.
  void merge_rows() {
    constexpr size_t kAtOnce = 256;
    const PartitionRank rank{whole_time_, whole_[next_whole_ - 1].number};
    OrderedRow last{};
    for (size_t count = 0; has_spilled_rows() && runs_->partition() == rank; ++count) {
      const OrderedRow next = runs_->row();
      const bool is_peer =
          count > 0 && (functions_->needs_positions() || by_time_) &&
          (by_time_ ? last.position == next.position : order_.compare(last, next) == 0);
      if (count >= kAtOnce && !is_peer) return;
      last = {next.position, store_->add(next.row)};
      peer_groups_ += is_peer ? 0 : 1;
      through_ = by_time_ ? next.position : peer_groups_;
      current_.rows.push_back({through_, last.row});
      runs_->pop();
    }
    through_ = kAfterTime;
  }

  bool has_spilled_rows() const override { return runs_ && !runs_->empty(); }

  void spill() override {
    for (const auto& [time, open] : by_time_of_rows_) sort_rows(open, false);
    runs_->add_run(std::bind_front(&PartitionOperator::visit_all_rows, this));
    for (const auto& [time, open] : by_time_of_rows_) {
      for (const OpenPartition& partition : open) forget_rows(partition.key);
    }
    store_->clear();
  }

  void forget_rows(KeyId key) {
    std::destroy_at(&partitions_[key]);
    std::construct_at(&partitions_[key])->is_open = true;
  }

  void visit_rows(Instant time, const OpenPartitions& open,
                  const SortedRuns::RowVisitor& visit) const {
    for (const auto [key, number] : open) {
      const auto& rows = partitions_[key].all;
      for (size_t at = 0; at < rows.size(); ++at) {
        if (at + kAhead < rows.size()) __builtin_prefetch(rows[at + kAhead].row);
        visit({time, number}, {rows[at].row, store_->width()});
      }
    }
  }
  void visit_all_rows(const SortedRuns::RowVisitor& visit) const {
    for (const auto& [time, open] : by_time_of_rows_) visit_rows(time, open, visit);
  }

  /// The output waits for this, so where there is much to sort, every thread has a share.
  void sort_rows(const OpenPartitions& open, bool then_numbers_peers) {
    constexpr size_t kRowsForThread = size_t{1} << 16;
    size_t unsorted = 0;
    for (const auto [key, number] : open)
      unsorted += partitions_[key].all.size() - partitions_[key].best;
    const size_t threads =
        std::min({context_.options.threads, open.size(), unsorted / kRowsForThread + 1});
    const size_t share = open.size() / (16 * threads) + 1;
    std::atomic<size_t> next = 0;
    const auto sort = [&] {
      for (size_t first = 0; (first = next.fetch_add(share)) < open.size();) {
        for (const auto [key, number] :
             std::span(open).subspan(first, std::min(share, open.size() - first))) {
          Rows& rows = partitions_[key];
          if (rows.best < rows.all.size()) order_.sort(rows.span());
          if (then_numbers_peers) order_.number_peers(rows.span());
        }
      }
    };
    std::vector<std::future<void>> helpers;
    for (size_t i = 1; i < threads; ++i) helpers.push_back(std::async(std::launch::async, sort));
    sort();
    for (std::future<void>& helper : helpers) helper.get();
  }

  void save_rows(Saver& saver) override {
    for (const auto& [time, open] : by_time_of_rows_) {
      for (const auto [key, number] : open)
        saver(true, PartitionRank{time, number}, keys_[key].unpadded());
    }
    saver(false, opened_,
          runs_->save(record_store(context_.options),
                      std::bind_front(&PartitionOperator::visit_all_rows, this)));
  }

  void load_rows(Loader& loader) override {
    boost::unordered_flat_map<uint64_t, KeyId> keys;
    change_state([&] {
      while (loader.next<bool>()) {
        const auto rank = loader.next<PartitionRank>();
        const KeyId key = keys[rank.number] = load_key(loader);
        partitions_.resize(keys_.id_limit());
        open(key, rank);
      }
    });
    loader(opened_);
    const auto load_row = [&](PartitionRank rank, Loader& cells) {
      change_state([&] {
        const StoredRow row = store_->load(cells);
        const auto key = keys.find(rank.number);
        if (key == keys.end()) return store_->release(row);  // Its partition has been given.
        append(partitions_[key->second],
               {order_.prefix_of([&](size_t cell) { return row[cell]; }), row});
      });
      keep_to_budget();
    };
    SortedRuns::read(loader.next<SavedBytes>(), record_store(context_.options), load_row);
  }

  bool by_time_ = false;            ///< True if frames measure the time in the sort key.
  CountedVector<Rows> partitions_;  ///< Indexed by key.
  /// The partitions that are whole once the watermark has passed each time.
  CountedMap<Instant, OpenPartitions> by_time_of_rows_;
  uint64_t opened_ = 0;  ///< How many partitions there have been.
  std::optional<SortedRuns> runs_;

  OpenPartitions whole_;  ///< These are sorted, and wait from `next_whole_` on.
  size_t next_whole_ = 0;
  Instant whole_time_ = kBeforeTime;
  bool is_merging_ = false;  ///< True if their rows come from `runs_`.

  FrameEvaluator::Partition current_;
  int64_t through_ = kAfterTime;  ///< It has all its rows up to this position.
  int64_t peer_groups_ = 0;       ///< It numbers the groups of merged rows that tie.
};

}  // namespace

std::unique_ptr<Operator> make_partition_operator(const OperatorContext& context, OverNode over) {
  // Such rows are all given at the end, so no watermark may go ahead of them.
  if (over.ordering != TimeOrdering::kSameTime) over.postponement = kAfterTime;
  return std::make_unique<PartitionOperator>(context, std::move(over));
}

}  // namespace windrow
