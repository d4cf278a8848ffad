#pragma once

#include "numaflow/pipeline_spec.h"
#include "numaflow/yaml_tree.h"

namespace windrow {

// Each reads a node that check_fields has seen.

/// `lasting` gets the obstacles that stay when the vertex is replaced.
VertexSpec read_vertex(const YamlNode& vertex, Faults& faults, std::vector<Obstacle>& lasting);

/// The flags of a `window`.
Settings read_window(const YamlNode& window, Faults& faults);

KafkaSpec read_kafka(const YamlNode& kafka, Faults& faults, std::vector<Obstacle>& obstacles);

std::optional<SecretSpec> read_secret(const YamlNode& secret);

/// Adds those of the fields of `mapping`, and of the mappings in it.
void find_obstacles(const YamlNode& mapping, const Faults& faults,
                    std::vector<Obstacle>& obstacles);

}  // namespace windrow
