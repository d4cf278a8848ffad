#include "front/options/format1_job.h"

#include "front/options/job_options.h"

namespace windrow::format1 {
namespace {

constexpr std::pair<Option, std::optional<std::string> Job::*> kTexts[] = {
    {opt::kSessionGapField, &Job::session_gap_field},
    {opt::kTime, &Job::time},
    {opt::kWatermarkField, &Job::watermark_field},
    {opt::kClockField, &Job::clock_field},
    {opt::kDedupeBy, &Job::dedupe_by},
    {opt::kTop, &Job::top},
    {opt::kMaxField, &Job::max_field}};
constexpr std::pair<Option, std::vector<std::string> Job::*> kLists[] = {
    {opt::kLet, &Job::lets},
    {opt::kWhere, &Job::where},
    {opt::kBy, &Job::keys},
    {opt::kAgg, &Job::aggregates},
    {opt::kHaving, &Job::having}};
constexpr std::pair<Option, std::string Job::*> kNames[] = {{opt::kStartField, &Job::start_field},
                                                            {opt::kEndField, &Job::end_field}};

Traits as_traits(const JobNotes& text) {
  Traits traits;
  for (const auto& [name, value] : text) {
    // A source's layout holds these two, and compares them itself.
    if (name.ends_with(flag_of(opt::kTimeFormat)) || name.ends_with(flag_of(opt::kDecimal)))
      continue;
    traits.push_back({name, value, make_digest(value)});
  }
  return traits;
}

}  // namespace

SavedJob job_in(const JobNotes& text, const Job& now) {
  JobNotes rest = text;
  const auto take = [&](Option option) {
    std::vector<std::string> values;
    std::erase_if(rest, [&, flag = flag_of(option)](const auto& entry) {
      if (entry.first == flag) values.push_back(entry.second);
      return entry.first == flag;
    });
    return values;
  };
  Job job = now;
  for (const auto& [option, member] : kLists) job.*member = take(option);
  for (const auto& [option, member] : kTexts) {
    const std::vector<std::string> values = take(option);
    job.*member = values.empty() ? std::nullopt : std::optional(values[0]);
  }
  for (const auto& [option, member] : kNames) {
    const std::vector<std::string> values = take(option);
    job.*member = values.empty() ? Job().*member : values[0];
  }
  job.session_extent = !take(opt::kSessionExtent).empty();
  Arguments arguments;
  for (const OptionInfo& option : options_of(kAggregate)) {
    if (option.state == StateUse::kFree && option.id != opt::kPartial) continue;
    if (std::vector<std::string> values = take(option.id); !values.empty())
      arguments.options[option.id] = std::move(values);
  }
  job.partial = arguments.choice<Job::Partial>(opt::kPartial);

  Job windows;
  windows.windows = now.windows;
  windows.processing_time = now.processing_time;
  windows.gives = now.gives;
  return {std::move(job), format_traits(arguments), difference(rest, text_of(windows))};
}

JobNotes text_of(const Job& job) {
  JobNotes text;
  const auto add = [&](Option option, const std::string& value) {
    text.emplace_back(flag_of(option), value);
  };
  for (const Trait& trait : traits_of(job.windows)) text.emplace_back(trait.name, trait.text);
  for (const auto& [option, member] : kTexts) {
    if (job.*member) add(option, *(job.*member));
  }
  for (const auto& [option, member] : kLists) {
    for (const std::string& value : job.*member) add(option, value);
  }
  for (const auto& [option, member] : kNames) {
    if (job.*member != Job().*member) add(option, job.*member);
  }
  if (job.processing_time) add(opt::kProcessingTime, "");
  if (job.gives == Job::Gives::kRows) text.emplace_back("assign", "");
  if (job.partial != Job::Partial::kKeep)
    add(opt::kPartial, job.partial == Job::Partial::kMark ? "mark" : "drop");
  if (job.session_extent) add(opt::kSessionExtent, "");
  return text;
}

std::optional<Phrase> difference(const JobNotes& then, const JobNotes& now) {
  const std::vector<Difference> all = differences(as_traits(then), as_traits(now));
  return all.empty() ? std::nullopt : std::optional(all[0].phrase);
}

}  // namespace windrow::format1
