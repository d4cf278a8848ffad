#pragma once

#include "cli/pipeline_parts.h"

namespace windrow::format1 {

// These say which job saved a checkpoint of format 1. Their arguments must outlive their results.

/// For a job of flags, or a pipeline that amounts to one.
JobDescription::Format1Reader reader_for(Job job);
/// For any other pipeline, which may differ from it only in the expressions of its filters and
/// aggregates.
JobDescription::Format1Reader reader_for(const PipelineParts& parts);

}  // namespace windrow::format1
