#include "format/converter.h"

#include "base/text.h"
#include "table/number_text.h"
#include "table/value_text.h"

namespace windrow {
namespace {

bool read_decimal_time(TimeParser& parser, const Value& count, Instant& time) {
  char room[kNumberRoom];
  return parser.parse({room, write_decimal(room, count)}, time);
}

}  // namespace

Converter::Converter(const FieldRequest& request, ColumnStyle style, Zone zone)
    : name_(to_string(request.path)),
      need_(request.need),
      style_(std::move(style)),
      zone_(std::move(zone)) {}

void Converter::convert(Column& cells, size_t index, RowFaults& faults) const {
  switch (need_) {
    case Need::kVerbatim: break;
    case Need::kAny:
    case Need::kOrdered:
      if (style_.holds_numbers) to_numbers(cells, index, faults);
      break;
    case Need::kNumber: to_numbers(cells, index, faults); break;
    case Need::kBool: to_bools(cells, index, faults); break;
    case Need::kTime: to_times(cells, index, faults); break;
  }
}

void Converter::to_numbers(Column& cells, size_t index, RowFaults& faults) const {
  const bool keeps_codes = need_ == Need::kAny;
  const bool is_plain = style_.numbers.takes_plain_numbers();
  for (Value& cell : cells) {
    if (cell.kind() == Kind::kText) {
      if (keeps_codes && has_leading_zero(cell.as_text())) continue;
      if (is_plain && parse_short_number(cell.as_text(), cell)) continue;
    } else if (cell.is_number() || cell.is_null()) {
      continue;
    }
    if (to_number(cell)) continue;
    // Any text will do there, but not a number that would be passed on as text.
    if (need_ == Need::kAny &&
        (cell.kind() != Kind::kText || !style_.numbers.why_not(cell.as_text()))) {
      continue;
    }
    faults.push_back(fault(&cell - cells.data(), index, cell, why_no_number(cell)));
  }
}

std::string Converter::why_no_number(const Value& cell) const {
  if (auto why = style_.numbers.why_not(to_text(cell))) return std::move(*why);
  if (need_ == Need::kNumber) {
    return "is not a number; write it like -1234.5, with no unit, or leave it empty";
  }
  return "is not a number, as the column's other values are; correct it, or compare them all as "
         "text with text(...)";
}

bool Converter::to_number(Value& cell) const {
  if (cell.kind() != Kind::kText) return need_ != Need::kNumber && cell.kind() != Kind::kJson;
  std::optional<Value> number = style_.numbers.parse(cell.as_text());
  if (!number && means_null(cell.as_text())) number = Value::null();
  if (number) cell = *number;
  return number.has_value();
}

void Converter::to_times(Column& cells, size_t index, RowFaults& faults) const {
  TimeParser parser(style_.times, zone_);
  for (Value& cell : cells) {
    Instant time = 0;
    const Kind kind = cell.kind();
    if (kind == Kind::kText      ? parser.parse(cell.as_text(), time)
        : kind == Kind::kInt     ? parser.from_number(cell.as_int(), time)
        : kind == Kind::kFloat   ? parser.from_number(cell.as_float(), time)
        : kind == Kind::kDecimal ? read_decimal_time(parser, cell, time)
                                 : false) {
      cell = Value::of_time(time);
    } else if (kind == Kind::kText && means_null(cell.as_text())) {
      cell = Value::null();
    } else if (kind != Kind::kNull && kind != Kind::kTime) {
      faults.push_back(fault(&cell - cells.data(), index, cell, parser.why_not(to_text(cell))));
    }
  }
}

void Converter::to_bools(Column& cells, size_t index, RowFaults& faults) const {
  for (Value& cell : cells) {
    if (cell.is_null() || cell.kind() == Kind::kBool) continue;
    const std::string text = to_text(cell);
    if (const std::optional<bool> truth = parse_bool(text)) {
      cell = Value::of_bool(*truth);
    } else if (means_null(text)) {
      cell = Value::null();
    } else {
      faults.push_back(fault(&cell - cells.data(), index, cell,
                             "is neither true nor false; compare it with something, as in x > 0"));
    }
  }
}

RowFault Converter::fault(size_t row, size_t index, const Value& cell, std::string_view why) const {
  return {row, fmt::format("column {}: {} {}", quote(name_), quote(cell), why), index};
}

}  // namespace windrow
