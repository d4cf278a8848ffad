#pragma once

#include "exec/run.h"

namespace windrow {

/// An operator of a plan that has been bound to its sources.
struct BoundOperator {
  std::string id;
  std::string kind;
  std::vector<std::string> steps;  ///< These are the names of its nodes, each once.
  std::vector<size_t> inputs;      ///< These are the positions of the operators before it.
  /// These are the columns that a scan reads, a window gives or a sink writes. Others have none.
  Schema columns;
};

/// Binds as much of a plan as is known before a run, and runs nothing. That is all that follows
/// from the scans in `sources`, up to a sink or an External node. Throws a UsageError.
std::vector<BoundOperator> bind_plan(const Plan& plan,
                                     const std::map<std::string, TableSource*>& sources);

}  // namespace windrow
