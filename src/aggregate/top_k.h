#pragma once

#include <memory>

#include "aggregate/call.h"

namespace windrow {

/// A list of the most frequent values, ties bytewise by their text. The call's parameter is how
/// many.
std::unique_ptr<Aggregate> make_top_k(const AggregateCall& call);

}  // namespace windrow
