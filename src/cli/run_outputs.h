#pragma once

#include "cli/run_inputs.h"
#include "connector/output_file.h"
#include "format/compression.h"
#include "format/writer.h"
#include "runtime/run.h"
#include "table/durable_output.h"

namespace windrow {

class PlotSink;
class TopicSink;

/// What a run writes. All is opened first, so that a wrong path is told at once.
class RunOutputs {
 public:
  RunOutputs(const RunContext& context, const Job& job, const RunInputs& inputs);

  Outputs sinks() const;
  /// Those that take part in checkpoints, for Checkpointer::Options.
  const std::vector<std::pair<std::string, DurableOutput*>>& durable() const { return durable_; }

  void write_stats(const Stats& stats);

 private:
  /// Where one option sends its table.
  struct Target {
    std::string option;
    std::string path;
    WriteOptions writing;
    Compression compression;
    std::optional<uint64_t> roll_size;
    std::optional<Nanos> roll_every;
  };

  std::unique_ptr<Sink> open(Target target);
  std::unique_ptr<Sink> open_topic(const Target& target);
  std::unique_ptr<Sink> open_plainly(const Target& target);
  std::unique_ptr<Sink> open_log(const std::string& option);
  std::unique_ptr<ByteSink> open_file(const std::string& path, bool is_live) const;
  void add_plot(const std::string& path);

  const RunContext& context_;
  const Job& job_;
  const RunInputs& inputs_;

  std::unique_ptr<Sink> results_;
  PlotSink* plot_ = nullptr;    ///< Within `results_`.
  TopicSink* topic_ = nullptr;  ///< Likewise.
  std::unique_ptr<Sink> late_;
  std::unique_ptr<Sink> rejects_;
  std::unique_ptr<ByteSink> stats_;
  std::vector<std::pair<std::string, DurableOutput*>> durable_;
};

}  // namespace windrow
