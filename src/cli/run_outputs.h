#pragma once

#include "cli/arguments.h"
#include "connector/output_file.h"
#include "runtime/run.h"

namespace windrow {

class PlotSink;

/// The files that a run writes. They are all opened first, so that a wrong path is told at once.
class RunOutputs {
 public:
  RunOutputs(const Arguments& arguments, const Job& job, std::span<const InputFile> inputs);

  Outputs sinks() const;

  void write_stats(const Stats& stats);

 private:
  void add_plot(const std::string& path, const Job& job, std::span<const InputFile> inputs);

  std::unique_ptr<Sink> results_;
  PlotSink* plot_ = nullptr;  ///< Within `results_`.
  std::unique_ptr<Sink> late_;
  std::unique_ptr<Sink> rejects_;
  std::unique_ptr<ByteSink> stats_;
};

}  // namespace windrow
