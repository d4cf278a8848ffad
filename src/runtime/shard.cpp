#include "runtime/shard.h"

namespace windrow {

Shard::Shard(const Plan& plan, size_t index, size_t count)
    : plan_(plan),
      index_(index),
      count_(count),
      windows_(plan.windowing.make_operator(plan.results.aggregates())) {}

ResultMerger::Block Shard::work(const Turn& turn, size_t results_per_block) {
  if (!is_in_turn_) windows_->push(steps_of(turn));
  auto results = std::make_shared<Results>();
  try {
    is_in_turn_ = !windows_->take(*results, results_per_block);
  } catch (const ResultError& error) {
    throw RunError("{}: {}", plan_.results.describe(results->heads[error.result]), error.what());
  }
  return {std::move(results), turn.coverage, !is_in_turn_};
}

void Shard::load(std::span<const SavedBytes> shards) {
  windows_->load(shards, HashRange::of_shard(index_, count_));
}

Steps Shard::steps_of(const Turn& turn) const {
  Steps steps{.rows = turn.rows,
              .values = {.first_number = turn.first_number},
              .watermarks = turn.watermarks.data(),
              .clocks = turn.clocks.empty() ? nullptr : turn.clocks.data(),
              .greatest_time = turn.greatest_time,
              .coverage = turn.coverage.get()};
  turn.shares[index_].describe(steps);
  return steps;
}

}  // namespace windrow
