#pragma once

#include <memory>

#include "aggregate/call.h"

namespace windrow {

std::unique_ptr<Aggregate> make_count_distinct(const AggregateCall& call);

}  // namespace windrow
