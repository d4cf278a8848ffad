#pragma once

#include <map>

#include "format/converter.h"
#include "time/spelling_guess.h"

namespace windrow {

/// Learns from a column's first cells how all of them are to be read.
class ColumnSurvey {
 public:
  /// `options` must outlive the survey.
  ColumnSurvey(bool wants_times, const ReadOptions& options)
      : options_(&options), wants_times_(wants_times) {}

  /// Takes the next cells. Once it has seen enough it passes over the rest, so how the input is cut
  /// into chunks changes nothing.
  void observe(std::span<const Value> cells);

  /// True if it cannot decide without more rows than the usual sample.
  bool is_torn() const { return guesses_times() && times_.is_torn(); }

  bool has_values() const { return numbers_ + texts_ + sure_times_ > 0; }
  bool holds_numbers() const { return numbers_ >= texts_; }
  size_t row_count() const { return rows_; }
  size_t number_count() const { return numbers_; }
  bool shows_decimal_mark() const {
    return marks_.has_decimal_points() || marks_.has_decimal_commas();
  }
  bool holds_times() const { return 2 * sure_times_ > numbers_ + texts_ || times_.holds_times(); }
  std::string describe_times() const { return times_.describe(); }

  /// True if the style of its times is left to later rows, so that `decide` picks none.
  bool defers_times() const;
  /// The same for `decide_numbers`.
  bool defers_numbers(Need need, bool doubts_points) const;

  /// Throws a RunError that begins with `place` if the cells cannot tell. Tells of any choice.
  ColumnStyle decide(const std::string& place) const;

  /// The same for the marks in its numbers, for one use of the column. Also warns of text that
  /// this use may take otherwise than it was meant.
  NumberStyle decide_numbers(const std::string& place, Need need, bool doubts_points) const;

 private:
  bool guesses_times() const { return wants_times_ && !options_->time_spelling; }
  bool reads_numbers(Need need) const;
  void observe(const Value& cell, bool is_in_sample);
  void observe_text(std::string_view text);

  const ReadOptions* options_;
  bool wants_times_;
  size_t rows_ = 0;
  size_t numbers_ = 0;
  size_t texts_ = 0;
  size_t sure_times_ = 0;  ///< Typed as times, or in the pattern that the user gave.
  SpellingGuess times_;
  NumberStyleGuess marks_;
  size_t amounts_ = 0;  ///< Texts such as `$5` and `12 kg`.
  std::string first_amount_;
  std::map<std::string, std::string> spellings_;  ///< The first of each text, by its gist.
  std::string lookalikes_;                        ///< Two spellings with one gist, for a message.
  std::string first_padded_;                      ///< With outer spaces.
};

}  // namespace windrow
