#pragma once

#include "graph/vertex.h"
#include "graph/windower.h"

namespace windrow {

struct ReduceRules {
  bool is_keyed = false;
  Nanos postponement = 0;
};

/// Hands a Reducer its windows as Numaflow would.
std::unique_ptr<Vertex> make_reduce_vertex(std::unique_ptr<Account> account,
                                           std::unique_ptr<Windower> windower, ReduceRules rules,
                                           Opener<Reducer> open);

}  // namespace windrow
