#pragma once

#include "runtime/plan.h"

namespace windrow {

/// Gives each instant of the results the precision that the input's times and the windows call
/// for. All of `plan` but its schema has been made.
Schema with_time_precision(Schema results, const Plan& plan);

}  // namespace windrow
