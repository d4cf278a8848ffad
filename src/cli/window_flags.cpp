#include "cli/window_flags.h"

#include <unistd.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/hop_flags.h"
#include "cli/pipeline_flags.h"
#include "numaflow/vertex_window.h"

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

Settings window_in_file(Arguments& arguments, std::string path) {
  std::optional<std::string> name;
  const size_t mark = path.rfind('#');
  if (mark != std::string::npos && ::access(path.c_str(), F_OK) != 0) {
    name = path.substr(mark + 1);
    path.resize(mark);
  }
  const std::string text = read_manifest_file(path);
  if (is_hop_file(arguments, path, text)) return window_of_hop(arguments, path, text, name);
  return read_vertex_window(text, printable(path), name, tell);
}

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

void resolve_window_from(Arguments& arguments) {
  const std::optional<std::string> path = arguments.text("--window-from");
  if (!path && arguments.has("--param") && (arguments.command->command & (kRun | kCheck)) == 0) {
    throw UsageError("--param is for the Hop file of --window-from; leave it out");
  }
  if (!path) return;
  options_that_name_windows(arguments);
  arguments.options.erase("--window-from");
  arguments.options.merge(window_in_file(arguments, *path));
}

WindowRules window_rules_from(const Arguments& arguments, const Zone& zone) {
  WindowRules rules{shape_from(arguments)};
  WindowShape& shape = rules.shape;
  shape.offset = arguments.duration("--offset").value_or(Duration{});
  shape.zone = zone;
  shape.week_start = static_cast<WeekStart>(arguments.choice("--week-start", {"mon", "sun"}));
  shape.max_length = arguments.duration("--max-length");
  shape.merge_touching = arguments.has("--merge-touching");
  if (shape.kind == WindowKind::kSliding && shape.length.is_positive() &&
      roughly(shape.slide) > roughly(shape.length)) {
    tell(
        fmt::format("the slide, {}, is above the length, {}, so rows between the windows are in "
                    "none; the length "
                    "comes first, as in 60s/10s",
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
