#pragma once

#include <string>
#include <vector>

#include "table/value.h"
#include "time/zone.h"

namespace windrow {

/// What a column's values have been, as far as that decides its type.
class ColumnProfile {
 public:
  enum class Shape { kNull, kBool, kInt, kFloat, kTime, kList, kText, kBinary };

  void observe(const Value& value);
  void merge(const ColumnProfile& other);

  /// The plainest that holds every value exactly. Kinds that share no other become text.
  Shape shape() const;

  /// The longest of which all times are multiples.
  Nanos time_unit() const { return time_unit_; }
  /// More programs read microseconds than nanoseconds.
  Nanos timestamp_unit() const { return time_unit_ >= kMicrosecond ? kMicrosecond : 1; }
  /// Of all its lists, if that is its shape.
  const ColumnProfile& items() const { return items_.front(); }

  static void fields(auto& self, auto& archive) {
    archive(self.kinds_, self.has_wide_integers_, self.has_binary_text_, self.time_unit_,
            self.items_);
  }

 private:
  static constexpr unsigned bit(Kind kind) { return 1U << static_cast<unsigned>(kind); }

  ColumnProfile& ensure_items();

  unsigned kinds_ = 0;
  bool has_wide_integers_ = false;  ///< That no double holds exactly.
  bool has_binary_text_ = false;    ///< That is not UTF-8.
  Nanos time_unit_ = kSecond;
  std::vector<ColumnProfile> items_;  ///< None or one.
};

/// Arrow knows IANA names and offsets. The system's own zone has neither.
std::string arrow_name(const Zone& zone);

}  // namespace windrow
