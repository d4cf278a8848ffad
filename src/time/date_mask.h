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
  /// `S` counts milliseconds. Java's newer DateTimeFormatter, which Flink uses, reads it as the
  /// digits of a fraction instead.
  enum class LetterS { kMilliseconds, kFraction };

  /// Throws a UsageError with cause and cure.
  explicit DateMask(std::string_view mask, LetterS letter_s = LetterS::kMilliseconds);

  /// True if times within one second may be written differently.
  bool splits_seconds() const;
  /// True if the mask has an hour and no offset, so that a clock change can repeat its times.
  bool has_local_clock() const;

  void append(std::string& out, Instant time, const Zone& zone) const;

  /// As in Java, text after the end of the mask is ignored, an ambiguous local time means the later
  /// instant, and a two-digit year lies from 80 years before `now` to 20 years after.
  std::optional<Instant> parse(std::string_view text, const Zone& zone, Instant now) const;

  /// A run of one pattern letter, or one literal byte.
  struct Part {
    char letter;
    size_t count;  ///< 0 for a literal byte.

    bool is_number() const;
  };

 private:
  std::vector<Part> parts_;
};

}  // namespace windrow
