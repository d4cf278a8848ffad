#include "runtime/shard.h"

#include <algorithm>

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

void Shard::load(const std::vector<std::string>& shards) {
  windows_->load(std::vector<std::string_view>(shards.begin(), shards.end()),
                 HashRange::of_shard(index_, count_));
}

Steps Shard::steps_of(const Turn& turn) {
  Steps steps{.rows = turn.rows,
              .watermarks = turn.watermarks.data(),
              .clocks = turn.clocks.empty() ? nullptr : turn.clocks.data(),
              .greatest_time = turn.greatest_time,
              .coverage = turn.coverage.get()};
  const Batch* batch = turn.batch.get();
  if (batch == nullptr) return steps;

  columns_.clear();
  for (const Value* column : batch->columns) columns_.push_back(column + turn.begin);
  steps.values = {columns_, &batch->times[turn.begin], turn.first_number};
  steps.keys = &batch->keys.keys[turn.begin];
  steps.hashes = &batch->keys.hashes[turn.begin];
  steps.gaps = batch->gaps.empty() ? nullptr : &batch->gaps[turn.begin];

  events_.resize(turn.rows);
  const Fate* fates = &batch->fates[turn.begin];
  uint32_t* next = events_.data();
  const uint64_t shards = count_;
  const uint64_t own = index_;
  for (uint32_t row = 0, rows = turn.rows; row < rows; ++row) {
    *next = row;
    next += static_cast<int>(fates[row] == Fate::kEvent) &
            static_cast<int>(steps.hashes[row] * shards >> 32 == own);
  }
  steps.events = {events_.data(), next};
  return steps;
}

}  // namespace windrow
