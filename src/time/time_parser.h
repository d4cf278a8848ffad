#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "time/instant.h"
#include "time/zone.h"

namespace windrow {

/// How one column spells its times. An ISO time is accepted whatever this says.
struct TimeSpelling {
  enum class DateOrder { kUnknown, kDayFirst, kMonthFirst };

  std::optional<Nanos> epoch_unit;  ///< What a bare number counts.
  DateOrder date_order = DateOrder::kUnknown;
  std::string pattern;  ///< A strftime pattern, if the user gave one.
};

/// Reads `--time-format`: nothing for `auto`. Throws a UsageError.
std::optional<TimeSpelling> parse_time_format(std::string_view text);

/// Reads one column's times. Cheap to make; for one thread, since it remembers the last date.
class TimeParser {
 public:
  /// Times that name no zone are read in `zone`. Both arguments must outlive the parser.
  TimeParser(const TimeSpelling& spelling, const Zone& zone);

  // Each returns false if the value is no time, or lies outside the range of an Instant.
  bool parse(std::string_view text, Instant& time);
  bool from_number(int64_t count, Instant& time) const;
  bool from_number(double count, Instant& time) const;

  /// The cause and cure for a value that was refused; it follows the quoted value in a message,
  /// as in "is not a time; ...".
  std::string why_not(std::string_view text) const;

 private:
  const TimeSpelling& spelling_;
  const Zone& zone_;
};

}  // namespace windrow
