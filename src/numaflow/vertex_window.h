#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "window/shape.h"

namespace windrow {

/// The window of a reduce vertex in a Numaflow Pipeline manifest, or in a fragment of one that
/// begins at `vertices:`. `vertex` may be left out if only one has a window. Throws a UsageError
/// that names `file` and the line.
WindowShape read_vertex_window(const std::string& yaml, const std::string& file,
                               const std::optional<std::string>& vertex, const Notify& notify);

}  // namespace windrow
