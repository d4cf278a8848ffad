#pragma once

#include "front/numaflow/pipeline_spec.h"
#include "io/connector/input_file.h"

namespace windrow {

/// The input's files, if all are there and can be read without taking rows from anyone.
std::vector<InputFile> files_to_look_at(const std::vector<std::string>& words);

/// Draws the pipeline's operators with the types of their columns, as far as those follow from the
/// input files that are there. The text is empty if none is. Throws a UsageError for a column that
/// is missing, or whose type does not fit its use.
std::string draw_bound_plan(const PipelineSpec& pipeline);

}  // namespace windrow
