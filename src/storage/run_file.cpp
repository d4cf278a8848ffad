#include "storage/run_file.h"

#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <random>

#include "storage/descriptor.h"

namespace windrow {
namespace {

constexpr size_t kWord = sizeof(uint64_t);
constexpr std::string_view kRunPrefix = "keys-";

std::string_view word_bytes(const uint64_t& word) {
  return {reinterpret_cast<const char*>(&word), kWord};
}

}  // namespace

uint64_t append_block(GrowingFile& file, std::string_view bytes) {
  std::string framed;
  framed.reserve(bytes.size() + 2 * kWord);
  framed.append(word_bytes(bytes.size())).append(bytes);
  file.append(framed.append(word_bytes(XXH3_64bits(bytes.data(), bytes.size()))));
  return framed.size();
}

std::optional<std::string_view> BlockReader::next() {
  if (offset_ == end_) return std::nullopt;
  const auto require = [&](bool holds) {
    if (!holds) throw DamagedState("{} is not as it was written", quote_path(path_));
  };
  if (bytes_.empty()) bytes_ = files_.read(path_, offset_, kWord);
  require(bytes_.size() >= kWord && end_ - offset_ >= 2 * kWord);
  const auto size = load<uint64_t>(&bytes_[bytes_.size() - kWord]);
  require(size <= end_ - offset_ - 2 * kWord);
  const uint64_t begin = offset_ + kWord;
  offset_ = begin + size + kWord;
  const size_t wanted = size + kWord + (offset_ < end_ ? kWord : 0);
  bytes_ = files_.read(path_, begin, wanted);
  require(bytes_.size() == wanted &&
          XXH3_64bits(bytes_.data(), size) == load<uint64_t>(&bytes_[size]));
  return std::string_view(bytes_.data(), size);
}

RunFile RunFile::with_new_id() {
  std::random_device dice;
  return {uint64_t{dice()} << 32 | dice()};
}

std::optional<uint64_t> RunFile::id_in(std::string_view name) {
  if (!name.starts_with(kRunPrefix)) return std::nullopt;
  RunFile file;
  std::from_chars(name.data() + kRunPrefix.size(), name.data() + name.size(), file.id, 16);
  return file.name() == name ? std::optional(file.id) : std::nullopt;
}

std::string RunFile::name() const { return fmt::format("{}{:016x}.run", kRunPrefix, id); }

bool RunFile::is_whole(FileSystem& files, const Path& folder) const {
  if (files.size(folder / name()) != size()) return false;
  try {
    for (BlockReader blocks(files, folder / name(), 0, size()); blocks.next();) {
    }
    return true;
  } catch (const DamagedState&) {
    return false;
  }
}

void RunFile::append_run(GrowingFile& file, const SortedRecords& records) {
  constexpr size_t kBlockBytes = size_t{60} << 10;
  uint64_t end = size();
  BlockBuilder block;
  records([&](const KeyRecord& record) {
    block.add(record);
    record_bytes += record.size();
    if (block.size() >= kBlockBytes) end += append_block(file, block.take());
  });
  if (block.size() > 0) end += append_block(file, block.take());
  run_ends.push_back(end);
}

bool RunMerger::Head::operator<(const Head& other) const {
  if (hash != other.hash) return hash > other.hash;
  return std::pair(run->record.key, other.run) > std::pair(other.run->record.key, run);
}

RunMerger::RunMerger(FileSystem& files, const Path& folder, std::span<const RunFile> oldest_first) {
  for (const RunFile& file : oldest_first) {
    uint64_t begin = 0;
    for (const uint64_t end : file.run_ends)
      runs_.push_back({{files, folder / file.name(), std::exchange(begin, end), end}});
  }
  for (Run& run : runs_) advance(run);
}

void RunMerger::advance(Run& run) {
  std::optional<KeyRecord> record = run.block ? run.block->next() : std::nullopt;
  while (!record) {
    const std::optional<std::string_view> bytes = run.blocks.next();
    if (!bytes) return;
    // Blocks of records are laid out alike in every format.
    record = run.block.emplace(SavedBytes(*bytes, kCheckpointFormat)).next();
  }
  run.record = *record;
  heap_.push_back({record->hash, &run});
  std::push_heap(heap_.begin(), heap_.end());
}

RunMerger::Run& RunMerger::pop() {
  Run& run = *heap_.front().run;
  std::pop_heap(heap_.begin(), heap_.end());
  heap_.pop_back();
  return run;
}

std::optional<KeyRecord> RunMerger::next() {
  if (given_ != nullptr) advance(*std::exchange(given_, nullptr));
  if (heap_.empty()) return std::nullopt;
  given_ = &pop();
  while (!heap_.empty() && heap_.front().run->record.order() == given_->record.order())
    advance(pop());
  return given_->record;
}

}  // namespace windrow
