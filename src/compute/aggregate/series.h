#pragma once

// The aggregates that look back beyond their window. They must get each key's rows in time order,
// with `RowValues::previous`, and only neighbouring states may be merged.

#include <memory>

#include "compute/aggregate/call.h"
#include "compute/aggregate/owned_value.h"

namespace windrow {

/// A key's latest value in one column, and the time from which it is stale.
struct Sample {
  OwnedValue value;
  Instant stale_from = kBeforeTime;

  static void fields(auto& self, auto& archive) { archive(self.value, self.stale_from); }
};

/// Adds up the rises of a counter, exactly unless they are floats.
std::unique_ptr<Aggregate> make_increase(const AggregateCall& call);

// The results of these two lack the window's bounds, and the functions below complete them.
std::unique_ptr<Aggregate> make_rate(const AggregateCall& call);
std::unique_ptr<Aggregate> make_time_weighted_mean(const AggregateCall& call);

Value rate_over(const Value& result, Interval window);
/// `result` must not be null, which it is for a window with no rows.
Value time_weighted_mean_over(const Value& result, Interval window);

}  // namespace windrow
