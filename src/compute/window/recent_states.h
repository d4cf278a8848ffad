#pragma once

#include <array>
#include <span>

#include "compute/aggregate/aggregate.h"
#include "compute/window/key_table.h"

namespace windrow {

/// A slice near the head of the stream.
struct RecentSlice {
  Interval during{kAfterTime, kAfterTime};
  uint64_t serial = 0;  ///< It is above 0, and increases each time that a slice is opened.
};

/// A key's state in the slice that has this serial.
struct RecentState {
  uint64_t serial = 0;
  State state = nullptr;
};

/// A key's states in two slices: one with an even serial, and one with an odd.
using RecentStates = std::array<RecentState, 2>;

/// Finds the states of the rows whose keys are in one of two slices already, as most are. It has no
/// branch for each row. Lists the other rows in `misses`, and returns how many they are.
inline size_t find_recent_states(const RecentSlice& earlier, const RecentSlice& later,
                                 const RecentStates* by_key, const KeyId* keys,
                                 const Instant* times, std::span<State> states, uint32_t* misses) {
  const Instant middle = later.during.start;
  // With a gap between the two slices, only the later one counts.
  const Instant start = earlier.during.end == middle ? earlier.during.start : middle;
  const uint64_t length = static_cast<uint64_t>(later.during.end) - start;
  const std::array serials{earlier.serial, later.serial};
  size_t missed = 0;
  for (size_t row = 0; row < states.size(); ++row) {
    const uint64_t serial = serials[times[row] >= middle ? 1 : 0];
    const RecentState& recent = by_key[keys[row]][serial % 2];
    states[row] = recent.state;
    misses[missed] = row;
    missed += static_cast<size_t>(recent.serial != serial) |
              static_cast<size_t>(static_cast<uint64_t>(times[row]) - start >= length);
  }
  return missed;
}

}  // namespace windrow
