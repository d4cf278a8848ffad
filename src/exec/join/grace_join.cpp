#include "exec/join/grace_join.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <future>

#include "base/bytes.h"

namespace windrow {
namespace {

/// This comes before the key and the cells of a row in the log. Only this process reads it, so it
/// is written as it lies in memory.
struct LoggedHead {
  uint64_t number_and_side;
  Instant time;
  uint32_t hash;
  uint32_t key_size;
  uint64_t cells_size;
};

/// A sweep rewrites the rows that it keeps, and this many times as many new rows pay for that.
constexpr uint64_t kGrowthBetweenSweeps = 8;

constexpr auto kHasLaterPair = [](const auto* a, const auto* b) { return a->number > b->number; };

}  // namespace

/// The rows of one partition, in memory, and which of them match.
class GraceJoin::Matches {
 public:
  void load(const Log& log, const Log::Partition& partition) {
    bytes_.clear();
    bytes_.reserve(partition.bytes);
    for (const SpillFile::Extent extent : partition.blocks) {
      log.file.read(extent, block_);
      bytes_ += block_;
    }
    starts_.clear();
    sorted_.clear();
    for (size_t start = 0; start < bytes_.size();) {
      const auto head = windrow::load<LoggedHead>(&bytes_[start]);
      sorted_.push_back(uint64_t{head.hash} << 32 | starts_.size());
      starts_.push_back(start);
      start += sizeof head + head.key_size + head.cells_size;
    }
  }

  /// Sorts the rows by key, side and time, and finds the range that each new row matches.
  void find(const RangeOf& range_of, uint64_t joined_until) {
    boost::sort::pdqsort_branchless(sorted_.begin(), sorted_.end());
    ranges_.assign(size(), {});
    constexpr size_t kAhead = 16;
    for (size_t at = 0; at < size(); ++at) {
      if (at + 2 * kAhead < size()) {
        __builtin_prefetch(&starts_[static_cast<uint32_t>(sorted_[at + 2 * kAhead])]);
        const char* ahead = &bytes_[starts_[static_cast<uint32_t>(sorted_[at + kAhead])]];
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + sizeof(LoggedHead));
      }
      const Row next = row(sorted_[at]);
      const auto key = std::ranges::find(keys_, next.key);
      group_.push_back({static_cast<uint64_t>(key - keys_.begin()) * 2 + next.side, next.time,
                        next.number, static_cast<uint32_t>(sorted_[at])});
      if (key == keys_.end()) keys_.push_back(next.key);
      if (at + 1 < size() && sorted_[at + 1] >> 32 == next.hash) continue;
      match_group(at + 1 - group_.size(), range_of, joined_until);
      group_.clear();
      keys_.clear();
    }
  }

  size_t size() const { return starts_.size(); }
  /// The low half of `at` is the row's place in the log.
  Row row(uint64_t at) const {
    const char* start = &bytes_[starts_[static_cast<uint32_t>(at)]];
    const auto head = windrow::load<LoggedHead>(start);
    const std::string_view key(start + sizeof head, head.key_size);
    return {head.number_and_side % 2,    head.number_and_side / 2, head.time, head.hash, key,
            {key.end(), head.cells_size}};
  }
  /// The rows in the range of row `at`, whether they came before it or not.
  std::span<const uint64_t> of(size_t at) const {
    const auto [first, end] = ranges_[at];
    return std::span(sorted_).subspan(first, std::max(first, end) - first);
  }

 private:
  /// A row among those of one hash.
  struct Member {
    uint64_t key_and_side;  ///< Twice the key's place in `keys_`, plus the side.
    Instant time;
    uint64_t number;
    uint32_t place;

    auto operator<=>(const Member&) const = default;
  };

  /// `first` is where the group starts in `sorted_`.
  void match_group(size_t first, const RangeOf& range_of, uint64_t joined_until) {
    std::ranges::sort(group_);
    for (size_t at = first; const Member& own : group_) {
      sorted_[at++] = own.place;
      if (own.number <= joined_until) continue;
      const auto place_of = [&](Instant time, uint64_t number) {
        const Member bound{own.key_and_side ^ 1, time, number, 0};
        return static_cast<uint32_t>(first +
                                     (std::ranges::lower_bound(group_, bound) - group_.begin()));
      };
      const auto [least, most] = range_of(own.key_and_side % 2, own.time);
      ranges_[own.place] = {place_of(least, 0), place_of(most, UINT64_MAX)};
    }
  }

  std::string bytes_;
  std::string block_;
  std::vector<size_t> starts_;
  /// The rows' places in the log. Until a row is matched, its hash is in the upper 32 bits.
  std::vector<uint64_t> sorted_;
  std::vector<std::pair<uint32_t, uint32_t>> ranges_;  ///< Places in `sorted_`, for each row.
  std::vector<Member> group_;
  std::vector<std::string_view> keys_;  ///< The distinct keys of the group.
};

GraceJoin::Log::Log(const MemoryReservation& memory, uint64_t expected_bytes)
    : file(*memory.budget()) {
  const size_t buffers = memory.share() / 4;
  const size_t least = std::clamp<size_t>(buffers >> 14, 4, 512);
  const size_t most = std::max(least, buffers >> 12);
  partitions.resize(std::clamp<size_t>(expected_bytes / (buffers / 16 + 1), least, most));
  block_bytes = std::min<size_t>(buffers / partitions.size(), 64 << 10);
}

void GraceJoin::Log::add(const Row& row) {
  Partition& partition = partitions[row.hash * partitions.size() >> 32];
  const LoggedHead head{row.number * 2 + row.side, row.time, row.hash,
                        static_cast<uint32_t>(row.key.size()), row.cells.size()};
  const size_t size = sizeof head + row.key.size() + row.cells.size();
  if (partition.tail.size() + size > block_bytes) flush(partition);
  if (partition.tail.empty()) partition.tail.reserve(block_bytes);
  partition.tail.append(reinterpret_cast<const char*>(&head), sizeof head);
  partition.tail.append(row.key).append(row.cells);
  // The tails are too many for the cache, so the place of the next row is fetched now.
  const char* end = partition.tail.data() + partition.tail.size();
  __builtin_prefetch(end + 64, 1);
  __builtin_prefetch(end + 128, 1);
  bytes += size;
  partition.bytes += size;
  largest_partition = std::max(largest_partition, partition.bytes);
}

void GraceJoin::Log::flush(Partition& partition) {
  if (!partition.tail.empty()) partition.blocks.push_back(file.append(partition.tail));
  partition.tail.clear();
}

void GraceJoin::Log::seal() {
  for (Partition& partition : partitions) {
    flush(partition);
    partition.tail.shrink_to_fit();
  }
}

GraceJoin::GraceJoin(const MemoryReservation& memory, RangeOf range_of, uint64_t joined_until,
                     bool has_threads)
    : memory_(memory),
      has_threads_(has_threads),
      range_of_(std::move(range_of)),
      log_(memory, 0),
      joined_until_(joined_until),
      last_number_(joined_until) {}

void GraceJoin::add(const Row& row) {
  // At the first new row since a sweep, the log holds only the rows that the sweep kept.
  if (row.number > last_number_ && std::exchange(last_number_, row.number) == joined_until_) {
    most_bytes_ = kGrowthBetweenSweeps * std::max(log_.bytes, memory_.share());
    most_in_partition_ = std::max(2 * log_.largest_partition, memory_.share() / 10);
  }
  log_.add(row);
}

bool GraceJoin::needs_sweep() const {
  return is_sweeping() ||
         (last_number_ > joined_until_ &&
          (log_.bytes > most_bytes_ || log_.largest_partition > most_in_partition_));
}

void GraceJoin::begin_sweep(std::array<Instant, 2> expired_until) {
  expired_until_ = expired_until;
  log_.seal();
  join_partitions();
}

void GraceJoin::join_partitions() {
  survivors_.emplace(memory_, log_.bytes);
  pairs_.emplace(*memory_.budget());
  listed_until_ = last_number_;
  runs_.clear();
  heap_.clear();
  // While one partition's pairs are written, other threads may match the next ones.
  const size_t count = log_.partitions.size();
  std::vector<Matches> slots(has_threads_ ? 3 : 1);
  std::deque<std::future<void>> matching;
  for (size_t index = 0; index < count; ++index) {
    for (size_t next = index + matching.size(); next < count && matching.size() < slots.size();
         ++next) {
      matching.push_back(
          std::async(has_threads_ ? std::launch::async : std::launch::deferred, [&, next] {
            Matches& slot = slots[next % slots.size()];
            slot.load(log_, log_.partitions[next]);
            slot.find(range_of_, joined_until_);
          }));
    }
    matching.front().get();
    matching.pop_front();
    const Matches& matches = slots[index % slots.size()];
    write_pairs(matches);
    for (size_t at = 0; at < matches.size() && listed_until_ == last_number_; ++at) {
      const Row row = matches.row(at);
      if (row.time > expired_until_[row.side]) survivors_->add(row);
    }
  }
  for (Run& run : runs_) queue_next_pair(run);
}

/// There can be far more pairs than rows, so this stops early if they would fill the disk.
void GraceJoin::write_pairs(const Matches& matches) {
  const uint64_t full_at = pairs_->size() + log_.bytes / 16;
  BlockList written;
  for (size_t at = 0; at < matches.size(); ++at) {
    if (matches.of(at).empty()) continue;
    const Row own = matches.row(at);
    if (own.number > listed_until_) break;
    for (const uint64_t match : matches.of(at)) {
      const Row other = matches.row(match);
      if (other.number > own.number) continue;
      own.side == kLeft ? written.tail(own.number, own.cells, other.cells)
                        : written.tail(own.number, other.cells, own.cells);
      written.flush(*pairs_, log_.block_bytes);
    }
    if (pairs_->size() > full_at) listed_until_ = own.number;
  }
  written.flush(*pairs_);
  runs_.emplace_back().blocks = std::move(written.blocks);
}

void GraceJoin::queue_next_pair(Run& run) {
  if (!run.read_on(*pairs_)) return;
  run.number = run.loader.next<uint64_t>();
  if (run.number > listed_until_) return;
  heap_.push_back(&run);
  std::ranges::push_heap(heap_, kHasLaterPair);
}

std::optional<GraceJoin::Pair> GraceJoin::next_pair() {
  if (given_ != nullptr) queue_next_pair(*std::exchange(given_, nullptr));
  while (heap_.empty()) {
    joined_until_ = listed_until_;
    if (joined_until_ < last_number_) {
      join_partitions();
      continue;
    }
    log_ = *std::exchange(survivors_, std::nullopt);
    pairs_.reset();
    runs_.clear();
    return std::nullopt;
  }
  std::ranges::pop_heap(heap_, kHasLaterPair);
  given_ = heap_.back();
  heap_.pop_back();
  Pair pair;
  given_->loader(pair[kLeft], pair[kRight]);
  return pair;
}

}  // namespace windrow
