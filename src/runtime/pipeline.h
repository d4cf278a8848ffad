#pragma once

#include "runtime/plan.h"
#include "runtime/run.h"
#include "runtime/saved_run.h"

namespace windrow {

/// Moves the rows through these stages, on as many threads as it may use:
///
///   read      one thread for each input
///   prepare   any thread for any chunk
///   sequence  one thread, in order
///   window    one thread for each shard, in order
///   present   any thread for any piece: merge, compute, encode
///   write     one thread, in order
///
/// No thread belongs to a stage. Each takes the work nearest to the output, so queues stay short
/// and a result never waits for more input.
///
/// For a checkpoint the sequencer waits until the stages after it are empty, so that all state is
/// as of one row.
Ending run_pipeline(const Plan& plan, Inputs& inputs, const Outputs& outputs,
                    const RunOptions& options, SavedRun start, Stats& stats);

}  // namespace windrow
