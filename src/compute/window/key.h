#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "table/table.h"

namespace windrow {

/// A row's key columns as one byte string that sorts in result order: by each column's text, null
/// first. A column is encoded as its text, with 00 escaped as 00 FF, then 00 and its Kind.
///
/// Up to 16 bytes are stored inline, padded with zeros. A longer key is a view, as in a Value.
class Key {
 public:
  /// Leaves the key unset. `Key{}` is the key of a job with no key columns.
  Key() = default;

  /// A long `encoded` is viewed, not copied.
  static Key of_bytes(std::string_view encoded);
  static Key of_words(uint64_t low, uint64_t high) {
    Key key;
    key.words_[0] = low;
    key.words_[1] = high;
    return key;
  }

  /// A key that equals no row's.
  static Key impossible() { return of_words(0, kViewMark << 56); }

  bool is_view() const { return words_[1] >> 56 == kViewMark; }

  /// The encoded bytes, including the padding, which affects no comparison.
  std::string_view bytes() const {
    if (!is_view()) return {reinterpret_cast<const char*>(words_), sizeof words_};
    return {std::bit_cast<const char*>(words_[0]), words_[1] << 8 >> 8};
  }

  /// The encoded bytes as they are saved.
  std::string_view unpadded() const {
    return is_view() ? bytes() : bytes().substr(0, bytes().find_last_not_of('\0') + 1);
  }

  Key copied_to(Arena& arena) const { return is_view() ? of_bytes(arena.copy(bytes())) : *this; }

  /// The hash is the same on every machine and in every run. Its top bits choose the shard.
  uint32_t hash() const {
    if (is_view()) return hash_view();
    const auto fold = [](uint64_t a, uint64_t b) {
      const __uint128_t product = static_cast<__uint128_t>(a) * b;
      return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
    };
    const uint64_t mixed = fold(words_[0] ^ 0xA0761D6478BD642F, words_[1] ^ 0xE7037ED1A0B428DB);
    return (mixed * 0x9E3779B97F4A7C15) >> 32;
  }

  /// Decodes and consumes the first column of `rest`, a suffix of a key's `bytes()`. Text points
  /// into those bytes or into `arena`.
  static Value take_column(std::string_view& rest, Arena& arena);

  /// The same as `take_column` on all the bytes, and quicker for a short text.
  Value first_column(Arena& arena) const {
    const uint64_t low = zero_bytes(words_[0]);
    const size_t size =
        low != 0 ? std::countr_zero(low) / 8 : 8 + std::countr_zero(zero_bytes(words_[1])) / 8;
    std::string_view all = bytes();
    if (!is_view() && all[size + 1] == static_cast<char>(Kind::kText))
      return Value::of_text({all.data(), size});
    return take_column(all, arena);
  }

  /// True implies that the keys are equal. For short keys, false also implies that they differ.
  bool has_same_words(const Key& other) const {
    return ((words_[0] ^ other.words_[0]) | (words_[1] ^ other.words_[1])) == 0;
  }

  friend bool operator==(const Key& a, const Key& b) {
    return a.has_same_words(b) || (a.is_view() && b.is_view() && a.bytes() == b.bytes());
  }

  friend bool operator<(const Key& a, const Key& b) {
    if (a.is_view() || b.is_view()) return a.bytes() < b.bytes();
    return a.as_big_endian() < b.as_big_endian();
  }

 private:
  /// The last of 16 encoded bytes is a Kind or padding, so it is never this.
  static constexpr uint64_t kViewMark = 0xFE;

  __uint128_t as_big_endian() const {
    return static_cast<__uint128_t>(__builtin_bswap64(words_[0])) << 64 |
           __builtin_bswap64(words_[1]);
  }
  uint32_t hash_view() const;

  uint64_t words_[2];
};

/// The keys of a table's rows.
struct KeyColumn {
  Buffer<Key> keys;
  Buffer<uint32_t> hashes;
};

/// Each of `columns` has `rows` values, none of them a list. Long keys are put in `arena`.
KeyColumn make_keys(std::span<const Value* const> columns, size_t rows, Arena& arena);

}  // namespace windrow
