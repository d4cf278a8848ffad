#pragma once

#include "base/saved.h"
#include "io/format/number_style.h"
#include "time/time_parser.h"

namespace windrow {

/// How the cells of one column are read, for one use of it.
struct ColumnStyle {
  /// What the column's text represents, where its use does not decide that. Checkpoints store these
  /// numeric values.
  enum class Content : uint8_t {
    kText,
    kNumbers,
    kTimes,
    kAmounts,  ///< Numbers with units, which cannot be put in order.
    kOpen,     ///< Still undecided, so a cell whose reading depends on it is bad.
    kClocks,   ///< Times of day such as 9:05 and 10:30, which do not sort as text.
  };

  Content content = Content::kNumbers;
  TimeSpelling times;
  NumberStyle numbers;
  /// The kind of a key column's first value. Later keys are converted to it where possible, so that
  /// 200 and "200" are one key. If it is kNull, keys stay as they are.
  Kind key_kind = Kind::kNull;
  /// Set for a column whose distinct values are compared. A fraction is then a number only if it
  /// has this many digits or, for 0, if it has no needless trailing zero. Any other stays text, so
  /// 2.10 is not 2.1.
  std::optional<size_t> fraction_digits;

  std::string currency;     ///< The one currency sign that its numbers may have, if any.
  bool has_points = false;  ///< True if a point in one of its numbers was read as a decimal mark.

  bool operator==(const ColumnStyle&) const = default;

  static void fields(const ColumnStyle& self, Saver& saver) {
    first_fields(self, saver);
    saver(self.key_kind, self.fraction_digits, self.currency, self.has_points);
  }
  static void fields(ColumnStyle& self, Loader& loader) {
    first_fields(self, loader);
    self.has_points = true;  // Format 1 does not say.
    if (loader.format() >= 2)
      loader(self.key_kind, self.fraction_digits, self.currency, self.has_points);
  }

 private:
  static void first_fields(auto& self, auto& archive) {
    archive(self.content, self.times.epoch_unit, self.times.date_order, self.times.pattern,
            self.times.unit_is_guessed, self.numbers.decimal_mark, self.numbers.is_sure_of_points,
            self.numbers.is_sure_of_commas);
  }
};

}  // namespace windrow
