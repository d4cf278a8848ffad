#include "options/missing_rows.h"

#include <fmt/core.h>

#include "base/text.h"

namespace windrow {

std::vector<MissingRows> missing_rows(const Stats& stats, const Arguments& arguments) {
  std::vector<MissingRows> missing;
  const auto add = [&](uint64_t rows, std::string_view what, std::string_view cure,
                       std::string_view option) {
    if (rows == 0) return;
    missing.push_back(
        {fmt::format("{} of {} {}{}", count_of(rows, "row"), with_commas(stats.read()), what, cure),
         option});
  };
  const bool is_pipeline = arguments.command != nullptr && arguments.command->command == kRun;
  const std::string_view wait = is_pipeline                ? "; a longer maxDelay waits for them"
                                : arguments.has("--delay") ? "; a longer --delay waits for them"
                                                           : "; --allowed-lateness waits for them";
  add(stats.late, "came late and joined no window", wait, "--late");
  add(stats.partly_late, "came partly late and missed a window", wait, "--late");
  add(stats.rejected, "could not be read (rejected)", "", "--rejects");
  add(stats.unassigned, "fell between windows (unassigned)", "; the slide is above the length", "");
  if (stats.bad_results > 0) {
    missing.push_back({fmt::format("{} of {} could not be given (bad_results)",
                                   count_of(stats.bad_results, "result"),
                                   with_commas(stats.results + stats.bad_results)),
                       "--rejects"});
  }
  return missing;
}

}  // namespace windrow
