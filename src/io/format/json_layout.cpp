#include "io/format/json_layout.h"

#include <simdjson.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/bytes.h"
#include "base/text.h"
#include "table/number_text.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace windrow {
namespace {

/// How far a line has been read.
struct Cursor {
  const char* at;
  uint32_t row;
  uint32_t index;  ///< Its place among the lines that were given.
};

/// The first quote, backslash, control character or byte beyond ASCII.
inline const char* end_of_plain_text(const char* at) {
#ifdef __SSE2__
  for (;; at += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
    // Flipping one bit swaps the quote with the space, which is next to the control characters.
    const __m128i swapped = _mm_xor_si128(bytes, _mm_set1_epi8('"' ^ ' '));
    const unsigned found =
        _mm_movemask_epi8(_mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')),
                                       _mm_cmplt_epi8(swapped, _mm_set1_epi8(' ' + 1))));
    if (found != 0) return at + __builtin_ctz(found);
  }
#else
  for (;; at += 8) {
    const auto word = load<uint64_t>(at);
    const uint64_t found = zero_bytes(word ^ repeat_byte('"')) |
                           zero_bytes(word ^ repeat_byte('\\')) |
                           zero_bytes(word & repeat_byte(0xE0)) | (word & repeat_byte(0x80));
    if (found != 0) return at + __builtin_ctzll(found) / 8;
  }
#endif
}

/// The end of the escape at `at`, or null if it is invalid or half of a surrogate pair.
const char* skip_escape(const char* at) {
  if (at[1] != 'u') return std::string_view("\"\\/bfnrt").find(at[1]) < 8 ? at + 2 : nullptr;
  const auto is_hex = [](char c) { return std::isxdigit(static_cast<unsigned char>(c)) != 0; };
  const bool is_surrogate = (at[2] | 0x20) == 'd' && at[3] >= '8';
  return std::all_of(at + 2, at + 6, is_hex) && !is_surrogate ? at + 6 : nullptr;
}

/// The closing quote of a string that is not plain ASCII. Null if it is invalid, or if its value
/// is wanted and would need unescaping.
[[gnu::noinline]] const char* end_of_unusual_text(const char* start, bool is_wanted) {
  const char* at = start;
  while (at != nullptr && *(at = end_of_plain_text(at)) != '"') {
    if (*at == '\\') {
      at = is_wanted ? nullptr : skip_escape(at);
    } else if ((*at & 0x80) == 0) {
      return nullptr;
    } else {
      while ((*at & 0x80) != 0) ++at;
    }
  }
  return at != nullptr && simdjson::validate_utf8(start, at - start) ? at : nullptr;
}

const char* skip_digits(const char* at) {
  const char* first = at;
  while (is_digit(*at)) ++at;
  return at == first ? nullptr : at;
}

/// Has a top bit for each of the eight bytes at `at` that is not from '.' to '9'. Among those only
/// '/' is no part of a number, and the parsers refuse it.
inline uint64_t other_than_digits(const char* at) {
  const uint64_t shifted = load<uint64_t>(at) | repeat_byte(0x80);
  return (~(shifted - repeat_byte('.')) | (shifted - repeat_byte('9' + 1))) & repeat_byte(0x80);
}

/// True if JSON allows the digits and points from `start` to `end`, provided that a parser does.
inline bool is_simple_number(const char* start, const char* end) {
  return is_digit(*start) && (*end | 0x20) != 'e' && is_digit(end[-1]) &&
         (*start != '0' || !is_digit(start[1]));
}

[[gnu::noinline]] const char* read_any_number(const char* start, Value& value) {
  if (const uint64_t others = other_than_digits(start + 8);
      others != 0 && other_than_digits(start) == 0) {
    const char* end = start + 8 + std::countr_zero(others) / 8;
    const std::string_view text(start, end);
    if (is_simple_number(start, end) &&
        (parse_medium_number(text, value) || parse_short_number(text, value)))
      return end;
  }
  const char* digits = start + (*start == '-' ? 1 : 0);
  const char* at = *digits == '0' ? digits + 1 : skip_digits(digits);
  if (at == nullptr || at - digits > 18) return nullptr;  // Huge integers are left to simdjson.
  const char* end_of_whole = at;
  if (*at == '.') at = skip_digits(at + 1);
  if (at != nullptr && (*at | 0x20) == 'e') {
    at = skip_digits(at + (at[1] == '+' || at[1] == '-' ? 2 : 1));
  }
  if (at == nullptr) return nullptr;
  // Integers, such as times, are the usual case here.
  if (int64_t integer = 0; at == end_of_whole) {
    std::from_chars(start, at, integer);
    value = Value::of_int(integer);
    return at;
  }
  // A wide decimal needs an arena that outlives this call, so it is left to simdjson too.
  Arena arena;
  const auto number = parse_number({start, at}, arena);
  if (!number || number->is_view()) return nullptr;
  value = *number;
  return at;
}

inline const char* read_number(const char* start, Value& value) {
  const uint64_t others = other_than_digits(start);
  const size_t size = std::countr_zero(others) / 8;
  const char* end = start + size;
  if (others != 0 && is_simple_number(start, end) && size > 0 &&
      parse_digit_word((load<uint64_t>(start) ^ repeat_byte('0')) << (64 - 8 * size), size,
                       value)) {
    return end;
  }
  return read_any_number(start, value);
}

inline const char* read_word(const char* at, std::string_view word, Value meaning, Value& value) {
  value = meaning;
  return std::string_view(at, word.size()) == word ? at + word.size() : nullptr;
}

/// `at` is at the opening quote.
inline const char* read_string(const char* at, bool is_wanted, Value& value) {
  const char* end = end_of_plain_text(at + 1);
  if (*end != '"') [[unlikely]] {
    end = end_of_unusual_text(at + 1, is_wanted);
    if (end == nullptr) return nullptr;
  }
  value = Value::of_text({at + 1, end});
  return end + 1;
}

/// The end of the scalar at `at`, or null.
inline const char* read_scalar(const char* at, bool is_wanted, Value& value) {
  if (*at == '"') return read_string(at, is_wanted, value);
  if (*at <= '9') return read_number(at, value);
  if (*at == 'n') return read_word(at, "null", Value::null(), value);
  return read_word(at, *at == 't' ? "true" : "false", Value::of_bool(*at == 't'), value);
}

/// Tests whether a text begins with a literal. It is made for a loop, which keeps it in registers.
class Prefix {
 public:
  Prefix(std::string_view literal, const std::array<char, 16>& head)
      : literal_(literal), head_(head), beyond_(~0U << std::min(literal.size(), head.size())) {}

  bool begins(const char* at) const {
#ifdef __SSE2__
    const unsigned same = _mm_movemask_epi8(_mm_cmpeq_epi8(
        _mm_loadu_si128(reinterpret_cast<const __m128i*>(at)), std::bit_cast<__m128i>(head_)));
    if ((same | beyond_) != ~0U) return false;
    if (literal_.size() <= head_.size()) return true;
#endif
    // The padding after the input matches no literal, so this stops in time.
    return std::strncmp(at, literal_.data(), literal_.size()) == 0;
  }

 private:
  std::string_view literal_;
  std::array<char, 16> head_;
  [[maybe_unused]] unsigned beyond_;  ///< Has a bit for each byte past the literal's end.
};

/// Moves each line on to where `read(at, row)` ends. A line for which that is null leaves `lines`,
/// and its index goes to `misfits`.
template <class Read>
[[gnu::noinline, gnu::flatten]] std::span<Cursor> advance(std::span<Cursor> lines,
                                                          Buffer<uint32_t>& misfits,
                                                          const Read read) {
  Cursor* end = lines.data() + lines.size();
  for (Cursor* line = lines.data(); line != end;) {
    if (const char* next = read(line->at, line->row)) [[likely]] {
      line++->at = next;
    } else {
      misfits.push_back(line->index);
      *line = *--end;
    }
  }
  return {lines.data(), end};
}

/// The end of the string or other scalar that starts at `start` in valid JSON.
size_t token_end(std::string_view json, size_t start) {
  if (json[start] != '"') return json.find_first_of(",]} \t\r\n", start);
  size_t at = start + 1;
  while (json[at] != '"') at += json[at] == '\\' ? 2 : 1;
  return at + 1;
}

}  // namespace

JsonLayout::Literal::Literal(std::string_view source) : text(source) {
  source.copy(head.data(), head.size());
}

JsonLayout::JsonLayout(std::string_view line, std::span<const std::optional<size_t>> scalars) {
  constexpr std::string_view kStructure = "{}[],: \t\r\n";
  size_t literal_start = 0;
  for (size_t at = 0; (at = line.find_first_not_of(kStructure, at)) != std::string_view::npos;) {
    const size_t end = token_end(line, at);
    const bool is_member_name = line[line.find_first_not_of(" \t\r", end)] == ':';
    if (!is_member_name) {
      steps_.push_back({Literal(line.substr(literal_start, at - literal_start))});
      literal_start = end;
    }
    at = end;
  }
  ending_ = Literal(line.substr(literal_start));
  for (size_t column = 0; column < scalars.size(); ++column) {
    if (scalars[column]) {
      steps_[*scalars[column]].column = column;
    } else {
      absent_columns_.push_back(column);
    }
  }
}

void JsonLayout::read(const char* text, Buffer<Line>& lines, std::span<Column> columns) const {
  Buffer<Cursor> all(lines.size());
  for (uint32_t i = 0; i < lines.size(); ++i) all[i] = {text + lines[i].start, lines[i].row, i};
  std::span<Cursor> fitting = all;
  Buffer<uint32_t> misfits;
  for (auto step = steps_.begin(); step != steps_.end() && !fitting.empty(); ++step) {
    const Prefix before(step->before.text, step->before.head);
    const size_t skip = step->before.text.size();
    if (!step->column) {
      fitting = advance(fitting, misfits, [=](const char* at, size_t /*row*/) {
        Value unused;
        return before.begins(at) ? read_scalar(at + skip, false, unused) : nullptr;
      });
      continue;
    }
    fitting = advance(
        fitting, misfits, [=, cells = columns[*step->column].data()](const char* at, size_t row) {
          return before.begins(at) ? read_scalar(at + skip, true, cells[row]) : nullptr;
        });
  }
  fitting = advance(fitting, misfits,
                    [ending = Prefix(ending_.text, ending_.head)](const char* at, size_t /*row*/) {
                      return ending.begins(at) ? at : nullptr;
                    });
  for (const size_t column : absent_columns_) {
    for (const Cursor& line : fitting) columns[column][line.row] = Value::null();
  }
  std::ranges::sort(misfits);
  for (size_t i = 0; i < misfits.size(); ++i) lines[i] = lines[misfits[i]];
  lines.resize(misfits.size());
}

}  // namespace windrow
