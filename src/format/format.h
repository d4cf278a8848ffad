#pragma once

#include <optional>
#include <string_view>

namespace windrow {

enum class Format { kCsv, kTsv, kJsonLines, kTable };

/// Throws a UsageError that begins with `option`.
Format parse_format(std::string_view name, std::string_view option);

/// What a file's ending says, if anything.
std::optional<Format> format_of_path(std::string_view path);

}  // namespace windrow
