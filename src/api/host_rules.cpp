#include "api/host_rules.h"

#include "base/option_ids.h"
#include "compute/expr/program.h"
#include "exec/column_names.h"
#include "plan/rules.h"
#include "table/name_index.h"

namespace windrow::detail {
namespace {

using std::chrono::nanoseconds;

bool has_even_steps(const WindowShape& shape) {
  return shape.length.months == 0 && shape.slide.months == 0 && shape.offset.months == 0 &&
         shape.zone.period_at(0).during == Interval{kBeforeTime, kAfterTime};
}

std::optional<v1::PlainWindows> plain_windows_of(const Windowing& windowing) {
  using Plain = v1::PlainWindows;
  const WindowRules& rules = windowing.rules();
  const WindowShape& shape = rules.shape;
  if (shape.kind == WindowKind::kGlobal) return Plain{};
  if (shape.kind == WindowKind::kSession) {
    if (shape.max_length || shape.merge_touching || rules.gap_from_rows) return std::nullopt;
    return Plain{Plain::Kind::kSession, nanoseconds(windowing.length())};
  }
  const bool is_fixed = shape.kind == WindowKind::kFixed;
  if ((!is_fixed && shape.kind != WindowKind::kSliding) || !has_even_steps(shape))
    return std::nullopt;
  const Grid& grid = windowing.grid();
  const WindowIndex index = grid.slice_at(0).last;
  const Interval window = grid.window(index);
  const Nanos slide = grid.window(index + 1).start - window.start;
  return Plain{is_fixed ? Plain::Kind::kFixed : Plain::Kind::kSliding,
               nanoseconds(window.end - window.start), nanoseconds(slide),
               nanoseconds(floor_mod(window.start, slide))};
}

v1::TriggerPart part_of(const Trigger& trigger) {
  v1::TriggerPart part{std::string(name_of(trigger.kind)), trigger.amount};
  for (const Trigger& child : trigger.children) part.parts.push_back(part_of(child));
  return part;
}

/// Tells whether an expression calls a function such as `random`, itself or through a let.
class RandomValues {
 public:
  explicit RandomValues(const Job& job) {
    for (const NamedExpr& let : parse_lets(job.lets, job.limits.expression_depth)) {
      if (occur_in(let.expr)) lets_.add(let.name);
    }
  }

  bool occur_in(const Expr& expr) const {
    if (expr.form == Expr::Form::kField)
      return lets_.find(to_string(FieldPath{expr.field.front()})).has_value();
    return is_random(expr) ||
           std::ranges::any_of(expr.arguments, [&](const Expr& each) { return occur_in(each); });
  }

 private:
  NameIndex lets_;
};

bool has_random_keys(const Job& job, std::span<const std::string> columns) {
  const RandomValues random(job);
  return std::ranges::any_of(job.keys, [&](const std::string& list) {
    return std::ranges::any_of(parse_columns(list, opt::kBy, columns, job.limits.expression_depth),
                               [&](const NamedExpr& key) { return random.occur_in(key.expr); });
  });
}

}  // namespace

void check_for_host(const Job& job, std::span<const std::string> columns) {
  const auto refuse_if = [](bool is_given, const Phrase& what, std::string_view cause,
                            const Phrase& cure) {
    if (is_given) throw UsageError("{} cannot run in a host: {}; {}", what, cause, cure);
  };
  constexpr std::string_view kKeysApart = "it looks at all keys, and the host partitions them";
  constexpr std::string_view kHostsTime = "the host alone moves time";
  refuse_if(has_random_keys(job, columns), Phrase("{} with a random value", opt::kBy),
            "a key is computed once to partition its row and again in the engine",
            "make that value a column in the host first");
  refuse_if(job.top.has_value(), opt::kTop, kKeysApart, "rank the results in the host");
  refuse_if(job.dedupe_by.has_value(), opt::kDedupeBy, kKeysApart,
            "drop repeats in the host first");
  const std::string_view series = checked_windowing(job).series_function();
  refuse_if(!series.empty(), Phrase("{}()", series),
            "it reaches across a window's edge, and the host keeps windows apart",
            "run the job in windrow itself");
  refuse_if(job.windows.closed_right, opt::kClosed.with("right"),
            "the host's windows include their start", "leave it out");
  refuse_if(job.windows.fill, opt::kFill, kKeysApart, "leave it out");
  refuse_if(job.partial != Job::Partial::kKeep, opt::kPartial, kKeysApart, "leave it out");
  refuse_if(job.limits_jumps_explicitly(), opt::kMaxJump, kHostsTime, "filter such rows out first");
  refuse_if(job.watermark_field.has_value(), opt::kWatermarkField, kHostsTime,
            "make the host's watermarks from that column");
  refuse_if(job.clock_field.has_value(), opt::kClockField, kHostsTime, "leave it out");
  refuse_if(
      job.processing_time, opt::kProcessingTime, kHostsTime,
      Phrase("stamp each row with the time in the host, and name that column with {}", opt::kTime));
}

void check_for_computed_keys(const Job& job) {
  const RandomValues random(job);
  for (const Expr& condition : parse_conditions(job.where, job.limits.expression_depth)) {
    if (!random.occur_in(condition)) continue;
    throw UsageError(
        "{} with a random value cannot run in a host if a key is computed: a row is filtered once "
        "to partition it and again in the engine; filter the rows in the host first",
        opt::kWhere);
  }
}

v1::HostRules host_rules_of(const Windowing& windowing, std::optional<Nanos> delay) {
  static constexpr const char* kPaneModes[] = {"accumulating", "discarding", "retracting"};
  const WindowRules& rules = windowing.rules();
  v1::HostRules host{.windows = plain_windows_of(windowing),
                     .allowed_lateness = nanoseconds(windowing.allowed_lateness()),
                     .panes = kPaneModes[static_cast<size_t>(rules.panes)]};
  if (delay) host.delay = nanoseconds(*delay);
  if (rules.trigger) host.trigger = part_of(*rules.trigger);
  return host;
}

}  // namespace windrow::detail
