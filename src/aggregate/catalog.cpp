#include <cmath>

#include "aggregate/arg_extreme.h"
#include "aggregate/call.h"
#include "aggregate/count.h"
#include "aggregate/extreme.h"
#include "aggregate/first_last.h"
#include "aggregate/holistic.h"
#include "aggregate/row_times.h"
#include "aggregate/sum.h"
#include "aggregate/variance.h"

namespace windrow {
namespace {

constexpr AggregateFunction::Parameter kRank = {"a number from 0 to 1, such as 0.99",
                                                [](double q) { return q >= 0 && q <= 1; }};
constexpr AggregateFunction::Parameter kListLength = {
    "a whole number from 1 to 1000000000",
    [](double k) { return k >= 1 && k <= 1e9 && k == std::floor(k); }};

}  // namespace

std::span<const AggregateFunction> aggregate_functions() {
  using enum AggregateFunction::Gives;
  using enum Need;
  using enum TimeUse;
  static const std::vector<AggregateFunction> kFunctions = {
      {"count", "count()", {}, kCount, make_aggregate<CountRows>},
      {"count", "count(x)", {kAny}, kCount, make_aggregate<CountValues>},
      {"count_if", "count_if(condition)", {kBool}, kCount, make_aggregate<CountIf>},
      {"sum", "sum(x)", {kNumber}, kTotal, make_aggregate<Sum>},
      {"mean", "mean(x)", {kNumber}, kFraction, make_aggregate<Mean>},
      {"avg", "avg(x)", {kNumber}, kFraction, make_aggregate<Mean>},
      {"min", "min(x)", {kOrdered}, kItem, make_aggregate<Min>},
      {"max", "max(x)", {kOrdered}, kItem, make_aggregate<Max>},
      {"variance", "variance(x)", {kNumber}, kFraction, make_aggregate<Variance>},
      {"stddev", "stddev(x)", {kNumber}, kFraction, make_aggregate<Stddev>},
      {"first", "first(x)", {kAny}, kItem, make_aggregate<First>, {}, kIfThereIsOne},
      {"last", "last(x)", {kAny}, kItem, make_aggregate<Last>, {}, kIfThereIsOne},
      {"collect", "collect(x)", {kAny}, kItems, make_collect, {}, kIfThereIsOne},
      {"arg_min",
       "arg_min(x, by)",
       {kAny, kOrdered},
       kItem,
       make_aggregate<ArgMin>,
       {},
       kIfThereIsOne},
      {"arg_max",
       "arg_max(x, by)",
       {kAny, kOrdered},
       kItem,
       make_aggregate<ArgMax>,
       {},
       kIfThereIsOne},
      {"median", "median(x)", {kNumber}, kFraction, make_median},
      {"quantile", "quantile(x, q)", {kNumber}, kFraction, make_quantile, kRank},
      {"approx_quantile",
       "approx_quantile(x, q)",
       {kNumber},
       kFraction,
       make_approx_quantile,
       kRank},
      {"count_distinct", "count_distinct(x)", {kAny}, kCount, make_count_distinct},
      {"approx_count_distinct",
       "approx_count_distinct(x)",
       {kAny},
       kCount,
       make_approx_count_distinct},
      {"top_k", "top_k(x, k)", {kAny}, kItems, make_top_k, kListLength},
      {"first_time", "first_time()", {}, kInstant, make_aggregate<FirstTime>, {}, kRequired},
      {"last_time", "last_time()", {}, kInstant, make_aggregate<LastTime>, {}, kRequired},
      {"span", "span()", {}, kFraction, make_aggregate<TimeSpan>, {}, kRequired},
      {"max_gap", "max_gap()", {}, kFraction, make_max_gap, {}, kRequired},
  };
  return kFunctions;
}

}  // namespace windrow
