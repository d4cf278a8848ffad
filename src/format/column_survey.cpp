#include "format/column_survey.h"

#include "format/reader.h"
#include "table/value_text.h"

namespace windrow {

void ColumnSurvey::observe(std::span<const Value> cells) {
  for (const Value& cell : cells) {
    const bool is_in_sample = rows_++ < kSampleRows;
    if (!is_in_sample && !is_torn()) return;
    observe(cell, is_in_sample);
  }
}

void ColumnSurvey::observe(const Value& cell, bool is_in_sample) {
  if (cell.kind() == Kind::kTime) ++sure_times_;
  if (cell.is_number()) {
    ++numbers_;
    if (wants_times_) times_.observe(to_text(cell));
  }
  if (cell.kind() != Kind::kText || means_null(cell.as_text())) return;
  if (is_in_sample) ++(looks_like_number(cell.as_text()) ? numbers_ : texts_);
  if (!wants_times_) return;
  times_.observe(cell.as_text());
  const auto& stated = options_->time_spelling;
  if (Instant time = 0; stated && !stated->pattern.empty()) {
    sure_times_ += TimeParser(*stated, options_->zone).parse(cell.as_text(), time) ? 1 : 0;
  }
}

ColumnStyle ColumnSurvey::decide(const std::string& place) const {
  ColumnStyle style{numbers_ >= texts_, options_->time_spelling.value_or(TimeSpelling{})};
  if (guesses_times()) {
    style.times = times_.decide(place);
    if (times_.makes_a_choice()) {
      options_->notify(fmt::format("{} is read as {}; if that is wrong, give --time-format", place,
                                   times_.describe()));
    }
  }
  return style;
}

}  // namespace windrow
