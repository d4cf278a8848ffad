#include "base/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace windrow {

Arena::Arena(Arena&& other) noexcept
    : blocks_(std::move(other.blocks_)),
      free_(std::exchange(other.free_, {})),
      bytes_(std::exchange(other.bytes_, 0)) {}

Arena& Arena::operator=(Arena&& other) noexcept {
  blocks_ = std::move(other.blocks_);
  free_ = std::exchange(other.free_, {});
  bytes_ = std::exchange(other.bytes_, 0);
  return *this;
}

std::string_view Arena::copy(std::string_view text) {
  if (text.empty()) return "";
  char* piece = take(text.size());
  std::ranges::copy(text, piece);
  return {piece, text.size()};
}

void Arena::grow(size_t at_least) {
  constexpr size_t kLarge = size_t{8} << 20;
  const size_t size =
      std::max(at_least, bytes_ >= kLarge ? std::min(bytes_, 4 * kLarge)
                                          : size_t{1024} << std::min<size_t>(blocks_.size(), 7));
  blocks_.push_back(std::make_unique_for_overwrite<char[]>(size));
#ifdef MADV_HUGEPAGE
  // An arena that stores millions of rows would spend much of its time on page faults.
  if (size >= kLarge) {
    constexpr size_t kHugePage = size_t{2} << 20;
    const size_t unaligned = -reinterpret_cast<uintptr_t>(blocks_.back().get()) % kHugePage;
    ::madvise(blocks_.back().get() + unaligned, size - kHugePage, MADV_HUGEPAGE);
  }
#endif
  free_ = {blocks_.back().get(), size};
  bytes_ += size;
}

}  // namespace windrow
