#include "runtime/traits.h"

#include <map>

#include "base/error.h"
#include "base/text.h"

namespace windrow {
namespace {

// Checkpoints hold this text, so it must stay as it is.

std::string spelled(const Trigger& trigger) {
  static constexpr std::string_view kNames[] = {
      "watermark", "count", "after", "every", "any", "all", "sequence", "repeat", "until", "never"};
  std::string inner;
  if (trigger.amount != 0) {
    inner = trigger.kind == Trigger::Kind::kCount ? std::to_string(trigger.amount)
                                                  : to_string(Duration::exactly(trigger.amount));
  }
  for (const Trigger& child : trigger.children)
    inner += (inner.empty() ? "" : ", ") + spelled(child);
  return fmt::format("{}({})", kNames[static_cast<size_t>(trigger.kind)], inner);
}

class TraitList {
 public:
  void add(std::string_view option, const std::optional<std::string>& value) {
    if (value) traits.emplace_back(option, *value);
  }
  void add_all(std::string_view option, const std::vector<std::string>& values) {
    for (const std::string& value : values) add(option, value);
  }
  void add_if(bool holds, std::string_view option, std::string value = "") {
    if (holds) add(option, std::move(value));
  }
  void add_length(std::string_view option, std::optional<Nanos> length) {
    if (length) add(option, to_string(Duration::exactly(*length)));
  }

  void add_windows(const WindowRules& rules) {
    static constexpr std::string_view kKinds[] = {"--fixed",   "--sliding",  "--cumulate",
                                                  "--session", "--trailing", "--global"};
    const WindowShape& shape = rules.shape;
    std::string size = shape.length.is_positive() ? to_string(shape.length) : "";
    if (shape.slide.is_positive()) size += "/" + to_string(shape.slide);
    add(kKinds[static_cast<size_t>(shape.kind)], size);
    add_if(shape.offset != Duration(), "--offset", to_string(shape.offset));
    add_if(shape.zone.name() != Zone().name(), "--tz", shape.zone.name());
    add_if(shape.week_start == WeekStart::kSunday, "--week-start", "sun");
    if (shape.max_length) add("--max-length", to_string(*shape.max_length));
    add_if(shape.merge_touching, "--merge-touching");
    if (rules.trigger) add("--trigger", spelled(*rules.trigger));
    add_length("--allowed-lateness", rules.allowed_lateness);
    add_if(rules.panes != PaneMode::kAccumulating, "--panes",
           rules.panes == PaneMode::kDiscarding ? "discarding" : "retracting");
    add_if(rules.late_by_event, "--late-by", "event");
    add_if(rules.fill, "--fill");
    add_length("--fill-for", rules.fill_for);
  }

  Traits traits;
};

/// Each option with its values, as it would be typed.
std::map<std::string, std::string> by_option(const Traits& traits) {
  std::map<std::string, std::string> typed;
  for (const auto& [option, value] : traits) {
    std::string& text = typed[option];
    text += (text.empty() ? "" : " ") + printable(option) +
            (value.empty() ? "" : " '" + printable(value) + "'");
  }
  return typed;
}

}  // namespace

Traits traits_of(const Job& job) {
  TraitList list;
  list.add_windows(job.windows);
  list.add("--session-gap-field", job.session_gap_field);
  list.add("--time", job.time);
  list.add_if(job.processing_time, "--processing-time");
  list.add("--watermark-field", job.watermark_field);
  list.add("--clock-field", job.clock_field);
  list.add_all("--let", job.lets);
  list.add_all("--where", job.where);
  list.add("--dedupe-by", job.dedupe_by);
  list.add_all("--by", job.keys);
  list.add_if(job.gives == Job::Gives::kRows, "assign");
  list.add_all("--agg", job.aggregates);
  list.add_all("--having", job.having);
  list.add("--top", job.top);
  list.add_if(job.partial != Job::Partial::kKeep, "--partial",
              job.partial == Job::Partial::kMark ? "mark" : "drop");
  list.add_if(job.session_extent, "--session-extent");
  list.add_if(job.start_field != Job().start_field, "--start-field", job.start_field);
  list.add_if(job.end_field != Job().end_field, "--end-field", job.end_field);
  list.add("--max-field", job.max_field);
  return std::move(list.traits);
}

std::optional<std::string> difference(const Traits& then, const Traits& now) {
  auto theirs = by_option(then);
  auto ours = by_option(now);
  for (const auto& [option, value] : then) {
    if (value != kUnsettledTrait) continue;
    theirs.erase(option);
    ours.erase(option);
  }
  for (const auto& [option, text] : theirs) {
    const auto found = ours.find(option);
    if (found == ours.end()) return fmt::format("it had {}, and this has not", text);
    if (found->second != text)
      return fmt::format("it had {}, and this has {}", text, found->second);
  }
  for (const auto& [option, text] : ours) {
    // A row that is not UTF-8 asks for this option, so a job must be able to go on with it.
    if (option.ends_with("--encoding")) continue;
    if (!theirs.contains(option)) return fmt::format("this has {}, and it had not", text);
  }
  return std::nullopt;
}

}  // namespace windrow
