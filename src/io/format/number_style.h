#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/phrase.h"
#include "table/value.h"

namespace windrow {

/// How a column writes decimal and thousands marks. The default is how programs write numbers.
struct NumberStyle {
  char decimal_mark = '.';
  // `1.234` and `1,234` each have two meanings. They are refused unless the column has shown which.
  bool is_sure_of_points = true;
  bool is_sure_of_commas = false;

  bool operator==(const NumberStyle&) const = default;

  /// True if every number that `parse_number` takes means the same here.
  bool takes_plain_numbers() const { return decimal_mark == '.' && is_sure_of_points; }

  /// Like `parse_number`, but also accepts outer spaces, a typographic minus, and thousands
  /// separated by spaces, apostrophes or the mark that is not the decimal one. Without an `arena`,
  /// a long decimal becomes a float.
  std::optional<Value> parse(std::string_view text, Arena* arena = nullptr) const;

  /// Cause and cure if `parse` refuses `text` though another style would take it.
  std::optional<Phrase> why_not(std::string_view text) const;
};

/// Works out a column's NumberStyle from its values.
class NumberStyleGuess {
 public:
  /// Returns false if `text` is not a number in any style.
  bool observe(std::string_view text);

  /// `doubts_points` is true if the point in `1.234` might be a thousands separator in this file.
  /// Throws a RunError that begins with `place` if the values are ambiguous.
  NumberStyle decide(std::string_view place, bool doubts_points) const;

  /// True if `decide` would throw.
  bool is_ambiguous(bool doubts_points) const {
    return with_point_ + with_comma_ == 0 &&
           (!open_comma_.empty() || (doubts_points && !open_point_.empty()));
  }

  bool has_decimal_points() const { return with_point_ > 0; }
  /// True if it has seen a value such as `1.234`.
  bool has_ambiguous_points() const { return !open_point_.empty(); }
  bool has_decimal_commas() const { return with_comma_ > 0; }

  static void fields(auto& self, auto& archive) {
    archive(self.with_point_, self.with_comma_, self.groups_by_points_, self.groups_by_commas_,
            self.open_point_, self.open_comma_);
  }

 private:
  // These count the values that are numbers only with the one decimal mark or the other.
  size_t with_point_ = 0;
  size_t with_comma_ = 0;
  bool groups_by_points_ = false;
  bool groups_by_commas_ = false;
  // The first ambiguous value like `1.234`, and the first like `1,234`.
  std::string open_point_;
  std::string open_comma_;
};

}  // namespace windrow
