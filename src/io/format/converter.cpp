#include "io/format/converter.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/option_ids.h"
#include "base/text.h"
#include "io/format/declared_type.h"
#include "io/format/text_shapes.h"
#include "table/number_text.h"
#include "table/value_text.h"
#include "time/date_text.h"
#include "time/time_pattern.h"
#include "time/time_writer.h"

namespace windrow {
namespace {

bool read_decimal_time(TimeParser& parser, const Value& count, Instant& time) {
  char room[kNumberRoom];
  return parser.parse({room, write_decimal(room, count)}, time);
}

/// Nothing unless the cell is true or false, or one of those words.
std::optional<bool> truth_of(const Value& cell) {
  if (cell.kind() == Kind::kBool) return cell.as_bool();
  if (cell.kind() != Kind::kText) return std::nullopt;
  const std::string_view word = trim(cell.as_text());
  if (equal_ignoring_case(word, "true")) return true;
  return equal_ignoring_case(word, "false") ? std::optional(false) : std::nullopt;
}

/// True for text that can be no number and no time, whatever the rest of its column holds.
bool is_plain_word(std::string_view text) {
  text = trim(text);
  return !is_placeholder(text) && !is_amount(text) && !NumberStyleGuess().observe(text) &&
         !infinity_of(text) && date_shape(text) == DateShape::kNoDate;
}

/// NaN stands for a missing number, so it becomes null unless the column is passed on verbatim.
bool is_nan(const Value& cell) {
  return cell.kind() == Kind::kFloat && std::isnan(cell.as_float());
}

/// The kind that all cells have, or kNull if they differ. This is quicker than a pass that branches
/// on each cell, and usually shows that such a pass has nothing to do.
Kind common_kind(std::span<const Value> cells) {
  if (cells.empty()) return Kind::kNull;
  const Kind first = cells[0].kind();
  uint8_t differences = 0;
  const auto note = [&](const Value& cell) {
    differences |= static_cast<uint8_t>(cell.kind()) ^ static_cast<uint8_t>(first);
  };
  if (first != Kind::kFloat) {
#pragma GCC unroll 8
    for (const Value& cell : cells) note(cell);
    return differences == 0 ? first : Kind::kNull;
  }
  // A NaN stands for null. Any NaN makes the sum one, and a false alarm does no harm.
  std::array<double, 4> sums{};
  for (; cells.size() >= sums.size(); cells = cells.subspan(sums.size())) {
    for (size_t i = 0; i < sums.size(); ++i) {
      note(cells[i]);
      sums[i] += cells[i].as_float();
    }
  }
  for (const Value& cell : cells) {
    note(cell);
    sums[0] += cell.as_float();
  }
  const bool has_nan = std::isnan(sums[0] + sums[1] + sums[2] + sums[3]);
  return differences == 0 && !has_nan ? first : Kind::kNull;
}

/// Converts a key to the kind of its column's first key, if that kind has an equal value.
Value key_like(Kind first, Value key, Arena& arena) {
  // Normalizes -0.0.
  if (key.kind() == Kind::kFloat && key.as_float() == 0) key = Value::of_float(0);
  const bool is_spelled = key.is_number() || key.kind() == Kind::kBool;
  if (first == Kind::kText) return is_spelled ? Value::of_text(arena.copy(to_text(key))) : key;
  if (key.kind() == Kind::kText) {
    const std::string_view text = key.as_text();
    if (first == Kind::kBool && (text == "true" || text == "false")) {
      return Value::of_bool(text == "true");
    }
    const std::optional<Value> number = parse_number(text, arena);
    const bool takes_numbers =
        first == Kind::kInt || first == Kind::kFloat || first == Kind::kDecimal;
    return takes_numbers && number && to_text(*number) == text ? key_like(first, *number, arena)
                                                               : key;
  }
  if (!key.is_number() || key.is_view() || std::abs(key.as_number()) >= 0x1p53) return key;
  const auto whole = static_cast<int64_t>(key.as_number());
  if (compare(key, Value::of_int(whole)) != 0) return key;
  if (first == Kind::kInt) return Value::of_int(whole);
  return key.kind() == Kind::kInt && (first == Kind::kFloat || first == Kind::kDecimal)
             ? Value::of_float(key.as_number())
             : key;
}

/// The fast path for texts that are short numbers. Returns the cells from the first other one on.
[[gnu::noinline]] std::span<Value> parse_short_numbers(std::span<Value> cells) {
  auto cell = cells.begin();
  while (cell != cells.end() && cell->kind() == Kind::kText &&
         parse_short_number(cell->as_text(), *cell)) {
    ++cell;
  }
  return {cell, cells.end()};
}

/// The same for texts that differ only in their clocks from the last time that `parser` read.
[[gnu::noinline, gnu::flatten]] std::span<Value> parse_like_last(const TimeParser& parser,
                                                                 std::span<Value> cells) {
  const TimeParser::Frame frame = parser.frame();
  auto cell = cells.begin();
  for (Instant time = 0;
       cell != cells.end() && cell->kind() == Kind::kText && frame.parse(cell->as_text(), time);
       ++cell) {
    *cell = Value::of_time(time);
  }
  return {cell, cells.end()};
}

std::shared_ptr<const Type> shared_type(std::optional<Type> type) {
  static const auto kText = std::make_shared<const Type>(Type::text());
  if (!type) return nullptr;
  return *type == *kText ? kText : std::make_shared<const Type>(std::move(*type));
}

}  // namespace

Converter::Converter(const FieldRequest& request, ColumnStyle style, Zone zone,
                     std::optional<Type> declared)
    : name_(to_string(request.path)),
      required_(request.required),
      style_(std::move(style)),
      zone_(std::move(zone)),
      declared_(shared_type(std::move(declared))) {}

void Converter::expect(std::optional<Type> stated) { stated_ = shared_type(std::move(stated)); }

bool Converter::changes_keys() const {
  switch (style_.key_kind) {
    case Kind::kNull: return false;
    case Kind::kText: return !stated_ || !stated_->is(TypeId::kText);
    case Kind::kInt: return !stated_ || !stated_->is(TypeId::kInteger);
    case Kind::kDecimal: return !stated_ || !stated_->is(TypeId::kDecimal);
    default: return true;
  }
}

/// False if `to_numbers` already turns NaN into null, if no NaN can occur, or if NaN is to be kept.
bool Converter::may_leave_nan() const {
  if (required_ == RequiredType::kVerbatim || required_ == RequiredType::kNumber ||
      required_ == RequiredType::kWhole)
    return false;
  const bool goes_by_content = required_ == RequiredType::kAny ||
                               required_ == RequiredType::kOrdered ||
                               required_ == RequiredType::kDistinct;
  if (goes_by_content && style_.content == ColumnStyle::Content::kNumbers) return false;
  // An in-memory column that starts with integers may continue with floats.
  return !stated_ || stated_->is_numeric();
}

void Converter::convert(Column& cells, size_t index, RowFaults& faults, Arena& arena,
                        size_t first_row, size_t end_row,
                        std::optional<Instant> previous_time) const {
  const Work work{std::span(cells).first(std::min(end_row, cells.size())).subspan(first_row),
                  cells.data(),
                  index,
                  faults,
                  arena,
                  previous_time};
  // JSON and typed files usually hold what is declared. Times and keys of floats need a closer
  // look.
  if (declared_ && required_ != RequiredType::kTime && !changes_keys() &&
      !(is_key_ && declared_->is(TypeId::kFloat)) && fit_plain_cells(work.cells, *declared_))
    return;
  if (may_leave_nan() && common_kind(work.cells) == Kind::kNull)
    std::ranges::replace_if(work.cells, is_nan, Value::null());
  switch (required_) {
    case RequiredType::kVerbatim:
    case RequiredType::kKey: break;
    case RequiredType::kAny:
    case RequiredType::kOrdered:
    case RequiredType::kDistinct: by_content(work); break;
    case RequiredType::kNumber:
    case RequiredType::kWhole:
      style_.content == ColumnStyle::Content::kTimes ? to_times(work) : to_numbers(work);
      break;
    case RequiredType::kBool: to_bools(work); break;
    case RequiredType::kTime: to_times(work); break;
  }
  if (changes_keys()) to_keys(work, style_.key_kind);
  if (key_scale_ > 0 && !declared_ && stated_ && stated_->is_numeric() &&
      (stated_->scale != key_scale_ || changes_keys())) {
    const Type common = Type::decimal(kMaxDecimalPrecision, key_scale_);
    for (Value& cell : work.cells) fit_to_type(cell, common, zone_, work.arena);
  }
  if (is_key_ && required_ == RequiredType::kDistinct &&
      style_.content == ColumnStyle::Content::kNumbers) {
    for (Value& cell : work.cells) {
      if (cell.is_number() && cell.kind() != Kind::kInt)
        cell = key_like(Kind::kInt, cell, work.arena);
    }
  }
  if (!declared_) return;
  to_declared(work);
  if (is_key_ && declared_->is(TypeId::kNumber)) to_keys(work, Kind::kInt);
  if (is_key_ && declared_->is(TypeId::kFloat)) to_keys(work, Kind::kFloat);
}

void Converter::by_content(const Work& work) const {
  using enum ColumnStyle::Content;
  if (required_ == RequiredType::kOrdered && has_stated_times()) return to_times(work);
  switch (style_.content) {
    case kText: break;
    case kNumbers: return to_numbers(work);
    case kTimes:
      return required_ == RequiredType::kOrdered ? to_times(work) : to_times_or_text(work);
    case kAmounts:
      return refuse_text(work,
                         Phrase("has a unit, so it cannot be put in order; take the number with "
                                "float(regexp_replace({}, '[^0-9.-]', '', 'g')), or compare it as "
                                "text with {} '{}=text'",
                                quote_name(name_), opt::kTypes, quote_name(name_)));
    case kClocks:
      return refuse_text(
          work, Phrase("would be out of order as text; read it with a pattern, as in strptime({}, "
                       "'%H:%M') or '%I:%M %p', or compare it as text with {} '{}=text'",
                       quote_name(name_), opt::kTypes, quote_name(name_)));
    case kOpen:
      if (changes_keys()) to_keys(work, style_.key_kind);
      return refuse_text(work,
                         Phrase("cannot be put in order, since the column's values so far do not "
                                "show one type; give {} '{}=number' or '{}=text'",
                                opt::kTypes, quote_name(name_), quote_name(name_)),
                         is_plain_word);
  }
}

[[gnu::noinline]] void Converter::refuse_text(const Work& work, const Phrase& why,
                                              bool (*is_spared)(std::string_view)) const {
  for (Value& cell : work.cells) {
    if (cell.kind() != Kind::kText) continue;
    if (means_no_number(cell.as_text())) {
      cell = Value::null();
    } else if (is_spared == nullptr || !is_spared(cell.as_text())) {
      fault(work, cell, why);
    }
  }
}

void Converter::to_declared(const Work& work) const {
  if (fit_plain_cells(work.cells, *declared_)) return;
  for (Value& cell : work.cells) {
    if (fit_to_type(cell, *declared_, zone_, work.arena)) continue;
    fault(work, cell,
          Phrase("does not fit the declared type {}; correct it, or declare a wider type",
                 to_string(*declared_)));
  }
}

void Converter::to_keys(const Work& work, Kind first) const {
  if ((first == Kind::kText || first == Kind::kInt) && common_kind(work.cells) == first) return;
  for (Value& cell : work.cells) {
    if (cell.kind() != first || first == Kind::kFloat || first == Kind::kDecimal)
      cell = key_like(first, cell, work.arena);
  }
}

bool Converter::keeps_spelling(std::string_view text) const {
  if (is_code(text)) return true;
  if (!style_.fraction_digits || means_no_number(text)) return false;
  text = trim(text);
  // Ids such as 12e4 are no numbers, and a float would lose the last digits of a long one.
  if (text.find_first_of("eE") != std::string_view::npos || text.size() > kMaxDecimalPrecision)
    return true;
  const std::string_view fraction = fraction_of(text, style_.numbers.decimal_mark);
  if (fraction.empty()) return false;
  return *style_.fraction_digits == 0 ? has_needless_zero(fraction)
                                      : fraction.size() != *style_.fraction_digits;
}

void Converter::to_numbers(const Work& work) const {
  const bool takes_text = required_ == RequiredType::kAny || required_ == RequiredType::kDistinct;
  const bool is_plain = style_.numbers.takes_plain_numbers();
  if (!work.cells.empty() && work.cells[0].is_number() && common_kind(work.cells) != Kind::kNull)
    return;
  for (std::span<Value> rest = work.cells;; rest = rest.subspan(1)) {
    if (is_plain && !takes_text && !rest.empty() && rest[0].kind() == Kind::kText)
      rest = parse_short_numbers(rest);
    if (rest.empty()) break;
    Value& cell = rest[0];
    if (cell.kind() == Kind::kText) {
      if (takes_text && keeps_spelling(cell.as_text())) continue;
      if (is_plain && parse_short_number(cell.as_text(), cell)) continue;
    } else if (cell.is_number() || cell.is_null()) {
      if (is_nan(cell)) [[unlikely]]
        cell = Value::null();
      continue;
    }
    if (to_number(cell, work.arena)) continue;
    // Such a use accepts any text, except a number in another style, which would be passed on as
    // text.
    if (takes_text && (cell.kind() != Kind::kText || !style_.numbers.why_not(cell.as_text()))) {
      continue;
    }
    fault(work, cell, why_no_number(cell));
  }
}

Phrase Converter::why_no_number(const Value& cell) const {
  if (is_overlong_integer(to_text(cell))) {
    return Phrase(
        "has more than {} digits, so it cannot be exact; to round it, give {} '{}=float64'",
        kMaxDecimalPrecision, opt::kTypes, quote_name(name_));
  }
  if (auto why = style_.numbers.why_not(to_text(cell))) return std::move(*why);
  if (required_ == RequiredType::kNumber) {
    if (date_shape(to_text(cell)) != DateShape::kNoDate) {
      return Phrase("is not a number; if the column holds times, give {} '{}=timestamp'",
                    opt::kTypes, quote_name(name_));
    }
    return "is not a number; write it like -1234.5, with no unit, or leave it empty";
  }
  return "is not a number, as the column's other values are; correct it, or compare them all as "
         "text with text(...)";
}

bool Converter::to_number(Value& cell, Arena& arena) const {
  // A boolean counts as 1 or 0, unless it is a stray value in a column of numbers.
  const bool may_hold_truth = style_.content != ColumnStyle::Content::kNumbers ||
                              (stated_ && stated_->is(TypeId::kBoolean));
  if (const auto truth =
          required_ == RequiredType::kNumber && may_hold_truth ? truth_of(cell) : std::nullopt) {
    cell = Value::of_int(*truth ? 1 : 0);
    return true;
  }
  if (cell.kind() != Kind::kText)
    return required_ != RequiredType::kNumber && cell.kind() != Kind::kJson;
  std::optional<Value> number = style_.numbers.parse(cell.as_text(), &arena);
  if (number && number->kind() == Kind::kFloat && is_overlong_integer(cell.as_text()) &&
      !(declared_ && declared_->is(TypeId::kFloat))) {
    return false;
  }
  if (!number && means_no_number(cell.as_text())) number = Value::null();
  if (const auto infinity = number ? std::nullopt : infinity_of(trim(cell.as_text()))) {
    number = Value::of_float(*infinity);
  }
  if (!number && !style_.currency.empty() && currency_of(trim(cell.as_text())) == style_.currency) {
    const std::string amount = without_currency(cell.as_text(), style_.currency);
    // A spreadsheet's accounting format writes `$ -`.
    number = amount == "-" ? Value::null() : style_.numbers.parse(amount, &arena);
  }
  if (number) cell = *number;
  return number.has_value();
}

[[gnu::noinline]] Phrase Converter::why_no_time(const TimeParser& parser, const Value& cell) const {
  if (has_stated_times()) return "is outside the years 1677 to 2262; correct it";
  const std::string text = to_text(cell);
  if (required_ == RequiredType::kTime) return parser.why_not(text);
  DateText date;
  if (!scan_date(trim(text), date) || date.form != DateText::Form::kOpenOrder) {
    return "is not a time, as the column's other values are; correct it, or compare them all as "
           "text with text(...)";
  }
  return fmt::format(
      "is not plainly day-first or month-first; read it with strptime({0}, '{1}') or "
      "strptime({0}, '{2}')",
      quote_name(name_), pattern_like(trim(text), "dmY"), pattern_like(trim(text), "mdY"));
}

// Without `flatten`, the compiler calls the parser's fast paths for each cell.
[[gnu::flatten]] void Converter::to_times(const Work& work) const {
  if (style_.content == ColumnStyle::Content::kOpen && !has_stated_times()) {
    return refuse_text(
        work,
        Phrase("may be day-first or year-first; give its pattern with {}, as in '%d/%m/%y %H:%M'",
               opt::kTimeFormat));
  }
  // A stored time that no Instant can hold arrives as ISO 8601 text.
  const TimeSpelling spelling = has_stated_times() ? TimeSpelling{} : style_.times;
  TimeParser parser(spelling, zone_);
  parser.assume_year(year_);
  if (work.previous_time) parser.follow(*work.previous_time);
  const bool checks_stored_times =
      repeated_time_ != RepeatedTime::kEarlier && has_stated_local_times();
  if (has_stated_times() && !checks_stored_times && common_kind(work.cells) == Kind::kTime) return;
  for (std::span<Value> rest = work.cells; !rest.empty(); rest = rest.subspan(1)) {
    if (Instant time = 0;
        rest[0].kind() == Kind::kText && parser.frame().parse(rest[0].as_text(), time)) {
      rest = parse_like_last(parser, rest);
      if (rest.empty()) break;
    }
    Value& cell = rest[0];
    Instant time = 0;
    const Kind kind = cell.kind();
    if (kind == Kind::kText      ? parser.parse(cell.as_text(), time)
        : kind == Kind::kInt     ? parser.from_number(cell.as_int(), time)
        : kind == Kind::kFloat   ? parser.from_number(cell.as_float(), time)
        : kind == Kind::kDecimal ? read_decimal_time(parser, cell, time)
                                 : false) {
      const Nanos repeat = parser.take_repeat();
      if (repeat != 0) [[unlikely]]
        time += note_repeat(work, cell, repeat);
      cell = Value::of_time(time);
    } else if (kind == Kind::kTime) {
      const Nanos repeat = checks_stored_times ? parser.repeat_of(cell.as_time()) : 0;
      if (repeat != 0) cell = Value::of_time(cell.as_time() + note_repeat(work, cell, repeat));
    } else if (kind == Kind::kText &&
               (required_ == RequiredType::kTime ? means_null : means_no_number)(cell.as_text())) {
      cell = Value::null();
    } else if (kind != Kind::kNull) {
      fault(work, cell, why_no_time(parser, cell));
    }
  }
}

/// A value that is only passed on stays as it is if it is no time, or may be two.
void Converter::to_times_or_text(const Work& work) const {
  const Column before(work.cells.begin(), work.cells.end());
  RowFaults faults;
  to_times({work.cells, work.cells.data(), work.index, faults, work.arena, work.previous_time});
  for (const RowFault& fault : faults) work.cells[fault.row] = before[fault.row];
  for (size_t row = 0; row < before.size(); ++row) {
    // A number would be read as an epoch.
    const std::string_view text = before[row].kind() == Kind::kText ? before[row].as_text() : "";
    if (!work.cells[row].is_null() && (text.size() <= 4 || text[4] != '-'))
      work.cells[row] = before[row];
  }
}

bool Converter::has_stated_local_times() const {
  return stated_ && stated_->is(TypeId::kTimestamp) && stated_->unit != 0 && !stated_->zone &&
         !zone_.is_utc();
}

const Zone* Converter::local_zone_of(const Value& cell) const {
  return has_stated_local_times() ? &zone_
                                  : TimeParser(style_.times, zone_).local_zone_of(to_text(cell));
}

/// Returns what is to be added to the earlier instant.
[[gnu::noinline]] Nanos Converter::note_repeat(const Work& work, const Value& cell,
                                               Nanos repeat) const {
  if (repeated_time_ != RepeatedTime::kRefused)
    return repeated_time_ == RepeatedTime::kLater ? repeat : 0;
  const bool is_stored = cell.kind() == Kind::kTime;
  const std::string shown =
      is_stored ? format_time(zone_.to_local(cell.as_time())).substr(0, 19) : to_text(cell);
  work.faults.push_back({static_cast<size_t>(&cell - work.column),
                         Phrase("column {}: {} came twice, since the clocks went back, and the "
                                "order of the rows does not show which is meant; give {} or later",
                                quote(name_), quote(shown), opt::kRepeatedTime.with("earlier")),
                         work.index, repeat});
  return 0;
}

void Converter::to_bools(const Work& work) const {
  for (Value& cell : work.cells) {
    if (cell.is_null() || cell.kind() == Kind::kBool) continue;
    const std::string text = to_text(cell);
    if (const std::optional<bool> truth = parse_bool(text)) {
      cell = Value::of_bool(*truth);
    } else if (means_null(text)) {
      cell = Value::null();
    } else {
      fault(work, cell, "is neither true nor false; compare it with something, as in x > 0");
    }
  }
}

[[gnu::noinline]] void Converter::fault(const Work& work, const Value& cell,
                                        const Phrase& why) const {
  work.faults.push_back({static_cast<size_t>(&cell - work.column),
                         Phrase("column {}: {} {}", quote(name_), quote(cell), why), work.index});
}

}  // namespace windrow
