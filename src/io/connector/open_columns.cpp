#include "io/connector/open_columns.h"

#include "io/format/text_shapes.h"
#include "table/number_text.h"
#include "time/calendar.h"

namespace windrow {

std::vector<bool> rows_that_count(const Table& table, const RowFaults& faults,
                                  std::optional<size_t> time, const ReadOptions& options) {
  std::vector<bool> counts(table.rows, true);
  for (const RowFault& fault : faults) {
    if (!fault.column) counts[fault.row] = false;
  }
  if (!time) return counts;
  const TimeSpelling spelling = options.time_spelling.value_or(TimeSpelling{});
  TimeParser parser(spelling, options.zone);
  parser.assume_year(kAnyLeapYear);
  for (size_t row = 0; row < table.rows; ++row) {
    const Value& cell = table.columns[*time][row];
    if (cell.kind() != Kind::kText) continue;
    const std::string_view text = trim(cell.as_text());
    Instant unused = 0;
    if (!parse_number(text) && !parser.parse(text, unused) &&
        date_shape(text) == DateShape::kNoDate) {
      counts[row] = false;
    }
  }
  return counts;
}

OpenColumns::Progress OpenColumns::start(size_t column) const {
  const std::lock_guard lock(mutex_);
  return {styles_[column], inferrers_[column].has_value()};
}

void OpenColumns::observe(size_t column, std::span<const Value> cells,
                          const std::vector<bool>& counts, uint64_t first_row, bool holds,
                          Progress& progress) {
  using enum TypeInferrer::Evidence;
  const std::lock_guard lock(mutex_);
  std::optional<TypeInferrer>& inferrer = inferrers_[column];
  for (size_t row = 0; row < cells.size() && progress.is_open; ++row) {
    if (inferrer && counts[row]) inferrer->observe(cells[row]);
    const bool waits = inferrer && holds && inferrer->is_ambiguous();
    if (waits && inferrer->wants_sample()) {
      if (!progress.held_from) progress.held_from = first_row + row;
    } else {
      update(column, waits ? kSample : kSoFar, first_row + row, progress);
    }
  }
}

void OpenColumns::release(size_t column, TypeInferrer::Evidence evidence, Progress& progress) {
  const std::lock_guard lock(mutex_);
  if (progress.held_from) update(column, evidence, *progress.held_from, progress);
}

void OpenColumns::update(size_t column, TypeInferrer::Evidence evidence, uint64_t row,
                         Progress& progress) {
  const uint64_t first_row = std::exchange(progress.held_from, {}).value_or(row);
  std::optional<TypeInferrer>& inferrer = inferrers_[column];
  if (inferrer) {
    styles_[column] = inferrer->style_after(styles_[column], evidence);
    const bool is_settled = inferrer->is_settled();
    if (is_settled || styles_[column] != progress.style) inferrer->tell_of(styles_[column]);
    if (is_settled) inferrer.reset();
  }
  progress.is_open = inferrer.has_value();
  if (styles_[column] == progress.style) return;
  progress.style = styles_[column];
  progress.changes.push_back({first_row, progress.style});
}

void OpenColumns::describe(InputLayout& layout) const {
  const std::lock_guard lock(mutex_);
  layout.styles = styles_;
  layout.inferrers.clear();
  for (size_t column = 0; column < inferrers_.size(); ++column) {
    if (inferrers_[column]) layout.inferrers.emplace_back(column, saved(*inferrers_[column]));
  }
}

}  // namespace windrow
