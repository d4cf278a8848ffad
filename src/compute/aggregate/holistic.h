#pragma once

// The holistic aggregates: those whose state is a collection of values, or a sketch of one. Each is
// defined in the file of its name.

#include <memory>

#include "compute/aggregate/call.h"

namespace windrow {

/// Collects the non-null values into a list, ordered by event time and then by input order.
std::unique_ptr<Aggregate> make_collect(const AggregateCall& call);

/// Joins the texts that `make_collect` would list, with the call's separator. It is defined beside
/// that.
std::unique_ptr<Aggregate> make_string_agg(const AggregateCall& call);

/// Collects every row's arguments into one flat list, in the same order. Within a row, a run of
/// nulls is stored as one null cell, so that sparse rows stay small.
std::unique_ptr<Aggregate> make_collect_rows(const AggregateCall& call);

/// How many arguments a cell in the result of `make_collect_rows` stands for.
inline size_t run_length(const Value& cell) {
  return cell.is_null() ? static_cast<size_t>(cell.as_int()) : 1;
}

std::unique_ptr<Aggregate> make_count_distinct(const AggregateCall& call);

/// Estimates the distinct count in bounded memory; hyper_log_log.h states the error.
std::unique_ptr<Aggregate> make_approx_count_distinct(const AggregateCall& call);

/// The exact quantile, interpolated between the two nearest values. The parameter is the rank.
std::unique_ptr<Aggregate> make_quantile(const AggregateCall& call);
std::unique_ptr<Aggregate> make_median(const AggregateCall& call);

/// The exact quantile of values that are each rounded by at most 1 part in 128, in bounded memory.
std::unique_ptr<Aggregate> make_approx_quantile(const AggregateCall& call);

/// Lists the most frequent values, breaking ties bytewise by their text. The parameter is k.
std::unique_ptr<Aggregate> make_top_k(const AggregateCall& call);

/// The first value that `make_top_k` would list. It is defined beside that.
std::unique_ptr<Aggregate> make_mode(const AggregateCall& call);

/// Counts the values up to each of the call's bounds, from the one before, and then those above
/// all.
std::unique_ptr<Aggregate> make_histogram(const AggregateCall& call);

/// The longest time between neighbouring rows, in seconds.
std::unique_ptr<Aggregate> make_max_gap(const AggregateCall& call);

constexpr size_t kMostFunnelSteps = 32;
/// How many of the conditions rows meet one after another, within the call's interval.
std::unique_ptr<Aggregate> make_window_funnel(const AggregateCall& call);

}  // namespace windrow
