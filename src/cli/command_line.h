#pragma once

#include <optional>

#include "front/options/arguments.h"

namespace windrow {

/// True if `run` and `check` read this file as SQL.
bool names_script(std::string_view path);

/// Returns nothing if it printed the help or the version. Throws a UsageError.
std::optional<Arguments> parse_command_line(int count, const char* const* words);

}  // namespace windrow
