#pragma once

#include <optional>
#include <string_view>

#include "time/instant.h"
#include "time/text_cursor.h"

namespace windrow {

/// A time of day and its zone, as they were written.
struct ClockText {
  Nanos since_midnight = 0;
  bool exists = true;       ///< False for such as 25:00.
  std::string_view digits;  ///< Up to the end of the fraction. Empty for a 12-hour clock.

  std::optional<Nanos> offset;
  std::string_view unknown_zone;  ///< An abbreviation that stands for no one offset.
};

/// Reads `9:05`, `09:05:01.25` or `9 PM`, and if `may_be_bare` also `09`, `0905` and `090501`.
bool take_clock(TextCursor& cursor, bool may_be_bare, ClockText& clock);

/// Reads a zone, if one follows: `Z`, `+02:00`, ` GMT+2`, ` CEST`, ` +0200 (any comment)`.
/// `CST` is American only `in_rfc_2822`; elsewhere it may be Chinese.
void take_zone(TextCursor& cursor, bool in_rfc_2822, ClockText& clock);

/// `+2`, `+02`, `-0530` or `+05:30`, and nothing else.
std::optional<Nanos> parse_utc_offset(std::string_view text);

}  // namespace windrow
