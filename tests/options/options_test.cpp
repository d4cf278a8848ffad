// Holds all that cannot be made from the table of options to what the table says.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>
#include <set>

#include "base/text.h"
#include "front/options/format1_job.h"
#include "front/options/job_options.h"

namespace windrow {
namespace {

const Notify kQuiet = [](const Notice&) {};

/// The lines of a file of the project from the one that starts with `first` to that with `last`.
std::vector<std::string> lines_between(const std::string& path, std::string_view first,
                                       std::string_view last) {
  std::ifstream file(PROJECT_FOLDER "/" + path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (lines.empty() && !line.starts_with(first)) continue;
    if (lines.emplace_back(line).starts_with(last)) break;
  }
  return lines;
}

TEST(OptionTable, HasARowForEachId) {
  std::set<std::string> ids;
  for (const std::string& line : lines_between("src/base/option_ids.h", "constexpr", "}")) {
    if (line.starts_with("constexpr")) ids.emplace(split(line, '"').at(1));
  }
  std::set<std::string> rows;
  for (const OptionInfo& option : options_of(~0U)) rows.emplace(option.id.name());
  EXPECT_EQ(ids, rows);
}

TEST(OptionTable, HasTheEnginesDefaults) {
  const Arguments arguments = Arguments().set(opt::kGlobal);
  const Job job = job_from(arguments, kQuiet);
  EXPECT_EQ(format1::text_of(job), (JobNotes{{"--global", ""}}));
  EXPECT_EQ(job.limits.results_per_row, Job().limits.results_per_row);
  EXPECT_EQ(job.limits.expression_depth, Job().limits.expression_depth);
  EXPECT_EQ(arguments.nanos(opt::kMaxJump), Job::kDefaultMaxJump);
  EXPECT_EQ(arguments.text_or_default(opt::kTz), Zone().name());
  const ReadOptions reading = read_options_from(arguments, kQuiet);
  EXPECT_EQ(reading.max_record_bytes, ReadOptions().max_record_bytes);
  EXPECT_EQ(reading.max_nesting, ReadOptions().max_nesting);
}

TEST(OptionTable, GivesPythonItsKeywords) {
  std::map<std::string, std::string> types;
  std::string repeating;
  for (const std::string& line :
       lines_between("python/windrow/_job.py", "class Options", "MAY_REPEAT")) {
    if (line.starts_with("MAY_REPEAT")) repeating = line;
    const std::vector<std::string_view> parts = split(line, ':');
    if (line.starts_with("    ") && parts.size() == 2) types.emplace(trim(parts[0]), parts[1]);
  }
  // These are methods of a Job.
  types.erase("keep_late_rows");
  types.erase("keep_rejected_rows");
  for (const OptionInfo& option : options_of(kLibrary)) {
    // A window's function takes the options that shape it, and `header` may be False.
    const bool is_of_window = option.id != opt::kTz && (option.field.starts_with("window.") ||
                                                        option.field.starts_with("session."));
    if (is_of_window || option.field.ends_with(": false")) continue;
    std::string keyword(option.id.name());
    std::ranges::replace(keyword, '-', '_');
    SCOPED_TRACE(keyword);
    ASSERT_TRUE(types.contains(keyword)) << "add it to Options in python/windrow/_job.py";
    const std::string type = types.extract(keyword).mapped();
    EXPECT_EQ(type.starts_with(" bool"), option.value.is_switch());
    EXPECT_EQ(repeating.find('"' + keyword + '"') != std::string::npos, option.value.repeats());
    if (option.value.type != OptionType::kChoice) continue;
    EXPECT_THAT(type, testing::HasSubstr(
                          fmt::format("[\"{}\"]", fmt::join(option.value.choices(), "\", \""))));
  }
  EXPECT_THAT(types, testing::IsEmpty()) << "the library takes no such options";
}

}  // namespace
}  // namespace windrow
