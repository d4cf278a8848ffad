#pragma once

// What lets a job go on from states that were saved for other aggregates.

#include <vector>

#include "compute/aggregate/aggregate.h"

namespace windrow {

/// Wraps an aggregate that was added to a running job. Its result is null wherever the state holds
/// rows from before that, which it has not seen.
std::unique_ptr<Aggregate> make_added_aggregate(std::unique_ptr<Aggregate> inner);

/// Says where each aggregate finds its part of a saved state.
struct StateConversion {
  /// One of the aggregates that the states were saved for.
  struct Source {
    std::vector<size_t> targets;  ///< The present aggregates that take its state.
    /// If there are none, this is an aggregate like it, which reads past its state.
    std::unique_ptr<Aggregate> dropped;
  };

  /// While this lives, each state that its thread loads into a StateStore is converted.
  class Scope {
   public:
    /// `conversion` may be null.
    explicit Scope(const StateConversion* conversion) { current() = conversion; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { current() = nullptr; }
  };
  static const StateConversion*& current();

  /// `members` are the present aggregates, each with the offset of its part of `state`.
  void load(std::span<const std::pair<const Aggregate*, size_t>> members, State state,
            Loader& loader) const;

  std::vector<Source> sources;
  /// The present aggregates that have no source. Each is from `make_added_aggregate`.
  std::vector<size_t> added;
};

}  // namespace windrow
