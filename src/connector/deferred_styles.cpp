#include "connector/deferred_styles.h"

#include <algorithm>
#include <utility>

#include "format/column_survey.h"
#include "format/reader.h"
#include "table/value_text.h"

namespace windrow {

DeferredStyles::DeferredStyles(std::vector<FieldRequest> requests, std::vector<ColumnStyle> styles,
                               const std::vector<size_t>& deferred, bool doubts_points,
                               ReadOptions options)
    : requests_(std::move(requests)),
      doubts_points_(doubts_points),
      options_(std::move(options)),
      styles_(std::move(styles)) {
  for (const size_t column : deferred) deferred_.try_emplace(column);
}

void DeferredStyles::describe(std::vector<ColumnStyle>& styles,
                              std::vector<size_t>& deferred) const {
  const std::lock_guard lock(mutex_);
  styles = styles_;
  deferred.clear();
  for (const auto& [column, seen] : deferred_) deferred.push_back(column);
}

std::vector<std::string> DeferredStyles::unsettled_options() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> options;
  for (const auto& [column, seen] : deferred_) {
    const bool is_time = requests_[column].need == Need::kTime;
    if (is_time && !options_.time_spelling) options.emplace_back("--time-format");
    if (!is_time && !options_.decimal_mark) options.emplace_back("--decimal");
  }
  return options;
}

std::optional<DeferredStyles::Settled> DeferredStyles::settle(size_t column,
                                                              std::span<const Value> cells) {
  const std::lock_guard lock(mutex_);
  std::optional<size_t> first_row = 0;  // That holds if another input has settled it.
  if (const auto open = deferred_.find(column); open != deferred_.end()) {
    first_row = requests_[column].need == Need::kTime ? settle_times(column, cells, open->second)
                                                      : settle_numbers(column, cells, open->second);
    if (!first_row) return std::nullopt;
    deferred_.erase(open);
  }
  return Settled{Converter(requests_[column], styles_[column], options_.zone), *first_row};
}

/// Each time that is clear on its own has a vote, so that a stray one among them does not decide.
std::optional<size_t> DeferredStyles::settle_times(size_t column, std::span<const Value> cells,
                                                   Seen& seen) {
  const auto survey_of = [&](size_t row, const ReadOptions& options) {
    ColumnSurvey survey(true, options);
    survey.observe(cells.subspan(row, 1));
    return survey;
  };
  struct Votes {
    size_t first_row;
    size_t count = 0;
  };
  std::map<std::pair<std::optional<Nanos>, TimeSpelling::DateOrder>, Votes> votes;
  ReadOptions quiet = options_;
  quiet.notify = [](const std::string&) {};
  for (const Value& cell : cells) seen.times.observe(to_text(cell));
  for (size_t row = 0; row < cells.size(); ++row) {
    const ColumnSurvey survey = survey_of(row, quiet);
    if (!survey.has_values() || survey.defers_times()) continue;
    const TimeSpelling times = survey.decide({}).times;
    if (times.date_order == TimeSpelling::DateOrder::kDayFirst && seen.times.may_be_year_first())
      continue;
    ++votes.try_emplace({times.epoch_unit, times.date_order}, Votes{row}).first->second.count;
  }
  if (votes.empty()) return std::nullopt;
  const auto most = std::ranges::max_element(votes, {}, [&](const auto& vote) {
    return std::pair(vote.second.count, cells.size() - vote.second.first_row);
  });
  const size_t first_row = most->second.first_row;
  styles_[column].times = survey_of(first_row, options_).decide(place_of(column)).times;
  return first_row;
}

/// Whole numbers say nothing of the marks, so they settle a column only once they fill a sample.
std::optional<size_t> DeferredStyles::settle_numbers(size_t column, std::span<const Value> cells,
                                                     Seen& seen) {
  const Need need = requests_[column].need;
  ColumnSurvey survey(false, options_);
  survey.observe(cells);
  ColumnStyle& style = styles_[column];
  if (!survey.holds_numbers() && need != Need::kNumber) {
    if (seen.numbers > 0) return std::nullopt;
    style.holds_numbers = false;
    return 0;
  }
  seen.numbers += survey.number_count();
  const bool is_clear =
      options_.decimal_mark || survey.shows_decimal_mark() || seen.numbers >= kSampleRows;
  if (!is_clear || survey.defers_numbers(need, doubts_points_)) return std::nullopt;
  style.numbers = survey.decide_numbers(place_of(column), need, doubts_points_);
  if (options_.decimal_mark || !survey.shows_decimal_mark()) return 0;
  const auto shows_mark = [&](const Value& cell) {
    ColumnSurvey alone(false, options_);
    alone.observe({&cell, 1});
    return alone.shows_decimal_mark();
  };
  return std::ranges::find_if(cells, shows_mark) - cells.begin();
}

std::string DeferredStyles::place_of(size_t column) const {
  return "column " + quote(to_string(requests_[column].path));
}

}  // namespace windrow
