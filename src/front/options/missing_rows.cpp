#include "front/options/missing_rows.h"

#include <fmt/core.h>

#include "base/text.h"

namespace windrow {

std::vector<MissingRows> missing_rows(const RunStats& stats, const Arguments& arguments) {
  const bool is_sql = arguments.command->command == kSql;
  std::vector<MissingRows> missing;
  const auto add = [&](uint64_t Stats::* count, std::string_view what, const Phrase& cure,
                       std::optional<Option> option) {
    uint64_t rest = stats.*count;
    const auto add_some = [&](uint64_t rows, uint64_t read, const std::string& where) {
      rest -= std::min(rest, rows);
      if (rows == 0) return;
      missing.push_back(
          {Phrase("{} of {}{} {}{}", count_of(rows, "row"), with_commas(read), where, what, cure),
           option});
    };
    for (const TableStats& table : stats.tables) {
      if (is_sql) add_some(table.lost.*count, table.read, " in " + quote(table.name));
    }
    add_some(rest, stats.read(), "");
  };
  const Phrase wait =
      arguments.command->command == kRun ? Phrase("; a longer maxDelay waits for them")
      : arguments.has(opt::kDelay)       ? Phrase("; a longer {} waits for them", opt::kDelay)
      : is_sql && !arguments.has(opt::kWatermarkField)
          ? Phrase("; a longer interval in the WATERMARK clause waits for them")
          : Phrase("; {} waits for them", opt::kAllowedLateness);
  add(&Stats::late, is_sql ? "came too late to be used" : "came late and joined no window", wait,
      opt::kLate);
  add(&Stats::partly_late, "came partly late and missed a window", wait, opt::kLate);
  add(&Stats::rejected, "could not be read (rejected)", "", opt::kRejects);
  add(&Stats::unassigned, "fell between windows (unassigned)", "; the slide is above the length",
      std::nullopt);
  if (stats.bad_results > 0) {
    missing.push_back({fmt::format("{} of {} could not be given (bad_results)",
                                   count_of(stats.bad_results, "result"),
                                   with_commas(stats.results + stats.bad_results)),
                       opt::kRejects});
  }
  return missing;
}

}  // namespace windrow
