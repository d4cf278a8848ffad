#include "exec/spill/row_log.h"

#include "table/saved_cell.h"

namespace windrow {
namespace {

constexpr uint64_t kLogPartitions = 128;

uint32_t place_of(const Steps& steps, size_t event) {
  return steps.values.places != nullptr ? steps.values.places[event] : event;
}

}  // namespace

EventList::EventList(std::span<const size_t> arguments)
    : arguments_(arguments),
      cells_(arguments.size()),
      columns_(arguments.empty() ? 0 : std::ranges::max(arguments) + 1) {}

void EventList::clear() {
  const auto clear_all = [](auto&... arrays) { (arrays.clear(), ...); };
  clear_all(rows_, places_, keys_.keys, keys_.hashes, times_, gaps_);
  std::ranges::for_each(cells_, clear_all);
}

void EventList::add(const Steps& steps, HashRange range) {
  for (size_t event = 0; event < steps.events.size(); ++event) {
    if (!range.contains(steps.hashes[event])) continue;
    rows_.push_back(steps.events[event]);
    places_.push_back(place_of(steps, event));
    keys_.keys.push_back(steps.keys[event]);
    keys_.hashes.push_back(steps.hashes[event]);
    times_.push_back(steps.values.times[event]);
    if (steps.gaps != nullptr) gaps_.push_back(steps.gaps[event]);
    for (size_t i = 0; i < arguments_.size(); ++i)
      cells_[i].push_back(steps.values.columns[arguments_[i]][event]);
  }
}

void EventList::describe(Steps& steps) {
  for (size_t i = 0; i < arguments_.size(); ++i) columns_[arguments_[i]] = cells_[i].data();
  steps.events = rows_;
  steps.values = {columns_, times_.data(), steps.values.first_number, places_.data()};
  steps.keys = keys_.keys.data();
  steps.hashes = keys_.hashes.data();
  steps.gaps = gaps_.empty() ? nullptr : gaps_.data();
}

uint64_t RowLog::partition_width(HashRange own) {
  return std::bit_ceil((own.end - own.begin) / kLogPartitions);
}

RowLog::RowLog(const MemoryReservation& memory, HashRange own, std::span<const size_t> arguments)
    : file_(*memory.budget()),
      arguments_(arguments),
      shift_(std::countr_zero(partition_width(own))),
      first_(own.begin >> shift_),
      partitions_(((own.end - 1) >> shift_) + 1 - first_),
      block_bytes_(std::min<size_t>(memory.share() / 4 / kLogPartitions, 120 << 10)) {}

void RowLog::append(const Steps& steps) {
  has_gaps_ |= steps.gaps != nullptr;
  for (size_t event = 0; event < steps.events.size(); ++event) {
    Partition& partition = partitions_[(uint64_t{steps.hashes[event]} >> shift_) - first_];
    const Instant time = steps.values.times[event];
    const uint64_t number = steps.values.first_number + place_of(steps, event);
    Saver& saver = partition.events.tail;
    saver(number - std::exchange(partition.number, number),
          static_cast<int64_t>(time - std::exchange(partition.time, time)),
          steps.keys[event].unpadded());
    if (has_gaps_) saver(steps.gaps[event]);
    for (const size_t column : arguments_) save_cell(steps.values.columns[column][event], saver);
    partition.earliest.back() = std::min(partition.earliest.back(), time);
    if (saver.size() > block_bytes_) flush(partition);
  }
}

void RowLog::flush(Partition& partition) {
  if (!partition.events.flush(file_)) return;
  partition.earliest.push_back(kAfterTime);
  partition.time = partition.number = 0;
}

void RowLog::flush() {
  for (Partition& partition : partitions_) flush(partition);
}

bool RowLog::replay(HashRange range, const Visitor& visit) const {
  std::vector<std::pair<SpillFile::Extent, Instant>> blocks;
  for (size_t at = 0; at < partitions_.size(); ++at) {
    if (!range.overlaps({(first_ + at) << shift_, (first_ + at + 1) << shift_})) continue;
    for (size_t i = 0; const SpillFile::Extent extent : partitions_[at].events.blocks)
      blocks.emplace_back(extent, partitions_[at].earliest[i++]);
  }
  for (size_t i = blocks.size(); i-- > 1;)
    blocks[i - 1].second = std::min(blocks[i - 1].second, blocks[i].second);

  EventList events(arguments_);
  std::string bytes;
  for (const auto& block : blocks) {
    file_.read(block.first, bytes);
    Arena lists;
    Steps steps;
    const auto give = [&] {
      steps.rows = events.size();
      events.describe(steps);
      const bool goes_on = events.empty() || visit(steps, block.second);
      events.clear();
      return goes_on;
    };
    uint64_t number = 0;
    uint64_t time = 0;
    for (Loader loader(just_saved(bytes)); !loader.is_at_end();) {
      number += loader.next<uint64_t>();
      time += loader.next<int64_t>();
      const Key key = Key::of_bytes(loader.next<std::string_view>());
      const Nanos gap = has_gaps_ ? loader.next<Nanos>() : 0;
      const uint32_t hash = key.hash();
      if (!range.contains(hash)) {
        for (size_t i = 0; i < arguments_.size(); ++i) load_cell(loader, lists);
        continue;
      }
      if (!events.empty() && number - steps.values.first_number > UINT32_MAX && !give())
        return false;
      if (events.empty()) steps.values.first_number = number;
      events.rows_.push_back(events.size());
      events.places_.push_back(number - steps.values.first_number);
      events.keys_.keys.push_back(key);
      events.keys_.hashes.push_back(hash);
      events.times_.push_back(static_cast<Instant>(time));
      if (has_gaps_) events.gaps_.push_back(gap);
      for (Column& cells : events.cells_) cells.push_back(load_cell(loader, lists));
    }
    if (!give()) return false;
  }
  return true;
}

}  // namespace windrow
