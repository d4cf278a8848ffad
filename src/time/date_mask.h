#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "time/zone.h"

namespace windrow {

/// A pattern of Java's SimpleDateFormat, such as `yyyy/MM/dd HH:mm`: in English, and not lenient.
class DateMask {
 public:
  /// Throws a UsageError with cause and cure.
  explicit DateMask(std::string_view mask);

  void append(std::string& out, Instant time, const Zone& zone) const;

  /// As in Java, text after the mask's end is passed over, a repeated reading of the clock is the
  /// later one, and a year of two digits lies from 80 years before `now` to 20 years after.
  std::optional<Instant> parse(std::string_view text, const Zone& zone, Instant now) const;

  /// A run of one letter, or else one byte that stands for itself.
  struct Part {
    char letter;
    size_t count;  ///< 0 for a byte.

    bool is_number() const;
  };

 private:
  std::vector<Part> parts_;
};

}  // namespace windrow
