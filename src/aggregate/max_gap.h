#pragma once

#include <memory>

#include "aggregate/call.h"

namespace windrow {

/// The longest time between neighbouring rows, in seconds.
std::unique_ptr<Aggregate> make_max_gap(const AggregateCall& call);

}  // namespace windrow
