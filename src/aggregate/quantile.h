#pragma once

#include <memory>

#include "aggregate/call.h"

namespace windrow {

/// Exact, and interpolated between the two nearest values. The call's parameter is the rank.
std::unique_ptr<Aggregate> make_quantile(const AggregateCall& call);
std::unique_ptr<Aggregate> make_median(const AggregateCall& call);

}  // namespace windrow
