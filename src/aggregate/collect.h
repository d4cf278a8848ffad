#pragma once

#include <memory>

#include "aggregate/call.h"

namespace windrow {

/// The values that are not null, as a list in the order of event time and then of input.
std::unique_ptr<Aggregate> make_collect(const AggregateCall& call);

/// In the same order, every row's arguments one after another, nulls too.
std::unique_ptr<Aggregate> make_collect_rows(const AggregateCall& call);

}  // namespace windrow
