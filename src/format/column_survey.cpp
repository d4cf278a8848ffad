#include "format/column_survey.h"

#include <algorithm>

#include "format/reader.h"
#include "table/value_text.h"

namespace windrow {
namespace {

/// A number with a sign, unit or brackets around it. A letter before it makes it a name.
bool is_amount(std::string_view text) {
  const size_t first = text.find_first_of("0123456789");
  if (first == std::string_view::npos || has_leading_zero(text)) return false;
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  return std::ranges::none_of(text.substr(0, first), is_letter) &&
         NumberStyleGuess().observe(
             text.substr(first, text.find_last_of("0123456789") + 1 - first));
}

}  // namespace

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
  if (is_in_sample) observe_text(cell.as_text());
  if (!wants_times_) return;
  times_.observe(cell.as_text());
  const auto& stated = options_->time_spelling;
  if (Instant time = 0; stated && !stated->pattern.empty()) {
    sure_times_ += TimeParser(*stated, options_->zone).parse(cell.as_text(), time) ? 1 : 0;
  }
}

void ColumnSurvey::observe_text(std::string_view text) {
  const std::string_view bare = trim(text);
  if (bare.size() != text.size() && first_padded_.empty()) first_padded_ = text;
  if (marks_.observe(bare) && !has_leading_zero(bare)) {
    ++numbers_;
    return;
  }
  ++texts_;
  const std::string gist = ascii_lower(bare.substr(0, bare.find_last_not_of('.') + 1));
  const std::string& first = spellings_.try_emplace(gist, bare).first->second;
  if (first != bare && lookalikes_.empty()) lookalikes_ = quote(first) + " and " + quote(bare);
  if (is_amount(bare) && amounts_++ == 0) first_amount_ = bare;
}

bool ColumnSurvey::reads_numbers(Need need) const {
  return need == Need::kNumber ||
         (holds_numbers() && (need == Need::kAny || need == Need::kOrdered));
}

bool ColumnSurvey::defers_times() const {
  // A number of no plausible unit must not be read in the unit of the rows after it.
  return options_->defers_ambiguous_styles && guesses_times() && sure_times_ == 0 &&
         (!times_.is_conclusive() || times_.has_stray_numbers());
}

bool ColumnSurvey::defers_numbers(Need need, bool doubts_points) const {
  return options_->defers_ambiguous_styles && reads_numbers(need) && !options_->decimal_mark &&
         marks_.is_ambiguous(doubts_points);
}

NumberStyle ColumnSurvey::decide_numbers(const std::string& place, Need need,
                                         bool doubts_points) const {
  if (need == Need::kVerbatim && !first_padded_.empty()) {
    options_->notify(
        fmt::format("{} has text such as {}, whose outer spaces count; trim(...) drops them", place,
                    quote(first_padded_)));
  }
  if (need == Need::kVerbatim && !lookalikes_.empty()) {
    options_->notify(fmt::format(
        "{} has both {}, which count as different; lower(...) or replace(...) can join them", place,
        lookalikes_));
  }
  if (need == Need::kOrdered && !holds_numbers() && 2 * amounts_ > texts_) {
    options_->notify(fmt::format(
        "{} is compared as text, since values such as {} are not bare numbers; remove the units "
        "and signs to compare them as numbers",
        place, quote(first_amount_)));
  }
  if (!reads_numbers(need)) return {};
  if (defers_numbers(need, doubts_points)) return {.is_sure_of_points = !doubts_points};
  if (options_->decimal_mark) return {*options_->decimal_mark, true, true};
  const NumberStyle style = marks_.decide(place, doubts_points);
  if (style.decimal_mark == ',') {
    options_->notify(fmt::format(
        "{} is read with decimal commas; if that is wrong, give --decimal point", place));
  }
  return style;
}

ColumnStyle ColumnSurvey::decide(const std::string& place) const {
  ColumnStyle style{holds_numbers(), options_->time_spelling.value_or(TimeSpelling{})};
  if (guesses_times() && !defers_times()) {
    style.times = times_.decide(place);
    if (times_.makes_a_choice()) {
      options_->notify(fmt::format("{} is read as {}; if that is wrong, give --time-format", place,
                                   times_.describe()));
    }
  }
  return style;
}

}  // namespace windrow
