#include "plan/rules.h"

#include <algorithm>

#include "base/option_ids.h"
#include "base/text.h"

namespace windrow {
namespace {

void refuse_if(bool is_wrong, const Phrase& message) {
  if (is_wrong) throw UsageError("{}", message);
}

void check_result_options(const WindowNode& window, const Windowing& windowing,
                          const JobRules::Limits& limits) {
  const bool is_session = window.windows.shape.kind == WindowKind::kSession;
  refuse_if(window.top && is_session,
            Phrase("{} cannot go with sessions, whose bounds differ from key to key; pipe the "
                   "sessions into a fixed window and use {} there",
                   opt::kTop, opt::kTop));
  refuse_if(
      window.top && windowing.has_panes(),
      Phrase(
          "{} cannot go with {} or {}, under which keys fire at different moments; leave one out",
          opt::kTop, opt::kTrigger, opt::kAllowedLateness));
  refuse_if(
      window.top && windowing.longest_wait() > 0,
      Phrase("{} cannot go with interpolate(), under which keys wait for different times; use "
             "locf()",
             opt::kTop));
  refuse_if(window.session_extent && !is_session,
            Phrase("{} is only for {} windows", opt::kSessionExtent, opt::kSession));
  refuse_if(window.gives == WindowNode::Gives::kRows &&
                (!window.aggregates.empty() || window.windows.fill || window.session_extent),
            Phrase("assign gives rows, so it takes no {}, {} or {}; use aggregate", opt::kAgg,
                   opt::kFill, opt::kSessionExtent));
  if (windowing.has_grid() &&
      static_cast<uint64_t>(windowing.grid().overlap()) > limits.results_per_row) {
    throw UsageError(
        "each row would be in {}, and the limit is {}; use a longer slide, or raise {}",
        count_of(windowing.grid().overlap(), "window"), count_of(limits.results_per_row, "result"),
        opt::kMaxResultsPerRow);
  }
}

void find_calls(const Expr& expr, std::vector<const AggregateFunction*>& found) {
  for (const AggregateFunction& function : aggregate_functions()) {
    if (function.name == expr.function) found.push_back(&function);
  }
  for (const Expr& argument : expr.arguments) find_calls(argument, found);
}

/// The built-in functions in the window's aggregates and conditions.
std::vector<const AggregateFunction*> functions_of(const WindowNode& window, size_t max_depth) {
  std::vector<const AggregateFunction*> found;
  for (const std::string& list : window.aggregates) {
    for (const NamedExpr& item : parse_named_list(list, opt::kAgg, max_depth))
      find_calls(item.expr, found);
  }
  for (const NamedExpr& item : window.parsed_aggregates.value_or(std::vector<NamedExpr>()))
    find_calls(item.expr, found);
  for (const std::string& condition : window.having)
    find_calls(parse_expression(condition, opt::kHaving, max_depth), found);
  std::erase_if(found, [&](const AggregateFunction* function) {
    return std::ranges::count(window.own_aggregates, function->name, &OwnAggregate::name) > 0;
  });
  return found;
}

TimeUse time_use_of(const WindowNode& window, size_t max_depth) {
  if (window.windows.shape.kind != WindowKind::kGlobal ||
      window.has_trigger(Trigger::Kind::kEvery)) {
    return TimeUse::kRequired;
  }
  return window.gives == WindowNode::Gives::kRows ? TimeUse::kIfThereIsOne
                                                  : time_use_of_aggregates(window, max_depth);
}

/// True for the nodes other than Window that need the event time.
bool goes_by_time(const PlanNode& node) {
  if (const auto* join = node.as<JoinNode>()) return join->has_times();
  if (const auto* over = node.as<OverNode>()) return over->ordering != TimeOrdering::kNone;
  if (const auto* sort = node.as<SortNode>()) return sort->ordering != TimeOrdering::kNone;
  return node.has_windows();
}

}  // namespace

void check_watermark(const WatermarkNode& source, bool triggers_use_clock) {
  refuse_if(source.delay && *source.delay < 0,
            Phrase("{} cannot be negative; 0s waits for no straggler", opt::kDelay));
  refuse_if(source.delay && source.watermark_field,
            Phrase("{} cannot go with {}: each says where the watermark is; keep one", opt::kDelay,
                   opt::kWatermarkField));
  refuse_if(source.processing_time && (source.delay || source.watermark_field),
            Phrase("{} takes no {} or {}: its watermark is the clock", opt::kProcessingTime,
                   opt::kDelay, opt::kWatermarkField));
  refuse_if(source.limits_jumps_explicitly() && !source.delay,
            Phrase("{} needs {}: without it no row moves a watermark", opt::kMaxJump, opt::kDelay));
  refuse_if(source.max_jump && *source.max_jump <= 0,
            Phrase("{} must be above zero, or off", opt::kMaxJump));
  refuse_if(source.idle && !source.delay && !source.watermark_field,
            Phrase("{} needs {} or {}: without them no input holds a watermark", opt::kIdle,
                   opt::kDelay, opt::kWatermarkField));
  refuse_if(source.idle && *source.idle <= 0, Phrase("{} must be above zero", opt::kIdle));
  refuse_if(source.clock_field && !source.processing_time && !triggers_use_clock,
            Phrase("{} needs something that reads the clock: {}, or after() in {}",
                   opt::kClockField, opt::kProcessingTime, opt::kTrigger));
}

Windowing checked_windowing(const WindowNode& window, const JobRules::Limits& limits) {
  WindowRules rules = window.windows;
  rules.gap_from_rows = window.session_gap_field.has_value();
  for (const AggregateFunction* function : functions_of(window, limits.expression_depth)) {
    if (function->series == SeriesKind::kNone) continue;
    std::string_view& name =
        function->fills_results() ? rules.reads_other_results : rules.reads_previous_rows;
    if (name.empty() || function->series == SeriesKind::kInterpolate) name = function->name;
  }
  Windowing windowing(std::move(rules));
  check_result_options(window, windowing, limits);
  return windowing;
}

Windowing checked_windowing(const Job& job) {
  Windowing windowing = checked_windowing(job, job.limits);
  refuse_if(job.processing_time && job.time,
            Phrase("{} cannot go with {}, which uses the moment of arrival; keep one", opt::kTime,
                   opt::kProcessingTime));
  check_watermark(job, job.has_trigger(Trigger::Kind::kAfter));
  return windowing;
}

void refuse_endless_silence(const WindowNode& window, bool has_watermark) {
  const bool is_global = window.windows.shape.kind == WindowKind::kGlobal;
  refuse_if(is_global && !window.windows.trigger,
            Phrase("the input never ends, so neither does {}; add one such as {}", opt::kGlobal,
                   opt::kTrigger.with_quoted("after(10s)")));
  refuse_if(!is_global && !has_watermark,
            Phrase("the input never ends, so no window would close; say how long to wait for "
                   "stragglers, as in {}",
                   opt::kDelay.with("5s")));
}

void refuse_endless_wait(const Plan& plan, const PlanNode& node) {
  const auto* window = node.as<WindowNode>();
  if (window == nullptr || !plan.feeds_windows(node)) return;
  refuse_if(checked_windowing(*window, plan.rules.limits).longest_wait() == kAfterTime,
            Phrase("the input never ends, so the stage after interpolate() could wait for ever; "
                   "bound the wait with {}",
                   opt::kFillFor));
}

TimeUse time_use_of_aggregates(const WindowNode& window, size_t max_depth) {
  TimeUse use = TimeUse::kNone;
  for (const AggregateFunction* function : functions_of(window, max_depth))
    use = std::max(use, function->time_use);
  return use;
}

TimeUse time_use_after(const Plan& plan, NodeIndex event_time) {
  TimeUse use = TimeUse::kNone;
  bool moves_watermark = false;
  std::vector<bool> is_reached(plan.nodes.size());
  is_reached[event_time] = true;
  for (NodeIndex index = event_time + 1; index < plan.nodes.size(); ++index) {
    const PlanNode& node = plan.nodes[index];
    is_reached[index] = !node.as<EventTimeNode>() &&
                        std::ranges::any_of(node.inputs, [&](auto in) { return is_reached[in]; });
    if (!is_reached[index]) continue;
    if (const auto* source = node.as<WatermarkNode>()) {
      if (source->processing_time) break;
      moves_watermark =
          source->watermark_field ||
          (source->delay && plan.nodes[event_time].as<EventTimeNode>()->is_needed_for_delay);
    } else if (const auto* window = node.as<WindowNode>()) {
      if (moves_watermark) return TimeUse::kRequired;
      use = std::max(use, time_use_of(*window, plan.rules.limits.expression_depth));
    } else if (goes_by_time(node)) {
      return TimeUse::kRequired;
    } else if (node.as<JoinNode>()) {
      is_reached[index] = is_reached[node.inputs[0]];
    }
  }
  return use;
}

}  // namespace windrow
