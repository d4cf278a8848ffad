#pragma once

#include "cli/arguments.h"
#include "window/rules.h"

namespace windrow {

/// Throws a UsageError unless exactly one kind of window is named.
WindowRules window_rules_from(const Arguments& arguments, const Zone& zone);

}  // namespace windrow
