#pragma once

#include "cli/arguments.h"
#include "window/rules.h"

namespace windrow {

/// Puts the flags that `--window-from` stands for in its place. Those that were given win.
void resolve_window_from(Arguments& arguments);

/// Throws a UsageError unless exactly one kind of window is named.
WindowRules window_rules_from(const Arguments& arguments, const Zone& zone);

}  // namespace windrow
