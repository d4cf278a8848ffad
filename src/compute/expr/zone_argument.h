#pragma once

// A time function may take a zone as its last argument, which may differ from row to row. The
// function then runs once for the rows of each zone, with that as the zone of the Evaluation.

#include "compute/expr/node.h"

namespace windrow {

/// Evaluates `function` in the zones that `names` gives. A null or empty name gives null, and an
/// unknown one a fault at `place`.
NodePtr in_named_zones(NodePtr function, NodePtr names, const Place& place);

/// Evaluates an argument of such a function, which stays in the program's own zone.
NodePtr in_own_zone(NodePtr argument);

}  // namespace windrow
