#pragma once

#include <string>
#include <string_view>

#include "time/time_parser.h"

namespace windrow {

/// Works out a column's spelling of times from its values, for `--time-format auto`.
class SpellingGuess {
 public:
  /// Takes the column's next value; a JSON number comes as its text. What is no time is passed over.
  void observe(std::string_view text);

  /// True while the values so far can be read in two ways (01/02/2024), and more might settle it.
  bool is_torn() const;

  /// True if most values were times that need no `--time-format`. Numbers count only if they are
  /// plausible epoch times, so that ids and amounts are not mistaken for the time column.
  bool holds_times() const;

  /// Throws a RunError that begins with `place` and offers `--time-format` values, if the values
  /// cannot tell. With no times at all it succeeds, and each row is then refused on its own.
  TimeSpelling decide(std::string_view place) const;

  /// `ISO 8601`, `epoch milliseconds`, `month-first dates` and so on.
  std::string describe() const;

  /// True if `decide` picks an epoch unit or a date order, which the user should be told.
  bool makes_a_choice() const;
};

}  // namespace windrow
