#include "io/format/csv_sample.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "io/format/number_style.h"
#include "io/format/record_buffer.h"
#include "io/format/text_shapes.h"
#include "table/value_text.h"
#include "time/date_text.h"
#include "time/epoch_text.h"

namespace windrow {
namespace {

constexpr size_t kMostUnitRows = 2;

bool is_filled(std::string_view cell) { return !trim(cell).empty(); }

bool is_time(std::string_view cell) {
  cell = trim(cell);
  if (const auto number = EpochCount::parse(cell)) return number->plausible_unit() != nullptr;
  DateText unused;
  return scan_date(cell, unused);
}

/// True for a line that is a comment above a table, whatever else it holds.
bool is_remark_line(std::string_view text) {
  return text.starts_with("# ") || text.starts_with("##");
}

bool is_name(std::string_view cell) { return cell_kind(cell) == CellKind::kName; }

/// True for `[K]`, `l/s`, `%`, `kWh`, and for what stands under the name of a column of times.
bool is_unit(std::string_view cell) {
  static constexpr std::string_view kWords =
      " ms us ns sec min mm cm km ft mg kg lb ml mv volts ma amps kw mw wh kwh mwh nm pa hpa "
      "kpa mbar bar psi hz khz rpm db dbm ppm ppb lux mph knots m3 meters seconds percent celsius "
      "kelvin kb mb gb bytes eur usd utc ts rn ";
  constexpr std::string_view kLetters = "smghlACFJKNVW";
  static constexpr std::string_view kParts[] = {"/",      "%",      "\u00B0", "\u00B5",
                                                "\u00B2", "\u00B3", "yyyy",   "hh:mm"};
  const std::string word = ascii_lower(trim(cell));
  if (!is_name(word) || word.starts_with('#')) return false;
  if (!word.empty() && currency_of(word) == word) return true;
  if (word.size() == 1 && kLetters.find(trim(cell)) != std::string_view::npos) return true;
  return (word.starts_with('[') && word.ends_with(']')) ||
         (word.starts_with('(') && word.ends_with(')')) || word.starts_with("deg") ||
         kWords.find(" " + word + " ") != std::string_view::npos ||
         std::ranges::any_of(kParts, [&](auto part) {
           return word.find(part) != std::string::npos && (part != "/" || !is_digit(word[0]));
         });
}

/// True for a piece of the line that psql, sqlcmd and Markdown draw under a header.
bool is_rule(std::string_view cell) {
  cell = trim(cell);
  return cell.empty() || (cell.size() > 2 && cell.find_first_not_of("-+=:") == cell.npos);
}

/// True if the cell has a clock with seconds anywhere in it, which no column's name has.
bool holds_clock(std::string_view cell) {
  for (size_t at = 1; at + 5 < cell.size(); ++at) {
    if (cell[at] == ':' && cell[at + 3] == ':' && is_digit(cell[at - 1]) &&
        is_digit(cell[at + 1]) && is_digit(cell[at + 4]))
      return true;
  }
  return false;
}

size_t count_cells(const CsvRecord& record, bool (*is_counted)(std::string_view)) {
  return std::ranges::count_if(record.cells, is_counted);
}

/// True if the row is as wide as the header, ignoring trailing delimiters on either.
bool fits_under(const CsvRecord& header, const CsvRecord& row) {
  return row.cells.size() >= used_width(header) && used_width(row) <= header.cells.size();
}

}  // namespace

CsvRecord record_of(std::string_view text, size_t start, const RecordSplit& split, CsvMarks marks) {
  CsvRecord record{.start = start,
                   .end = start + split.cell_ends.back() + 1,
                   .starts_with_quote = marks.is_quote(text[start]),
                   .has_stray_quote = split.verdict >= RecordSplit::Verdict::kStray};
  Arena arena;
  size_t spaced = 0;
  size_t bare = 0;
  size_t from = 0;
  record.cells.reserve(split.cell_ends.size());
  for (const uint32_t end : split.cell_ends) {
    std::string_view cell = text.substr(start + from, end - from);
    while (end == split.cell_ends.back() && cell.ends_with('\r')) cell.remove_suffix(1);
    if (from > 0 && !cell.empty() && cell[0] != marks.quote) ++(cell[0] == ' ' ? spaced : bare);
    clean_cell(cell, marks, false, arena);
    record.cells.emplace_back(cell);
    from = end + 1;
  }
  record.is_padded = spaced > 0 && bare == 0;
  return record;
}

CellKind cell_kind(std::string_view cell) {
  if (is_time(cell)) return CellKind::kTime;
  if (NumberStyleGuess().observe(cell)) return CellKind::kNumber;
  return means_null(cell) ? CellKind::kNull : CellKind::kName;
}

bool is_comment(const std::vector<std::string>& cells) {
  // A spreadsheet writes #N/A, #REF! or ##### where it has no value to show.
  const bool is_missing_value =
      cells.size() > 1 && (means_null(cells[0]) || is_placeholder(cells[0]));
  return cells[0].starts_with('#') && !is_missing_value && std::ranges::none_of(cells, is_value);
}

size_t used_width(const CsvRecord& record) {
  return record.cells.rend() - std::find_if(record.cells.rbegin(), record.cells.rend(), is_filled);
}

CsvSample::CsvSample(std::string_view text, bool is_all, CsvMarks marks, const ReadOptions& options)
    : marks_(marks) {
  read_records(text, is_all, options);
  if (options.may_have_titles()) title_count_ = count_titles();
}

void CsvSample::read_records(std::string_view text, bool is_all, const ReadOptions& options) {
  std::vector<CsvRecord> comments;  // The comments above all other records.
  for (size_t start = 0; records_.size() < kMostRecords;) {
    const std::string_view rest = text.substr(start);
    const size_t line_end = rest.find(marks_.line_end);
    if (line_end == std::string_view::npos) break;
    const bool is_at_top = records_.empty() && !options.skip_lines;
    const bool is_remark = is_remark_line(rest);
    const size_t above = records_.empty() ? 0 : records_.back().cells.size();
    // A quote in a remark opens nothing.
    const RecordSplit split = split_record(is_remark ? rest.substr(0, line_end + 1) : rest, marks_,
                                           above > 1 ? above : 0, is_all || is_remark);
    // Reading a followed file continues past an unclosed quote, so the sample cannot wait for it to
    // close.
    if (!split.is_decided() && (!options.is_followed || records_.empty() ||
                                rest.find(marks_.line_end, line_end + 1) == rest.npos)) {
      break;
    }
    CsvRecord record = record_of(text, start, split, marks_);
    start = record.end;
    if (is_at_top && (is_remark || (!options.says_no_header() && is_comment(record.cells)))) {
      comments.push_back(std::move(record));
    } else if (used_width(record) > 0 && !(!records_.empty() && (is_remark || !comments.empty()) &&
                                           is_comment(record.cells))) {
      records_.push_back(std::move(record));
    }
  }
  if (records_.empty() && (is_all || text.size() >= RecordBuffer::kHeadBytes)) {
    // With no table below them, these are not comments, but rows that all begin with `#`.
    std::erase_if(comments,
                  [&](const auto& one) { return is_remark_line(text.substr(one.start)); });
    comments.resize(std::min(comments.size(), kMostRecords));
    records_.swap(comments);
  }
  has_comments_ = !comments.empty();
  if (!has_comments_ || records_.empty() || options.says_no_header()) return;
  // The last comment is the header if the table has no other, as NumPy writes it.
  CsvRecord& last = comments.back();
  const bool is_all_words = records_.size() > 1 && !has_row_of_values();
  if (fits_under(last, records_[0]) && count_cells(last, is_value) == 0 &&
      (lacks_header() || (is_all_words && !last.cells[0].starts_with("# ")))) {
    has_comments_ = comments.size() > 1;
    records_.insert(records_.begin(), std::move(last));
  }
}

size_t CsvSample::unit_count() const {
  const auto under = std::span(records_).subspan(title_count_ + 1);
  const auto row = std::ranges::find_if(
      under, [](const CsvRecord& record) { return count_cells(record, is_value) > 0; });
  const auto count = static_cast<size_t>(row - under.begin());
  if (row == under.end() || count == 0 || count > kMostUnitRows) return 0;
  if (std::ranges::all_of(under[0].cells, is_rule)) return 1;
  size_t units = 0;
  size_t words = 0;
  for (size_t i = 0; i < std::min(under[0].cells.size(), row->cells.size()); ++i) {
    const std::string& cell = under[0].cells[i];
    if (is_value(row->cells[i]) && is_name(cell) && !means_no_number(cell))
      ++(is_unit(cell) ? units : words);
  }
  if (units == 0 || units < words) return 0;
  // Data loggers add a row that says how each value was sampled. Its cell in the time column is
  // empty.
  return count > 1 && !is_filled(under[1].cells[0]) ? 2 : 1;
}

/// True if a row with a number or time follows the record, perhaps after rows of units.
bool CsvSample::has_values_under(size_t record) const {
  for (size_t row = record + 1; row < std::min(record + kMostUnitRows + 2, records_.size());
       ++row) {
    if (!fits_under(records_[record], records_[row])) return false;
    if (count_cells(records_[row], is_value) > 0) return true;
  }
  return false;
}

/// True for a row of names over a column of dates, in which no record above it has a value.
bool CsvSample::begins_table_of_times(size_t record) const {
  const CsvRecord& names = records_[record];
  if (record == 0 || names.cells.size() < 2 || count_cells(names, is_name) < names.cells.size() ||
      !has_values_under(record)) {
    return false;
  }
  const CsvRecord& above = records_[record - 1];
  const bool is_set_off = above.end != names.start;
  if (!is_set_off && (2 * count_cells(names, is_unit) >= names.cells.size() ||
                      (fits_under(above, names) && count_cells(above, is_value) == 0))) {
    return false;
  }
  const CsvRecord* row = &names;
  while (count_cells(*row, is_value) == 0) ++row;
  for (size_t i = 0; i < names.cells.size(); ++i) {
    const auto has_value = [&](const CsvRecord& note) {
      return i < note.cells.size() && (is_set_off ? is_time : is_value)(note.cells[i]);
    };
    if (is_time(row->cells[i]) && !NumberStyleGuess().observe(row->cells[i]) &&
        std::ranges::none_of(std::span(records_).first(record), has_value)) {
      return true;
    }
  }
  return false;
}

/// Lines count as titles only above a likely header: a record of names alone, with values under it,
/// that has more filled cells than any of them or begins a table of times. So no row of a table is
/// mistaken for a title.
size_t CsvSample::count_titles() const {
  size_t header = 0;
  size_t fullest = 0;
  bool is_under_values = false;
  for (size_t i = 0; i < records_.size(); ++i) {
    const CsvRecord& record = records_[i];
    const size_t filled = count_cells(record, is_filled);
    // A note starts with its label, but one row of values may describe the table below a gap.
    if (filled > 1 && is_value(record.cells[0]) && std::exchange(is_under_values, true)) break;
    if (is_under_values) {
      if (i > 0 && records_[i - 1].end != record.start && header == 0 &&
          is_name(records_[0].cells[0]) && begins_table_of_times(i))
        return i;
      continue;
    }
    if ((filled > fullest && count_cells(record, is_name) == filled && has_values_under(i)) ||
        begins_table_of_times(i)) {
      header = i;
    }
    // The column of a data frame's index has no name.
    const bool lacks_only_first = filled + 1 == used_width(record) && !is_filled(record.cells[0]);
    fullest = std::max(fullest, filled + (lacks_only_first ? 1 : 0));
  }
  return header;
}

bool CsvSample::has_row_of_values() const { return has_values_under(title_count_); }

bool CsvSample::ends_with_data(bool any_number_is_a_time) const {
  const std::vector<std::string>& cells = records_.back().cells;
  return std::ranges::any_of(cells, is_time) || (cells.size() > 1 && is_value(cells[0])) ||
         (any_number_is_a_time && std::ranges::any_of(cells, is_value));
}

bool CsvSample::lacks_header() const {
  const CsvRecord& first = records_[title_count_];
  if (title_count_ + 1 == records_.size()) {
    return count_cells(first, is_name) == 0 || std::ranges::any_of(first.cells, is_time);
  }
  const CsvRecord& second = records_[title_count_ + 1];
  bool has_name_over_value = false;
  bool has_value_over_value = false;
  for (size_t i = 0; i < std::min(first.cells.size(), second.cells.size()); ++i) {
    if (is_time(first.cells[i]) && is_time(second.cells[i])) return true;
    if (holds_clock(first.cells[i]) && holds_clock(second.cells[i])) return true;
    if (!is_value(second.cells[i])) continue;
    has_name_over_value |= is_name(first.cells[i]);
    has_value_over_value |= is_value(first.cells[i]);
  }
  return has_value_over_value && !has_name_over_value;
}

bool CsvSample::is_better_than(const CsvSample& other) const {
  const auto score = [](const CsvSample& sample) {
    size_t rows = 0;
    size_t values = 0;
    const auto table = std::span(sample.records_).subspan(sample.title_count_);
    const size_t width = table.empty() ? 0 : table[0].cells.size();
    for (size_t row = 1; width > 1 && row < table.size(); ++row) {
      if (!fits_under(table[0], table[row])) continue;
      ++rows;
      values += count_cells(table[row], is_value);
    }
    return std::tuple(rows, values, width);
  };
  return score(*this) > score(other);
}

bool CsvSample::doubts_points() const {
  NumberStyleGuess numbers;
  for (const CsvRecord& record : std::span(records_).subspan(title_count_)) {
    for (const std::string& cell : record.cells) numbers.observe(cell);
  }
  // Spreadsheets separate cells with semicolons where the comma is the decimal mark.
  return (numbers.has_decimal_commas() && marks_.delimiter != ',') ||
         (!numbers.has_decimal_points() &&
          (numbers.has_decimal_commas() || marks_.delimiter == ';'));
}

}  // namespace windrow
