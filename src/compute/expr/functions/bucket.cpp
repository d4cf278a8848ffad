#include "compute/expr/bucket.h"

#include <algorithm>

#include "compute/expr/row_function.h"
#include "compute/expr/seconds.h"
#include "compute/window/grid.h"
#include "time/calendar.h"

namespace windrow {
namespace {

bool reads_a_field(const Expr& expr) {
  return expr.form == Expr::Form::kField || std::ranges::any_of(expr.arguments, reads_a_field);
}

Instant constant_origin(const Expr& origin, const Zone& zone) {
  class NoColumns final : public Scope {
    std::optional<size_t> bind(const Expr& /*expr*/, RequiredType /*required*/) override {
      return std::nullopt;
    }
  } scope;
  BoundColumns columns;
  const auto time =
      Compiler(scope, zone, columns).compile_as(origin, RequiredType::kTime)->constant();
  if (!time || time->is_null()) origin.place.refuse("the origin must be a time; leave it out");
  return time->as_time();
}

class TimeBucket final : public Node {
 public:
  explicit TimeBucket(const Call& call)
      : shape_(bucket_shape(call.expr, call.compiler.zone())),
        grid_(call.has_zone ? nullptr : make_grid(shape_)),
        time_(call.operand(1, RequiredType::kTime)),
        place_(call.expr.place) {}

  Values evaluate(Evaluation& evaluation, Rows rows) const override {
    const Values times = time_->evaluate(evaluation, rows);
    Column result = evaluation.new_column();
    const std::shared_ptr<const Grid> grid = grid_ ? grid_ : grid_in(evaluation.zone());
    Interval bucket{0, 0};
    for (const uint32_t row : rows) {
      const Value& time = times[row];
      if (time.is_null()) {
        result[row] = time;
      } else if (bucket.contains(time.as_time())) {
        result[row] = Value::of_time(bucket.start);
      } else if (grid->usable_times().contains(time.as_time())) {
        bucket = grid->slice_at(time.as_time()).during;
        result[row] = Value::of_time(bucket.start);
      } else {
        result[row] = evaluation.fault(
            row, place_, fmt::format("the bucket of {} {}", evaluation.show(time), kOutsideTime));
      }
    }
    return Values::computed(std::move(result));
  }

 private:
  std::unique_ptr<const Grid> grid_in(const Zone& zone) const {
    WindowShape shape = shape_;
    shape.zone = zone;
    return make_grid(shape);
  }

  WindowShape shape_;
  std::shared_ptr<const Grid> grid_;  ///< It is null if each row brings its zone.
  NodePtr time_;
  Place place_;
};

NodePtr build_time_bucket(const Call& call) { return std::make_unique<TimeBucket>(call); }

constexpr Function kBucketFunctions[] = {
    {"time_bucket",
     "interval, time[, origin or offset or zone]",
     TypeId::kTimestamp,
     build_time_bucket,
     {RequiredType::kAny, RequiredType::kTime, RequiredType::kAny}},
};

/// Shifts the windows so that one starts at `origin`. DuckDB takes only its month for a width in
/// months, and by default the first Monday of 2000.
void align_buckets(WindowShape& shape, std::optional<Instant> origin) {
  const Duration& width = shape.length;
  const LocalTime local = origin ? shape.zone.to_local(*origin) : *local_time({2000, 1, 3});
  if (width.months != 0) {
    shape.offset.months += floor_mod(month_of_day(day_of(local)), width.months);
    return;
  }
  // Windows of weeks count from the Monday before 1970, and all others from 1970.
  const Nanos zero = width == Duration{.weeks = width.weeks} ? -3 * kDay : 0;
  const Instant mark = is_wall_step(width) ? local : origin.value_or(local);
  shape.offset.nanos =
      shift(shape.offset.nanos, floor_mod(shift(mark, -zero), exact_length(width, {})));
}

}  // namespace

std::optional<Duration> interval_of(const Expr& expr) {
  if (expr.function != "interval" || expr.arguments.size() != 1) return std::nullopt;
  const auto* text = std::get_if<std::string>(&expr.arguments[0].literal);
  if (text == nullptr) return std::nullopt;
  try {
    return parse_duration(*text, {});
  } catch (const UsageError& error) {
    expr.place.refuse(error.message());
  }
}

bool has_zone_from_rows(const Expr& call) {
  return call.function.starts_with("time_bucket") && call.arguments.size() == 3 &&
         reads_a_field(call.arguments[2]);
}

WindowShape bucket_shape(const Expr& call, const Zone& zone) {
  kBucketFunctions[0].check_argument_count(call);
  const std::optional<Duration> width = interval_of(call.arguments[0]);
  if (!width || !width->is_positive() || width->is_negative())
    call.arguments[0].place.refuse("the width must be above zero, as in interval '5 minutes'");
  WindowShape shape{.kind = WindowKind::kFixed, .length = *width, .zone = zone};

  const Expr* third =
      call.arguments.size() > 2 && !has_zone_from_rows(call) ? &call.arguments[2] : nullptr;
  const auto* zone_name = third != nullptr && !spells_a_time(*third)
                              ? std::get_if<std::string>(&third->literal)
                              : nullptr;
  std::optional<Instant> origin;
  if (third != nullptr && zone_name == nullptr) {
    const std::optional<Duration> offset = interval_of(*third);
    if (!offset) origin = constant_origin(*third, zone);
    shape.offset = offset.value_or(Duration{});
  }
  try {
    if (zone_name != nullptr) shape.zone = Zone::named(*zone_name, "zone");
    align_buckets(shape, origin);
    make_grid(shape);
  } catch (const UsageError& error) {
    call.place.refuse(error.cause());
  }
  return shape;
}

std::span<const Function> bucket_functions() { return kBucketFunctions; }

}  // namespace windrow
