#include "io/format/text_readers.h"

#include <algorithm>

#include "base/option_ids.h"
#include "base/text.h"
#include "io/format/csv_header.h"
#include "io/format/csv_layout.h"
#include "io/format/csv_quotes.h"
#include "io/format/csv_rows.h"
#include "io/format/other_fields.h"
#include "io/format/text_chunk.h"
#include "table/name_index.h"

namespace windrow {
namespace {

/// What a reader shares with its chunks.
struct CsvShape {
  CsvHeader header;
  std::vector<size_t> selected;
  Notify notify;
};

constexpr const char* kTotalNote =
    "a row of totals is left out, since it would count the other rows twice";

class CsvChunk final : public TextChunk, public HasOtherFields {
 public:
  CsvChunk(PaddedText text, std::shared_ptr<const CsvShape> shape,
           std::shared_ptr<const CsvLayout> layout, CsvRows::Hints hints)
      : TextChunk(std::move(text), layout->dialect.marks.line_end),
        shape_(std::move(shape)),
        layout_(std::move(layout)),
        hints_(hints) {}

  Table decode(RowFaults& faults) override {
    CsvRows rows(text(), layout_->dialect, hints_, faults);
    if (rows.has_total()) shape_->notify(kTotalNote);
    line_count_ = rows.line_count();
    Table table{.rows = rows.count()};
    table.columns.reserve(shape_->selected.size() + 1);
    for (const size_t column : shape_->selected) {
      const std::optional<size_t> place = layout_->place_of(column);
      table.columns.push_back(place ? rows.column(*place, table.arena, faults)
                                    : Column(table.rows, Value::null()));
    }
    row_starts_ = rows.take_row_starts();
    return table;
  }

  std::unique_ptr<Chunk> last_record() const override {
    // With an odd number of quotes, the line is the end of a multi-line record.
    if (std::ranges::count(last_line(), layout_->dialect.marks.quote) % 2 != 0) return nullptr;
    return std::make_unique<CsvChunk>(PaddedText(last_line()), shape_, layout_, CsvRows::Hints());
  }

  void add_other_fields(const NameIndex& known, Arena& arena, RowFields& fields) const override {
    std::optional<CsvRows> rows;
    RowFaults ignored;
    const auto add = [&](const std::string& name, std::optional<size_t> place) {
      if (!place || known.find(name)) return;
      if (!rows) rows.emplace(text(), layout_->dialect, hints_, ignored);
      add_column_fields(name, rows->column(*place, arena, ignored), arena, fields);
    };
    const std::vector<std::string>& names = shape_->header.names;
    for (size_t column = 0; column < names.size(); ++column)
      add(names[column], layout_->place_of(column));
    for (size_t i = 0; i < layout_->new_names.size(); ++i)
      add(layout_->new_names[i], layout_->new_places[i]);
  }

 private:
  std::shared_ptr<const CsvShape> shape_;
  std::shared_ptr<const CsvLayout> layout_;
  CsvRows::Hints hints_;
};

class CsvReader final : public Reader {
 public:
  CsvReader(RecordBuffer buffer, const ReadOptions& options, std::string name)
      : buffer_(std::move(buffer)),
        name_(std::move(name)),
        is_followed_(options.is_followed),
        keeps_later_fields_(options.keeps_later_fields) {
    shape_->header = read_csv_header(buffer_, options);
    shape_->notify = options.notify;
    layout_ = std::make_shared<CsvLayout>(CsvLayout{shape_->header.dialect});
    for (const std::string& column : shape_->header.names) fields_.push_back({column});
  }

  const std::vector<FieldPath>& fields() override { return fields_; }
  std::string format_name() const override {
    const char mark = shape_->header.dialect.marks.delimiter;
    return mark == ',' ? "CSV" : mark == '\t' ? "TSV" : "CSV with " + quote(std::string(1, mark));
  }
  bool has_only_text() const override { return true; }
  std::optional<Type> type_of(const FieldPath& /*path*/) override { return Type::text(); }
  bool doubts_points() const override { return shape_->header.doubts_points; }

  void select(const std::vector<FieldPath>& paths) override {
    const std::vector<std::string>& names = shape_->header.names;
    shape_->selected.clear();
    if (names.empty()) return;
    const NameIndex places(names);
    for (const FieldPath& path : paths) {
      const std::string wanted = to_string(path);
      std::optional<size_t> index = places.find(wanted);
      if (!index && names[0].starts_with('#') && same_name(names[0].substr(1), wanted)) index = 0;
      if (!index) {
        throw UsageError("{} has no column {}; {}", name_, quote(wanted), advice_for(wanted));
      }
      if (places.count(names[*index]) > 1) {
        throw UsageError("{} has more than one column {}; give each its own name in the header",
                         name_, quote(wanted));
      }
      shape_->selected.push_back(*index);
    }
  }

  std::unique_ptr<Chunk> read(ReadTimeout timeout) override {
    const CsvMarks marks = shape_->header.dialect.marks;
    CsvRows::Hints hints;
    std::string header;
    auto text = buffer_.next(timeout, marks.line_end, [&](std::string_view pending) {
      hints = {};
      size_t end = is_followed_ || marks.guesses_quoting
                       ? whole_records(pending, hints.has_open_quotes)
                       : whole_csv_records(pending, marks);
      // Chunks are decoded in any order, so each must lie under one header.
      const NextHeader next = find_next_header(pending, end, *layout_, buffer_.is_all(pending));
      header = next.record;
      if (!header.empty()) return static_cast<size_t>(next.record.end() - pending.begin());
      // Hold back a row of totals until it is known whether it is the last row.
      if (!is_followed_ && last_filled_byte(pending.substr(end)) == std::string_view::npos) {
        end = start_of_sum(pending.substr(0, end)).value_or(end);
      }
      hints.has_non_rows = next.has_non_rows || end == 0;
      return end;
    });
    const auto sum =
        text && has_ended() && !is_followed_ ? start_of_sum(text->view()) : std::nullopt;
    if (sum) {
      shape_->notify(kTotalNote);
      text = PaddedText(text->view().substr(0, *sum));
    }
    if (const std::string_view line = text ? last_line(text->view()) : ""; !line.empty()) {
      ends_with_label_ = !sum && counts_despite_label(line);
    }
    if (has_ended() && ends_with_label_) {
      shape_->notify(
          Notice("the last row looks like a total, yet counts as a row; remove it, or leave it out "
                 "with {}",
                 opt::kWhere));
    }
    if (!text) return buffer_.take_long_line([shape = shape_] { return shape->selected.size(); });
    if (fields_.empty()) return nullptr;
    auto chunk = std::make_unique<CsvChunk>(std::move(*text), shape_, layout_, hints);
    if (!header.empty()) take_header(header);
    return chunk;
  }

  bool has_ended() const override { return buffer_.has_ended(); }
  uint64_t first_line() const override { return shape_->header.line_count + 1; }
  std::optional<Moment> quiet_at() const override {
    return rows_held_since_ ? std::nullopt : std::optional(now());
  }

  std::optional<ReaderPosition> position() const override {
    ReaderPosition position = buffer_.position();
    position.header = layout_->header;
    return position;
  }
  void seek(const ReaderPosition& position) override {
    buffer_.seek(position);
    if (!position.header.empty()) take_header(position.header);
  }

 private:
  void take_header(std::string_view header) {
    layout_ = std::make_shared<CsvLayout>(layout_under(header, shape_->header.dialect));
    for (size_t column = 0; column < layout_->places.size(); ++column) {
      if (layout_->places[column]) continue;
      shape_->notify(
          fmt::format("a later header lacks the column {}, so it is null in the rows under it",
                      quote(shape_->header.names[column])));
    }
    if (layout_->new_names.empty()) return;
    shape_->notify(
        fmt::format("a later header adds {}, which cannot be used{}; for that, cut the "
                    "file in two there and name both parts as inputs",
                    printable(join_words(layout_->new_names)),
                    keeps_later_fields_ ? " in expressions" : " or passed on"));
  }

  /// Like `whole_csv_records`, but a record ends with its line if the quote that is open there is
  /// stray or literal. Sets `open_quotes` in that case.
  size_t whole_records(std::string_view text, bool& open_quotes) {
    using enum RecordSplit::Verdict;
    constexpr std::chrono::seconds kWaitForClosingQuote{5};
    const CsvMarks marks = shape_->header.dialect.marks;
    size_t end = 0;
    while (true) {
      end += whole_csv_lines(text.substr(end), marks);
      const std::string_view rest = text.substr(end);
      if (rest.find(marks.line_end) == std::string_view::npos) break;
      const RecordSplit record =
          split_record(rest, marks, layout_->dialect.width, buffer_.is_all(text));
      if (is_followed_ && end == 0 && record.verdict == kLikelyStray) {
        if (!rows_held_since_) rows_held_since_ = now();
        if (now() < *rows_held_since_ + kWaitForClosingQuote) return 0;
        rows_held_since_.reset();
        open_quotes = true;
        return record.cell_ends.back() + 1;
      }
      if (!record.is_decided()) break;
      open_quotes |= record.verdict != kAsScanned;
      end += record.cell_ends.back() + 1;
    }
    rows_held_since_.reset();
    return end;
  }

  size_t last_filled_byte(std::string_view text) const {
    return text.find_last_not_of(std::string(" \t\r\n\"") + shape_->header.dialect.marks.delimiter);
  }

  /// The last line of `text` that is not blank, with its line end. Empty if there is none.
  std::string_view last_line(std::string_view text) const {
    const char line_end = shape_->header.dialect.marks.line_end;
    const size_t last = last_filled_byte(text);
    if (last == std::string_view::npos) return {};
    const size_t start = text.rfind(line_end, last) + 1;
    return text.substr(start, text.find(line_end, last) + 1 - start);
  }

  /// The cells of a line that is a whole record and is labelled as a total. Otherwise none.
  std::vector<std::string> cells_of_total(std::string_view line) const {
    const CsvDialect& dialect = layout_->dialect;
    const CsvMarks marks = dialect.marks;
    if (dialect.non_rows.has_only_rows() || !has_total_label(line, marks.delimiter) ||
        std::ranges::count(line, marks.quote) % 2 != 0)
      return {};
    return record_of(line, 0, split_record(line, marks, dialect.width, true), marks).cells;
  }

  /// Where the last line of `text` begins, if it sums up the rows above it.
  std::optional<size_t> start_of_sum(std::string_view text) const {
    const std::string_view line = last_line(text);
    if (!layout_->dialect.non_rows.is_sum(cells_of_total(line))) return std::nullopt;
    return line.data() - text.data();
  }

  bool counts_despite_label(std::string_view line) const {
    const std::vector<std::string> cells = cells_of_total(line);
    return !cells.empty() && has_total_label(cells[0], '\n') &&
           layout_->dialect.non_rows.kind_of(cells, true) == CsvNonRows::Kind::kRow;
  }

  Phrase advice_for(const std::string& wanted) const {
    const CsvHeader& header = shape_->header;
    for (const auto& [line, cells] : header.next_records) {
      if (!find_name(cells, wanted)) continue;
      return Phrase("if line {} is the header, give {} {}", line,
                    opt::kSkipLines.with(std::to_string(line - 1)), opt::kHeader);
    }
    const std::string columns = suggest(wanted, header.names, "columns");
    if (!buffer_.is_live()) return columns;
    return Phrase("{}; if a title or a banner comes first, give {} or {}", columns, opt::kSkipLines,
                  opt::kInputFormat);
  }

  RecordBuffer buffer_;
  std::string name_;
  bool is_followed_;
  bool keeps_later_fields_;
  std::optional<Moment> rows_held_since_;  ///< Set while rows wait behind a quote that is open.
  std::shared_ptr<CsvShape> shape_ = std::make_shared<CsvShape>();
  std::shared_ptr<const CsvLayout> layout_;  ///< The layout of the rows that come next.
  std::vector<FieldPath> fields_;
  /// True if the last row so far is labelled as a total, but is kept.
  bool ends_with_label_ = false;
};

}  // namespace

std::unique_ptr<Reader> make_csv_reader(RecordBuffer buffer, const ReadOptions& options,
                                        std::string name) {
  return std::make_unique<CsvReader>(std::move(buffer), options, std::move(name));
}

}  // namespace windrow
