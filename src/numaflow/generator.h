#pragma once

#include <memory>

#include "connector/record_log.h"
#include "numaflow/pipeline_spec.h"

namespace windrow {

/// Numaflow's generator source. A run that falls behind gets fewer messages, and no burst.
std::unique_ptr<RecordLog> make_generator(GeneratorSpec spec, std::string name);

}  // namespace windrow
