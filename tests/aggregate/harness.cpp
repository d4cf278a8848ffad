#include "aggregate/harness.h"

#include <algorithm>
#include <stdexcept>

#include "table/value_text.h"

namespace windrow::testing {
namespace {

std::vector<std::unique_ptr<Aggregate>> make_one(std::string_view usage, double parameter) {
  const AggregateFunction& function = function_for(usage);
  AggregateCall call{std::string(usage), std::vector<size_t>(function.arguments.size()), parameter};
  std::iota(call.columns.begin(), call.columns.end(), 0);
  std::vector<std::unique_ptr<Aggregate>> aggregates;
  aggregates.push_back(function.make(call));
  return aggregates;
}

}  // namespace

Rows rows_of(const std::vector<Cell>& cells) {
  Rows rows;
  rows.reserve(cells.size());
  for (const Cell& cell : cells) rows.push_back({cell});
  return rows;
}

std::string show(const Value& value) {
  if (value.is_number()) return to_text(value);
  TimeWriter times({});
  std::string text;
  append_json(text, value, times);
  return text;
}

const AggregateFunction& function_for(std::string_view usage) {
  for (const AggregateFunction& function : aggregate_functions()) {
    if (function.usage == usage) return function;
  }
  throw std::invalid_argument("no aggregate " + std::string(usage));
}

Harness::Harness(std::string_view usage, double parameter)
    : aggregates_(make_one(usage, parameter)), store_(aggregates_) {
  store_.connect({}, results_, arena_);
}

void Harness::add(State state, const Rows& rows) {
  Arena text;
  Column xs;
  Column bys;
  std::vector<Instant> times;
  for (const TestRow& row : rows) {
    xs.push_back(row.x.copied_to(text));
    bys.push_back(row.by.copied_to(text));
    times.push_back(row.time);
  }
  const Value* columns[] = {xs.data(), bys.data()};
  store_.flush();
  store_.connect({columns, times.data(), rows_added_}, results_, arena_);

  // Half the rows take each of the two ways in.
  const size_t half = rows.size() / 2;
  store_.add_all(std::vector<State>(half, state), 0);
  for (uint32_t row = half; row < rows.size(); ++row) store_.add(state, row);

  store_.flush();
  store_.connect({}, results_, arena_);
  rows_added_ += rows.size();
}

State Harness::state_of(const Rows& rows) {
  State state = store_.create();
  add(state, rows);
  return state;
}

Value Harness::result(State state) {
  store_.finish(state);
  store_.flush();
  return results_[0].back();
}

Value Harness::running_result(State running) {
  store_.finish_running(running, store_.no_rows());
  store_.flush();
  return results_[0].back();
}

std::string result_of(std::string_view usage, const Rows& rows, double parameter) {
  Harness harness(usage, parameter);
  StateStore& store = harness.store();
  std::vector<State> slices;
  for (const TestRow& row : rows) slices.push_back(harness.state_of({row}));
  State merged = store.create();
  State running = store.create();
  for (size_t i = slices.size(); i-- > 0;) store.merge(merged, slices[i]);
  for (State slice : slices) store.enter(running, slice);

  std::string whole = show(harness.result(harness.state_of(rows)));
  const std::string from_merged = show(harness.result(merged));
  const std::string from_running = show(harness.running_result(running));
  if (from_merged == whole && from_running == whole) return whole;
  return fmt::format("{}, but {} merged and {} running", whole, from_merged, from_running);
}

}  // namespace windrow::testing
