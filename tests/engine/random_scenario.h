#pragma once

#include <cstdint>

#include "engine/scenario.h"

namespace windrow {

/// What the scenarios of one test have in common. All else is left to chance.
struct Recipe {
  std::vector<WindowKind> kinds;
  bool triggers = false;         ///< A trigger, allowed lateness or both, and any pane mode.
  bool only_late_panes = false;  ///< With `triggers`: no window fires before its end.
  bool caps = false;             ///< Sessions have a greatest length.
  bool in_zone = false;          ///< On a wall clock, around one of its changes.
  bool in_months = false;        ///< Steps are months or weeks, in UTC or in a zone.
  bool lets = false;
  bool typed_keys = false;    ///< From JSON, where they may be numbers and truth values too.
  bool overflows = false;     ///< Integers are near the limits of 64 bits.
  bool idles = false;         ///< The inputs are live, pause, and have `--idle`.
  bool wrong_clocks = false;  ///< Live inputs leap between the past, the present and the future.
  bool dedupes = false;
  bool stops = false;  ///< At the first bad row, or else at the first late one.
  bool fills = false;
  bool closes_right = false;
  /// Some of the reference's rarer aggregates, such as those that reach across a window's edge.
  /// Each job has at least one.
  std::vector<std::string> series;
  bool ranks = false;  ///< With `--top`.
  bool assigns = false;
  bool processing_time = false;
  bool jumps = false;  ///< With `--max-jump`, and times that run far ahead for long.
  bool many_keys = false;
  bool long_inputs = false;   ///< Several, of more than one turn.
  std::optional<Nanos> tick;  ///< Lengths are a few of these, on no wall clock.
};

Scenario random_scenario(const Recipe& recipe, uint64_t seed);

}  // namespace windrow
