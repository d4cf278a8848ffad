#pragma once

#include <memory>

#include "aggregate/call.h"

namespace windrow {

/// The exact quantile of values that are each rounded by at most 1 part in 128, in bounded memory.
std::unique_ptr<Aggregate> make_approx_quantile(const AggregateCall& call);

}  // namespace windrow
