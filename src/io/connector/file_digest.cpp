#include "io/connector/file_digest.h"

#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
// This gives the same hashes, with the widest vector instructions available.
#include <xxh_x86dispatch.h>
#endif

namespace windrow {
namespace {

std::shared_ptr<XXH3_state_t> new_hash_state(uint64_t seed) {
  std::shared_ptr<XXH3_state_t> state(XXH3_createState(), XXH3_freeState);
  if (!state) throw std::bad_alloc();
  XXH3_64bits_reset_withSeed(state.get(), seed);
  return state;
}

}  // namespace

FileDigest::FileDigest() : segment_(new_hash_state(0)) {}

void FileDigest::observe(uint64_t offset, std::string_view bytes) {
  if (offset > size_ || offset + bytes.size() <= size_) return;
  bytes.remove_prefix(size_ - offset);
  if (one_piece_) XXH3_64bits_update(one_piece_.get(), bytes.data(), bytes.size());
  while (!bytes.empty()) {
    if (size_ == segment_end_) {
      earlier_seed_ = std::exchange(seed_, XXH3_64bits_digest(segment_.get()));
      segment_ = new_hash_state(seed_);
      segment_end_ += kSegmentBytes;
    }
    const std::string_view piece = bytes.substr(0, segment_end_ - size_);
    XXH3_64bits_update(segment_.get(), piece.data(), piece.size());
    size_ += piece.size();
    bytes.remove_prefix(piece.size());
  }
}

FileDigest::Proof FileDigest::proof() const {
  return {size_, XXH3_64bits_digest(segment_.get()), earlier_seed_};
}

void FileDigest::expect(const Proof& proof, bool trusts_start) {
  if (proof.size <= kSegmentBytes) return;
  if (!proof.seed) {
    one_piece_ = new_hash_state(0);
    XXH3_copyState(one_piece_.get(), segment_.get());
    return;
  }
  const uint64_t start = ((proof.size - 1) / kSegmentBytes - 1) * kSegmentBytes;
  if (!trusts_start || start <= size_) return;
  size_ = start;
  segment_end_ = start + kSegmentBytes;
  seed_ = *proof.seed;
  segment_ = new_hash_state(seed_);
}

bool FileDigest::matches(const Proof& proof) {
  const State whole = std::exchange(one_piece_, nullptr);
  return proof == (whole ? Proof{size_, XXH3_64bits_digest(whole.get())} : this->proof());
}

}  // namespace windrow
