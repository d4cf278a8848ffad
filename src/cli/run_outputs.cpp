#include "cli/run_outputs.h"

#include <unistd.h>

#include <algorithm>

#include "cli/console.h"
#include "cli/settings.h"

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

RunOutputs::RunOutputs(const Arguments& arguments, std::span<const InputFile> inputs) {
  const std::string results_path = output_path(arguments);
  std::vector<OutputName> names = {{"--output", results_path}};
  for (const char* option : {"--late", "--rejects", "--stats"}) {
    if (const auto path = arguments.text(option)) names.push_back({option, *path});
  }
  refuse_overwrites(names, inputs);

  WriteOptions options = write_options_from(arguments);
  options.is_live = !std::ranges::all_of(inputs, &InputFile::is_regular);
  std::unique_ptr<ByteSink> bytes = open_output_file(results_path, options.is_live, tell);
  if (results_path == "-" && ::isatty(STDOUT_FILENO) != 0) {
    bytes = std::make_unique<TerminalOutput>(std::move(bytes));
  }
  results_ = open_writer(std::move(bytes), options);

  const auto open_log = [&](std::string_view option) -> std::unique_ptr<Sink> {
    const auto path = arguments.text(option);
    if (!path) return nullptr;
    options.format = format_of_path(*path).value_or(Format::kJsonLines);
    return open_writer(open_output_file(*path, options.is_live, tell), options);
  };
  late_ = open_log("--late");
  rejects_ = open_log("--rejects");
  if (const auto path = arguments.text("--stats")) stats_ = open_output_file(*path, false, tell);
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
