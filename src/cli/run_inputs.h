#pragma once

#include "cli/run_context.h"
#include "connector/input.h"
#include "connector/input_file.h"

namespace windrow {

/// The inputs that the arguments name.
struct RunInputs {
  explicit RunInputs(const RunContext& context);

  /// True if none can keep the run waiting.
  bool are_all_files() const;

  /// True if the run is meant to reach an end, so that stopping it leaves work undone.
  bool is_finite_work() const;

  InputList all;
  std::vector<InputFile> files;  ///< Those of them that are files or pipes.
  bool never_ends = false;
};

}  // namespace windrow
