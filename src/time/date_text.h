#pragma once

#include <string>
#include <string_view>

#include "time/calendar.h"
#include "time/clock_text.h"

namespace windrow {

/// A date and its time of day as they were written, not yet checked against the calendar.
struct DateText {
  enum class Form {
    kIso,        ///< 2024-06-01, 20240601, 2024-06, 2024-W22-6
    kYearFirst,  ///< 2024/06/01
    kNamedMonth,
    kDotted,     ///< 1.6.2024, which is day-first wherever it is in use
    kOpenOrder,  ///< 01/06/2024, held in `date` as if it were day-first
  };

  Form form = Form::kIso;
  CivilDate date{};
  bool has_short_year = false;
  ClockText clock;

  CivilDate month_first() const { return {date.year, date.day, date.month}; }
};

/// False if `text` has the shape of no date. `parts` starts fresh, and ends up pointing into
/// `text`.
bool scan_date(std::string_view text, DateText& parts);

/// A `--time-format` for dates shaped like `text`, whose form is kOpenOrder or kDotted, with the
/// given three fields, such as "dmY".
std::string pattern_like(std::string_view text, std::string_view fields);

}  // namespace windrow
