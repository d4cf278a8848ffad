#include <algorithm>

#include "compute/aggregate/arg_extreme.h"
#include "compute/aggregate/call.h"
#include "compute/aggregate/count.h"
#include "compute/aggregate/covariance.h"
#include "compute/aggregate/extreme.h"
#include "compute/aggregate/first_last.h"
#include "compute/aggregate/holistic.h"
#include "compute/aggregate/row_times.h"
#include "compute/aggregate/series.h"
#include "compute/aggregate/sum.h"
#include "compute/aggregate/variance.h"
#include "table/type_rules.h"

namespace windrow {
namespace {

Type gives_count(const Type& /*argument*/) { return Type::integer(); }
Type gives_float(const Type& /*argument*/) { return Type::floating(); }
Type gives_bool(const Type& /*argument*/) { return Type::boolean(); }
Type gives_text(const Type& /*argument*/) { return Type::text(); }
Type gives_counts(const Type& /*argument*/) { return Type::list(Type::integer()); }
Type gives_time(const Type& /*argument*/) { return Type::instant(); }
Type gives_item(const Type& argument) { return argument; }
Type gives_list(const Type& argument) { return Type::list(argument); }

template <auto Statistic>
AggregateFunction of_pairs(std::string_view usage) {
  return {usage.substr(0, usage.find('(')),
          usage,
          {RequiredType::kNumber, RequiredType::kNumber},
          gives_float,
          make_aggregate<OfPairs<Statistic>>};
}

/// Adds the other names that Flink and DuckDB have for the functions.
std::vector<AggregateFunction> with_aliases(std::vector<AggregateFunction> functions) {
  static constexpr std::pair<std::string_view, std::string_view> kAliases[] = {
      {"any_value", "first"},     {"argmax", "arg_max"},         {"argmin", "arg_min"},
      {"countif", "count_if"},    {"max_by", "arg_max"},         {"min_by", "arg_min"},
      {"percentile", "quantile"}, {"quantile_cont", "quantile"}, {"stddev_samp", "stddev"},
      {"var_samp", "variance"},   {"listagg", "string_agg"}};
  for (const auto& [alias, own] : kAliases) {
    for (size_t i = 0; i < functions.size(); ++i) {
      if (functions[i].name == own) functions.emplace_back(functions[i]).name = alias;
    }
  }
  return functions;
}

}  // namespace

std::span<const AggregateFunction> aggregate_functions() {
  using enum RequiredType;
  using enum TimeUse;
  using Parameter = AggregateFunction::Parameter;
  static const std::vector<AggregateFunction> kFunctions = with_aliases({
      {"count", "count()", {}, gives_count, make_aggregate<CountRows>},
      {"count", "count(x)", {kAny}, gives_count, make_aggregate<CountValues>},
      {"count_if", "count_if(condition)", {kBool}, gives_count, make_aggregate<CountIf>},
      {"sum", "sum(x)", {kNumber}, widened_number, make_aggregate<Sum>},
      {"mean", "mean(x)", {kNumber}, gives_float, make_aggregate<Mean>},
      {"avg", "avg(x)", {kNumber}, gives_float, make_aggregate<Mean>},
      {"min", "min(x)", {kOrdered}, gives_item, make_aggregate<Min>},
      {"max", "max(x)", {kOrdered}, gives_item, make_aggregate<Max>},
      {"variance", "variance(x)", {kNumber}, gives_float, make_aggregate<Variance>},
      {"stddev", "stddev(x)", {kNumber}, gives_float, make_aggregate<Stddev<Variance>>},
      {"var_pop", "var_pop(x)", {kNumber}, gives_float, make_aggregate<PopulationVariance>},
      {"stddev_pop",
       "stddev_pop(x)",
       {kNumber},
       gives_float,
       make_aggregate<Stddev<PopulationVariance>>},
      of_pairs<correlation>("corr(y, x)"),
      of_pairs<sample_covariance>("covar_samp(y, x)"),
      of_pairs<population_covariance>("covar_pop(y, x)"),
      of_pairs<regression_slope>("regr_slope(y, x)"),
      of_pairs<regression_intercept>("regr_intercept(y, x)"),
      of_pairs<regression_r2>("regr_r2(y, x)"),
      {"bool_or", "bool_or(condition)", {kBool}, gives_bool, make_aggregate<BoolOr>},
      {"bool_and", "bool_and(condition)", {kBool}, gives_bool, make_aggregate<BoolAnd>},
      {"first", "first(x)", {kAny}, gives_item, make_aggregate<First>, {}, kIfThereIsOne},
      {"last", "last(x)", {kAny}, gives_item, make_aggregate<Last>, {}, kIfThereIsOne},
      {"collect", "collect(x)", {kAny}, gives_list, make_collect, {}, kIfThereIsOne},
      {"arg_min",
       "arg_min(x, by)",
       {kAny, kOrdered},
       gives_item,
       make_aggregate<ArgMin>,
       {},
       kIfThereIsOne},
      {"arg_max",
       "arg_max(x, by)",
       {kAny, kOrdered},
       gives_item,
       make_aggregate<ArgMax>,
       {},
       kIfThereIsOne},
      {"median", "median(x)", {kNumber}, gives_float, make_median},
      {"quantile", "quantile(x, q)", {kNumber}, gives_float, make_quantile, Parameter::kRank},
      {"approx_quantile",
       "approx_quantile(x, q)",
       {kNumber},
       gives_float,
       make_approx_quantile,
       Parameter::kRank},
      {"count_distinct", "count_distinct(x)", {kDistinct}, gives_count, make_count_distinct},
      {"approx_count_distinct",
       "approx_count_distinct(x)",
       {kDistinct},
       gives_count,
       make_approx_count_distinct},
      {"top_k", "top_k(x, k)", {kDistinct}, gives_list, make_top_k, Parameter::kListLength},
      {"mode", "mode(x)", {kDistinct}, gives_item, make_mode},
      {"histogram",
       "histogram(x, bounds)",
       {kNumber},
       gives_counts,
       make_histogram,
       Parameter::kBounds},
      {"string_agg", "string_agg(x)", {kVerbatim}, gives_text, make_string_agg, {}, kIfThereIsOne},
      {"string_agg",
       "string_agg(x, separator)",
       {kVerbatim},
       gives_text,
       make_string_agg,
       Parameter::kSeparator,
       kIfThereIsOne},
      {"first_time", "first_time()", {}, gives_time, make_aggregate<FirstTime>, {}, kRequired},
      {"last_time", "last_time()", {}, gives_time, make_aggregate<LastTime>, {}, kRequired},
      {"span", "span()", {}, gives_float, make_aggregate<TimeSpan>, {}, kRequired},
      {"max_gap", "max_gap()", {}, gives_float, make_max_gap, {}, kRequired},
      {"window_funnel",
       "window_funnel(interval, condition, ...)",
       {kBool},
       gives_count,
       make_window_funnel,
       Parameter::kInterval,
       kRequired},
      {"increase",
       "increase(x)",
       {kNumber},
       widened_number,
       make_increase,
       {},
       kRequired,
       SeriesKind::kIncrease},
      {"rate", "rate(x)", {kNumber}, gives_float, make_rate, {}, kRequired, SeriesKind::kRate},
      {"time_weighted_mean",
       "time_weighted_mean(x)",
       {kNumber},
       gives_float,
       make_time_weighted_mean,
       {},
       kRequired,
       SeriesKind::kTimeWeightedMean},
      {"locf", "locf(aggregate)", {kAny}, gives_item, nullptr, {}, kNone, SeriesKind::kLocf},
      {"interpolate",
       "interpolate(aggregate)",
       {kNumber},
       gives_float,
       nullptr,
       {},
       kNone,
       SeriesKind::kInterpolate},
  });
  return kFunctions;
}

bool fills_results(std::string_view function) {
  return std::ranges::any_of(aggregate_functions(), [&](const AggregateFunction& one) {
    return one.name == function && one.fills_results();
  });
}

}  // namespace windrow
