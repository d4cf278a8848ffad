#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compute/aggregate/aggregate.h"
#include "table/field.h"
#include "table/type.h"

namespace windrow {

/// One use of an aggregate function.
struct AggregateCall {
  std::string label;            ///< The call as the user wrote it, for messages.
  std::vector<size_t> columns;  ///< Which columns of RowValues are its arguments.

  // The argument that is written in the call, if there is one, is in one of these.
  double parameter = 0;
  Nanos interval = 0;
  std::string separator = ",";
  std::vector<Value> bounds;  ///< These are ascending numbers, and none is a view.
};

/// How much something depends on rows having an event time.
enum class TimeUse { kNone, kIfThereIsOne, kRequired };

/// The functions that reach across a window's edge. The last two are applied to results.
enum class SeriesKind { kNone, kIncrease, kRate, kTimeWeightedMean, kLocf, kInterpolate };

/// How an aggregate function is called.
struct AggregateFunction {
  /// An argument that must be written in the call. It is the last, except for an interval. That
  /// comes first, and the one entry of `arguments` may then repeat.
  enum class Parameter { kNone, kRank, kListLength, kSeparator, kBounds, kInterval };

  /// Derives the result type from the first argument's type, which is null if there is no argument.
  using TypeRule = Type (*)(const Type& argument);

  std::string_view name;
  std::string_view usage;  ///< Such as `quantile(x, q)`.
  std::vector<RequiredType> arguments;
  TypeRule result;
  std::unique_ptr<Aggregate> (*make)(const AggregateCall&);
  Parameter parameter = Parameter::kNone;
  TimeUse time_use = TimeUse::kNone;
  SeriesKind series = SeriesKind::kNone;

  /// True if its argument is a result. It then has no `make`.
  bool fills_results() const { return series >= SeriesKind::kLocf; }
};

/// Every aggregate function. Two may share a name if their argument counts differ.
std::span<const AggregateFunction> aggregate_functions();

/// True for `locf` and `interpolate`, whose argument holds aggregates.
bool fills_results(std::string_view function);

}  // namespace windrow
