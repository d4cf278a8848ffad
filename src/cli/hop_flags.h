#pragma once

#include <optional>
#include <string>

#include "numaflow/pipeline_spec.h"
#include "options/arguments.h"

namespace windrow {

// In each of these, `text` is what the file at `path` holds. Each throws a UsageError.

/// False for YAML, with which --param is refused.
bool is_hop_file(const Arguments& arguments, const std::string& path, std::string_view text);

/// The manifest that does what the Hop pipeline does. Takes --param out of `arguments`, and leaves
/// of --input and --output what the manifest's vertices still need. With --print-pipeline, a secret
/// is a variable in it.
std::string manifest_of_hop(Arguments& arguments, const std::string& path, const std::string& text);

/// The flags of a Beam Window transform. Takes --param out of `arguments`.
Settings window_of_hop(Arguments& arguments, const std::string& path, const std::string& text,
                       const std::optional<std::string>& name);

}  // namespace windrow
