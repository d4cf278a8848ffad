#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "table/value.h"

namespace windrow {

/// A value as a hash table key of 16 bytes, with text of up to 15 bytes inline. Equal values make
/// equal keys, so a whole number becomes an integer, and a decimal becomes the float that equals
/// it, if there is one. Floats and decimals stay distinct only beyond 2^63.
///
/// A key made from a value only points at long text, so a look-up copies nothing. Copies own their
/// text.
class ValueKey {
 public:
  struct Hash {
    using is_avalanching = void;  // NOLINT(readability-identifier-naming): Boost's name
    size_t operator()(const ValueKey& key) const { return key.hash(); }
  };

  /// `value` must not be null or a list.
  explicit ValueKey(const Value& value) {
    if (value.kind() == Kind::kDecimal) {
      set_decimal(value);
    } else if (value.is_view()) {
      set_text(value.kind(), value.as_text());
    } else {
      set_plain(value.kind() == Kind::kFloat ? simplest(value.as_float()) : value);
    }
  }

  ValueKey(const ValueKey& other) : words_(other.words_) {
    if (is_long()) own_text();
  }
  ValueKey(ValueKey&& other) noexcept : words_(std::exchange(other.words_, {})) {}
  ValueKey& operator=(ValueKey other) noexcept {
    std::swap(words_, other.words_);
    return *this;
  }
  ~ValueKey() {
    if (is_long() && (words_[1] & kOwned) != 0) free_text();
  }

  /// The key as a value. If that is a view, it is valid until this key moves or is destroyed.
  Value value() const;

  /// If the key is a short text, its first eight bytes, padded with zeros.
  std::optional<uint64_t> short_text_word() const {
    return words_[1] >> 60 == tag(Kind::kText, 0) >> 60 ? std::optional(words_[0]) : std::nullopt;
  }

  void prefetch_text() const {
    if (is_long()) __builtin_prefetch(text().data());
  }

  /// The hash is the same on every machine, since estimates depend on it.
  uint64_t hash() const {
    if (!is_long()) return XXH3_64bits(words_.data(), sizeof words_);
    return hash_long_text();
  }

  bool operator==(const ValueKey& other) const {
    if (!is_long()) return ((words_[0] ^ other.words_[0]) | (words_[1] ^ other.words_[1])) == 0;
    return other.is_long() && kind() == other.kind() && text() == other.text();
  }

 private:
  // The last byte holds, from the top, one bit for kLong, three for the kind and four for the size
  // of short text. Long text has its address in the first word, and its size and kOwned in the
  // second.
  static constexpr size_t kShortText = 15;
  static constexpr uint64_t kLong = uint64_t{1} << 63;
  static constexpr uint64_t kOwned = uint64_t{1} << 55;

  /// Marks a decimal key, since kDecimal does not fit three bits and no key is a list. The key's
  /// text is the unscaled value, in 8 or 16 bytes, and then the scale.
  static constexpr Kind kDecimalMark = Kind::kList;

  static uint64_t tag(Kind kind, size_t size) {
    return (static_cast<uint64_t>(kind) << 4 | size) << 56;
  }

  static Value simplest(double number) {
    if (std::isnan(number)) return Value::of_float(std::numeric_limits<double>::quiet_NaN());
    if (number < -0x1p63 || number >= 0x1p63) return Value::of_float(number);
    const auto whole = static_cast<int64_t>(number);
    return static_cast<double>(whole) == number ? Value::of_int(whole) : Value::of_float(number);
  }

  void set_plain(const Value& value) {
    words_ = {static_cast<uint64_t>(value.as_int()), tag(value.kind(), 0)};
  }

  void set_decimal(const Value& decimal);

  void set_text(Kind kind, std::string_view text) {
    if (text.size() > kShortText) {
      words_ = {std::bit_cast<uint64_t>(text.data()), kLong | tag(kind, 0) | text.size()};
      return;
    }
    const std::string_view head = text.substr(0, 8);
    const std::string_view tail = text.substr(head.size());
    words_ = {load_up_to_8(head.data(), head.size()),
              load_up_to_8(tail.data(), tail.size()) | tag(kind, text.size())};
  }

  bool is_long() const { return (words_[1] & kLong) != 0; }
  Kind kind() const { return static_cast<Kind>(words_[1] >> 60 & 7); }
  std::string_view text() const {
    if (is_long()) return {std::bit_cast<const char*>(words_[0]), words_[1] & (kOwned - 1)};
    return {reinterpret_cast<const char*>(words_.data()), words_[1] >> 56 & kShortText};
  }

  void own_text();
  void free_text();
  uint64_t hash_long_text() const;

  std::array<uint64_t, 2> words_;
};

}  // namespace windrow
