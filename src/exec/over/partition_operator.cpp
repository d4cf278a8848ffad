// What is saved: for each event time that has partitions, the time and how many they are. Then for
// each of those, in the order of their first rows, its key and its rows.

#include <boost/container/small_vector.hpp>

#include <future>

#include "base/bucket_sort.h"
#include "exec/over/over_operator.h"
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

    std::span<OrderedRow> span() { return {all.data(), all.size()}; }
  };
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

  int64_t prefix_of(const auto& cell_at) const {
    return order_.keys.empty() ? 0 : order_.keys[0].prefix_of(cell_at(order_.keys[0].cell));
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
        const int64_t prefix = prefix_of(cell_at);
        if (is_beaten(partitions_[keys[at]], prefix, cell_at)) continue;
        chosen[count] = rows[at];
        places[count++] = {keys[at], prefix};
      }
      store_->add(batch, std::span(chosen).first(count), stored.data(), context_.log);
      for (size_t i = 0; i < count; ++i) {
        const auto [key, prefix] = places[i];
        const bool has_time = over_.ordering == TimeOrdering::kSameTime;
        if (partitions_[key].all.empty())
          open(key, has_time ? batch.times[chosen[i]] : kAfterTime - 1);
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

  void open(KeyId key, Instant time) {
    keys_.hold(key);
    by_time_of_rows_[time].push_back(key);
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
    while (!current_.has_waiting_rows() || evaluator_->evaluate(current_, kAfterTime)) {
      evaluator_->clear(current_);
      if (next_whole_ == whole_.size()) {
        const auto first = by_time_of_rows_.begin();
        if (first == by_time_of_rows_.end() || first->first >= watermark) return true;
        whole_ = std::move(first->second);
        next_whole_ = 0;
        by_time_of_rows_.erase(first);
        sort_whole_partitions();
      }
      const KeyId key = whole_[next_whole_++];
      current_.rows.assign(partitions_[key].all.begin(), partitions_[key].all.end());
      // At the end, nothing is gained by freeing keys one by one.
      if (watermark == kAfterTime) continue;
      std::destroy_at(&partitions_[key]);
      std::construct_at(&partitions_[key]);
      keys_.release(key);
    }
    return false;
  }

  /// The output waits for this, so where there is much to sort, every thread has a share.
  void sort_whole_partitions() {
    constexpr size_t kRowsForThread = size_t{1} << 16;
    size_t unsorted = 0;
    for (const KeyId key : whole_) unsorted += partitions_[key].all.size() - partitions_[key].best;
    const size_t threads =
        std::min({context_.options.threads, whole_.size(), unsorted / kRowsForThread + 1});
    const size_t share = whole_.size() / (16 * threads) + 1;
    std::atomic<size_t> next = 0;
    const auto sort = [&, numbers_peers = functions_->needs_positions() && !by_time_] {
      for (size_t first = 0; (first = next.fetch_add(share)) < whole_.size();) {
        for (const KeyId key :
             std::span(whole_).subspan(first, std::min(share, whole_.size() - first))) {
          Rows& rows = partitions_[key];
          if (rows.best < rows.all.size()) order_.sort(rows.span());
          if (numbers_peers) order_.number_peers(rows.span());
        }
      }
    };
    std::vector<std::future<void>> helpers;
    for (size_t i = 1; i < threads; ++i) helpers.push_back(std::async(std::launch::async, sort));
    sort();
    for (std::future<void>& helper : helpers) helper.get();
  }

  void save_rows(Saver& saver) override {
    saver(by_time_of_rows_.size());
    for (const auto& [time, keys] : by_time_of_rows_) {
      saver(time, keys.size());
      for (const KeyId key : keys) {
        saver(keys_[key].bytes(), partitions_[key].all.size());
        for (const OrderedRow& one : partitions_[key].all) store_->save(one.row, saver);
      }
    }
  }

  void load_rows(Loader& loader) override {
    for (size_t times = loader.next_count(); times > 0; --times) {
      const auto time = loader.next<Instant>();
      for (size_t keys = loader.next_count(); keys > 0; --keys) {
        const KeyId key = load_key(loader);
        partitions_.resize(keys_.id_limit());
        open(key, time);
        const auto count = loader.next<uint64_t>();
        Loader::require(count > 0);
        for (uint64_t i = 0; i < count; ++i) {
          const StoredRow row = store_->load(loader);
          append(partitions_[key], {prefix_of([&](size_t cell) { return row[cell]; }), row});
        }
      }
    }
  }

  bool by_time_ = false;            ///< True if frames measure the time in the sort key.
  CountedVector<Rows> partitions_;  ///< Indexed by key.
  /// The partitions that are whole once the watermark has passed each time.
  CountedMap<Instant, CountedVector<KeyId>> by_time_of_rows_;
  CountedVector<KeyId> whole_;  ///< These are sorted, and wait from `next_whole_` on.
  size_t next_whole_ = 0;
  FrameEvaluator::Partition current_;
};

}  // namespace

std::unique_ptr<Operator> make_partition_operator(const OperatorContext& context, OverNode over) {
  // Such rows are all given at the end, so no watermark may go ahead of them.
  if (over.ordering != TimeOrdering::kSameTime) over.postponement = kAfterTime;
  return std::make_unique<PartitionOperator>(context, std::move(over));
}

}  // namespace windrow
