#pragma once

#include <map>

#include "io/format/column_style.h"
#include "io/format/read_options.h"
#include "io/format/reader.h"
#include "table/cell_types.h"
#include "time/spelling_guess.h"

namespace windrow {

/// Infers a column's type and style for one use from its cells, in input order. The result depends
/// only on the cells that it has observed.
class TypeInferrer {
 public:
  /// How much of the input the cells so far stand for.
  enum class Evidence {
    kSoFar,   ///< More cells will come, so what is ambiguous stays open.
    kSample,  ///< No more cells will be observed, so an ambiguity is an error.
    kAll,     ///< As kSample, and the input has no other cells.
  };

  /// `stated` is the type that the input's format gives the column, if any. `doubts_points` is as
  /// in `Reader`. `options` must outlive the inferrer.
  TypeInferrer(const FieldRequest& request, const ReadOptions& options,
               std::optional<Type> stated = std::nullopt, bool doubts_points = false);

  /// Turns off the warnings about outer spaces and letter case, for text that is never compared.
  void ignore_spelling() { checks_spelling_ = false; }
  /// See ReadOptions::infers_column_types. Text may be numbers only in a format that has no types.
  void infer_column_type(bool has_only_text) {
    takes_timestamps_ = passes_values_on() && (has_only_text || !stated_);
    keeps_numeric_text_ = passes_values_on() && !has_only_text;
  }

  void observe(const Value& cell);
  /// Observes cells only while `wants_sample` is true, so chunk boundaries cannot affect the
  /// result.
  void sample(std::span<const Value> cells);

  /// True until it has had a full sample that can be read in only one way.
  bool wants_sample() const;
  /// True if there are values that can be read in two ways, such as 01/02/2024 or `1,234`.
  bool has_open_spelling() const;
  /// True until it has had the rows of a sample, and after that while the spelling is open.
  bool wants_backlog() const { return rows_ < kSampleRows || has_open_spelling(); }
  /// Reads such values from now on as they are read by `ahead`, which has seen later cells.
  void take_spelling_from(const TypeInferrer& ahead);
  /// True if there are values whose spelling or type only later ones can resolve.
  bool is_ambiguous() const;
  /// True if live input has shown enough, so that the style need not change any more.
  bool is_settled() const;

  bool has_values() const { return values_ > 0; }
  /// For a column that is read as times: true if most values plainly are.
  bool holds_times() const { return holds_sure_times() || times().holds_times(); }
  /// True if most values are stored as times, or fit the format that was given.
  bool holds_sure_times() const { return 2 * sure_times_ > values_; }
  bool has_mostly_numbers() const { return 2 * numbers_ > values_; }
  bool has_time_of_day() const { return has_time_of_day_ || times().has_time_of_day(); }
  const SpellingGuess& times() const;
  bool holds_numbers() const;

  /// Unless the evidence is kSoFar, this throws a RunError for an ambiguous column.
  ColumnStyle style(Evidence evidence) const;
  /// The style of the next rows of live input, whose rows so far had the style `earlier`. Words
  /// that have been put in order cannot be taken back if the column then turns out to hold numbers
  /// or times. Those are bad rows instead or, if bad rows are skipped, the user is warned.
  ColumnStyle style_after(const ColumnStyle& earlier, Evidence evidence) const;
  /// The type of the cells that a Converter with that style gives.
  Type type(Evidence evidence) const;
  /// The type of a column that is passed on unchanged, given `all` the types that a full scan
  /// found.
  Type type_after_scan(CellTypes all) const;
  /// Tells the user of the choices in `chosen`, and of text that may not mean what it seems to.
  void tell_of(const ColumnStyle& chosen) const;

  static void fields(auto& self, auto& archive) {
    archive(self.rows_, self.values_, self.first_value_row_, self.first_kind_, self.cells_,
            self.numbers_, self.texts_, self.dates_, self.iso_dates_, self.amounts_,
            self.placeholders_, self.sure_times_, self.began_with_number_, self.text_numbers_,
            self.marks_, self.times_, self.first_fraction_digits_, self.first_has_needless_zero_,
            self.has_needless_zeros_, self.fraction_digits_vary_, self.currency_);
  }

 private:
  bool keeps_text() const {
    return required_ == RequiredType::kVerbatim || required_ == RequiredType::kKey;
  }
  bool passes_values_on() const {
    return required_ == RequiredType::kAny || required_ == RequiredType::kDistinct;
  }
  bool reads_numbers(ColumnStyle::Content content) const;
  bool reads_times(ColumnStyle::Content content) const;
  bool guesses_times() const;
  bool needs_a_value() const;
  bool holds_versions() const;
  bool has_torn_times() const;
  /// True if it is a column of times, and has yet to show how they are spelled.
  bool lacks_time_spelling() const;

  void observe_kept_text(std::string_view text);
  void observe_time(const Value& cell);
  void observe_spelling(std::string_view time);
  void observe_seconds(std::string_view time);
  void observe_text(std::string_view text);
  bool observe_number(std::string_view text);
  void observe_fraction(std::string_view number);
  std::optional<Instant> time_in_stated_pattern(std::string_view text) const;

  ColumnStyle::Content content(Evidence evidence) const;
  /// As `type`, but an instant has no precision yet.
  Type general_type(Evidence evidence) const;
  Type instant_type(Evidence evidence) const;
  TimeSpelling time_spelling(Evidence evidence) const;
  NumberStyle number_style(Evidence evidence) const;

  std::string place_;
  RequiredType required_;
  const ReadOptions* options_;
  std::optional<Type> stated_;
  bool doubts_points_;
  bool takes_timestamps_ = false;
  bool keeps_numeric_text_ = false;

  uint64_t rows_ = 0;
  uint64_t values_ = 0;  ///< The cells that are neither null nor a placeholder.
  uint64_t first_value_row_ = 0;
  Kind first_kind_ = Kind::kNull;
  CellTypes cells_;  ///< The types of the cells, if they are passed on unchanged.

  uint64_t numbers_ = 0;
  uint64_t texts_ = 0;      ///< The values that are text and spell no number.
  uint64_t dates_ = 0;      ///< Those of `texts_` that spell a time.
  uint64_t iso_dates_ = 0;  ///< Those of `dates_` that sort correctly as text.
  uint64_t amounts_ = 0;
  uint64_t placeholders_ = 0;
  uint64_t sure_times_ = 0;  ///< The cells that are stored times, or match the given pattern.
  /// True if the first value was a number, or in an ordered column if numbers ever outnumbered
  /// text.
  bool began_with_number_ = false;
  CellTypes text_numbers_;  ///< Like `cells_`, with numeric text counted as numbers.
  NumberStyleGuess marks_;
  /// Empty until a time is seen, then one element. It is too large to keep for every column.
  std::vector<SpellingGuess> times_;

  size_t first_fraction_digits_ = 0;
  bool first_has_needless_zero_ = false;
  bool has_needless_zeros_ = false;
  bool fraction_digits_vary_ = false;
  std::string currency_;  ///< The currency sign of the first number that had one.

  // These serve only a sample or the binding, and are not saved.
  bool has_versions_ = false;
  bool has_time_of_day_ = false;       ///< True if a sure time was not at midnight.
  bool has_unordered_clocks_ = false;  ///< True if clocks had AM or PM, or hours of several widths.
  uint64_t clocks_ = 0;
  size_t clock_digits_ = 0;  ///< The width of the last clock's hour.
  int time_digits_ = 0;      ///< The most digits that a time had after its point.

  // These serve only warnings, and are not saved.
  std::map<std::string, std::string> spellings_;  ///< The first spelling of each normalized text.
  std::string lookalikes_;  ///< Two spellings of one normalized text, for a message.
  bool checks_spelling_ = true;
  std::string first_padded_;  ///< The first text with outer spaces.
};

}  // namespace windrow
