#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "compute/expr/bucket.h"
#include "compute/expr/row_function.h"
#include "compute/expr/seconds.h"
#include "time/calendar.h"
#include "time/duration.h"

namespace windrow {
namespace {

LocalTime local(RowArguments& arguments) {
  return shift(arguments.time(0), arguments.evaluation().offset_at(arguments.time(0)));
}

int64_t year(int64_t day) { return date_of_day(day).year; }
int64_t quarter(int64_t day) { return (date_of_day(day).month + 2) / 3; }
int64_t month(int64_t day) { return date_of_day(day).month; }
int64_t day_of_month(int64_t day) { return date_of_day(day).day; }
int64_t iso_weekday(int64_t day) { return weekday_of_day(day); }
int64_t weekday_from_sunday(int64_t day) { return weekday_of_day(day) % 7; }
int64_t day_of_year(int64_t day) { return day - day_number({date_of_day(day).year, 1, 1}) + 1; }
int64_t monday(int64_t day) { return day - weekday_of_day(day) + 1; }

/// An ISO week belongs to the year that holds its Thursday.
int64_t iso_week(int64_t day) { return (day_of_year(monday(day) + 3) + 6) / 7; }

template <int64_t (*Part)(int64_t day)>
Value date_part(RowArguments& arguments) {
  return Value::of_int(Part(day_of(local(arguments))));
}

template <Nanos Unit, Nanos Within>
Value clock_part(RowArguments& arguments) {
  return Value::of_int(floor_mod(local(arguments), Within) / Unit);
}

Value time_or_fault(Instant time, RowArguments& arguments) {
  if (time != kBeforeTime) return Value::of_time(time);
  return arguments.fault(fmt::format("the result for {} {}", arguments.show(0), kOutsideTime));
}

/// Subtracts from the instant itself, so that an hour that the clocks repeat stays two distinct
/// hours.
template <Nanos Unit>
Value truncate_clock(RowArguments& arguments) {
  return time_or_fault(shift(arguments.time(0), -floor_mod(local(arguments), Unit)), arguments);
}

template <int64_t (*FirstDay)(int64_t day)>
Value truncate_date(RowArguments& arguments) {
  LocalTime midnight = 0;
  const bool overflows =
      __builtin_mul_overflow(FirstDay(day_of(local(arguments))), kDay, &midnight);
  return time_or_fault(overflows ? kBeforeTime : arguments.evaluation().zone().to_instant(midnight),
                       arguments);
}

int64_t same_day(int64_t day) { return day; }

template <int64_t Months>
int64_t first_day_of_months(int64_t day) {
  return first_day_of_month(floor_div(month_of_day(day), Months) * Months);
}

/// A unit of time. Those of a day or more are counted on the zone's wall clock.
struct CalendarUnit {
  std::string_view name;
  Nanos length;  ///< It is 0 for a unit of months.
  int64_t months;
  Function::Kernel truncate;
};

constexpr CalendarUnit kCalendarUnits[] = {
    {"microsecond", kMicrosecond, 0, truncate_clock<kMicrosecond>},
    {"millisecond", kMillisecond, 0, truncate_clock<kMillisecond>},
    {"second", kSecond, 0, truncate_clock<kSecond>},
    {"minute", kMinute, 0, truncate_clock<kMinute>},
    {"hour", kHour, 0, truncate_clock<kHour>},
    {"day", kDay, 0, truncate_date<same_day>},
    {"week", 7 * kDay, 0, truncate_date<monday>},
    {"month", 0, 1, truncate_date<first_day_of_months<1>>},
    {"quarter", 0, 3, truncate_date<first_day_of_months<3>>},
    {"year", 0, 12, truncate_date<first_day_of_months<12>>}};

const CalendarUnit* find_unit(std::string_view word) {
  const auto found = std::ranges::find_if(kCalendarUnits, [&](const CalendarUnit& unit) {
    return word == unit.name || word == std::string(unit.name) + "s";
  });
  return found != std::end(kCalendarUnits) ? found : nullptr;
}

const CalendarUnit& unit_argument(const Call& call) {
  const std::string word = ascii_lower(call.compiler.constant_text(call[0], "unit"));
  if (const CalendarUnit* unit = find_unit(word)) return *unit;
  std::vector<std::string> known;
  for (const CalendarUnit& unit : kCalendarUnits) known.emplace_back(unit.name);
  call[0].place.refuse(
      fmt::format("there is no unit {}; {}", quote(word), suggest(word, known, "units")));
}

NodePtr build_truncate(const Call& call) {
  const Function::Kernel truncate = unit_argument(call).truncate;
  return row_function(call, call.operand(1, RequiredType::kTime), truncate);
}

NodePtr build_date_part(const Call& call) {
  const std::string word = ascii_lower(call.compiler.constant_text(call[0], "unit"));
  const Function* part = find_function(word);
  const bool is_part =
      part != nullptr && (part->parameters == "time" || part->parameters == "time[, zone]");
  if (!is_part || !part->result.type().is_numeric())
    call[0].place.refuse("a time has no such part; write one such as 'hour', 'dow' or 'epoch'");
  return row_function(call, call.operand(1, RequiredType::kTime),
                      std::get<Function::Kernel>(part->body));
}

NodePtr build_read_date(const Call& call) {
  const Function& read =
      *find_function(call.function.name == "to_date" ? "to_timestamp" : "try_time");
  return row_function(call, read.build({call.expr, read, call.required, call.compiler}),
                      truncate_date<same_day>);
}

/// The same clock and day of the month, or else the month's last day.
WideNanos months_later(LocalTime from, int64_t months) {
  const int64_t month = month_of_day(day_of(from)) + months;
  const int64_t day = std::min(first_day_of_month(month) + date_of(from).day - 1,
                               first_day_of_month(month + 1) - 1);
  return WideNanos{day} * kDay + time_of_day(from);
}

bool is_on_wall_clock(const CalendarUnit& unit) { return unit.months > 0 || unit.length >= kDay; }

/// Argument `i` on the clock by which the unit is counted.
LocalTime reading_for(const CalendarUnit& unit, RowArguments& arguments, size_t i) {
  const Instant time = arguments.time(i);
  return is_on_wall_clock(unit) ? shift(time, arguments.evaluation().offset_at(time)) : time;
}

Value add_units(const CalendarUnit& unit, RowArguments& arguments) {
  constexpr int64_t kMostSteps = 10'000;  // More months than this lie outside the range of times.
  const int64_t count = arguments.whole(0);
  const Zone& zone = arguments.evaluation().zone();
  const Instant from = reading_for(unit, arguments, 1);
  const WideNanos sum =
      unit.months > 0 ? months_later(from, std::clamp(count, -kMostSteps, kMostSteps) * unit.months)
                      : from + WideNanos{count} * unit.length;
  Instant time = clamp_to_time(sum);
  if (is_within_time(time) && is_on_wall_clock(unit)) time = zone.to_instant(time);
  return time_or_fault(is_within_time(time) ? time : kBeforeTime, arguments);
}

Value whole_units(const CalendarUnit& unit, RowArguments& arguments) {
  const LocalTime from = reading_for(unit, arguments, 0);
  const LocalTime to = reading_for(unit, arguments, 1);
  if (unit.months == 0)
    return Value::of_int(static_cast<int64_t>((WideNanos{to} - from) / unit.length));
  const auto [first, last] = std::minmax(from, to);
  int64_t months = month_of_day(day_of(last)) - month_of_day(day_of(first));
  if (months_later(first, months) > last) --months;
  return Value::of_int((from <= to ? months : -months) / unit.months);
}

/// Counts the starts of the unit that lie between two times, but whole weeks as DuckDB does.
Value crossed_units(const CalendarUnit& unit, RowArguments& arguments) {
  const auto number = [&](size_t i) {
    const LocalTime wall = arguments.evaluation().zone().to_local(arguments.time(i));
    if (unit.months > 0) return floor_div(month_of_day(day_of(wall)), unit.months);
    if (unit.length >= kDay) return day_of(wall);
    return floor_div(shift(arguments.time(i), -floor_mod(wall, unit.length)), unit.length);
  };
  return Value::of_int((number(1) - number(0)) / std::max<int64_t>(unit.length / kDay, 1));
}

template <Value (*Compute)(const CalendarUnit&, RowArguments&)>
NodePtr build_with_unit(const Call& call) {
  const CalendarUnit& unit = unit_argument(call);
  Nodes operands;
  for (const size_t i : {1, 2}) operands.push_back(call.operand(i, call.function.requirements[i]));
  return row_function(call, std::move(operands),
                      [&unit](RowArguments& arguments) { return Compute(unit, arguments); });
}

Value epoch(RowArguments& arguments) { return count_between(0, arguments.time(0), kSecond); }

template <Nanos Unit>
Value whole_epoch(RowArguments& arguments) {
  return Value::of_int(floor_div(arguments.time(0), Unit));
}

template <Nanos Unit>
Value from_epoch(RowArguments& arguments) {
  return time_or_fault(add_count(0, arguments[0], Unit).value_or(kBeforeTime), arguments);
}

/// The precision is the number of digits of a second that the count has.
Value from_epoch_digits(RowArguments& arguments) {
  switch (arguments.size() > 1 ? arguments.whole(1) : 3) {
    case 0: return from_epoch<kSecond>(arguments);
    case 3: return from_epoch<kMillisecond>(arguments);
    case 6: return from_epoch<kMicrosecond>(arguments);
    case 9: return from_epoch<1>(arguments);
    default: return arguments.fault("the precision must be 0, 3, 6 or 9; 3 is milliseconds");
  }
}

NodePtr build_interval(const Call& call) {
  const Nanos length = read_constant(call, 0, "duration", [](const std::string& text) {
    return exact_length(parse_duration(text, "interval"), "interval");
  });
  return constant_node(count_between(0, length, kSecond));
}

using enum RequiredType;

constexpr Function kTimeFunctions[] = {
    {"year", "time[, zone]", TypeId::kInteger, date_part<year>, {kTime}},
    {"quarter", "time[, zone]", TypeId::kInteger, date_part<quarter>, {kTime}},
    {"month", "time[, zone]", TypeId::kInteger, date_part<month>, {kTime}},
    {"week", "time[, zone]", TypeId::kInteger, date_part<iso_week>, {kTime}},
    {"day", "time[, zone]", TypeId::kInteger, date_part<day_of_month>, {kTime}},
    {"dayofweek", "time[, zone]", TypeId::kInteger, date_part<weekday_from_sunday>, {kTime}},
    {"isodow", "time[, zone]", TypeId::kInteger, date_part<iso_weekday>, {kTime}},
    {"dayofyear", "time[, zone]", TypeId::kInteger, date_part<day_of_year>, {kTime}},
    {"hour", "time[, zone]", TypeId::kInteger, clock_part<kHour, kDay>, {kTime}},
    {"minute", "time[, zone]", TypeId::kInteger, clock_part<kMinute, kHour>, {kTime}},
    {"second", "time[, zone]", TypeId::kInteger, clock_part<kSecond, kMinute>, {kTime}},
    {"date", "time[, zone]", TypeId::kTimestamp, truncate_date<same_day>, {kTime}},
    {"date_trunc", "unit, time[, zone]", TypeId::kTimestamp, build_truncate},
    {"date_part", "unit, time[, zone]", TypeId::kNumber, build_date_part},
    {"try_date", "x", TypeId::kTimestamp, build_read_date},
    {"to_date", "text[, mask]", TypeId::kTimestamp, build_read_date},
    {"timestampadd",
     "unit, count, time[, zone]",
     TypeId::kTimestamp,
     build_with_unit<add_units>,
     {kAny, kWhole, kTime}},
    {"timestampdiff",
     "unit, from, to[, zone]",
     TypeId::kInteger,
     build_with_unit<whole_units>,
     {kAny, kTime, kTime}},
    {"date_diff",
     "unit, from, to[, zone]",
     TypeId::kInteger,
     build_with_unit<crossed_units>,
     {kAny, kTime, kTime}},
    {"epoch", "time", TypeId::kNumber, epoch, {kTime}},
    {"epoch_ms", "time", TypeId::kInteger, whole_epoch<kMillisecond>, {kTime}},
    {"epoch_us", "time", TypeId::kInteger, whole_epoch<kMicrosecond>, {kTime}},
    {"epoch_ns", "time", TypeId::kInteger, whole_epoch<1>, {kTime}},
    {"from_epoch", "seconds", TypeId::kTimestamp, from_epoch<kSecond>, {kNumber}},
    {"from_epoch_ms", "milliseconds", TypeId::kTimestamp, from_epoch<kMillisecond>, {kNumber}},
    {"from_epoch_us", "microseconds", TypeId::kTimestamp, from_epoch<kMicrosecond>, {kNumber}},
    {"from_epoch_ns", "nanoseconds", TypeId::kTimestamp, from_epoch<1>, {kNumber}},
    {"to_timestamp_ltz",
     "count[, precision]",
     TypeId::kTimestamp,
     from_epoch_digits,
     {kNumber, kWhole}},
    {"interval", "duration", TypeId::kNumber, build_interval},
};

}  // namespace

std::span<const Function> time_functions() { return kTimeFunctions; }

std::optional<Duration> truncation_length(const Expr& unit) {
  const auto* word = std::get_if<std::string>(&unit.literal);
  const CalendarUnit* found = word != nullptr ? find_unit(ascii_lower(*word)) : nullptr;
  if (found == nullptr) return std::nullopt;
  if (found->length == 7 * kDay) return Duration{.weeks = 1};
  if (found->length == kDay) return Duration{.days = 1};
  return Duration{.months = found->months, .nanos = found->length};
}

}  // namespace windrow
