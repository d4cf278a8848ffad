#pragma once

#include "base/error.h"
#include "exec/run_control.h"
#include "table/durable_output.h"

namespace windrow {

/// Stops the run once it has taken some checkpoints.
struct Stopper final : DurableOutput {
  Stopper(RunControl& run, size_t after) : control(run), checkpoints_left(after) {}

  void check(CheckpointId /*id*/, SavedBytes /*saved*/) override {}
  void resume(CheckpointId /*id*/, SavedBytes /*saved*/) override {}
  std::string prepare() override { return "-"; }
  void publish(CheckpointId /*id*/) override {
    if (!must_publish() || --checkpoints_left != 0) return;
    if (dies) throw RunError("the run died");
    control.stop();
  }
  bool must_publish() const override { return checkpoints_left != SIZE_MAX; }

  RunControl& control;
  size_t checkpoints_left;
  bool dies = false;  ///< If true, the run fails there, and takes no last checkpoint.
};

}  // namespace windrow
