#include "connector/deferred_styles.h"

#include <algorithm>
#include <tuple>

#include "format/column_survey.h"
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
  for (const auto& [column, times] : deferred_) deferred.push_back(column);
}

std::vector<std::string> DeferredStyles::unsettled_options() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> options;
  for (const auto& [column, times] : deferred_) {
    const bool is_time = requests_[column].need == Need::kTime;
    if (is_time && !options_.time_spelling) options.emplace_back("--time-format");
    if (!is_time && !options_.decimal_mark) options.emplace_back("--decimal");
  }
  return options;
}

std::optional<ColumnStyle> DeferredStyles::style_from(size_t column, const Value& cell,
                                                      const ReadOptions& options) const {
  const Need need = requests_[column].need;
  ColumnSurvey survey(need == Need::kTime, options);
  survey.observe({&cell, 1});
  if (!survey.has_values() || survey.defers_times() || survey.defers_numbers(need, doubts_points_))
    return std::nullopt;
  const std::string place = "column " + quote(to_string(requests_[column].path));
  ColumnStyle style = styles_[column];
  if (need == Need::kTime) {
    style.times = survey.decide(place).times;
    return style;
  }
  if (!survey.holds_numbers()) return std::nullopt;
  style.numbers = survey.decide_numbers(place, need, doubts_points_);
  return style;
}

std::optional<DeferredStyles::Settled> DeferredStyles::settle(size_t column,
                                                              std::span<const Value> cells) {
  const std::lock_guard lock(mutex_);
  const auto from = [&](size_t row) {
    return Settled{Converter(requests_[column], styles_[column], options_.zone), row};
  };
  const auto open = deferred_.find(column);
  if (open == deferred_.end()) return from(0);  // Another input has settled it.
  if (requests_[column].need == Need::kTime) {
    for (const Value& cell : cells) open->second.observe(to_text(cell));
  }

  // Where the rows disagree, most of them are believed, so that a stray one does not decide.
  struct Votes {
    size_t first_row;
    size_t count = 0;
  };
  using Choice = std::tuple<std::optional<Nanos>, TimeSpelling::DateOrder, char>;
  std::map<Choice, Votes> votes;
  ReadOptions quiet = options_;
  quiet.notify = [](const std::string&) {};
  for (size_t row = 0; row < cells.size(); ++row) {
    const std::optional<ColumnStyle> style = style_from(column, cells[row], quiet);
    if (!style) continue;
    const TimeSpelling& times = style->times;
    if (times.date_order == TimeSpelling::DateOrder::kDayFirst && open->second.may_be_year_first())
      continue;
    const Choice choice{times.epoch_unit, times.date_order, style->numbers.decimal_mark};
    ++votes.try_emplace(choice, Votes{row}).first->second.count;
  }
  if (votes.empty()) return std::nullopt;
  const size_t first_row =
      std::ranges::max_element(votes, {}, [&](const auto& vote) {
        return std::pair(vote.second.count, cells.size() - vote.second.first_row);
      })->second.first_row;
  styles_[column] = style_from(column, cells[first_row], options_).value();
  deferred_.erase(open);
  return from(first_row);
}

}  // namespace windrow
