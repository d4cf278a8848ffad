#pragma once

#include <memory>

#include "aggregate/call.h"

namespace windrow {

/// In bounded memory; hyper_log_log.h states the error.
std::unique_ptr<Aggregate> make_approx_count_distinct(const AggregateCall& call);

}  // namespace windrow
