#include "engine/scenario_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/reference/aggregates.h"
#include "engine/reference/lets.h"

namespace windrow {
namespace {

std::string duration_text(Nanos length) { return to_string(Duration::exactly(length)); }

std::string trigger_text(const Trigger& trigger) {
  using enum Trigger::Kind;
  static constexpr std::array kNames = {"watermark", "count",    "after",  "every", "any",
                                        "all",       "sequence", "repeat", "until", "never"};
  std::vector<std::string> arguments;
  if (trigger.kind == kCount) arguments.push_back(std::to_string(trigger.amount));
  if (trigger.kind == kAfter || trigger.kind == kEvery) {
    arguments.push_back(duration_text(trigger.amount));
  }
  for (const Trigger& child : trigger.children) {
    const char* phase = arguments.empty() ? "early=" : "late=";
    arguments.push_back((trigger.kind == kWatermark ? phase : "") + trigger_text(child));
  }
  const char* name = kNames.at(static_cast<size_t>(trigger.kind));
  return arguments.empty() ? name : fmt::format("{}({})", name, fmt::join(arguments, ", "));
}

struct Field {
  std::string column;
  std::optional<std::string> text;
  bool is_string = false;  ///< True if JSON puts it in quotes.
};

std::vector<Field> fields_of(const Row& row, const Scenario& scenario) {
  std::vector<Field> fields;
  const auto put = [&](std::string column, const auto& value, auto to_text) {
    fields.push_back({std::move(column)});
    if (value) fields.back().text = to_text(*value);
  };
  const auto plain = [](const auto& value) { return fmt::to_string(value); };
  const auto time = [&](Instant instant) { return plain(instant / scenario.time_unit); };

  fields.push_back({"label", row.label, true});
  put("t", row.time, time);
  if (row.flaw == Row::Flaw::kUnreadableTime) fields.back() = {"t", "soon", true};
  const char* value_column = scenario.has_lets ? "raw" : "v";
  put(value_column, row.value, [&](const Number& value) { return std::visit(plain, value); });
  if (row.flaw == Row::Flaw::kUnreadableValue) fields.back() = {value_column, "many", true};
  for (size_t part = 0; part < scenario.key_parts; ++part) {
    const auto& [text, type] = row.key[part];
    fields.push_back({key_column(part), text, type == KeyPart::Type::kText});
  }
  if (scenario.filters) {
    put("wanted", row.is_wanted, [](bool is) { return is ? "yes" : "no"; });
    fields.back().is_string = true;
  }
  if (scenario.dedupes) put("id", row.id, plain);
  if (scenario.windows.gap_from_rows) {
    put("gap", row.gap, duration_text);
    fields.back().is_string = true;
  }
  if (scenario.has_watermark_field) put("wm", row.watermark, time);
  if (scenario.has_clock_field) put("clock", row.clock, time);
  return fields;
}

std::string csv_record(const Row& row, const Scenario& scenario) {
  std::vector<std::string> cells;
  for (const Field& field : fields_of(row, scenario)) {
    const std::string text = field.text.value_or("");
    cells.push_back(text.find_first_of(",\n") == std::string::npos ? text : '"' + text + '"');
  }
  if (row.flaw == Row::Flaw::kBrokenRecord) cells.emplace_back("one too many");
  return fmt::format("{}\n", fmt::join(cells, ","));
}

std::string json_value(std::string text, bool is_string) {
  if (const size_t line_break = text.find('\n'); line_break != std::string::npos) {
    text.replace(line_break, 1, "\\n");
  }
  return is_string ? '"' + text + '"' : text;
}

std::string json_record(const Row& row, const Scenario& scenario, bool writes_nulls) {
  std::vector<std::string> members;
  for (const auto& [column, text, is_string] : fields_of(row, scenario)) {
    if (!text && !writes_nulls) continue;
    members.push_back(
        fmt::format("\"{}\":{}", column, text ? json_value(*text, is_string) : "null"));
  }
  const bool is_broken = row.flaw == Row::Flaw::kBrokenRecord;
  return fmt::format("{{{}{}\n", fmt::join(members, ","), is_broken ? "" : "}");
}

/// Builds up a command line. What is unset or false adds nothing.
struct Flags {
  std::string text;

  void add_if(bool is_set, std::string_view flag) {
    if (is_set) text += fmt::format(" --{}", flag);
  }
  void add(std::string_view flag, const std::optional<std::string>& value) {
    if (value) text += fmt::format(" --{} \"{}\"", flag, *value);
  }
  void add(std::string_view flag, std::optional<Nanos> length) {
    if (length) add(flag, duration_text(*length));
  }
  void add(std::string_view flag, const std::vector<std::string>& list) {
    if (!list.empty()) add(flag, fmt::format("{}", fmt::join(list, ", ")));
  }
};

void add_window_flags(const WindowRules& rules, Flags& flags) {
  static constexpr std::array kKinds = {"fixed", "sliding", "cumulate", "session", "trailing"};
  const WindowShape& shape = rules.shape;
  if (shape.kind == WindowKind::kGlobal) {
    flags.add_if(true, "global");
  } else {
    const std::string slide = shape.slide.is_positive() ? "/" + to_string(shape.slide) : "";
    flags.add(kKinds.at(static_cast<size_t>(shape.kind)), to_string(shape.length) + slide);
  }
  if (shape.offset != Duration{}) flags.add("offset", to_string(shape.offset));
  if (!shape.zone.is_utc()) flags.add("tz", shape.zone.name());
  flags.add_if(shape.week_start == WeekStart::kSunday, "week-start sun");
  if (shape.max_length) flags.add("max-length", to_string(*shape.max_length));
  flags.add_if(shape.merge_touching, "merge-touching");
  if (rules.trigger) flags.add("trigger", trigger_text(*rules.trigger));
  flags.add("allowed-lateness", rules.allowed_lateness);
  flags.add_if(rules.panes == PaneMode::kDiscarding, "panes discarding");
  flags.add_if(rules.panes == PaneMode::kRetracting, "panes retracting");
  flags.add_if(rules.fill, "fill");
  flags.add("fill-for", rules.fill_for);
  flags.add_if(rules.closed_right, "closed right");
  flags.add("stale-after", rules.stale_after);
}

}  // namespace

Job job_of(const Scenario& scenario) {
  Job job;
  job.processing_time = scenario.processing_time;
  job.delay = scenario.delay;
  job.max_jump = scenario.max_jump;
  job.idle = scenario.idle;
  job.keys = key_columns(scenario);
  job.skips_bad_rows = scenario.skips_bad_rows;
  job.fails_on_late_rows = scenario.fails_on_late_rows;
  job.windows = scenario.windows;
  job.gives = scenario.assigns ? Job::Gives::kRows : Job::Gives::kAggregates;
  job.partial = scenario.partial;
  if (!scenario.processing_time) job.time = "t";
  if (scenario.has_watermark_field) job.watermark_field = "wm";
  if (scenario.has_clock_field) job.clock_field = "clock";
  if (scenario.has_lets) job.lets.emplace_back(reference::kLets);
  if (scenario.filters) job.where = {"wanted = 'yes'"};
  if (scenario.dedupes) job.dedupe_by = "id";
  if (scenario.windows.gap_from_rows) job.session_gap_field = "gap";
  if (job.windows.trigger) job.windows.trigger = parse_trigger(trigger_text(*job.windows.trigger));
  for (const std::string& name : scenario.aggregates) {
    job.aggregates.push_back(name + "=" + reference::aggregate_named(name).call);
  }
  if (scenario.least_count) job.having = {fmt::format("n >= {}", *scenario.least_count)};
  if (const auto& top = scenario.top) {
    job.top =
        fmt::format("{} by {}{}", top->count, top->column, top->keeps_ties ? " with ties" : "");
  }
  return job;
}

std::string input_name(const Scenario& scenario, size_t input) {
  return fmt::format("input{}.{}", input + 1, scenario.is_json ? "jsonl" : "csv");
}

std::string input_text(const Scenario& scenario, std::span<const Row> rows) {
  std::string text;
  if (!scenario.is_json) {
    for (const Field& field : fields_of({.key = Key(scenario.key_parts)}, scenario)) {
      text += field.column + ",";
    }
    text.back() = '\n';
  }
  // JSON has two ways to give no value. Nulls come first, since a field in no row is an error.
  bool writes_nulls = true;
  for (const Row& row : rows) {
    text += scenario.is_json ? json_record(row, scenario, writes_nulls) : csv_record(row, scenario);
    if (row.flaw != Row::Flaw::kBrokenRecord) writes_nulls = !writes_nulls;
  }
  return text;
}

std::string place_in_input(const Scenario& scenario, const Row& wanted) {
  for (size_t input = 0; input < scenario.inputs.size(); ++input) {
    int64_t line = scenario.is_json ? 1 : 2;
    for (const Row& row : scenario.inputs[input]) {
      if (&row == &wanted) return fmt::format("{}, line {}", input_name(scenario, input), line);
      line += scenario.is_json ? 1 : std::ranges::count(csv_record(row, scenario), '\n');
    }
  }
  return "no input";
}

std::string command_line(const Scenario& scenario) {
  const Job job = job_of(scenario);
  Flags flags{scenario.assigns ? "windrow assign" : "windrow aggregate"};
  for (size_t input = 0; input < scenario.inputs.size(); ++input) {
    flags.text += " " + input_name(scenario, input);
  }
  flags.add("time", job.time);
  flags.add("time-format", scenario.time_unit == kSecond ? "s" : "ns");
  flags.add_if(job.processing_time, "processing-time");
  flags.add("delay", job.delay);
  flags.add_if(job.max_jump == Job::kMaxJumpOff, "max-jump off");
  if (job.limits_jumps_explicitly()) flags.add("max-jump", job.max_jump);
  flags.add("idle", job.idle);
  flags.add("watermark-field", job.watermark_field);
  flags.add("clock-field", job.clock_field);
  add_window_flags(job.windows, flags);
  flags.add("session-gap-field", job.session_gap_field);
  flags.add("let", job.lets);
  flags.add("where", job.where);
  flags.add("dedupe-by", job.dedupe_by);
  flags.add("by", job.keys);
  flags.add("agg", job.aggregates);
  flags.add("having", job.having);
  flags.add("top", job.top);
  flags.add_if(job.partial == Job::Partial::kMark, "partial mark");
  flags.add_if(job.partial == Job::Partial::kDrop, "partial drop");
  flags.add_if(job.skips_bad_rows, "on-error skip");
  flags.add_if(job.fails_on_late_rows, "on-late fail");
  return flags.text;
}

}  // namespace windrow
