#include "api/boundary.h"
#include "api/results_state.h"
#include "base/text.h"
#include "front/options/missing_rows.h"
#include "io/columnar/arrow_export.h"

namespace windrow::detail {

v1::Results ResultsState::publish(BlockTable table, uint64_t bad_results) {
  auto state = std::make_shared<ResultsState>();
  state->table = std::move(table);
  state->bad_results = bad_results;
  v1::Results results;
  results.state_ = std::move(state);
  return results;
}

ArrayStyle array_style_of(const JobState& job) {
  return {{.zone = zone_from(job.arguments)}, input_zone_from(job.arguments)};
}

Logs KeptTables::logs_for(const JobState& job) {
  return {.late = job.keeps_late_rows ? &late : nullptr,
          .rejects = job.keeps_rejected_rows ? &rejected : nullptr,
          .rejects_take_results = !job.is_hosted,
          .wording = job.notify.wording};
}

v1::Stats to_public(const Stats& stats) {
  return {stats.read(),   stats.used,       stats.filtered,    stats.late,
          stats.rejected, stats.unassigned, stats.partly_late, stats.results};
}

void tell_of_missing_rows(const RunStats& stats, const JobState& job) {
  for (const MissingRows& missing : missing_rows(stats, job.arguments))
    job.notify(Notice(missing.message, Notice::Code::kLostRows));
}

}  // namespace windrow::detail

namespace windrow::v1 {

Results::Results() {
  static const auto kNothing = std::make_shared<const detail::ResultsState>();
  state_ = kNothing;
}

const std::vector<std::string>& Results::columns() const { return state_->table.schema.names; }

size_t Results::column(std::string_view name) const {
  if (const auto place = find_name(columns(), name)) return *place;
  throw UsageError(fmt::format("the results have no column {}; {}", quote(name),
                               suggest(name, columns(), "columns")));
}

size_t Results::size() const { return state_->table.rows; }

Value Results::at(size_t row, size_t column) const {
  if (row >= size() || column >= columns().size()) {
    throw UsageError(
        fmt::format("the results have {} and {}, counted from 0, so none is at row {}, column {}",
                    count_of(size(), "row"), count_of(columns().size(), "column"), row, column));
  }
  const windrow::Value cell = state_->table.at(row, column);
  if (cell.kind() != Kind::kList) return detail::to_public(cell, state_->arena);
  const std::lock_guard lock(state_->mutex);
  Value& list = state_->lists[{row, column}];
  if (list.is_null()) list = detail::to_public(cell, state_->arena);
  return list;
}

void Results::to_arrow(ArrowArrayStream* out) const {
  export_stream({state_, &state_->table}, out);
}

}  // namespace windrow::v1
