#pragma once

#include <gmock/gmock.h>

#include <stdexcept>
#include <string>
#include <string_view>

#include "base/error.h"
#include "time/time_parser.h"
#include "time/time_writer.h"

namespace windrow {

inline Zone zone_named(std::string_view name) { return Zone::named(name, "--tz"); }

/// The instant of an ISO time.
inline Instant at(std::string_view text) {
  const TimeSpelling spelling;
  const Zone utc;
  Instant time = 0;
  if (!TimeParser(spelling, utc).parse(text, time)) throw std::invalid_argument(std::string(text));
  return time;
}

/// The message of the `Expected` that `action` throws.
template <class Expected = UsageError, class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const Expected& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace windrow
