#include "io/columnar/array_builder.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/utf8.h"
#include "io/columnar/stored_type.h"
#include "table/value_text.h"

namespace windrow {

ArrayBuilder::ArrayBuilder(const Type& type, const ArrayStyle& style)
    : type_(stored_type(type, style.times)),
      is_time_(type.is_temporal()),
      style_(style),
      times_(style.times) {
  for (const Type& child : type.children) children_.emplace_back(child, style);
  if (type_.is_nested() && !type_.is(TypeId::kJson)) json_ = std::make_unique<JsonItems>();
  begin_array();
}

void ArrayBuilder::begin_array() {
  using enum TypeId;
  array_ = {.has_buffers = !type_.is(kNull), .has_values = !type_.is(kNull) && !json_};
  if (type_.is(kText) || type_.is(kBinary) || (type_.is_nested() && !type_.is(kStruct)))
    array_.offsets = {0};
}

std::shared_ptr<const ArrowColumn> ArrayBuilder::take() {
  if (array_.nulls > 0) array_.validity.resize((array_.size + 7) / 8, 0xFF);
  for (ArrayBuilder& child : children_) array_.children.push_back(child.take());
  if (type_.is(TypeId::kMap)) {
    array_.children = {std::make_shared<ArrowColumn>(
        ArrowColumn{.size = array_.children[0]->size, .children = array_.children})};
  }
  auto array = std::make_shared<ArrowColumn>(std::move(array_));
  begin_array();
  return array;
}

void ArrayBuilder::mark_null() {
  array_.validity.resize(array_.size / 8 + 1, 0xFF);
  array_.validity.back() &= ~(1U << array_.size % 8);
  ++array_.nulls;
}

/// `plain` is the fast path. It stores the type's common cells, and returns false for any other.
template <class Stored>
size_t ArrayBuilder::add_fixed(std::span<const Value> cells, auto plain) {
  const size_t first = array_.size;
  array_.values.resize((first + cells.size()) * sizeof(Stored));
  char* out = array_.values.data() + first * sizeof(Stored);
  for (size_t row = 0; row < cells.size(); ++row, out += sizeof(Stored)) {
    if (Stored stored{}; plain(cells[row], stored)) [[likely]] {
      std::memcpy(out, &stored, sizeof stored);
      continue;
    }
    array_.size = first + row;
    if (!store_fixed(cells[row], out, sizeof(Stored))) return row;
  }
  array_.size = first + cells.size();
  return cells.size();
}

bool ArrayBuilder::store_fixed(const Value& cell, char* out, size_t width) {
  if (cell.is_null()) {
    std::memset(out, 0, width);
    mark_null();
    return true;
  }
  if (!type_.is(TypeId::kFloat)) {
    const std::optional<Int256> number = stored_integer(cell, type_, is_time_, style_);
    if (number) std::memcpy(out, number->data(), width);
    return number.has_value();
  }
  const std::optional<double> number = stored_float(cell, type_.bits);
  if (!number) return false;
  const auto single = static_cast<float>(*number);
  std::memcpy(out, width == sizeof single ? static_cast<const void*>(&single) : &*number, width);
  return true;
}

/// `add_value` is called for null cells too.
size_t ArrayBuilder::add_each(std::span<const Value> cells, auto add_value) {
  for (size_t row = 0; row < cells.size(); ++row, ++array_.size) {
    if (!add_value(cells[row])) return row;
    if (cells[row].is_null()) mark_null();
  }
  return cells.size();
}

size_t ArrayBuilder::add(std::span<const Value> cells) {
  const auto none = [](const Value& /*cell*/, auto& /*stored*/) { return false; };
  const auto integer = [is_unsigned = type_.is_unsigned](const Value& cell, auto& stored) {
    stored = static_cast<std::remove_reference_t<decltype(stored)>>(cell.as_int());
    return cell.kind() == Kind::kInt && stored == cell.as_int() && (!is_unsigned || stored >= 0);
  };
  switch (type_.id) {
    case TypeId::kNull: return add_each(cells, [](const Value& cell) { return cell.is_null(); });
    case TypeId::kBoolean: return add_each(cells, [&](const Value& cell) { return add_bit(cell); });
    case TypeId::kInteger:
      if (type_.bits == 8) return add_fixed<int8_t>(cells, integer);
      if (type_.bits == 16) return add_fixed<int16_t>(cells, integer);
      if (type_.bits == 32) return add_fixed<int32_t>(cells, integer);
      return add_fixed<int64_t>(cells, integer);
    case TypeId::kFloat:
      if (type_.bits == 32) return add_fixed<float>(cells, none);
      return add_fixed<double>(
          cells, [keeps_amounts = style_.keeps_amounts](const Value& cell, double& stored) {
            if (cell.kind() != Kind::kFloat &&
                (cell.scale() == 0 || (keeps_amounts && is_long_amount(cell))))
              return false;
            stored = cell.as_number();
            return true;
          });
    case TypeId::kDecimal:
      if (type_.precision > kMaxDecimalPrecision) return add_fixed<Int256>(cells, none);
      return add_fixed<__int128_t>(cells, none);
    case TypeId::kDate: return add_fixed<int32_t>(cells, none);
    case TypeId::kTimeOfDay:
      if (type_.unit >= kMillisecond) return add_fixed<int32_t>(cells, none);
      return add_fixed<int64_t>(cells, none);
    case TypeId::kDuration: return add_fixed<int64_t>(cells, none);
    case TypeId::kTimestamp: {
      if (!type_.zone && !style_.input_zone.is_utc()) return add_fixed<int64_t>(cells, none);
      return add_fixed<int64_t>(cells, [unit = type_.unit](const Value& cell, int64_t& stored) {
        // Dividing by a constant is several times faster.
        stored = unit == kMicrosecond ? cell.as_time() / kMicrosecond : cell.as_time() / unit;
        return cell.kind() == Kind::kTime && stored * unit == cell.as_time();
      });
    }
    case TypeId::kList: return add_each(cells, [&](const Value& cell) { return add_list(cell); });
    case TypeId::kStruct:
      return add_each(cells, [&](const Value& cell) { return add_struct(cell); });
    case TypeId::kMap: return add_each(cells, [&](const Value& cell) { return add_map(cell); });
    default:
      if (type_.is(TypeId::kText) && add_ascii(cells)) return cells.size();
      return add_each(cells, [&](const Value& cell) { return add_bytes(cell); });
  }
}

bool ArrayBuilder::add_bit(const Value& cell) {
  std::optional<bool> bit;
  if (cell.kind() == Kind::kBool || cell.is_null()) bit = cell.is_true();
  if (cell.kind() == Kind::kText) bit = parse_bool(cell.as_text());
  if (!bit) return false;
  array_.values.resize(array_.size / 8 + 1, 0);
  array_.values.back() =
      static_cast<char>(array_.values.back() | (*bit ? 1 : 0) << array_.size % 8);
  return true;
}

/// The fast path for texts. Unless all cells are ASCII text, it returns false and adds none.
bool ArrayBuilder::add_ascii(std::span<const Value> cells) {
  const size_t begin = array_.values.size();
  size_t end = begin;
  for (const Value& cell : cells) {
    if (cell.kind() != Kind::kText) return false;
    end += cell.as_text().size();
  }
  if (end > INT32_MAX) return false;
  array_.values.resize(end);
  array_.offsets.resize(array_.offsets.size() + cells.size());
  char* const bytes = array_.values.data();
  char* out = bytes + begin;
  int32_t* offset = array_.offsets.data() + array_.offsets.size() - cells.size();
  for (const Value& cell : cells) {
    out = std::ranges::copy(cell.as_text(), out).out;
    *offset++ = static_cast<int32_t>(out - bytes);
  }
  if (is_ascii({bytes + begin, out})) {
    array_.size += cells.size();
    return true;
  }
  array_.values.resize(begin);
  array_.offsets.resize(array_.offsets.size() - cells.size());
  return false;
}

bool ArrayBuilder::add_bytes(const Value& cell) {
  std::string_view bytes;
  if (cell.kind() == Kind::kJson || (cell.kind() == Kind::kText && !type_.is(TypeId::kJson))) {
    bytes = cell.as_text();
  } else if (!cell.is_null()) {
    text_.clear();
    (type_.is(TypeId::kJson) ? append_json : append_text)(text_, cell, times_);
    bytes = text_;
  }
  if (!type_.is(TypeId::kBinary)) {
    if (!is_valid_utf8(bytes)) return false;
  } else if (bytes.starts_with(kHexMark)) {
    if (auto decoded = from_hex(bytes.substr(kHexMark.size()))) bytes = text_ = std::move(*decoded);
  }
  const size_t begin = array_.values.size();
  array_.values.resize(begin + bytes.size());
  std::ranges::copy(bytes, array_.values.data() + begin);
  return end_at(array_.values.size());
}

bool ArrayBuilder::add_list(const Value& cell) {
  ArrayBuilder& items = children_[0];
  if (cell.kind() == Kind::kList) {
    if (items.add(cell.as_list()) < cell.as_list().size()) return false;
  } else if (!cell.is_null()) {
    if (!split(cell, false)) return false;
    for (const JsonItems::Item& item : json_->items()) {
      if (!items.add_item(item.value)) return false;
    }
  }
  return end_at(items.array_.size);
}

bool ArrayBuilder::add_struct(const Value& cell) {
  const std::vector<std::string>& names = type_.member_names;
  std::vector<Value> members(names.size(), Value::null());
  if (!cell.is_null()) {
    if (!split(cell, true)) return false;
    size_t next = 0;  // Members nearly always come in order.
    for (const JsonItems::Item& item : json_->items()) {
      if (next >= names.size() || names[next] != item.name)
        next = std::ranges::find(names, item.name) - names.begin();
      if (next == names.size()) return false;
      members[next++] = item.value;
    }
  }
  for (size_t i = 0; i < members.size(); ++i) {
    if (!children_[i].add_item(members[i])) return false;
  }
  return true;
}

bool ArrayBuilder::add_map(const Value& cell) {
  ArrayBuilder& keys = children_[0];
  if (!cell.is_null()) {
    if (!split(cell, true)) return false;
    for (const JsonItems::Item& item : json_->items()) {
      if (!keys.add_item(Value::of_text(item.name)) || !children_[1].add_item(item.value))
        return false;
    }
  }
  return end_at(keys.array_.size);
}

bool ArrayBuilder::add_item(const Value& item) {
  // A JSON value inside a list, a struct or a map arrives as a string that holds its text.
  const bool is_json = type_.is(TypeId::kJson) && item.kind() == Kind::kText;
  const Value cell = is_json ? Value::of_json(item.as_text()) : item;
  return add({&cell, 1}) == 1;
}

bool ArrayBuilder::split(const Value& cell, bool is_object) {
  return (cell.kind() == Kind::kJson || cell.kind() == Kind::kText) &&
         json_->split(cell.as_text(), is_object);
}

bool ArrayBuilder::end_at(size_t offset) {
  if (offset > INT32_MAX) {
    throw RunError(
        "one batch of results holds over 2 GiB of text or lists; collect less in each window");
  }
  array_.offsets.push_back(static_cast<int32_t>(offset));
  return true;
}

}  // namespace windrow
