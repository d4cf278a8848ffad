#include "cli/run_outputs.h"

#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "cli/console.h"
#include "cli/settings.h"
#include "plot/plot_sink.h"
#include "plot/tee.h"
#include "runtime/plan.h"

namespace windrow {
namespace {

/// Keeps results from being drawn over by the progress line.
class TerminalOutput final : public ByteSink {
 public:
  explicit TerminalOutput(std::unique_ptr<ByteSink> bytes) : bytes_(std::move(bytes)) {}

  void write(std::string_view bytes) override {
    end_progress();
    bytes_->write(bytes);
  }
  void commit() override { bytes_->commit(); }

 private:
  std::unique_ptr<ByteSink> bytes_;
};

}  // namespace

RunOutputs::RunOutputs(const Arguments& arguments, const Job& job,
                       std::span<const InputFile> inputs) {
  const std::string results_path = output_path(arguments);
  std::vector<OutputName> names = {{"--output", results_path}};
  for (const char* option : {"--late", "--rejects", "--stats", "--plot"}) {
    if (const auto path = arguments.text(option)) names.push_back({option, *path});
  }
  refuse_overwrites(names, inputs);

  WriteOptions options = write_options_from(arguments);
  options.is_live = !std::ranges::all_of(inputs, &InputFile::is_regular);
  std::unique_ptr<ByteSink> bytes = open_output_file(results_path, options.is_live, tell);
  if (results_path == "-" && ::isatty(STDOUT_FILENO) != 0) {
    if (is_binary(options.format)) {
      throw UsageError(
          "--format: a terminal cannot show Parquet or Arrow; add -o FILE, or pipe it");
    }
    bytes = std::make_unique<TerminalOutput>(std::move(bytes));
  }
  const bool trickles = options.is_live && job.gives_results_early();
  results_ =
      open_writer(compressed(std::move(bytes), compression_from(arguments), trickles), options);
  if (const auto path = arguments.text("--plot")) add_plot(*path, job, inputs);

  const auto open_log = [&](std::string_view option) -> std::unique_ptr<Sink> {
    const auto path = arguments.text(option);
    if (!path) return nullptr;
    options.format = format_of_path(*path).value_or(Format::kJsonLines);
    return open_writer(compressed(open_output_file(*path, options.is_live, tell),
                                  compression_of_path(*path), trickles),
                       options);
  };
  late_ = open_log("--late");
  rejects_ = open_log("--rejects");
  if (const auto path = arguments.text("--stats")) stats_ = open_output_file(*path, false, tell);
}

void RunOutputs::add_plot(const std::string& path, const Job& job,
                          std::span<const InputFile> inputs) {
  const PageFormat format = page_format_of(path, "--plot");
  // Pages get passed around, so they do not name the folders that the inputs lay in.
  std::string source = inputs.front().name();
  source.erase(0, source.rfind('/') + 1);
  if (inputs.size() > 1) source += " and " + count_of(inputs.size() - 1, "more input");
  auto plot = std::make_unique<PlotSink>(open_output_file(path, false, tell), format,
                                         checked_windowing(job).rules(), source);
  plot_ = plot.get();
  results_ = make_tee(std::move(results_), std::move(plot));
}

Outputs RunOutputs::sinks() const {
  Outputs outputs{results_.get(), late_.get(), rejects_.get()};
  if (plot_ != nullptr) outputs.tell_roles = [this](const auto& roles) { plot_->set_roles(roles); };
  return outputs;
}

void RunOutputs::write_stats(const Stats& stats) {
  if (!stats_) return;
  stats_->write(fmt::format(
      R"({{"read": {}, "used": {}, "filtered": {}, "late": {}, "rejected": {}, "unassigned": {}, )"
      R"("partly_late": {}, "markers": {}, "results": {}}})"
      "\n",
      stats.read(), stats.used, stats.filtered, stats.late, stats.rejected, stats.unassigned,
      stats.partly_late, stats.markers, stats.results));
  stats_->commit();
}

}  // namespace windrow
