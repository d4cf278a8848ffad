#include "cli/stall_watch.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "time/time_writer.h"

namespace windrow {

std::optional<std::string> StallWatch::look(const RunStatus& status, Moment moment) {
  // A watermark that keeps up is only waiting for a long window to end.
  const auto silence = std::chrono::nanoseconds(moment - since_);
  const bool keeps_up = status.watermark > shift(watermark_, silence.count() / 2);
  // In a pause, windows fire by the clock and then stay open for rows that may yet come.
  const bool is_pause =
      std::ranges::all_of(status.inputs,
                          [](const auto& input) { return input.has_ended || input.is_idle; }) &&
      std::ranges::any_of(status.inputs,
                          [](const auto& input) { return input.watermark != kBeforeTime; });
  const bool follows_rows = std::ranges::any_of(
      sources_, [](const WatermarkNode* one) { return one->delay || one->watermark_field; });
  const bool is_waiting =
      !status.has_begun || (status.state.open_windows > 0 && follows_rows && !is_pause);
  if (status.stats.results != results_ || !is_waiting || (keeps_up && watermark_ == kBeforeTime) ||
      (keeps_up && silence >= next_after_)) {
    since_ = moment;
    next_after_ = timeout_;
    results_ = status.stats.results;
    watermark_ = status.watermark;
    return std::nullopt;
  }
  if (silence < next_after_) return std::nullopt;
  const std::string length = to_string(Duration::exactly(next_after_.count()));
  next_after_ *= 2;
  return fmt::format("no result for {}: {}", length, cause(status));
}

std::string StallWatch::cause(const RunStatus& status) const {
  const RunStatus::Input* holder = nullptr;
  for (const RunStatus::Input& input : status.inputs) {
    if (input.has_ended || input.is_idle) continue;
    if (holder == nullptr || input.watermark < holder->watermark) holder = &input;
  }
  if (holder == nullptr) return status.has_begun ? "every input is idle" : "no row has come yet";
  const std::string where = holder->watermark == kBeforeTime
                                ? "since no row has moved it"
                                : "at " + format_time(holder->watermark, zone_);
  const bool may_idle =
      std::ranges::any_of(sources_, [](const WatermarkNode* one) { return one->idle.has_value(); });
  const std::string cure =
      holder->backlog > 0 ? fmt::format("it has a backlog of {}", count_of(*holder->backlog, "row"))
      : holder->is_too_far_ahead ? "its latest row is too far ahead to be trusted, so check its "
                                   "clock and time zone, or raise --max-jump"
      : may_idle                 ? "it is not idle, so see to its connection and its rows' times"
                 : fmt::format("with {}, a quiet input lets windows close", idle_option_);
  return fmt::format("{} holds the watermark {}; {}", holder->name, where, cure);
}

}  // namespace windrow
