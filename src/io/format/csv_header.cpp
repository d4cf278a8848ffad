#include "io/format/csv_header.h"

#include <algorithm>
#include <set>

#include "base/option_ids.h"
#include "base/text.h"
#include "base/utf8.h"
#include "io/format/encoding.h"

namespace windrow {
namespace {

/// Returns the character that ends the first line, or nothing if that is not known yet.
std::optional<char> find_line_end(std::string_view head) {
  const size_t first = head.find_first_of("\r\n");
  const bool is_quoted = std::ranges::count(head.substr(0, first), '"') % 2 != 0;
  const size_t outside = is_quoted ? head.find_first_of("\r\n", head.find('"', first)) : first;
  const size_t end = outside == std::string_view::npos ? first : outside;
  const size_t after = head.find_first_not_of('\r', end);
  if (after == std::string_view::npos) return std::nullopt;
  return head[after] == '\n' ? '\n' : '\r';
}

class HeaderReader {
 public:
  HeaderReader(RecordBuffer& buffer, const ReadOptions& options)
      : buffer_(buffer), options_(options), delimiter_(options.delimiter) {
    if (!options.column_names.empty()) has_header_ = false;
    if (options.has_header) has_header_ = options.has_header;
  }

  CsvHeader read() {
    await_line_end();
    for (uint64_t i = 0; i < options_.skip_lines.value_or(0) && !first_line().empty(); ++i) {
      skip(first_line().size());
    }
    take_separator_line();

    const CsvSample sample = buffer_.is_live() ? best_sample(live_head(false)) : whole_sample();
    if (sample.records().empty()) return std::move(header_);
    if (sample.records()[sample.title_count()].has_stray_quote && has_header_ != false) {
      throw RunError("a quote opens in the header and never closes; close it, or give {}",
                     opt::kQuote.with("none"));
    }
    header_.dialect.marks = sample.marks();
    header_.doubts_points = sample.doubts_points();
    take_header(sample);
    return std::move(header_);
  }

  std::string_view await_first_row() {
    await_line_end();
    return live_head(true);
  }

 private:
  void await_line_end() {
    while (!find_line_end(buffer_.head()) && buffer_.extend_head()) continue;
    line_end_ =
        find_line_end(buffer_.head()).value_or(buffer_.head().ends_with('\r') ? '\r' : '\n');
  }

  std::string_view first_line() {
    while (buffer_.head().find(line_end_) == std::string_view::npos && buffer_.extend_head())
      continue;
    const size_t end = buffer_.head().find(line_end_);
    return buffer_.head().substr(0, end == std::string_view::npos ? end : end + 1);
  }

  /// The number of the line that contains this offset in the head.
  uint64_t line_at(size_t place) {
    return header_.line_count + 1 + std::ranges::count(buffer_.head().substr(0, place), line_end_);
  }

  void skip(size_t bytes) {
    header_.line_count = line_at(bytes) - 1;
    buffer_.skip(std::min(bytes, buffer_.head().size()));
  }

  /// Consumes Excel's `sep=;` line, if there is one.
  void take_separator_line() {
    std::string_view line = first_line();
    const size_t size = line.size();
    line = line.substr(0, line.find_first_of("\r\n"));
    if (line.size() == 7 && line.starts_with('"')) line = line.substr(1, 5);
    if (line.size() != 5 || !equal_ignoring_case(line.substr(0, 4), "sep=")) return;
    if (!delimiter_) delimiter_ = line[4];
    notes_.push_back({"sep="});
    skip(size);
  }

  CsvSample best_sample(std::string_view head) {
    const bool is_all = buffer_.head_is_all() && head.size() == buffer_.head().size();
    const std::string lines = std::string(head) + std::string(is_all ? 1 : 0, line_end_);
    const auto sample_with = [&](char delimiter) {
      const CsvMarks marks{.delimiter = delimiter,
                           .quote = options_.quote.value_or('"'),
                           .line_end = line_end_,
                           .escape = options_.escape.value_or(CsvMarks::kNone),
                           .guesses_quoting = !options_.quote && !options_.escape};
      return CsvSample(lines, is_all, marks, options_);
    };
    CsvSample best = sample_with(delimiter_.value_or(','));
    for (const char delimiter : std::string_view(delimiter_ ? "" : "\t;|")) {
      if (head.find(delimiter) == std::string_view::npos) continue;
      if (CsvSample sample = sample_with(delimiter); sample.is_better_than(best)) {
        best = std::move(sample);
      }
    }
    return best;
  }

  CsvSample whole_sample() {
    if (!buffer_.head_is_full()) buffer_.extend_head();
    CsvSample sample = best_sample(buffer_.head());
    while (sample.records().empty() && !buffer_.head_is_all() &&
           (buffer_.extend_head() || buffer_.head_is_all())) {
      sample = best_sample(buffer_.head());
    }
    return sample;
  }

  /// Returns the fewest lines that show the layout. Any others that have arrived must not affect
  /// it.
  std::string_view live_head(bool may_be_json) {
    bool has_record = false;
    // The steps grow, so that a cell of very many lines takes linear time.
    for (size_t count = 1;; count += 1 + count / 64) {
      const size_t limit = has_record ? RecordBuffer::kHeadBytes : SIZE_MAX;
      const auto end = await_lines(count, limit);
      const std::string_view head = buffer_.head().substr(0, end.value_or(limit));
      if (!end || (may_be_json && (head.starts_with('{') || head.find("\n{\"") < head.size())))
        return head;
      const CsvSample sample = best_sample(head);
      has_record = !sample.records().empty();
      if (has_record && (*end >= RecordBuffer::kHeadBytes || shows_layout(sample))) return head;
    }
  }

  /// Where the first `count` lines end. Nothing if the first `limit` bytes have fewer.
  std::optional<size_t> await_lines(size_t count, size_t limit) {
    do {
      const std::string_view head = buffer_.head().substr(0, limit);
      size_t lines = 0;
      for (size_t end = 0; (end = head.find(line_end_, end) + 1) > 0;) {
        if (++lines == count) return end;
      }
    } while (buffer_.head().size() < limit && buffer_.extend_head());
    return std::nullopt;
  }

  bool shows_layout(const CsvSample& sample) const {
    const std::vector<CsvRecord>& records = sample.records();
    if (records.size() >= CsvSample::kMostRecords) return true;
    const std::optional<TimeSpelling>& spelling = options_.time_spelling;
    if (options_.needs_event_times && options_.may_have_titles() &&
        (!spelling || spelling->pattern.empty())) {
      return records.size() > 1 && sample.ends_with_data(spelling.has_value());
    }
    if (records.size() == 1) return has_header_ == false || sample.lacks_header();
    // A fuller record may be the header, and what is above it a title.
    if (records.size() > 2 || !options_.may_have_titles()) return true;
    const size_t width = records[0].cells.size();
    const bool may_split =
        width == 1 && records[1].cells[0].find_first_of("\t;|") != std::string::npos;
    return used_width(records[1]) <= width && !may_split;
  }

  void take_header(const CsvSample& sample) {
    const auto table = std::span(sample.records()).subspan(sample.title_count());
    const CsvRecord& first = table[0];
    header_.is_missing = !has_header_.value_or(!sample.lacks_header());
    const auto under = table.subspan(header_.is_missing ? 0 : 1);
    const auto units = under.first(header_.is_missing ? 0 : sample.unit_count());
    const auto rows = under.subspan(units.size());
    CsvDialect& dialect = header_.dialect;
    dialect.is_padded = first.is_padded;
    name_columns(first, rows);
    dialect.width = header_.names.size();
    uint64_t line = line_at(0);
    size_t counted = 0;
    for (const CsvRecord& row : under) {
      line += std::ranges::count(buffer_.head().substr(0, row.start).substr(counted), line_end_);
      counted = row.start;
      header_.next_records.emplace_back(line, row.cells);
    }

    // In one column of words, a row may well be the same as the header.
    const bool may_repeat =
        !header_.is_missing && (first.cells.size() > 1 || sample.has_row_of_values());
    for (const auto notes : {std::span(sample.records()).first(sample.title_count()), units}) {
      for (const CsvRecord& note : notes) notes_.push_back(note.cells);
    }
    const bool has_only_rows = options_.says_no_header() && options_.skip_lines == 0U;
    dialect.non_rows = CsvNonRows({may_repeat ? first.cells : std::vector<std::string>(), notes_,
                                   rows, sample.has_comments(), has_only_rows});
    // Rows under a later header may have another width.
    const auto next_header = std::ranges::find_if(rows, [&](const CsvRecord& row) {
      return dialect.non_rows.is_header(row.cells) && !dialect.non_rows.is_first_header(row.cells);
    });
    dialect.least_width = options_.null_padding ? 1 : least_width({rows.begin(), next_header});
    tell_of(sample, units);
    skip(header_.is_missing ? first.start : first.end);
  }

  void tell_of(const CsvSample& sample, std::span<const CsvRecord> units) {
    const CsvRecord& first = sample.records()[sample.title_count()];
    const size_t mark = first.cells[0].find_first_of(",;\t|");
    if (first.cells.size() == 1 && mark != std::string::npos && !first.starts_with_quote) {
      const std::string other(1, first.cells[0][mark]);
      options_.notify(
          Phrase("the table has only one column; if its cells are separated by {}, give {}",
                 quote(other), opt::kDelimiter.with_quoted(other == "\t" ? "\\t" : other)));
    }
    if (!header_.is_missing && (sample.title_count() > 0 || sample.has_comments())) {
      options_.notify(
          Phrase("line {} is taken as the header, and what is above it as a title; if that is "
                 "wrong, give {}",
                 line_at(first.start), opt::kSkipLines.with("N")));
    }
    if (!units.empty()) {
      options_.notify(fmt::format("line {} is taken as the columns' units, and is no row",
                                  line_at(units[0].start)));
    }
    if (header_.is_missing && !has_header_) {
      options_.notify(
          Phrase("the first row holds data, so the columns are called column1, column2 and so on; "
                 "name them with {}, or if that row is the header, give {}",
                 opt::kColumns, opt::kHeader));
    }
  }

  /// The width of the shortest row, if this file regularly omits trailing empty cells. Otherwise
  /// the header's width.
  size_t least_width(std::span<const CsvRecord> rows) const {
    const size_t width = header_.names.size();
    size_t least = width;
    size_t most_used = 0;
    size_t short_rows = 0;
    bool writes_empty_cells = false;
    for (const CsvRecord& row : rows) {
      // A footer is no evidence of that, and a title may have been mistaken for the header.
      if (row.has_stray_quote || std::ranges::none_of(row.cells, is_value)) {
        if (&row == rows.data()) return width;
        continue;
      }
      // Such a row may be a piece of a record whose quotes were misread.
      const auto has_quote = [](const std::string& cell) { return cell.ends_with('"'); };
      if (row.cells.size() < width && std::ranges::any_of(row.cells, has_quote)) return width;
      least = std::min(least, row.cells.size());
      most_used = std::max(most_used, used_width(row));
      short_rows += row.cells.size() < width ? 1 : 0;
      writes_empty_cells |= used_width(row) < std::min(row.cells.size(), width);
    }
    const bool is_frequent = short_rows > 1 && 10 * short_rows >= rows.size();
    if (least == width || rows.size() < 2 ||
        (most_used > least && (writes_empty_cells || !is_frequent))) {
      return width;
    }
    options_.notify(
        "some rows have fewer cells than the header, so their last cells count as empty");
    return least;
  }

  /// R writes the name or number of each row before its cells, and no name for that column.
  static bool has_row_names(const CsvRecord& header, std::span<const CsvRecord> rows) {
    bool fills_last = false;
    bool are_numbered = rows.size() > 1;
    bool are_quoted = header.starts_with_quote;
    std::set<std::string_view> seen;
    for (const CsvRecord& row : rows) {
      if (row.cells.size() != header.cells.size() + 1 || !seen.insert(row.cells[0]).second) {
        return false;
      }
      fills_last |= used_width(row) == row.cells.size();
      are_numbered &= row.cells[0] == std::to_string(seen.size());
      are_quoted &= row.starts_with_quote && cell_kind(row.cells[0]) != CellKind::kTime;
    }
    // If the first name labels those numbers, shifting the names would put it over the times.
    const bool shifts_times = !rows.empty() && cell_kind(rows[0].cells[1]) == CellKind::kTime &&
                              ascii_lower(header.cells[0]).ends_with("id");
    return fills_last && !shifts_times && (are_quoted || are_numbered);
  }

  void name_columns(const CsvRecord& first, std::span<const CsvRecord> rows) {
    const CsvRecord& row = rows.empty() ? first : rows[0];
    std::vector<std::string>& names = header_.names;
    names = options_.column_names;
    if (names.empty()) {
      names = header_.is_missing ? std::vector<std::string>(first.cells.size()) : first.cells;
      if (!header_.is_missing && has_row_names(first, rows)) {
        names.emplace(names.begin());
        options_.notify(
            Phrase("each row has one cell more than the header, so its first is taken for row "
                   "names as R writes them; if that is wrong, give {} and all names with {}",
                   opt::kHeader, opt::kColumns));
      } else if (first.cells.size() != row.cells.size() && used_width(row) <= used_width(first)) {
        names.resize(used_width(first));
      }
    }
    header_.dialect.has_trailing_delimiters =
        (names.size() < first.cells.size() || names.size() < row.cells.size()) &&
        used_width(row) <= names.size();
    for (size_t i = 0; i < names.size(); ++i) {
      if (!is_valid_utf8(names[i]) || names[i].find('\0') != std::string::npos) {
        throw RunError("in the header, {}", why_badly_encoded(names[i]));
      }
      names[i] = trim(names[i]);
      if (names[i].empty()) names[i] = fmt::format("column{}", i + 1);
    }
  }

  RecordBuffer& buffer_;
  const ReadOptions& options_;
  std::optional<char> delimiter_;
  std::optional<bool> has_header_;
  char line_end_ = '\n';
  /// Titles and units, which concatenated files repeat.
  std::vector<std::vector<std::string>> notes_;
  CsvHeader header_;
};

}  // namespace

CsvHeader read_csv_header(RecordBuffer& buffer, const ReadOptions& options) {
  return HeaderReader(buffer, options).read();
}

std::string_view await_first_row(RecordBuffer& buffer, const ReadOptions& options) {
  return HeaderReader(buffer, options).await_first_row();
}

}  // namespace windrow
