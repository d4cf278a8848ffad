#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/text.h"
#include "io/format/csv_sample.h"
#include "table/name_index.h"

namespace windrow {

/// Recognizes the records within a CSV table that are not rows: comments, totals, units, and
/// repeated headers, as in concatenated files.
class CsvNonRows {
 public:
  enum class Kind {
    kRow,
    kSkipped,
    kTotal,  ///< It is labelled as a total, and has no time where rows have one.
  };

  /// What was found at the top of the file.
  struct Top {
    std::vector<std::string> header;  ///< Empty if a data row could look just like the header.
    std::vector<std::vector<std::string>> notes;  ///< The cells of its titles and its units.
    std::span<const CsvRecord> rows;
    bool has_comments = false;
    bool has_only_rows = false;  ///< True if the user has stated the whole layout.
  };

  CsvNonRows() = default;
  explicit CsvNonRows(const Top& top);

  /// A quick test, false for nearly all rows. It is true for blank records too. `record` is padded.
  bool may_match(const char* record, size_t first_cell_size) const {
    if (is_digit(*record) && !may_begin_with_digit_) return false;
    const uint64_t hash = hash_of(load<uint64_t>(record), first_cell_size);
    return (suspects_[slot_of(hash, 1)] && suspects_[slot_of(hash, 2)] &&
            suspects_[slot_of(hash, 3)]) ||
           (static_cast<uint8_t>(*record) <= '#' && *record != '"') || *record == '\xEF';
  }
  /// A closer test, by the unquoted text of a record's first cell that is not empty.
  bool may_begin_with(std::string_view cell) const;
  bool has_only_rows() const { return has_only_rows_; }
  bool may_begin_with_digit() const { return may_begin_with_digit_; }
  /// `fits` says that the record is as wide as a row.
  Kind kind_of(const std::vector<std::string>& cells, bool fits) const;

  /// The cells of the first header. Empty if a data row could look just like it.
  const NameIndex& header() const { return header_; }
  bool is_first_header(const std::vector<std::string>& cells) const;
  /// Unlike `is_first_header`, this also accepts a header with other columns, or in another order.
  bool is_header(const std::vector<std::string>& cells) const;
  /// Adapts this to rows of `width` cells, in which the columns have the indexes `places`.
  void move_columns(std::span<const std::optional<size_t>> places, size_t width);

  /// True if the record is labelled as a total, and its numbers show that it sums up the rows.
  bool is_sum(const std::vector<std::string>& cells) const;

 private:
  static constexpr int kSlotBits = 12;

  /// A hash of a cell's first eight bytes that ignores their case.
  static uint64_t hash_of(uint64_t word, size_t size) {
    const uint64_t mask = size < 8 ? (uint64_t{1} << (8 * size)) - 1 : ~uint64_t{0};
    return ((word | repeat_byte(0x20)) & mask) * 0x9E3779B97F4A7C15;
  }
  static size_t slot_of(uint64_t hash, int probe) {
    return (hash >> (64 - probe * kSlotBits)) % (size_t{1} << kSlotBits);
  }
  static const CsvNonRows& blanks_and_totals();
  void add_first_cell(const std::string& cell);

  std::array<bool, size_t{1} << kSlotBits> suspects_{true};  ///< A Bloom filter of first cells.
  NameIndex first_cells_;
  NameIndex header_;
  std::vector<std::vector<std::string>> notes_;
  std::vector<std::vector<std::string>> first_rows_;
  std::optional<size_t> time_column_;
  bool has_comments_ = false;
  bool has_only_rows_ = false;
  bool rows_have_values_ = false;
  bool may_begin_with_digit_ = false;
};

/// True if a word such as `Total` or `Sum` begins some cell of this line.
bool has_total_label(std::string_view line, char delimiter);

}  // namespace windrow
