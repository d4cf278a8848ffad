#pragma once

#include "base/error.h"
#include "compute/window/rules.h"
#include "front/options/arguments.h"

namespace windrow {

/// Returns the option that selects the kind of window, if one was given. Throws a UsageError if
/// there are several.
std::optional<Option> option_that_names_windows(const Arguments& arguments);

/// The rules of these windows under the options that limit sessions, fire panes and fill gaps.
WindowRules window_rules_around(WindowShape shape, const Arguments& arguments);

/// Throws a UsageError unless exactly one kind of window is named.
WindowRules window_rules_from(const Arguments& arguments, const Zone& zone, const Notify& notify);

}  // namespace windrow
