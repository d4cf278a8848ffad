#include "runtime/plan.h"

#include "base/text.h"
#include "runtime/time_precision.h"

namespace windrow {
namespace {

bool trigger_has(const Job& job, Trigger::Kind kind) {
  return job.windows.trigger && job.windows.trigger->has(kind);
}

void refuse_if(bool is_wrong, std::string_view message) {
  if (is_wrong) throw UsageError("{}", message);
}

void check_time_options(const Job& job) {
  refuse_if(job.delay && *job.delay < 0, "--delay cannot be negative; 0s waits for no straggler");
  refuse_if(job.delay && job.watermark_field,
            "--delay cannot go with --watermark-field: each says where the watermark is; keep one");
  refuse_if(job.processing_time && job.time,
            "--time cannot go with --processing-time, which uses the moment of arrival; keep one");
  refuse_if(job.processing_time && (job.delay || job.watermark_field),
            "--processing-time takes no --delay or --watermark-field: its watermark is the clock");
  refuse_if(job.limits_jumps_explicitly() && !job.delay,
            "--max-jump needs --delay: without it no row moves a watermark");
  refuse_if(job.max_jump && *job.max_jump <= 0, "--max-jump must be above zero, or off");
  refuse_if(job.idle && !job.delay && !job.watermark_field,
            "--idle needs --delay or --watermark-field: without them no input holds a watermark");
  refuse_if(job.idle && *job.idle <= 0, "--idle must be above zero");
  refuse_if(job.clock_field && !job.processing_time && !trigger_has(job, Trigger::Kind::kAfter),
            "--clock-field needs something that reads the clock: --processing-time, or after() in "
            "--trigger");
}

void check_result_options(const Job& job, const Windowing& windowing) {
  const bool is_session = job.windows.shape.kind == WindowKind::kSession;
  refuse_if(job.top && is_session,
            "--top cannot go with sessions, whose bounds differ from key to key; pipe the sessions "
            "into a fixed window and use --top there");
  refuse_if(job.top && windowing.has_panes(),
            "--top cannot go with --trigger or --allowed-lateness, under which keys fire at "
            "different moments; leave one out");
  refuse_if(job.session_extent && !is_session, "--session-extent is only for --session windows");
  refuse_if(job.gives == Job::Gives::kRows &&
                (!job.aggregates.empty() || job.windows.fill || job.session_extent),
            "assign gives rows, so it takes no --agg, --fill or --session-extent; use aggregate");
  if (windowing.has_grid() &&
      static_cast<uint64_t>(windowing.grid().overlap()) > job.limits.results_per_row) {
    throw UsageError(
        "each row would be in {}, and the limit is {}; use a longer slide, or raise "
        "--max-results-per-row",
        count_of(windowing.grid().overlap(), "window"),
        count_of(job.limits.results_per_row, "result"));
  }
}

}  // namespace

TimeUse time_use_of(const Job& job) {
  const bool needs_time = job.windows.shape.kind != WindowKind::kGlobal || job.delay ||
                          job.watermark_field || trigger_has(job, Trigger::Kind::kEvery);
  if (needs_time) return TimeUse::kRequired;
  return job.gives == Job::Gives::kRows ? TimeUse::kIfThereIsOne : time_use_of_aggregates(job);
}

Windowing checked_windowing(const Job& job) {
  WindowRules rules = job.windows;
  rules.gap_from_rows = job.session_gap_field.has_value();
  Windowing windowing(std::move(rules));
  check_time_options(job);
  check_result_options(job, windowing);
  return windowing;
}

Plan::Plan(const Job& described, Inputs& inputs)
    : job(described),
      windowing(checked_windowing(job)),
      rows(job, windowing, time_use_of(job), inputs),
      results(job, windowing, rows),
      row_types(rows.select_fields()),
      schema(with_time_precision(results.schema(row_types), *this)) {}

bool Plan::triggers_use_clock() const { return trigger_has(job, Trigger::Kind::kAfter); }

}  // namespace windrow
