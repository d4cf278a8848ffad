// A block is its plain size as a varint, then elements. The two low bits of an element's first byte
// say what it is: 0 a literal, and 1, 2 or 3 a copy of earlier output, whose distance follows in 1,
// 2 or 4 bytes.

#include "io/format/arrow/snappy.h"

#include <array>
#include <optional>

#include "base/bytes.h"

namespace windrow {
namespace {

/// Short elements are moved in whole words, which may reach this far past their end.
constexpr size_t kSlack = 16;

std::optional<size_t> take_plain_size(std::string_view& block) {
  // A copy of 64 bytes takes 3, and nothing packs better.
  constexpr size_t kBestRatio = 22;
  size_t size = 0;
  for (int shift = 0; shift < 32 && !block.empty(); shift += 7) {
    const auto byte = load<uint8_t>(block.data());
    block.remove_prefix(1);
    size |= size_t{byte & 0x7FU} << shift;
    if (byte >= 0x80) continue;
    if (size <= kBestRatio * block.size() && size <= INT32_MAX) return size;
    break;
  }
  return std::nullopt;
}

void repeat_earlier(char* out, size_t distance, size_t length) {
  const char* from = out - distance;
  if (distance >= 8) {
    for (size_t i = 0; i < length; i += 8) std::memcpy(out + i, from + i, 8);
  } else {
    for (size_t i = 0; i < length; ++i) out[i] = from[i];
  }
}

/// What a tag says of a copy that is at most kSlack long. Any other tag gives a distance of 0.
struct ShortCopy {
  uint8_t length = 1;
  uint8_t distance_high = 0;
  uint16_t distance_mask = 0;  ///< Selects the distance's low bits from the next two bytes.
};

constexpr auto kShortCopies = [] {
  std::array<ShortCopy, 256> copies;
  for (size_t rest = 0; rest < 64; ++rest) {
    copies[rest << 2 | 1] = {static_cast<uint8_t>(rest % 8 + 4), static_cast<uint8_t>(rest / 8),
                             0xFF};
    if (rest < kSlack) copies[rest << 2 | 2] = {static_cast<uint8_t>(rest + 1), 0, 0xFFFF};
  }
  return copies;
}();

/// The fast path for what numbers pack into: a literal of a few bytes, or none, and then a short
/// copy. It stops before any other element, and never takes the last one.
void unpack_short_elements(const char*& next_in, const char* in_end, char*& next_out,
                           const char* first, const char* out_end) {
  const char* in = next_in;
  char* out = next_out;
  constexpr ptrdiff_t kMargin = 2 * kSlack;
  while (in_end - in > kMargin && out_end - out > kMargin) {
    // Both tags come from one load, since each load must wait for the one before it.
    const auto word = load<uint64_t>(in);
    size_t tag = word & 0xFF;
    if (tag % 4 == 0) {
      const size_t length = tag / 4 + 1;
      if (length > 6) break;
      std::memcpy(out, in + 1, 8);
      out += length;
      in += length + 1;
      tag = word >> 16 >> (2 * tag) & 0xFF;
    }
    const ShortCopy copy = kShortCopies[tag];
    const ptrdiff_t distance = (load<uint16_t>(in + 1) & copy.distance_mask) | copy.distance_high
                                                                                   << 8;
    if (distance < copy.length || distance > out - first) break;
    std::memmove(out, out - distance, kSlack);
    out += copy.length;
    in += tag % 4 + 1;
  }
  next_in = in;
  next_out = out;
}

bool unpack_elements(const char* in, const char* in_end, char* const first, const char* out_end) {
  char* out = first;
  while (in < in_end) {
    unpack_short_elements(in, in_end, out, first, out_end);
    const size_t tag = load<uint8_t>(in++);
    const size_t left = in_end - in;
    const size_t room = out_end - out;
    const size_t next = left >= 4 ? load<uint32_t>(in) : load_up_to_8(in, left);
    size_t length = (tag >> 2) + 1;

    if ((tag & 3) == 0) {
      if (length <= kSlack && left >= kSlack && length <= room) [[likely]] {
        std::memcpy(out, in, kSlack);
      } else {
        constexpr size_t kLongestInTag = 60;
        const size_t length_bytes = length > kLongestInTag ? length - kLongestInTag : 0;
        if (length_bytes > 0) length = (next & ((size_t{1} << 8 * length_bytes) - 1)) + 1;
        if (length_bytes + length > left || length > room) return false;
        in += length_bytes;
        std::memcpy(out, in, length);
      }
      in += length;
      out += length;
      continue;
    }

    const size_t distance_bytes = (tag & 3) == 3 ? 4 : tag & 3;
    size_t distance = next & ((size_t{1} << 8 * distance_bytes) - 1);
    if (distance_bytes == 1) {
      length = (tag >> 2 & 7) + 4;
      distance |= tag >> 5 << 8;
    }
    if (distance_bytes > left || length > room ||
        distance - 1 >= static_cast<size_t>(out - first)) {
      return false;
    }
    repeat_earlier(out, distance, length);
    in += distance_bytes;
    out += length;
  }
  return out == out_end;
}

}  // namespace

bool unpack_snappy(std::string_view block, Buffer<char>& out) {
  const std::optional<size_t> size = take_plain_size(block);
  if (!size) return false;
  const size_t start = out.size();
  out.resize(start + *size + kSlack);
  char* first = &out[start];
  const bool is_whole =
      unpack_elements(block.data(), block.data() + block.size(), first, first + *size);
  out.resize(start + *size);
  return is_whole;
}

}  // namespace windrow
