#pragma once

#include "connector/input_file.h"
#include "format/read_options.h"
#include "inspect/findings.h"

namespace windrow {

/// Reads the files to their ends. `time` is `--time`, and `zone` is `--tz`. Bad rows and doubts
/// about the time are findings; it throws only if a file cannot be read or `time` names no column.
Findings inspect_files(std::vector<InputFile> files, ReadOptions options,
                       const std::optional<std::string>& time, const Zone& zone);

}  // namespace windrow
