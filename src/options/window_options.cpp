#include "options/window_options.h"

#include "base/text.h"

namespace windrow {
namespace {

WindowShape stepped_shape(WindowKind kind, const std::string& option, const std::string& text) {
  const size_t slash = text.find('/');
  if (slash == std::string::npos) {
    throw UsageError("{}: {} has no slide; write a length and a slide, as in 60s/10s", option,
                     quote(text));
  }
  return {kind, parse_duration(text.substr(0, slash), option + " length"),
          parse_duration(text.substr(slash + 1), option + " slide")};
}

WindowShape shape_from(const Arguments& arguments) {
  const std::vector<std::string> named = options_that_name_windows(arguments);
  if (named.empty() && arguments.has("--session-gap-field")) return {WindowKind::kSession};
  if (named.empty()) {
    throw UsageError(
        "name the windows, as with --fixed 1m, --sliding 60s/10s, --session 30m or --global");
  }
  const std::string& option = named[0];
  const std::string text = *arguments.text(option);
  if (option == "--fixed") return {WindowKind::kFixed, parse_duration(text, option)};
  if (option == "--sliding") return stepped_shape(WindowKind::kSliding, option, text);
  if (option == "--cumulate") return stepped_shape(WindowKind::kCumulate, option, text);
  if (option == "--session") return {WindowKind::kSession, parse_duration(text, option)};
  if (option == "--trailing") return {WindowKind::kTrailing, parse_duration(text, option)};
  return {WindowKind::kGlobal};
}

/// Good enough to tell which of two durations is longer.
double roughly(const Duration& duration) {
  const double days = 30.0 * duration.months + 7.0 * duration.weeks + duration.days;
  return days * kDay + duration.nanos;
}

}  // namespace

std::vector<std::string> options_that_name_windows(const Arguments& arguments) {
  std::vector<std::string> named;
  for (const char* option : {"--fixed", "--sliding", "--cumulate", "--session", "--trailing",
                             "--global", "--window-from"}) {
    if (arguments.has(option)) named.emplace_back(option);
  }
  if (named.size() > 1) {
    throw UsageError("{} each name the windows; keep one", join_words(named));
  }
  return named;
}

WindowRules window_rules_from(const Arguments& arguments, const Zone& zone, const Notify& notify) {
  WindowRules rules{shape_from(arguments)};
  WindowShape& shape = rules.shape;
  shape.offset = arguments.duration("--offset").value_or(Duration{});
  shape.zone = zone;
  shape.week_start = static_cast<WeekStart>(arguments.choice("--week-start", {"mon", "sun"}));
  shape.max_length = arguments.duration("--max-length");
  shape.merge_touching = arguments.has("--merge-touching");
  if (shape.kind == WindowKind::kSliding && shape.length.is_positive() &&
      roughly(shape.slide) > roughly(shape.length)) {
    notify(
        fmt::format("the slide, {}, is above the length, {}, so rows between the windows are in "
                    "none; the length comes first, as in 60s/10s",
                    to_string(shape.slide), to_string(shape.length)));
  }

  if (const auto trigger = arguments.text("--trigger")) rules.trigger = parse_trigger(*trigger);
  rules.allowed_lateness = arguments.exact_duration("--allowed-lateness");
  rules.late_by_event = arguments.choice("--late-by", {"window", "event"}) == 1;
  rules.panes = static_cast<PaneMode>(
      arguments.choice("--panes", {"accumulating", "discarding", "retracting"}));
  rules.fill_for = arguments.exact_duration("--fill-for");
  rules.fill = arguments.has("--fill") || rules.fill_for;
  return rules;
}

}  // namespace windrow
