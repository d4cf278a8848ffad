#include "compute/window/key.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <charconv>

#include "base/bytes.h"
#include "table/number_text.h"
#include "time/digit_words.h"

namespace windrow {
namespace {

/// Times are written as 16 hexadecimal digits, biased so that their text sorts as they do.
constexpr uint64_t kTimeBias = uint64_t{1} << 63;

/// The most bytes that `write_column` may use.
size_t room_for(const Value& value) {
  return kNumberRoom + (value.is_view() ? 2 * value.as_text().size() : 0);
}

char* write_text(char* out, std::string_view text) {
  for (size_t zero = 0; (zero = text.find('\0')) != std::string_view::npos;) {
    out = std::copy_n(text.data(), zero + 1, out);
    *out++ = '\xFF';
    text.remove_prefix(zero + 1);
  }
  return std::ranges::copy(text, out).out;
}

char* write_column(char* out, const Value& value) {
  Kind kind = value.kind();
  switch (kind) {
    case Kind::kBool: out = write_text(out, value.as_bool() ? "true" : "false"); break;
    case Kind::kInt: out = write_int(out, value.as_int()); break;
    // Adding zero turns -0.0 into 0.0.
    case Kind::kFloat: out = write_float(out, value.as_float() + 0.0); break;
    case Kind::kDecimal:
      out = write_decimal(out, value);
      // A fraction parsed from text is the same key as the float that prints the same.
      if (!value.as_decimal().is_fixed && value.scale() > 0) kind = Kind::kFloat;
      break;
    case Kind::kTime:
      for (int bit = 60; bit >= 0; bit -= 4)
        *out++ =
            "0123456789abcdef"[(static_cast<uint64_t>(value.as_time()) ^ kTimeBias) >> bit & 15];
      break;
    case Kind::kText:
    case Kind::kJson: out = write_text(out, value.as_text()); break;
    default: break;
  }
  *out++ = '\0';
  *out++ = static_cast<char>(kind);
  return out;
}

[[gnu::noinline]] Value read_float(std::string_view text, Arena& arena) {
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  const Value rounded = Value::of_float(number);
  // A decimal may have more digits than a float.
  const auto exact = text.size() > 16 ? parse_number(text, arena) : std::nullopt;
  return exact && compare(*exact, rounded) != 0 ? *exact : rounded;
}

[[gnu::noinline]] Value read_fixed_decimal(std::string_view text, Arena& arena) {
  const size_t point = text.find('.');
  const auto scale = static_cast<int>(point == text.npos ? 0 : text.size() - point - 1);
  return Value::of_decimal({rescale(*parse_decimal(text), scale)->unscaled, scale, true}, arena);
}

Value read_column(std::string_view text, Kind kind, Arena& arena) {
  const char* end = text.data() + text.size();
  switch (kind) {
    case Kind::kBool: return Value::of_bool(text == "true");
    case Kind::kInt: return *parse_number(text, arena);
    case Kind::kFloat: return read_float(text, arena);
    case Kind::kDecimal: return read_fixed_decimal(text, arena);
    case Kind::kTime: {
      uint64_t biased = 0;
      std::from_chars(text.data(), end, biased, 16);
      return Value::of_time(static_cast<Instant>(biased ^ kTimeBias));
    }
    case Kind::kText: return Value::of_text(text);
    case Kind::kJson: return Value::of_json(text);
    default: return Value::null();
  }
}

std::string_view unescape(std::string_view text, Arena& arena) {
  const std::span<char> plain = arena.allocate<char>(text.size());
  size_t size = 0;
  for (size_t i = 0; i < text.size(); i += text[i] == '\0' ? 2 : 1) plain[size++] = text[i];
  return {plain.data(), size};
}

/// The fast path for one short text or integer, built in two registers. False for any other value.
template <Kind kKind>
bool make_short_key(const Value& value, Key& key) {
  if (value.kind() != kKind) return false;
  constexpr auto kEnding = static_cast<uint64_t>(kKind) << 8;
  // Digits that are written in pieces and read back as a word would stall the processor.
  if (kKind == Kind::kInt && static_cast<uint64_t>(value.as_int()) < 100'000'000) {
    const uint64_t digits = digits_of(static_cast<uint32_t>(value.as_int()));
    const int zero_bits = std::countr_zero(digits | uint64_t{1} << 56) / 8 * 8;
    const __uint128_t all = (__uint128_t{kEnding} << 64 | (digits + repeat_byte('0'))) >> zero_bits;
    key = Key::of_words(static_cast<uint64_t>(all), static_cast<uint64_t>(all >> 64));
    return true;
  }
  char room[kNumberRoom];
  const std::string_view text = kKind == Kind::kInt
                                    ? std::string_view(room, write_int(room, value.as_int()))
                                    : value.as_text();
  const size_t size = text.size();
  if (size < 8) {
    const uint64_t word = load_up_to_8(text.data(), size);
    key = Key::of_words(word | kEnding << (8 * size), size == 7 ? kEnding >> 8 : 0);
    return zero_bytes(word | ~uint64_t{0} << (8 * size)) == 0;
  }
  if (size > 14) return false;
  const auto head = load<uint64_t>(text.data());
  const auto tail = load<uint64_t>(text.data() + size - 8);
  key = Key::of_words(head, tail >> 8 >> (8 * (15 - size)) | kEnding << (8 * (size - 8)));
  return (zero_bytes(head) | zero_bytes(tail)) == 0;
}

/// Makes keys from `row` on while they are short. Returns the first row that it did not handle.
template <Kind kKind>
[[gnu::noinline]] size_t make_short_keys(const Value* column, size_t row, size_t rows, Key* keys,
                                         uint32_t* hashes) {
  for (Key key; row < rows && make_short_key<kKind>(column[row], key); ++row) {
    keys[row] = key;
    hashes[row] = key.hash();
  }
  return row;
}

}  // namespace

Key Key::of_bytes(std::string_view encoded) {
  if (encoded.size() > sizeof words_) {
    return of_words(std::bit_cast<uint64_t>(encoded.data()), kViewMark << 56 | encoded.size());
  }
  const size_t low = std::min<size_t>(encoded.size(), 8);
  return of_words(load_up_to_8(encoded.data(), low),
                  load_up_to_8(encoded.data() + low, encoded.size() - low));
}

uint32_t Key::hash_view() const {
  return static_cast<uint32_t>(XXH3_64bits(bytes().data(), bytes().size()));
}

Value Key::take_column(std::string_view& rest, Arena& arena) {
  size_t end = rest.find('\0');
  const bool escaped = rest[end + 1] == '\xFF';
  while (rest[end + 1] == '\xFF') end = rest.find('\0', end + 2);
  const std::string_view text = rest.substr(0, end);
  const auto kind = static_cast<Kind>(rest[end + 1]);
  rest.remove_prefix(end + 2);
  return read_column(escaped ? unescape(text, arena) : text, kind, arena);
}

KeyColumn make_keys(std::span<const Value* const> columns, size_t rows, Arena& arena) {
  KeyColumn made;
  if (columns.empty()) {
    made.keys.assign(rows, Key{});
    made.hashes.assign(rows, Key{}.hash());
    return made;
  }
  made.keys.resize(rows);
  made.hashes.resize(rows);
  const Value* only_column = columns.size() == 1 ? columns[0] : nullptr;
  Key* keys = made.keys.data();
  uint32_t* hashes = made.hashes.data();
  // Keys are written straight into the arena. Only a long one keeps its place there.
  std::span<char> room;
  for (size_t row = 0; row < rows; ++row) {
    if (only_column != nullptr) {
      row = only_column[row].kind() == Kind::kInt
                ? make_short_keys<Kind::kInt>(only_column, row, rows, keys, hashes)
                : make_short_keys<Kind::kText>(only_column, row, rows, keys, hashes);
    }
    if (row == rows) break;
    size_t needed = 0;
    for (const Value* column : columns) needed += room_for(column[row]);
    constexpr size_t kUsualRoom = 4096;
    if (needed > room.size()) room = arena.allocate<char>(std::max(2 * needed, kUsualRoom));
    char* end = room.data();
    for (const Value* column : columns) end = write_column(end, column[row]);
    keys[row] = Key::of_bytes({room.data(), end});
    hashes[row] = keys[row].hash();
    if (keys[row].is_view()) room = room.subspan(end - room.data());
  }
  return made;
}

}  // namespace windrow
