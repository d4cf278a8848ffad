#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/bytes.h"
#include "columnar/array_reader.h"
#include "table/value_text.h"

namespace windrow {
namespace {

double from_half(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(1024 + fraction, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

/// Of an integer in two's complement, lowest word first.
std::string digits_of(std::array<uint64_t, 4> words) {
  const bool is_negative = words.back() >> 63 != 0;
  if (bool carries = true; is_negative) {
    for (uint64_t& word : words) {
      word = ~word + (carries ? 1 : 0);
      carries = carries && word == 0;
    }
  }
  std::string digits;
  do {
    __uint128_t rest = 0;
    for (size_t i = words.size(); i-- > 0;) {
      rest = rest << 64 | words[i];
      words[i] = static_cast<uint64_t>(rest / 10);
      rest %= 10;
    }
    digits += static_cast<char>('0' + rest);
  } while (words != std::array<uint64_t, 4>{});
  if (is_negative) digits += '-';
  return {digits.rbegin(), digits.rend()};
}

Value decimal_cell(const char* bytes, const DataType& type, CellMaker& maker) {
  const uint64_t sign = (bytes[type.width - 1] & 0x80) != 0 ? ~uint64_t{0} : 0;
  std::array<uint64_t, 4> words = {sign, sign, sign, sign};
  std::memcpy(words.data(), bytes, type.width);
  const bool is_exact =
      (words[0] ^ sign) >> 53 == 0 && words[1] == sign && words[2] == sign && words[3] == sign;
  if (is_exact && type.scale >= 0 && type.scale <= 18) {
    const auto unscaled = static_cast<int64_t>(words[0]);
    if (type.scale == 0) return Value::of_int(unscaled);
    // Both operands are exact, so the quotient is the nearest float.
    double power = 1;
    for (int i = 0; i < type.scale; ++i) power *= 10;
    return Value::of_float(static_cast<double>(unscaled) / power);
  }
  const std::string digits = digits_of(words);
  return maker.of_decimal(type.scale == 0 ? digits : fmt::format("{}E{}", digits, -type.scale));
}

// These two are spelled as Arrow spells them.

std::string time_of_day(int64_t count, Nanos unit) {
  const int64_t per_second = kSecond / unit;
  const int64_t seconds = count / per_second;
  std::string text =
      fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (per_second > 1) text += '.' + std::to_string(per_second + count % per_second).substr(1);
  return text;
}

std::string interval_text(const char* bytes, int width) {
  const auto first = load<int32_t>(bytes);
  if (width == 4) return fmt::format("{}M", first);
  const auto second = load<int32_t>(bytes + 4);
  if (width == 8) return fmt::format("{}d{}ms", first, second);
  return fmt::format("{}M{}d{}ns", first, second, load<int64_t>(bytes + 8));
}

int64_t run_of(TypedArray ends, int64_t row) {
  int64_t low = 0;
  for (int64_t high = ends.array.length - 1; low < high;) {
    const int64_t middle = (low + high) / 2;
    if (ends.integer(middle) > row) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace

Value ArrayReader::rare_cell_at(TypedArray in, int64_t row) {
  using enum DataType::Id;
  const auto text = [&](const std::string& made) {
    return Value::of_text(maker_.arena().copy(made));
  };
  switch (in.type.id) {
    case kFloat: return CellMaker::of_double(from_half(load<uint16_t>(in.element(row))));
    case kDecimal: return decimal_cell(in.element(row), in.type, maker_);
    case kDuration: return CellMaker::of_duration(in.integer(row), in.type.unit);
    case kTimeOfDay: return text(time_of_day(in.integer(row), in.type.unit));
    case kInterval: return text(interval_text(in.element(row), in.type.width));
    case kRuns: return cell_at(in.child(1), run_of(in.child(0), in.array.offset + row));
    default: return nested_at(in, row);
  }
}

ArrayReader::Items ArrayReader::items_at(TypedArray in, int64_t row) {
  using enum DataType::Id;
  const TypedArray items = in.child(0);
  if (in.type.id == kFixedList) {
    const int64_t begin = (in.array.offset + row) * in.type.width;
    return {items, begin, begin + in.type.width};
  }
  const int64_t begin = in.integer(row);
  const int64_t end = in.type.id == kListView ? begin + in.integer(row, 2) : in.integer(row + 1);
  if (in.type.id != kMap) return {items, begin, end};
  return {items.child(1), begin + items.array.offset, end + items.array.offset, items.child(0)};
}

Value ArrayReader::item_at(TypedArray in, int64_t row, Steps steps) {
  const Items items = items_at(in, row);
  int64_t index = items.begin;
  if (const auto* position = std::get_if<size_t>(&steps.front())) {
    index += static_cast<int64_t>(std::min<size_t>(*position, items.end - items.begin));
  } else {
    while (index < items.end && text_at(*items.keys, index) != std::get<std::string>(steps[0]))
      ++index;
  }
  Value cell = Value::null();
  if (index < items.end) follow(items.values, index, steps.subspan(1), {&cell, 1});
  return cell;
}

Value ArrayReader::nested_at(TypedArray in, int64_t row) {
  const bool is_object = in.type.id == DataType::Id::kStruct || in.type.id == DataType::Id::kMap;
  std::string json = is_object ? "{" : "[";
  const auto add = [&](std::string_view name, const Value& cell) {
    if (json.size() > 1) json += ',';
    if (is_object) {
      append_json_string(json, name);
      json += ':';
    }
    append_json(json, cell, times_);
  };
  if (in.type.id == DataType::Id::kStruct) {
    for (size_t i = 0; i < in.type.children.size(); ++i) {
      add(in.type.children[i].name, cell_at(in.child(i), in.array.offset + row));
    }
  } else {
    const Items items = items_at(in, row);
    for (int64_t i = items.begin; i < items.end; ++i) {
      add(items.keys ? text_at(*items.keys, i) : "", cell_at(items.values, i));
    }
  }
  json += is_object ? '}' : ']';
  return Value::of_json(maker_.arena().copy(json));
}

std::string ArrayReader::text_at(TypedArray in, int64_t row) { return to_text(cell_at(in, row)); }

}  // namespace windrow
