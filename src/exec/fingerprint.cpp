#include "exec/fingerprint.h"

#include <map>

#include "base/error.h"
#include "base/option_ids.h"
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

class FingerprintBuilder {
 public:
  void add(Option option, const std::optional<std::string>& value) {
    if (value) fingerprint.emplace_back(flag_of(option), *value);
  }
  void add_all(Option option, const std::vector<std::string>& values) {
    for (const std::string& value : values) add(option, value);
  }
  void add_if(bool holds, Option option, std::string value = "") {
    if (holds) add(option, std::move(value));
  }
  void add_length(Option option, std::optional<Nanos> length) {
    if (length) add(option, to_string(Duration::exactly(*length)));
  }

  void add_windows(const WindowRules& rules) {
    static constexpr Option kKinds[] = {opt::kFixed,   opt::kSliding,  opt::kCumulate,
                                        opt::kSession, opt::kTrailing, opt::kGlobal};
    const WindowShape& shape = rules.shape;
    std::string size = shape.length.is_positive() ? to_string(shape.length) : "";
    if (shape.slide.is_positive()) size += "/" + to_string(shape.slide);
    add(kKinds[static_cast<size_t>(shape.kind)], size);
    add_if(shape.offset != Duration(), opt::kOffset, to_string(shape.offset));
    add_if(shape.zone.name() != Zone().name(), opt::kTz, shape.zone.name());
    add_if(shape.week_start == WeekStart::kSunday, opt::kWeekStart, "sun");
    if (shape.max_length) add(opt::kMaxLength, to_string(*shape.max_length));
    add_if(shape.merge_touching, opt::kMergeTouching);
    if (rules.trigger) add(opt::kTrigger, spelled(*rules.trigger));
    add_length(opt::kAllowedLateness, rules.allowed_lateness);
    add_if(rules.panes != PaneMode::kAccumulating, opt::kPanes,
           rules.panes == PaneMode::kDiscarding ? "discarding" : "retracting");
    add_if(rules.late_by_event, opt::kLateBy, "event");
    add_if(rules.fill, opt::kFill);
    add_length(opt::kFillFor, rules.fill_for);
    add_if(rules.closed_right, opt::kClosed, "right");
    add_length(opt::kStaleAfter, rules.stale_after);
  }

  JobFingerprint fingerprint;
};

/// A fingerprint entry as the user would write it. Most are options, which are saved as their
/// flags.
Phrase entry_phrase(std::string_view name, const std::string& value) {
  const std::string shown = printable(name);
  if (!shown.starts_with("--")) return shown + (value.empty() ? "" : " '" + printable(value) + "'");
  const Option option(std::string_view(shown).substr(2));
  return value.empty() ? option : option.with_quoted(printable(value));
}

/// Each fingerprint entry with all its values.
std::map<std::string, Phrase> by_option(const JobFingerprint& fingerprint) {
  std::map<std::string, Phrase> typed;
  for (const auto& [option, value] : fingerprint) {
    Phrase& text = typed[option];
    text = Phrase("{}{}{}", text, text.empty() ? "" : " ", entry_phrase(option, value));
  }
  return typed;
}

}  // namespace

JobFingerprint fingerprint_of(const Job& job) {
  FingerprintBuilder list;
  list.add_windows(job.windows);
  list.add(opt::kSessionGapField, job.session_gap_field);
  list.add(opt::kTime, job.time);
  list.add_if(job.processing_time, opt::kProcessingTime);
  list.add(opt::kWatermarkField, job.watermark_field);
  list.add(opt::kClockField, job.clock_field);
  list.add_all(opt::kLet, job.lets);
  list.add_all(opt::kWhere, job.where);
  list.add(opt::kDedupeBy, job.dedupe_by);
  list.add_all(opt::kBy, job.keys);
  if (job.gives == Job::Gives::kRows) list.fingerprint.emplace_back("assign", "");
  list.add_all(opt::kAgg, job.aggregates);
  list.add_all(opt::kHaving, job.having);
  list.add(opt::kTop, job.top);
  list.add_if(job.partial != Job::Partial::kKeep, opt::kPartial,
              job.partial == Job::Partial::kMark ? "mark" : "drop");
  list.add_if(job.session_extent, opt::kSessionExtent);
  list.add_if(job.start_field != Job().start_field, opt::kStartField, job.start_field);
  list.add_if(job.end_field != Job().end_field, opt::kEndField, job.end_field);
  list.add(opt::kMaxField, job.max_field);
  return std::move(list.fingerprint);
}

std::optional<Phrase> difference(const JobFingerprint& then, const JobFingerprint& now) {
  auto theirs = by_option(then);
  auto ours = by_option(now);
  for (const auto& [option, value] : then) {
    if (value != kUnsettledEntry) continue;
    theirs.erase(option);
    ours.erase(option);
  }
  for (const auto& [option, text] : theirs) {
    const auto found = ours.find(option);
    if (found == ours.end()) return Phrase("it had {}, and this has not", text);
    if (found->second != text) return Phrase("it had {}, and this has {}", text, found->second);
  }
  for (const auto& [option, text] : ours) {
    // The error for a row that is not UTF-8 suggests this option, so a job must be able to add it.
    if (option.ends_with(flag_of(opt::kEncoding))) continue;
    if (!theirs.contains(option)) return Phrase("this has {}, and it had not", text);
  }
  return std::nullopt;
}

}  // namespace windrow
