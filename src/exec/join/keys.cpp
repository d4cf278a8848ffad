#include "exec/join/keys.h"

#include <cmath>

#include "exec/row_columns.h"
#include "table/codes.h"
#include "table/number_text.h"
#include "table/value_text.h"
#include "time/time_parser.h"

namespace windrow {
namespace {

Value as_key_text(const Value& cell, Arena& arena) {
  return Value::of_text(cell.kind() == Kind::kJson ? cell.as_text() : arena.copy(to_text(cell)));
}

/// The one form of a number: an integer, or else a float, or else the digits that no float holds.
Value as_key_number(const Value& number, Arena& arena) {
  if (number.kind() == Kind::kInt) return number;
  if (number.kind() == Kind::kFloat) {
    const double real = number.as_float();
    if (std::isnan(real)) return Value::null();
    const bool is_integer = real >= -0x1p63 && real < 0x1p63 && real == std::trunc(real);
    return is_integer ? Value::of_int(static_cast<int64_t>(real)) : number;
  }
  Decimal exact = number.as_decimal();
  if (const std::optional<int64_t> integer = to_integer(exact)) return Value::of_int(*integer);
  const Value real = Value::of_float(number.as_number());
  constexpr int kDigitsOfFloats = 15;
  if (fits_precision(exact, kDigitsOfFloats) || compare(real, number) == 0) return real;
  exact = rescale(exact, 0).value_or(trim_zeros(exact));
  exact.is_fixed = true;
  return as_key_text(Value::viewing(exact), arena);
}

/// The key of a lone cell that is not text. No encoded key ends in this byte.
Key key_of_bits(const Value& cell) {
  if (cell.is_null()) return Key::impossible();
  return Key::of_words(cell.as_int(), uint64_t{0xFD} << 56 | cell.form());
}

}  // namespace

void JoinKeys::add(std::array<size_t, 2> columns, const Type& left, const Type& right) {
  const Text text = left.is_temporal() || right.is_temporal()           ? Text::kTime
                    : left.is_numeric() || right.is_numeric()           ? Text::kNumber
                    : left.is(TypeId::kText) && right.is(TypeId::kText) ? Text::kItself
                                                                        : Text::kSpelledNumber;
  pairs_.push_back({columns, text});
}

/// Gives cells that are null, text, integers, floats or times, and have the same bits if they are
/// equal. Most columns are so already, and are not copied.
const Value* JoinKeys::comparable(const Value* cells, Text text, Table& table) const {
  const Kind usual = text == Text::kItself ? Kind::kText
                     : text == Text::kTime ? Kind::kTime
                                           : Kind::kInt;
  size_t row = 0;
  while (row < table.rows && (cells[row].kind() == usual || cells[row].is_null())) ++row;
  if (row == table.rows) return cells;

  const TimeSpelling iso;
  TimeParser times(iso, zone_);
  const auto read = [&](const Value& cell) {
    const std::string_view written = cell.as_text();
    if (text == Text::kTime) {
      Instant time = 0;
      return times.parse(written, time) ? Value::of_time(time) : cell;
    }
    if (is_code(written)) return cell;
    const std::optional<Value> number = parse_number(written, table.arena);
    if (!number || (text == Text::kSpelledNumber && to_text(*number) != written)) return cell;
    return as_key_number(*number, table.arena);
  };
  const std::span<Value> own = table.arena.allocate<Value>(table.rows);
  std::copy_n(cells, table.rows, own.begin());
  for (Value& cell : own.subspan(row)) {
    if (cell.kind() == usual || cell.is_null()) continue;
    cell = text == Text::kItself        ? as_key_text(cell, table.arena)
           : cell.is_number()           ? as_key_number(cell, table.arena)
           : cell.kind() == Kind::kText ? read(cell)
           : cell.kind() == Kind::kTime ? cell
                                        : as_key_text(cell, table.arena);
  }
  return own.data();
}

void JoinKeys::prepare(size_t side, Batch& batch) const {
  const size_t rows = batch.size();
  std::vector<const Value*> columns;
  columns.reserve(pairs_.size());
  for (const Pair& pair : pairs_) {
    columns.push_back(comparable(batch.columns[pair.columns[side]], pair.text, batch.table));
    for (const RowFault& fault : batch.cell_faults) {
      if (fault.column == pair.columns[side]) reject(batch, fault);
    }
  }
  if (!batch.cell_faults.empty()) std::ranges::sort(batch.faults, {}, &RowFault::row);

  auto& [keys, hashes] = batch.keys;
  const auto is_text = [](const Value& cell) { return cell.kind() == Kind::kText; };
  if (columns.size() == 1 && std::none_of(columns[0], columns[0] + rows, is_text)) {
    keys.resize(rows);
    hashes.resize(rows);
  } else {
    batch.keys = make_keys_of_events(batch, columns);
  }
  for (const Value* cells : columns) {
    const bool is_alone = columns.size() == 1;
    for (size_t row = 0; row < rows; ++row) {
      if (is_alone ? is_text(cells[row]) : !cells[row].is_null()) continue;
      keys[row] = key_of_bits(cells[row]);
      hashes[row] = keys[row].hash();
    }
  }
}

}  // namespace windrow
