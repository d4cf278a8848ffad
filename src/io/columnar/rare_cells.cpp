#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/bytes.h"
#include "base/error.h"
#include "io/columnar/array_reader.h"
#include "io/columnar/stored_text.h"
#include "table/number_text.h"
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

Value decimal_cell(const char* bytes, const DataType& type, CellMaker& maker) {
  const uint64_t sign = (bytes[type.width - 1] & 0x80) != 0 ? ~uint64_t{0} : 0;
  Int256 words = {sign, sign, sign, sign};
  std::memcpy(words.data(), bytes, type.width);
  return maker.of_unscaled(words, type.scale);
}

/// Formats an interval as Arrow does.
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
  switch (in.type.id) {
    case kFloat: return Value::of_float(from_half(load<uint16_t>(in.element(row))));
    case kDecimal: return decimal_cell(in.element(row), in.type, maker_);
    case kDuration: return maker_.of_duration(in.integer(row), in.type.unit);
    case kTimeOfDay: return maker_.of_text(time_of_day_text(in.integer(row), in.type.unit));
    case kInterval: return maker_.of_text(interval_text(in.element(row), in.type.width));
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
    // If a key repeats, the last entry wins.
    const auto& key = std::get<std::string>(steps[0]);
    for (index = items.end - 1; index >= items.begin && text_at(*items.keys, index) != key;)
      --index;
  }
  Value cell = Value::null();
  if (index >= items.begin && index < items.end)
    follow(items.values, index, steps.subspan(1), {&cell, 1});
  return cell;
}

Value ArrayReader::nested_at(TypedArray in, int64_t row) {
  const bool is_object = in.type.id == DataType::Id::kStruct || in.type.id == DataType::Id::kMap;
  const bool was_nested = std::exchange(is_nested_, true);
  std::string json = is_object ? "{" : "[";
  const auto add = [&](std::string_view name, const Value& cell) {
    if (json.size() > 1) json += ',';
    if (is_object) {
      append_json_string(json, name);
      json += ':';
    }
    append_member(json, cell, times_);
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
  is_nested_ = was_nested;
  return Value::of_json(maker_.arena().copy(json));
}

Value ArrayReader::union_at(TypedArray in, int64_t row) {
  const int64_t at = in.array.offset + row;
  const int code = static_cast<const uint8_t*>(in.array.buffers[0])[at];
  const auto member = std::ranges::find(in.type.children, code, &DataType::code);
  if (member == in.type.children.end())
    throw RunError("an Arrow union names a member that it lacks; the data is damaged");
  return cell_at(in.child(member - in.type.children.begin()),
                 in.type.id == DataType::Id::kDenseUnion ? in.integer(row) : at);
}

/// Converts a value of a JSON column. It stays JSON text, unless a plain value would be written as
/// exactly that text.
Value ArrayReader::json_cell(std::string_view text) {
  if (!is_valid_json(text)) return Value::of_text(text);
  const bool is_plain_string =
      text.starts_with('"') && text.ends_with('"') && text.find('\\') == std::string_view::npos;
  if (is_plain_string) return Value::of_text(text.substr(1, text.size() - 2));
  if (text == "true" || text == "false") return Value::of_bool(text == "true");
  const std::optional<Value> number = parse_number(text);
  return number && to_text(*number) == text ? *number : Value::of_json(text);
}

Value ArrayReader::within_json(std::string_view text, Steps steps) {
  if (!is_valid_json(text)) return maker_.of_invalid_json(text);
  if (!json_) json_.emplace();
  JsonItems::Item found{.value = Value::of_json(text)};
  for (const auto& step : steps) {
    const auto* name = std::get_if<std::string>(&step);
    if (found.value.kind() != Kind::kJson || !json_->split(found.value.as_text(), name != nullptr))
      return Value::null();
    const std::span<const JsonItems::Item> items = json_->items();
    const JsonItems::Item* match = nullptr;
    if (name == nullptr && std::get<size_t>(step) < items.size())
      match = &items[std::get<size_t>(step)];
    for (size_t i = 0; name != nullptr && i < items.size(); ++i) {
      if (items[i].name == *name || (match == nullptr && same_name(items[i].name, *name)))
        match = &items[i];
    }
    if (match == nullptr) return Value::null();
    found = *match;
  }
  if (found.is_number)
    return parse_number(found.value.as_text(), maker_.arena()).value_or(found.value);
  return found.value.copied_to(maker_.arena());
}

std::string ArrayReader::text_at(TypedArray in, int64_t row) { return to_text(cell_at(in, row)); }

}  // namespace windrow
