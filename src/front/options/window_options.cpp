#include "front/options/window_options.h"

#include "base/text.h"

namespace windrow {
namespace {

WindowShape stepped_shape(WindowKind kind, Option option, const std::string& text) {
  const size_t slash = text.find('/');
  if (slash == std::string::npos) {
    throw UsageError("{}: {} has no slide; write a length and a slide, as in 60s/10s", option,
                     quote(text));
  }
  return {kind, parse_duration(text.substr(0, slash), Phrase("{} length", option)),
          parse_duration(text.substr(slash + 1), Phrase("{} slide", option))};
}

WindowShape shape_from(const Arguments& arguments) {
  const std::optional<Option> named = option_that_names_windows(arguments);
  if (!named && arguments.has(opt::kSessionGapField)) return {WindowKind::kSession};
  if (!named) {
    throw UsageError("name the windows, as with {}, {}, {} or {}", opt::kFixed.with("1m"),
                     opt::kSliding.with("60s/10s"), opt::kSession.with("30m"), opt::kGlobal);
  }
  const Option option = *named;
  const std::string text = *arguments.text(option);
  if (option == opt::kFixed) return {WindowKind::kFixed, parse_duration(text, option)};
  if (option == opt::kSliding) return stepped_shape(WindowKind::kSliding, option, text);
  if (option == opt::kCumulate) return stepped_shape(WindowKind::kCumulate, option, text);
  if (option == opt::kSession) return {WindowKind::kSession, parse_duration(text, option)};
  if (option == opt::kTrailing) return {WindowKind::kTrailing, parse_duration(text, option)};
  return {WindowKind::kGlobal};
}

/// Returns an approximate length, which is good enough to compare two durations.
double roughly(const Duration& duration) {
  const double days = 30.0 * duration.months + 7.0 * duration.weeks + duration.days;
  return days * kDay + duration.nanos;
}

}  // namespace

std::optional<Option> option_that_names_windows(const Arguments& arguments) {
  std::vector<Option> named;
  for (const Option option : {opt::kFixed, opt::kSliding, opt::kCumulate, opt::kSession,
                              opt::kTrailing, opt::kGlobal, opt::kWindowFrom}) {
    if (arguments.has(option)) named.push_back(option);
  }
  if (named.size() < 2) return named.empty() ? std::nullopt : std::optional(named[0]);
  Phrase all = named[0];
  for (size_t at = 1; at + 1 < named.size(); ++at) all = Phrase("{}, {}", all, named[at]);
  throw UsageError("{} and {} each name the windows; keep one", all, named.back());
}

WindowRules window_rules_from(const Arguments& arguments, const Zone& zone, const Notify& notify) {
  WindowShape shape = shape_from(arguments);
  shape.offset = arguments.duration(opt::kOffset).value_or(Duration{});
  shape.zone = zone;
  shape.week_start = arguments.choice<WeekStart>(opt::kWeekStart);
  shape.merge_touching = arguments.has(opt::kMergeTouching);
  if (shape.kind == WindowKind::kSliding && shape.length.is_positive() &&
      roughly(shape.slide) > roughly(shape.length)) {
    notify(
        fmt::format("the slide, {}, is above the length, {}, so rows between the windows are in "
                    "none; the length comes first, as in 60s/10s",
                    to_string(shape.slide), to_string(shape.length)));
  }
  return window_rules_around(std::move(shape), arguments);
}

WindowRules window_rules_around(WindowShape shape, const Arguments& arguments) {
  WindowRules rules{std::move(shape)};
  rules.shape.max_length = arguments.duration(opt::kMaxLength);
  if (const auto trigger = arguments.text(opt::kTrigger)) rules.trigger = parse_trigger(*trigger);
  rules.allowed_lateness = arguments.nanos(opt::kAllowedLateness);
  rules.late_by_event = arguments.is(opt::kLateBy, "event");
  rules.panes = arguments.choice<PaneMode>(opt::kPanes);
  rules.closed_right = arguments.is(opt::kClosed, "right");
  rules.stale_after = arguments.nanos(opt::kStaleAfter);
  rules.fill_for = arguments.nanos(opt::kFillFor);
  rules.fill = arguments.has(opt::kFill) || rules.fill_for;
  return rules;
}

}  // namespace windrow
