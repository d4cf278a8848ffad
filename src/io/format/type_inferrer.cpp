#include "io/format/type_inferrer.h"

#include "base/option_ids.h"
#include "base/utf8.h"
#include "io/format/reader.h"
#include "io/format/text_shapes.h"
#include "table/number_text.h"
#include "table/time_digits.h"
#include "table/type_rules.h"
#include "table/value_text.h"

namespace windrow {
namespace {

/// How far an input is searched for the first value of a column whose type depends on it.
constexpr uint64_t kMostEmptyRows = 100'000;
/// How many values settle a column of live input, once it has also had kSampleRows rows.
constexpr uint64_t kSettlingValues = 100;
/// On live input, a column that began with a number stays numeric until texts outnumber numbers by
/// more than this.
constexpr uint64_t kNumbersLead = 10;

}  // namespace

TypeInferrer::TypeInferrer(const FieldRequest& request, const ReadOptions& options,
                           std::optional<Type> stated, bool doubts_points)
    : place_("column " + quote(to_string(request.path))),
      required_(request.required),
      options_(&options),
      stated_(std::move(stated)),
      doubts_points_(doubts_points) {}

void TypeInferrer::sample(std::span<const Value> cells) {
  for (const Value& cell : cells) {
    if (!wants_sample()) return;
    observe(cell);
  }
}

void TypeInferrer::observe(const Value& cell) {
  ++rows_;
  if (cell.is_null()) return;
  const bool is_text = cell.kind() == Kind::kText;
  if (is_text && !keeps_text()) {
    if (means_no_number(cell.as_text())) return;
    if (is_placeholder(trim(cell.as_text()))) {
      ++placeholders_;
      return;
    }
  }
  if (values_++ == 0) {
    first_value_row_ = rows_ - 1;
    first_kind_ = cell.kind();
  }
  cells_.observe(cell);
  if (keeps_text()) {
    if (is_text && checks_spelling_) observe_kept_text(cell.as_text());
  } else if (required_ == RequiredType::kTime) {
    observe_time(cell);
  } else if (is_text) {
    observe_text(trim(cell.as_text()));
  } else {
    numbers_ += cell.is_number() ? 1 : 0;
    texts_ += cell.kind() == Kind::kBool && required_ == RequiredType::kNumber ? 1 : 0;
    text_numbers_.observe(cell);
  }
  if (values_ == 1 || required_ == RequiredType::kOrdered) began_with_number_ |= numbers_ > texts_;
}

void TypeInferrer::observe_kept_text(std::string_view text) {
  const std::string_view bare = trim(text);
  if (bare.size() != text.size() && first_padded_.empty()) first_padded_ = text;
  if (!lookalikes_.empty() || bare.empty() || means_null(bare)) return;
  if (is_digit(bare.back()) && is_ascii(bare)) return;
  const std::string gist =
      ascii_lower(nfc_normalized(bare.substr(0, bare.find_last_not_of('.') + 1)));
  const std::string& first = spellings_.try_emplace(gist, bare).first->second;
  if (first == bare) return;
  lookalikes_ = fmt::format("{} and {}, which count as different; {} can join them", quote(first),
                            quote(bare),
                            nfc_normalized(first) == nfc_normalized(bare)
                                ? "their accents are written in two ways, and nfc_normalize(...)"
                                : "lower(...) or replace(...)");
}

const SpellingGuess& TypeInferrer::times() const {
  static const SpellingGuess kNoTimes;
  return times_.empty() ? kNoTimes : times_[0];
}

void TypeInferrer::observe_spelling(std::string_view time) {
  times_.resize(1);
  times_[0].observe(time);
}

void TypeInferrer::observe_seconds(std::string_view time) {
  if (DateText date; scan_date(trim(time), date)) {
    time_digits_ = std::max(time_digits_, date.clock.fraction_digits);
    return;
  }
  // A date may have points too, but they stand before the clock.
  const size_t clock = time.find(':');
  if (clock == std::string_view::npos && !parse_number(time)) return;
  const size_t point = time.find_first_of(".,", clock == std::string_view::npos ? 0 : clock);
  if (point == std::string_view::npos) return;
  std::string_view fraction = time.substr(point + 1);
  fraction = fraction.substr(0, fraction.find_first_not_of("0123456789"));
  time_digits_ = std::max(time_digits_, static_cast<int>(fraction.size()));
}

Type TypeInferrer::instant_type(Evidence evidence) const {
  const TimeSpelling spelling = time_spelling(Evidence::kSoFar);
  if (const TimeScale* scale = time_scale_called(spelling.pattern)) {
    return instant_with_digits(fraction_digits(std::min(scale->unit, kMillisecond)));
  }
  const std::optional<Nanos> unit = spelling.epoch_unit;
  // One row of live input may happen to fall on a whole second.
  const int least = evidence == Evidence::kSoFar && !unit ? fraction_digits(kMillisecond) : 0;
  const int digits = time_digits_ + (unit ? fraction_digits(*unit) : 0);
  return instant_with_digits(std::clamp(digits, least, fraction_digits(1)));
}

void TypeInferrer::observe_time(const Value& cell) {
  std::optional<Instant> sure;
  if (cell.kind() == Kind::kTime) {
    sure = cell.as_time();
  } else if (cell.is_number() || cell.kind() == Kind::kText) {
    const std::string text = to_text(cell);
    ++(cell.is_number() || parse_number(trim(text)) ? numbers_ : texts_);
    observe_seconds(text);
    observe_spelling(text);
    sure = time_in_stated_pattern(text);
  }
  sure_times_ += sure ? 1 : 0;
  has_time_of_day_ |= sure && time_of_day(options_->zone.to_local(*sure)) != 0;
}

bool TypeInferrer::observe_number(std::string_view text) {
  // Live input cannot wait to see whether 09 is followed by 10, and the two must be comparable.
  const bool takes_codes = required_ == RequiredType::kOrdered && options_->infers_as_rows_come;
  // INF alone is no sign of numbers, since it is also a level in logs.
  if (!marks_.observe(text) && (!infinity_of(text) || (text == "INF" && numbers_ == 0)))
    return false;
  if (passes_values_on() ? is_code(text) : !takes_codes && has_leading_zero(text)) return false;
  ++numbers_;
  Arena arena;
  text_numbers_.observe(parse_number(text, arena).value_or(Value::of_float(0)));
  observe_fraction(text);
  return true;
}

void TypeInferrer::observe_text(std::string_view text) {
  if (!keeps_numeric_text_ && observe_number(text)) return;
  const bool takes_money =
      required_ == RequiredType::kOrdered || required_ == RequiredType::kNumber;
  const std::string_view sign = takes_money ? currency_of(text) : std::string_view();
  if (!sign.empty() && (currency_.empty() || sign == currency_) &&
      observe_number(without_currency(text, sign))) {
    currency_ = sign;
    return;
  }
  ++texts_;
  has_versions_ |= is_version(text);
  if (takes_timestamps_ && dates_ + 1 == values_ && is_iso_timestamp(text)) {
    ++dates_;
    observe_seconds(text);
  }
  if (!takes_money) return;
  const DateShape shape = date_shape(text);
  const bool fits_pattern = shape != DateShape::kSortsAsText && time_in_stated_pattern(text);
  if (shape == DateShape::kNoDate && !fits_pattern) {
    amounts_ += is_amount(text) ? 1 : 0;
    if (const size_t digits = leading_clock_digits(text)) {
      has_unordered_clocks_ |= !is_digit(text.back()) || (clocks_ > 0 && digits != clock_digits_);
      clock_digits_ = digits;
      ++clocks_;
    }
    return;
  }
  ++dates_;
  observe_seconds(text);
  iso_dates_ += shape == DateShape::kSortsAsText ? 1 : 0;
  sure_times_ += fits_pattern ? 1 : 0;
  observe_spelling(text);
}

void TypeInferrer::observe_fraction(std::string_view number) {
  std::string_view fraction = fraction_of(number, '.');
  if (fraction.empty()) fraction = fraction_of(number, ',');
  if (fraction.empty()) return;
  if (first_fraction_digits_ == 0) {
    first_fraction_digits_ = fraction.size();
    first_has_needless_zero_ = has_needless_zero(fraction);
  }
  has_needless_zeros_ |= has_needless_zero(fraction);
  fraction_digits_vary_ |= fraction.size() != first_fraction_digits_;
}

std::optional<Instant> TypeInferrer::time_in_stated_pattern(std::string_view text) const {
  const std::optional<TimeSpelling>& spelling = options_->time_spelling;
  if (!spelling || spelling->pattern.empty()) return std::nullopt;
  TimeParser parser(*spelling, options_->zone);
  parser.assume_year(kAnyLeapYear);
  Instant time = 0;
  return parser.parse(text, time) ? std::optional(time) : std::nullopt;
}

bool TypeInferrer::reads_numbers(ColumnStyle::Content content) const {
  if (keeps_text() || required_ == RequiredType::kTime || required_ == RequiredType::kBool)
    return false;
  return required_ == RequiredType::kNumber || content == ColumnStyle::Content::kNumbers;
}

bool TypeInferrer::reads_times(ColumnStyle::Content content) const {
  return required_ == RequiredType::kTime || content == ColumnStyle::Content::kTimes;
}

bool TypeInferrer::guesses_times() const {
  if (required_ == RequiredType::kTime) return !options_->time_spelling;
  return !passes_values_on() && sure_times_ == 0 &&
         content(Evidence::kSoFar) == ColumnStyle::Content::kTimes;
}

bool TypeInferrer::needs_a_value() const {
  if (required_ == RequiredType::kNumber || required_ == RequiredType::kTime ||
      required_ == RequiredType::kBool)
    return false;
  return !stated_ || (stated_->is(TypeId::kText) && !keeps_text());
}

bool TypeInferrer::has_torn_times() const {
  return guesses_times() &&
         (times().is_torn() || (options_->infers_as_rows_come && times().could_be_year_first()));
}

bool TypeInferrer::wants_sample() const {
  if (rows_ < kSampleRows) return true;
  if (needs_a_value() && rows_ < (values_ == 0 ? kMostEmptyRows : first_value_row_ + kSampleRows)) {
    return true;
  }
  return has_torn_times();
}

bool TypeInferrer::has_open_spelling() const {
  return has_torn_times() || (reads_numbers(content(Evidence::kSoFar)) && !options_->decimal_mark &&
                              marks_.is_ambiguous(doubts_points_));
}

void TypeInferrer::take_spelling_from(const TypeInferrer& ahead) {
  marks_ = ahead.marks_;
  times_ = ahead.times_;
}

bool TypeInferrer::is_ambiguous() const {
  return has_open_spelling() ||
         (required_ == RequiredType::kOrdered && values_ + placeholders_ > 0 &&
          content(Evidence::kSoFar) == ColumnStyle::Content::kOpen);
}

bool TypeInferrer::is_settled() const {
  if (required_ == RequiredType::kBool || (required_ == RequiredType::kTime && !guesses_times()))
    return true;
  if (rows_ < kSampleRows) return false;
  if (keeps_text()) return required_ == RequiredType::kVerbatim || values_ > 0 || stated_;
  return values_ >= kSettlingValues && !is_ambiguous() && !lacks_time_spelling();
}

bool TypeInferrer::holds_numbers() const {
  if (!options_->infers_as_rows_come) return numbers_ >= texts_;
  // The choice must not change, or a value seen both before and after the change would count twice.
  if (required_ == RequiredType::kDistinct) return began_with_number_;
  return numbers_ + (began_with_number_ ? kNumbersLead : 0) >= texts_;
}

bool TypeInferrer::holds_versions() const {
  if (options_->infers_as_rows_come || !has_needless_zeros_) return false;
  // Programs print numbers either in their shortest form or with a fixed number of decimals, so 2.9
  // beside 2.10 suggests versions.
  return required_ == RequiredType::kDistinct ? fraction_digits_vary_
                                              : required_ == RequiredType::kAny && has_versions_;
}

ColumnStyle::Content TypeInferrer::content(Evidence evidence) const {
  using enum ColumnStyle::Content;
  if (required_ == RequiredType::kTime) {
    // The parser refuses other ambiguous values one by one, but not those that may be year-first.
    const bool is_open =
        evidence == Evidence::kSoFar && guesses_times() && times().could_be_year_first();
    return is_open ? kOpen : kTimes;
  }
  // Live input keeps to the choice that its first value made, or a key would have two forms.
  if (takes_timestamps_ && dates_ > 0 && (dates_ == values_ || options_->infers_as_rows_come))
    return kTimes;
  if (keeps_numeric_text_) return kText;
  if (values_ == 0 && evidence == Evidence::kAll && placeholders_ > 0) return kText;
  if (values_ == 0)
    return evidence == Evidence::kSoFar && required_ == RequiredType::kOrdered ? kOpen : kNumbers;
  // A tie between words and numbers decides nothing, so wait for the next value where that is
  // possible.
  if (required_ == RequiredType::kOrdered && evidence == Evidence::kSoFar &&
      options_->infers_as_rows_come && !options_->rejects_ambiguous_values && !began_with_number_ &&
      numbers_ > 0 && numbers_ == texts_) {
    return kOpen;
  }
  // + and - accept times, which must then be no bad rows for a comparison of the same column.
  if (required_ == RequiredType::kNumber && evidence != Evidence::kSoFar && 2 * dates_ > values_)
    return kTimes;
  if (holds_numbers() && !holds_versions()) return kNumbers;
  if (required_ == RequiredType::kOrdered && 2 * dates_ > texts_ && iso_dates_ < dates_)
    return kTimes;
  if (required_ != RequiredType::kOrdered) return kText;
  if (2 * amounts_ > texts_) return kAmounts;
  if (2 * clocks_ > texts_ && has_unordered_clocks_ && !options_->infers_as_rows_come)
    return kClocks;
  // Once a number or a date has been compared as text, no later row can put that right.
  const uint64_t others = numbers_ + dates_ - iso_dates_;
  const uint64_t words = numbers_ + texts_ - others;
  return evidence == Evidence::kSoFar && options_->infers_as_rows_come && others > 0 &&
                 words < others + kNumbersLead
             ? kOpen
             : kText;
}

TimeSpelling TypeInferrer::time_spelling(Evidence evidence) const {
  if (passes_values_on()) return {};
  if (!guesses_times()) return options_->time_spelling.value_or(TimeSpelling{});
  // A time format would not help other columns, so their ambiguous cells are refused one by one.
  if (evidence == Evidence::kSoFar || required_ != RequiredType::kTime)
    return times().best_so_far();
  return times().decide(place_);
}

NumberStyle TypeInferrer::number_style(Evidence evidence) const {
  if (options_->decimal_mark) return {*options_->decimal_mark, true, true};
  if (evidence == Evidence::kSoFar && marks_.is_ambiguous(doubts_points_)) {
    return {.is_sure_of_points = !doubts_points_};
  }
  return marks_.decide(place_, doubts_points_);
}

ColumnStyle TypeInferrer::style(Evidence evidence) const {
  ColumnStyle style{.content = content(evidence), .currency = currency_};
  if (reads_times(style.content)) style.times = time_spelling(evidence);
  if (reads_numbers(style.content)) style.numbers = number_style(evidence);
  style.has_points = style.numbers.takes_plain_numbers() &&
                     (marks_.has_decimal_points() || marks_.has_ambiguous_points());
  if (required_ == RequiredType::kKey) {
    const bool stays_empty = values_ == 0 && evidence != Evidence::kSoFar && !stated_;
    style.key_kind = stays_empty ? Kind::kText : first_kind_;
  }
  // In JSON, a column that is ordered as text may also hold numbers.
  const bool orders_text =
      style.content == ColumnStyle::Content::kText || style.content == ColumnStyle::Content::kOpen;
  if (required_ == RequiredType::kOrdered && orders_text && texts_ > 0)
    style.key_kind = Kind::kText;
  if (required_ == RequiredType::kDistinct) {
    const bool is_padded =
        options_->infers_as_rows_come ? first_has_needless_zero_ : has_needless_zeros_;
    style.fraction_digits = is_padded ? first_fraction_digits_ : 0;
  }
  return style;
}

ColumnStyle TypeInferrer::style_after(const ColumnStyle& earlier, Evidence evidence) const {
  using enum ColumnStyle::Content;
  ColumnStyle next = style(evidence);
  const bool has_given_words = required_ == RequiredType::kOrdered &&
                               earlier.key_kind == Kind::kText &&
                               (earlier.content == kText || earlier.content == kOpen);
  if (!has_given_words || (next.content != kNumbers && next.content != kTimes)) return next;
  if (!options_->skips_bad_rows) return {.content = kOpen, .key_kind = Kind::kText};
  const std::string_view noun = next.content == kNumbers ? "number" : "time";
  options_->notify(Phrase(
      "{} has both words and {}s, and a word loses to any {}; if it is text, declare that with {}",
      place_, noun, noun, opt::kTypes));
  return next;
}

Type TypeInferrer::type(Evidence evidence) const {
  const Type type = general_type(evidence);
  return type == Type::instant() && !(stated_ && stated_->is(TypeId::kDate))
             ? instant_type(evidence)
             : type;
}

Type TypeInferrer::type_after_scan(CellTypes all) const {
  // The sample may also have rows of inputs that could not be scanned.
  all.merge(cells_);
  const Type found = all.type(true);
  return stated_ || found.is(TypeId::kNull) ? type(Evidence::kSample) : found;
}

Type TypeInferrer::general_type(Evidence evidence) const {
  if (stated_ && !stated_->is(TypeId::kText)) return type_for_use(*stated_, required_);
  if (required_ == RequiredType::kTime || required_ == RequiredType::kBool)
    return type_for_use(Type::text(), required_);
  const bool is_final = evidence != Evidence::kSoFar;
  if (required_ == RequiredType::kNumber) {
    if (content(evidence) == ColumnStyle::Content::kTimes) return Type::instant();
    const Type seen = text_numbers_.type(false);
    return seen.is_numeric() ? seen : Type::number();
  }
  if (keeps_text() && stated_) return *stated_;
  if (values_ == 0) return evidence == Evidence::kAll ? Type::text() : Type::mixed();
  if (keeps_text()) return cells_.type(is_final || required_ == RequiredType::kKey);
  // A column of SQL whose sample has only integers is one of integers, and not of any numbers.
  if ((takes_timestamps_ || keeps_numeric_text_) && is_final && texts_ + placeholders_ == 0 &&
      text_numbers_.type(true).is(TypeId::kInteger)) {
    return text_numbers_.type(true);
  }
  switch (style(evidence).content) {
    case ColumnStyle::Content::kTimes: return Type::instant();
    case ColumnStyle::Content::kNumbers: {
      // Text among numbers makes a bad row where they are put in order, and is kept elsewhere.
      const bool keeps_texts = required_ != RequiredType::kOrdered && texts_ + placeholders_ > 0;
      return keeps_texts ? Type::mixed() : text_numbers_.type(false);
    }
    default:
      if (required_ != RequiredType::kOrdered || texts_ == 0) return cells_.type(false);
      // A first word may be a stray one among numbers.
      return !is_final && dates_ == 0 ? Type::mixed() : Type::text();
  }
}

void TypeInferrer::tell_of(const ColumnStyle& chosen) const {
  const Notify& notify = options_->notify;
  if (!first_padded_.empty()) {
    notify(fmt::format("{} has text such as {}, whose outer spaces count; trim(...) drops them",
                       place_, quote(first_padded_)));
  }
  if (!lookalikes_.empty()) notify(fmt::format("{} has both {}", place_, lookalikes_));
  if (chosen.numbers.decimal_mark == ',' && !options_->decimal_mark) {
    notify(Phrase("{} is read with decimal commas; if that is wrong, give {}", place_,
                  opt::kDecimal.with("point")));
  }
  std::optional<std::string> choice = describe_choice(chosen.times);
  if (!choice && times().assumes_day_first()) choice = "day-first dates";
  if (choice && guesses_times() && chosen.content == ColumnStyle::Content::kTimes) {
    notify(Phrase("{} is read as {}; if that is wrong, {}", place_, *choice,
                  required_ == RequiredType::kTime
                      ? Phrase("give {}", opt::kTimeFormat)
                      : "read it with strptime(x, pattern) or text(x)"));
  }
}

bool TypeInferrer::lacks_time_spelling() const {
  if (required_ != RequiredType::kTime) return false;
  const bool is_read = times().has_plain_dates() || sure_times_ > 0 ||
                       (describe_choice(times().best_so_far()) && !has_torn_times());
  return guesses_times() && !is_read;
}

}  // namespace windrow
