#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "table/value.h"
#include "time/time_writer.h"

namespace windrow {

/// What a column's values have been, as far as that decides its type.
class ColumnProfile {
 public:
  void observe(const Value& value);
  void merge(const ColumnProfile& other);

  /// The plainest type that holds every value exactly. Kinds that share no other become text.
  std::shared_ptr<arrow::DataType> type(const TimeStyle& times) const;

 private:
  static constexpr unsigned bit(Kind kind) { return 1U << static_cast<unsigned>(kind); }

  ColumnProfile& items();
  std::shared_ptr<arrow::DataType> time_type(const TimeStyle& times) const;

  unsigned kinds_ = 0;
  bool has_wide_integers_ = false;        ///< That no double holds exactly.
  bool has_binary_text_ = false;          ///< That is not UTF-8.
  Nanos time_unit_ = kSecond;             ///< The longest of which all times are multiples.
  std::unique_ptr<ColumnProfile> items_;  ///< Of all its lists.
};

}  // namespace windrow
