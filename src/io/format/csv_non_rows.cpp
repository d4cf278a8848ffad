#include "io/format/csv_non_rows.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "io/format/number_style.h"
#include "io/format/text_shapes.h"
#include "table/field.h"

namespace windrow {
namespace {

constexpr std::string_view kTotalLabels[] = {
    "total",  "totals",      "grand total",    "subtotal",  "sum",    "summe",
    "gesamt", "gesamtsumme", "gesamtergebnis", "insgesamt", "totale", "totaal",
    "totalt", "summa",       "suma",           "razem",     "celkem", "Итого",
    "Всего",  "合計",        "合计",           "总计",      "総計",   "합계"};

std::string_view first_filled(const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) {
    if (!trim(cell).empty()) return trim(cell);
  }
  return {};
}

bool is_total_label(std::string_view cell) {
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::any_of(kTotalLabels, [&](auto word) { return same_name(cell, word); });
}

/// True also for `Total (3 rows)`.
bool begins_with_total(std::string_view cell) {
  cell = trim(cell.substr(cell.starts_with('"') ? 1 : 0));
  return std::ranges::any_of(kTotalLabels, [&](auto word) {
    return equal_ignoring_case(cell.substr(0, word.size()), word) &&
           (cell.size() == word.size() || cell.substr(word.size()).find_first_of(" :\"") == 0);
  });
}

bool are_same_names(std::span<const std::string> a, std::span<const std::string> b) {
  for (size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
    if (!same_name(i < a.size() ? a[i] : "", i < b.size() ? b[i] : "")) return false;
  }
  return true;
}

std::optional<double> amount_in(const std::vector<std::string>& cells, size_t column, char mark) {
  if (column >= cells.size()) return std::nullopt;
  const std::string_view cell = trim(cells[column]);
  const auto number =
      NumberStyle{mark, true, true}.parse(without_currency(cell, currency_of(cell)));
  return number ? std::optional(number->as_number()) : std::nullopt;
}

}  // namespace

/// Every file has these, so they are worked out once.
const CsvNonRows& CsvNonRows::blanks_and_totals() {
  static const CsvNonRows kCommon = [] {
    CsvNonRows common;
    common.add_first_cell("");
    for (const std::string_view label : kTotalLabels) {
      for (const char* mark : {"", ":", " "}) common.add_first_cell(std::string(label) + mark);
    }
    return common;
  }();
  return kCommon;
}

CsvNonRows::CsvNonRows(const Top& top)
    : suspects_(blanks_and_totals().suspects_),
      header_(top.header),
      notes_(top.notes),
      has_comments_(top.has_comments),
      has_only_rows_(top.has_only_rows) {
  // A header in another order may begin with any name, but a very wide one would fill all slots.
  constexpr size_t kMostNames = 256;
  for (const std::string& name :
       std::span(top.header).first(std::min(top.header.size(), kMostNames))) {
    add_first_cell(name);
  }
  for (const std::vector<std::string>& note : notes_) {
    add_first_cell(std::string(first_filled(note)));
    add_first_cell(note[0]);
  }
  rows_have_values_ = !top.rows.empty() && std::ranges::any_of(top.rows[0].cells, is_value);
  for (const CsvRecord& row : top.rows) first_rows_.push_back(row.cells);
  for (size_t i = 0; !top.rows.empty() && i < top.rows[0].cells.size() && !time_column_; ++i) {
    if (cell_kind(top.rows[0].cells[i]) == CellKind::kTime) time_column_ = i;
  }
}

void CsvNonRows::add_first_cell(const std::string& cell) {
  first_cells_.add(cell);
  may_begin_with_digit_ |= !cell.empty() && is_digit(cell[0]);
  for (const std::string& text : {cell, cell + '\r', '"' + cell + '"', '"' + cell + "\"\r"}) {
    const uint64_t hash =
        hash_of(load_up_to_8(text.data(), std::min<size_t>(text.size(), 8)), text.size());
    for (const int probe : {1, 2, 3}) suspects_[slot_of(hash, probe)] = true;
  }
}

bool CsvNonRows::may_begin_with(std::string_view cell) const {
  return cell.starts_with('#') || !first_cells_.find_alike(cell).empty() ||
         !blanks_and_totals().first_cells_.find_alike(cell).empty();
}

bool CsvNonRows::is_first_header(const std::vector<std::string>& cells) const {
  return are_same_names(cells, header_.names());
}

bool CsvNonRows::is_header(const std::vector<std::string>& cells) const {
  if (header_.names().empty()) return false;
  if (is_first_header(cells)) return true;
  // In a table of words alone, such a record may well be a row.
  if (!rows_have_values_) return false;
  size_t known = 0;
  size_t others = 0;
  bool has_gap = false;
  for (const std::string& cell : cells) {
    const bool is_known = !header_.find_alike(cell).empty();
    if (trim(cell).empty()) {
      has_gap |= !is_known;
      continue;
    }
    // A cell that holds a value marks a data row, and so does a missing cell before a filled one.
    if (has_gap || (!is_known && cell_kind(cell) != CellKind::kName)) return false;
    ++(is_known ? known : others);
  }
  return known > 1 && (known > others || known == header_.names().size());
}

void CsvNonRows::move_columns(std::span<const std::optional<size_t>> places, size_t width) {
  const auto moved = [&](const std::vector<std::string>& cells) {
    std::vector<std::string> result(width);
    for (size_t i = 0; i < std::min(cells.size(), places.size()); ++i) {
      if (const std::optional<size_t> place = places[i]) result[*place] = cells[i];
    }
    return result;
  };
  for (std::vector<std::string>& row : first_rows_) row = moved(row);
  for (size_t i = notes_.size(); i-- > 0;) {
    notes_.push_back(moved(notes_[i]));
    add_first_cell(std::string(first_filled(notes_.back())));
  }
  if (time_column_)
    time_column_ = *time_column_ < places.size() ? places[*time_column_] : std::nullopt;
}

CsvNonRows::Kind CsvNonRows::kind_of(const std::vector<std::string>& cells, bool fits) const {
  if (has_only_rows_) return Kind::kRow;
  const auto is_same = [&](const auto& note) { return are_same_names(cells, note); };
  if (is_header(cells) || std::ranges::any_of(notes_, is_same)) return Kind::kSkipped;
  // A row may begin with a hashtag, or with a name such as `# of calls`.
  const bool is_no_row = !fits || has_comments_ || (time_column_ && cells[0].starts_with("# "));
  if (is_no_row && is_comment(cells)) return Kind::kSkipped;
  if (!time_column_ || !is_total_label(first_filled(cells))) return Kind::kRow;
  const std::string_view time = *time_column_ < cells.size() ? trim(cells[*time_column_]) : "";
  return is_placeholder(time) || is_total_label(time) ? Kind::kTotal : Kind::kRow;
}

bool has_total_label(std::string_view line, char delimiter) {
  return std::ranges::any_of(split(line, delimiter), begins_with_total);
}

bool CsvNonRows::is_sum(const std::vector<std::string>& cells) const {
  const auto label = std::ranges::find_if(cells, begins_with_total);
  if (label == cells.end()) return false;
  std::span<const std::vector<std::string>> above = first_rows_;
  const bool are_all_rows_known = !above.empty() && above.back() == cells;
  if (are_all_rows_known) above = above.first(above.size() - 1);
  // If other rows have such a label, it is a key.
  const auto has_label = [](const auto& row) {
    return std::ranges::any_of(row, begins_with_total);
  };
  if (above.empty() || std::ranges::any_of(above, has_label)) return false;
  // Only the first rows of a long table are known, so the sum cannot be checked and other evidence
  // is needed.
  const bool lacks_time = time_column_ && (*time_column_ >= cells.size() ||
                                           cell_kind(cells[*time_column_]) != CellKind::kTime);
  const bool is_plain =
      is_total_label(first_filled(cells)) && 2 * above.size() > CsvSample::kMostRecords;
  if (!are_all_rows_known && !lacks_time && !is_plain) return false;
  for (size_t column = 0; column < cells.size(); ++column) {
    if (column == time_column_) continue;
    for (const char mark : {'.', ','}) {
      const std::optional<double> total = amount_in(cells, column, mark);
      if (!total || *total == 0) continue;
      double sum = 0;
      for (const auto& row : above) sum += amount_in(row, column, mark).value_or(0);
      constexpr double kRounding = 1e-3;
      if (are_all_rows_known ? std::abs(*total - sum) <= kRounding * std::abs(sum)
                             : sum != 0 && *total / sum >= 1) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace windrow
