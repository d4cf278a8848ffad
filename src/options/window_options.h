#pragma once

#include "base/error.h"
#include "options/arguments.h"
#include "window/rules.h"

namespace windrow {

/// Those that were given. Throws a UsageError if that is more than one.
std::vector<std::string> options_that_name_windows(const Arguments& arguments);

/// Throws a UsageError unless exactly one kind of window is named.
WindowRules window_rules_from(const Arguments& arguments, const Zone& zone, const Notify& notify);

}  // namespace windrow
