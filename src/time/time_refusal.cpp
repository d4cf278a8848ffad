#include <fmt/core.h>

#include "base/text.h"
#include "time/date_text.h"
#include "time/epoch_text.h"
#include "time/time_parser.h"

namespace windrow {
namespace {

using DateOrder = TimeSpelling::DateOrder;

std::string why_no_time(const TimeSpelling& spelling) {
  if (!spelling.pattern.empty()) {
    return fmt::format("is not a time in the form {}; correct it, or change --time-format",
                       quote(spelling.pattern));
  }
  if (spelling.epoch_unit) {
    return fmt::format("is not a time; write epoch {} or ISO 8601, or change --time-format",
                       epoch_unit_of(*spelling.epoch_unit).name);
  }
  return "is not a time; write it like 2024-06-01T12:00:00Z, or give its pattern with "
         "--time-format, as in '%d/%m/%Y %H:%M'";
}

std::string why_no_date(const DateText& date, DateOrder order) {
  const bool is_dotted = date.form == DateText::Form::kDotted;
  if (is_dotted || (date.form == DateText::Form::kOpenOrder && order != DateOrder::kUnknown)) {
    return fmt::format(
        "is not a date when read {}-first; correct it, or give its pattern with --time-format",
        is_dotted || order == DateOrder::kDayFirst ? "day" : "month");
  }
  return "is a date that does not exist; correct it, or give its pattern with --time-format";
}

std::string why_other_unit(std::string_view text, const EpochUnit& guessed) {
  const EpochUnit* plausible = EpochCount::parse(text)->plausible_unit();
  return fmt::format(
      "looks like {}, but the column is in epoch {}; correct it, or insist with --time-format {}",
      plausible != nullptr ? fmt::format("epoch {}", plausible->name) : "the digits of a date",
      guessed.name, guessed.symbol);
}

std::string why_out_of_range(std::string_view text, const TimeSpelling& spelling) {
  std::string why = "is outside the range of times, 1677-09-21 to 2262-04-11";
  const std::optional<EpochCount> number = EpochCount::parse(text);
  if (number && spelling.epoch_unit) {
    why += fmt::format(", as epoch {}", epoch_unit_of(*spelling.epoch_unit).name);
    if (const EpochUnit* unit = number->plausible_unit()) {
      return why +
             fmt::format("; if it counts {}, give --time-format {}", unit->name, unit->symbol);
    }
  }
  return why + "; correct it, or leave such rows out with --on-error skip";
}

}  // namespace

std::string TimeParser::why_not(std::string_view text) const {
  text = trim(text);
  if (text.empty()) return "is empty; fill it in, or leave such rows out with --on-error skip";
  DateText date;
  Instant unused = 0;
  switch (read(text, date, unused)) {
    case Verdict::kTime:
    case Verdict::kNoTime: break;
    case Verdict::kNoSuchDate: return why_no_date(date, spelling_.date_order);
    case Verdict::kNoSuchClock:
      return "has a time of day that does not exist; correct it, or give its pattern with "
             "--time-format";
    case Verdict::kUnknownZone:
      return fmt::format(
          "has the zone {0}, which stands for no one offset; give --time-format a pattern with {0} "
          "written out in it, and name the zone with --input-tz",
          quote(date.clock.unknown_zone));
    case Verdict::kUnknownOrder:
      return fmt::format("may be day-first or month-first; give --time-format '{}' or '{}'",
                         pattern_like(text, "dmY"), pattern_like(text, "mdY"));
    case Verdict::kUnknownUnit:
      return "is a number of no known unit; give --time-format s, ms, us or ns";
    case Verdict::kOtherUnit: return why_other_unit(text, epoch_unit_of(unit_));
    case Verdict::kOutOfRange: return why_out_of_range(text, spelling_);
  }
  return why_no_time(spelling_);
}

}  // namespace windrow
