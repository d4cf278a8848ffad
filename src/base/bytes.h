#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

// Text is read eight bytes at a time, with its first byte lowest.
static_assert(std::endian::native == std::endian::little);

namespace windrow {

template <class Word>
Word load(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// The `size` bytes at `bytes`, 0 to 8 of them, padded with zeros. Reads no byte beyond them.
inline uint64_t load_up_to_8(const char* bytes, size_t size) {
  if (size >= 4) {
    return load<uint32_t>(bytes) | uint64_t{load<uint32_t>(bytes + size - 4)} << (8 * (size - 4));
  }
  if (size == 0) return 0;
  const auto at = [&](size_t i) { return uint64_t{load<uint8_t>(bytes + i)} << (8 * i); };
  return at(0) | at(size / 2) | at(size - 1);
}

constexpr uint64_t repeat_byte(uint8_t byte) { return 0x0101010101010101ULL * byte; }

/// Zero if no byte of `word` is zero. Otherwise its lowest set bit lies in the first zero byte.
constexpr uint64_t zero_bytes(uint64_t word) {
  return (word - repeat_byte(1)) & ~word & repeat_byte(0x80);
}

}  // namespace windrow
