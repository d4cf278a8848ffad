#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "time/instant.h"

namespace windrow {

/// A strftime pattern as cctz spells it. Throws a UsageError for fields that cctz would pass over
/// or misread.
std::string to_cctz_pattern(std::string_view pattern);

/// True if every time that fits this result of `to_cctz_pattern` is also ISO 8601, and means the
/// same.
bool describes_iso(std::string_view pattern);

struct PatternMatch {
  WideNanos reading;  ///< On the UTC clock if `is_utc`, otherwise on a local one.
  bool is_utc;
};

/// `pattern` is a result of `to_cctz_pattern`.
std::optional<PatternMatch> match_pattern(const std::string& pattern, std::string_view text);

}  // namespace windrow
