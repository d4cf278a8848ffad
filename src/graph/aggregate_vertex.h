#pragma once

#include "format/read_options.h"
#include "graph/vertex.h"

namespace windrow {

struct AggregateRules {
  Job job;                ///< Its time and watermark are those of the messages.
  bool is_keyed = false;  ///< Also by the messages' keys.
  Nanos postponement = 0;
  ReadOptions reading;
};

/// Runs a Job on the engine. Each result is a message whose value is a JSON object.
std::unique_ptr<Vertex> make_aggregate_vertex(std::unique_ptr<Account> account,
                                              AggregateRules rules);

}  // namespace windrow
