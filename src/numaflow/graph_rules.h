#pragma once

#include "numaflow/pipeline_spec.h"
#include "numaflow/yaml_tree.h"

namespace windrow {

/// Numaflow's rules for names, and for how vertices are joined. `manifest` has been through
/// check_fields.
void check_graph(const YamlNode& manifest, Faults& faults, std::vector<Obstacle>& obstacles);

}  // namespace windrow
