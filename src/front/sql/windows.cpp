#include "front/sql/windows.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "front/sql/expressions.h"

namespace windrow::sql {
namespace {

Duration interval_in(const Expr& expr) {
  const std::optional<Duration> duration = interval_of(expr);
  if (!duration) expr.place.refuse("write an interval here, as in INTERVAL '5' MINUTE");
  return *duration;
}

Duration positive_interval_in(const Expr& expr) {
  const Duration duration = interval_in(expr);
  if (!duration.is_positive()) expr.place.refuse("this interval must be above zero");
  return duration;
}

}  // namespace

bool names_windows(std::string_view function) {
  return function == "tumble" || function == "hop" || function == "cumulate" ||
         function == "session";
}

WindowShape shape_of(std::string_view function, std::span<const Expr> intervals, const Zone& zone,
                     const Place& place) {
  const bool has_slide = function == "hop" || function == "cumulate";
  const bool is_session = function == "session";
  const size_t needed = has_slide ? 2 : 1;
  if (intervals.size() < needed || intervals.size() > needed + (is_session ? 0 : 1))
    place.refuse(fmt::format("{} takes a time and {}", function, count_of(needed, "interval")));
  WindowShape shape{.kind = is_session          ? WindowKind::kSession
                            : function == "hop" ? WindowKind::kSliding
                            : has_slide         ? WindowKind::kCumulate
                                                : WindowKind::kFixed,
                    .length = positive_interval_in(intervals[needed - 1]),
                    .zone = zone,
                    .merge_touching = is_session};
  if (has_slide) shape.slide = positive_interval_in(intervals[0]);
  if (intervals.size() > needed) shape.offset = interval_in(intervals[needed]);
  return shape;
}

std::optional<Bucket> bucket_of(const Expr& expr, const Zone& zone) {
  if (expr.arguments.size() < 2) return std::nullopt;
  if (has_zone_from_rows(expr)) {
    if (expr.function == "time_bucket") return std::nullopt;
    expr.arguments[2].place.refuse(
        "gaps are filled in one zone; write its name in 'single quotes'");
  }
  if (expr.function == "time_bucket") return Bucket{bucket_shape(expr, zone), expr.arguments[1]};
  if (expr.function == "time_bucket_gapfill") {
    if (expr.arguments.size() > 3) {
      expr.arguments[2].place.refuse(
          "each key is filled from its first bucket to the input's last; leave out the start and "
          "the end");
    }
    return Bucket{bucket_shape(expr, zone), expr.arguments[1], true};
  }
  const std::optional<Duration> unit = expr.function == "date_trunc" && expr.arguments.size() == 2
                                           ? truncation_length(expr.arguments[0])
                                           : std::nullopt;
  if (!unit) return std::nullopt;
  return Bucket{{.kind = WindowKind::kFixed, .length = *unit, .zone = zone}, expr.arguments[1]};
}

}  // namespace windrow::sql
