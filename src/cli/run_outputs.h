#pragma once

#include "cli/arguments.h"
#include "connector/output_file.h"
#include "runtime/run.h"

namespace windrow {

/// The files that a run writes. They are all opened first, so that a wrong path is told at once.
class RunOutputs {
 public:
  RunOutputs(const Arguments& arguments, std::span<const InputFile> inputs);

  Outputs sinks() const { return {results_.get(), late_.get(), rejects_.get()}; }

  void write_stats(const Stats& stats);

 private:
  std::unique_ptr<Sink> results_;
  std::unique_ptr<Sink> late_;
  std::unique_ptr<Sink> rejects_;
  std::unique_ptr<ByteSink> stats_;
};

}  // namespace windrow
