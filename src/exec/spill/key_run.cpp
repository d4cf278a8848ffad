#include "exec/spill/key_run.h"

#include "base/invariant.h"

namespace windrow {
namespace {

/// This comes before each record's key and value. Only this process reads it, and a scan must be
/// quick, so it is written as it lies in memory.
struct RecordHead {
  uint32_t hash;
  uint32_t key_size;
  uint64_t value_size;
  Due due;
};

static_assert(sizeof(RecordHead) == KeyRun::kHeadBytes);

constexpr size_t kTransferBytes = size_t{64} << 10;

uint64_t size_in_run(const KeyRecord& record) {
  return sizeof(RecordHead) + record.key.size() + record.value.size();
}

}  // namespace

KeyRun::Cursor::Cursor(const KeyRun& run, HashRange range) : run_(run), range_(range) {
  const auto blocks_before = [&](uint64_t hash) -> size_t {
    const auto is_before = [&](const Block& block) { return block.first_hash < hash; };
    return std::ranges::partition_point(run.blocks_, is_before) - run.blocks_.begin();
  };
  block_ = std::max<size_t>(blocks_before(range.begin + 1), 1) - 1;
  end_block_ = range.begin <= run.last_hash_ ? blocks_before(range.end) : 0;
}

bool KeyRun::Cursor::next() {
  while (at_ < bytes_.size() || block_ < end_block_) {
    if (at_ == bytes_.size()) {
      const Block& first = run_.blocks_[block_++];
      while (block_ < end_block_ && run_.offset_of(block_ + 1) - first.offset <= kTransferBytes)
        ++block_;
      run_.file_->read({first.offset, run_.offset_of(block_) - first.offset}, bytes_);
      next_index_ = first.first_index;
      at_ = 0;
    }
    const auto head = load<RecordHead>(&bytes_[at_]);
    if (head.hash >= range_.end) return false;
    const char* key = &bytes_[at_ + sizeof head];
    record = {head.hash, {key, head.key_size}, {key + head.key_size, head.value_size}};
    due = head.due;
    at_ += size_in_run(record);
    ++next_index_;
    if (head.hash >= range_.begin && !run_.is_erased_[next_index_ - 1]) return true;
  }
  return false;
}

KeyRun::Probe::Probe(uint32_t hash) {
  // The hashes of a run share their top bits, so they are mixed again.
  place = uint32_t{hash * 0x9E3779B1};
  const uint64_t mixed = (hash ^ place << 32) * 0xBF58476D1CE4E5B9;
  for (int shift = 34; shift < 64; shift += 6) bits |= uint64_t{1} << (mixed >> shift & 63);
}

KeyRun::KeyRun(MemoryBudget& budget, size_t block_bytes, size_t sample_bytes)
    : file_(std::make_shared<SpillFile>(budget)),
      block_bytes_(block_bytes),
      sample_bytes_(sample_bytes) {}

void KeyRun::append(const KeyRecord& record, Due due) {
  WINDROW_ASSERT(record.hash >= last_hash_ && !has_filter(), "a run is written once, in order");
  const uint64_t offset = file_->size() + unwritten_.size();
  const size_t index = is_erased_.size();
  if (index == 0 || (record.hash > last_hash_ && offset - blocks_.back().offset >= block_bytes_))
    blocks_.push_back({offset, index, record.hash});
  unsampled_bytes_ += size_in_run(record);
  if (unsampled_bytes_ >= sample_bytes_)
    samples_.push_back({due, index, std::exchange(unsampled_bytes_, 0)});

  const RecordHead head{record.hash, static_cast<uint32_t>(record.key.size()), record.value.size(),
                        due};
  unwritten_.append(reinterpret_cast<const char*>(&head), sizeof head);
  unwritten_.append(record.key).append(record.value);
  if (unwritten_.size() >= kTransferBytes) flush();

  is_erased_.push_back(false);
  last_hash_ = record.hash;
  earliest.lower_to(due);
  ++size_;
  bytes_ += size_in_run(record);
}

void KeyRun::flush() {
  std::string bytes;
  bytes.swap(unwritten_);
  if (!bytes.empty()) file_->append(bytes);
}

void KeyRun::erase(const Cursor& cursor) {
  is_erased_[cursor.next_index_ - 1] = true;
  --size_;
  bytes_ -= size_in_run(cursor.record);
}

void KeyRun::build_filter(size_t bits_per_record) {
  filter_.assign(size_ * bits_per_record / 64 + 1, 0);
  for (Cursor cursor(*this, {}); cursor.next();) {
    const Probe probe(cursor.record.hash);
    filter_[probe.place * filter_.size() >> 32] |= probe.bits;
  }
}

void KeyRun::add_samples_to(std::vector<Sample>& samples) const {
  std::ranges::copy_if(samples_, std::back_inserter(samples),
                       [&](const Sample& sample) { return !is_erased_[sample.index]; });
}

size_t KeyRun::memory() const {
  return blocks_.capacity() * sizeof(Block) + is_erased_.capacity() / 8 +
         samples_.capacity() * sizeof(Sample) + filter_.size() * sizeof(uint64_t);
}

}  // namespace windrow
