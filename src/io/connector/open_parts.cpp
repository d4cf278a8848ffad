#include "io/connector/open_parts.h"

#include <algorithm>
#include <utility>

namespace windrow {
namespace {

constexpr size_t kLeastBlockBytes = 256;
constexpr size_t kMostBlockBytes = size_t{256} << 10;

constexpr uint64_t kChunkBytes = uint64_t{1} << 20;
/// Each streamed part has an open file, and its writer may hold a row group.
constexpr size_t kMostStreamed = 4;
/// A part is streamed if it fills a chunk while all parts together take fewer bytes than this.
constexpr uint64_t kBusyWithin = 2 * kMostStreamed * kChunkBytes;
/// A streamed part that fills no chunk within this many bytes ends if another needs its place.
constexpr uint64_t kIdleAfter = 8 * kBusyWithin;

bool fills_a_chunk(uint64_t size, uint64_t added) {
  return size % kChunkBytes + added >= kChunkBytes;
}

}  // namespace

void BufferedRows::add(std::string_view rows) {
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < rows.size()) {
    const size_t usual = std::clamp(memory_bytes_ / 4, kLeastBlockBytes, kMostBlockBytes);
    blocks_.emplace_back().reserve(std::max(usual, rows.size()));
    memory_bytes_ += blocks_.back().capacity() + sizeof(std::string);
  }
  blocks_.back() += rows;
}

void BufferedRows::spill(const std::shared_ptr<SpillFile>& file, std::string& unwritten) {
  file_ = file;
  bool begins_extent = true;
  for (const std::string& block : std::exchange(blocks_, {})) {
    if (begins_extent) spilled_.push_back({file->size() + unwritten.size(), 0});
    spilled_.back().size += block.size();
    unwritten += block;
    begins_extent = unwritten.size() >= kMostBlockBytes;
    if (!begins_extent) continue;
    file->append(unwritten);
    unwritten.clear();
  }
  memory_bytes_ = 0;
}

void BufferedRows::read(const std::function<void(std::string_view, bool)>& take) const {
  std::string spilled;
  for (const SpillFile::Extent extent : spilled_) {
    file_->read(extent, spilled);
    take(spilled, true);
  }
  for (const std::string& block : blocks_) take(block, false);
}

OpenPart& OpenParts::part_of(std::string_view partition) {
  if (const auto found = parts_.find(partition); found != parts_.end()) return found->second;
  return parts_[std::string(partition)];
}

void OpenParts::add(const PartitionNames::Grouping& grouping, const PackedRows& packed) {
  std::vector<OpenPart*> parts;
  parts.reserve(grouping.partitions.size());
  for (const std::string_view partition : grouping.partitions) {
    const auto found = parts_.find(partition);
    parts.push_back(found == parts_.end() ? nullptr : &found->second);
  }
  if (reaches_a_limit(packed, parts)) {
    add_one_by_one(grouping, packed);
  } else {
    for (size_t at = 0; at < parts.size(); ++at)
      append(parts[at] != nullptr ? *parts[at] : part_of(grouping.partitions[at]),
             packed.group(at));
  }
  if (memory_bytes_ > limits_.memory_bytes) spill();
}

bool OpenParts::reaches_a_limit(const PackedRows& packed, std::span<OpenPart* const> parts) const {
  size_t count = parts_.size();
  for (size_t at = 0; at < parts.size(); ++at) {
    count += parts[at] == nullptr ? 1 : 0;
    const uint64_t before = parts[at] == nullptr ? 0 : parts[at]->size;
    const size_t added = packed.group(at).size();
    if (before + added >= limits_.part_bytes || fills_a_chunk(before, added)) return true;
  }
  return count >= limits_.parts || all_bytes_ + packed.bytes.size() >= limits_.all_bytes;
}

void OpenParts::add_one_by_one(const PartitionNames::Grouping& grouping, const PackedRows& packed) {
  std::vector<size_t> starts = packed.group_starts;
  std::vector<OpenPart*> parts(grouping.partitions.size());
  for (size_t row = 0; row < packed.row_sizes.size(); ++row) {
    const uint32_t at = grouping.of_row[row];
    const std::string_view partition = grouping.partitions[at];
    const size_t size = packed.row_sizes[row];
    if (parts[at] == nullptr) parts[at] = &part_of(partition);
    OpenPart& part = *parts[at];
    const bool ends_chunk = fills_a_chunk(part.size, size);
    append(part, {&packed.bytes[std::exchange(starts[at], starts[at] + size)], size});
    if (part.size >= limits_.part_bytes) {
      parts[at] = nullptr;
      end(std::string(partition));
    } else if (ends_chunk) {
      end_chunk(std::string(partition), part);
      std::ranges::fill(parts, nullptr);
    }
    if (parts_.empty() || parts_.size() >= limits_.parts || all_bytes_ >= limits_.all_bytes) {
      end_all();
      std::ranges::fill(parts, nullptr);
    }
  }
}

void OpenParts::append(OpenPart& part, std::string_view rows) {
  memory_bytes_ -= part.rows.memory_bytes();
  part.rows.add(rows);
  memory_bytes_ += part.rows.memory_bytes();
  part.size += rows.size();
  all_bytes_ += rows.size();
}

// Decisions are made only here, where rows are added one by one, so they do not depend on the sizes
// of tables. A part's first chunk is measured from the first row of any part, so a part that begins
// much later is streamed only from its second chunk on.
void OpenParts::end_chunk(const std::string& partition, OpenPart& part) {
  const bool is_busy = all_bytes_ - std::exchange(part.chunk_begun_at, all_bytes_) < kBusyWithin;
  if (std::ranges::count(streamed_, partition) == 0) {
    if (!is_busy || part.size <= limits_.saved_bytes) return;
    if (streamed_.size() == kMostStreamed) {
      const auto idle = std::ranges::find_if(streamed_, [&](const std::string& other) {
        return all_bytes_ - parts_.at(other).chunk_begun_at >= kIdleAfter;
      });
      if (idle == streamed_.end()) return;
      end(std::string(*idle));
    }
    streamed_.push_back(partition);
  }
  hand_over(partition, part, false);
}

void OpenParts::hand_over(const std::string& partition, OpenPart& part, bool ends) {
  memory_bytes_ -= part.rows.memory_bytes();
  hand_over_(partition, std::exchange(part.rows, {}), ends);
}

void OpenParts::end(const std::string& partition) {
  auto ended = parts_.extract(partition);
  std::erase(streamed_, partition);
  hand_over(partition, ended.mapped(), true);
}

void OpenParts::end_all() {
  end_if([](const OpenPart&) { return true; });
}

void OpenParts::end_if(const std::function<bool(const OpenPart&)>& ends) {
  std::vector<std::string> ending;
  for (const auto& [partition, part] : parts_) {
    if (ends(part)) ending.push_back(partition);
  }
  std::ranges::sort(ending);
  for (const std::string& partition : ending) end(partition);
  if (!parts_.empty()) return;
  all_bytes_ = 0;
  file_.reset();
}

void OpenParts::spill() {
  if (!file_) file_ = std::make_shared<SpillFile>(spill_to_);
  std::string unwritten;
  for (auto& [partition, part] : parts_) part.rows.spill(file_, unwritten);
  if (!unwritten.empty()) file_->append(unwritten);
  memory_bytes_ = 0;
}

}  // namespace windrow
