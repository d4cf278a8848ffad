#include "format/text_readers.h"

#include <algorithm>

#include "base/text.h"
#include "format/csv_header.h"
#include "format/csv_rows.h"
#include "format/stray_quotes.h"
#include "format/text_chunk.h"
#include "table/name_index.h"

namespace windrow {
namespace {

/// What a reader shares with its chunks.
struct CsvShape {
  CsvHeader header;
  std::vector<size_t> selected;
  Notify notify;
};

bool ends_with_total(std::string_view text) {
  text = text.substr(0, text.find_last_not_of("\r\n\t ,;|") + 1);
  std::string_view cell = text.substr(text.find_last_of("\r\n") + 1);
  cell.remove_prefix(std::min(cell.find_first_not_of("\t ,;|\""), cell.size()));
  cell = trim(cell.substr(0, cell.find_first_of("\t,;|\":")));
  static constexpr std::string_view kWords[] = {"total", "totals", "grand total", "sum",
                                                "summe", "gesamt", "totale",      "totaal"};
  return std::ranges::any_of(kWords, [&](auto word) { return equal_ignoring_case(cell, word); });
}

class CsvChunk final : public TextChunk {
 public:
  CsvChunk(PaddedText text, std::shared_ptr<const CsvShape> shape)
      : TextChunk(std::move(text), shape->header.dialect.marks.line_end),
        shape_(std::move(shape)) {}

  Table decode(RowFaults& faults) override {
    CsvRows rows(text(), shape_->header.dialect);
    rows.split(shape_->header.names.size(), faults);
    row_starts_ = rows.row_starts();
    line_count_ = rows.line_count();
    Table table{.rows = rows.count()};
    for (const size_t index : shape_->selected) {
      table.columns.push_back(rows.column(index, table.arena, faults));
    }
    return table;
  }

 private:
  std::shared_ptr<const CsvShape> shape_;
};

class CsvReader final : public Reader {
 public:
  CsvReader(RecordBuffer buffer, const ReadOptions& options, std::string name)
      : buffer_(std::move(buffer)), name_(std::move(name)), is_followed_(options.is_followed) {
    shape_->header = read_csv_header(buffer_, options);
    shape_->notify = options.notify;
    for (const std::string& column : shape_->header.names) fields_.push_back({column});
  }

  const std::vector<FieldPath>& fields() override { return fields_; }
  std::string format_name() const override {
    const char mark = shape_->header.dialect.marks.delimiter;
    return mark == ',' ? "CSV" : mark == '\t' ? "TSV" : "CSV with " + quote(std::string(1, mark));
  }
  std::optional<Type> type_of(const FieldPath& /*path*/) override { return Type::text(); }
  bool doubts_points() const override { return shape_->header.doubts_points; }

  void select(const std::vector<FieldPath>& paths) override {
    const std::vector<std::string>& names = shape_->header.names;
    shape_->selected.clear();
    if (names.empty()) return;
    const NameIndex places(names);
    for (const FieldPath& path : paths) {
      const std::string wanted = to_string(path);
      const std::optional<size_t> index = places.find(wanted);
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

  std::unique_ptr<Chunk> read(Patience patience) override {
    const CsvMarks marks = shape_->header.dialect.marks;
    auto text = buffer_.next(patience, marks.line_end, [&](std::string_view pending) {
      return is_followed_ ? records_up_to_stray_quote(pending) : whole_csv_records(pending, marks);
    });
    if (text && !trim(text->view()).empty()) ends_with_total_ = ends_with_total(text->view());
    if (has_ended() && ends_with_total_) {
      shape_->notify(
          "the last row looks like a total, yet counts as a row; remove it, or leave it out with "
          "--where");
    }
    if (!text) return buffer_.take_long_line([shape = shape_] { return shape->selected.size(); });
    if (fields_.empty()) return nullptr;
    return std::make_unique<CsvChunk>(std::move(*text), shape_);
  }

  bool has_ended() const override { return buffer_.has_ended(); }
  uint64_t first_line() const override { return shape_->header.line_count + 1; }
  std::optional<Moment> quiet_at() const override {
    return rows_held_since_ ? std::nullopt : std::optional(now());
  }

  std::optional<ReaderPosition> position() const override { return buffer_.position(); }
  void seek(const ReaderPosition& position) override { buffer_.seek(position); }

 private:
  /// As `whole_csv_records`, but a line with a stray quote is a record, and makes a chunk by
  /// itself.
  size_t records_up_to_stray_quote(std::string_view text) {
    using enum OpenQuote::Verdict;
    constexpr std::chrono::seconds kWaitForClosingQuote{5};
    const CsvMarks marks = shape_->header.dialect.marks;
    size_t end = 0;
    OpenQuote open{kCell};
    while (open.verdict == kCell) {
      end += open.record_size;
      end += whole_csv_lines(text.substr(end), marks);
      const std::string_view rest = text.substr(end);
      open = rest.find(marks.line_end) == std::string_view::npos
                 ? OpenQuote{kUnknown}
                 : judge_open_quote(rest, marks, fields_.size(), buffer_.is_all(text));
    }
    if (end == 0 && open.verdict == kLikelyStray) {
      if (!rows_held_since_) rows_held_since_ = now();
      if (now() < *rows_held_since_ + kWaitForClosingQuote) return 0;
      end = text.find(marks.line_end) + 1;
    }
    rows_held_since_.reset();
    return end > 0 ? end : open.record_size;
  }

  std::string advice_for(const std::string& wanted) const {
    const CsvHeader& header = shape_->header;
    for (const auto& [line, cells] : header.next_records) {
      if (!find_name(cells, wanted)) continue;
      return fmt::format("if line {} is the header, give --skip-lines {} --header", line, line - 1);
    }
    return suggest(wanted, header.names, "columns");
  }

  RecordBuffer buffer_;
  std::string name_;
  bool is_followed_;
  std::optional<Moment> rows_held_since_;  ///< Set while rows wait behind a quote that is open.
  std::shared_ptr<CsvShape> shape_ = std::make_shared<CsvShape>();
  std::vector<FieldPath> fields_;
  bool ends_with_total_ = false;
};

}  // namespace

std::unique_ptr<Reader> make_csv_reader(RecordBuffer buffer, const ReadOptions& options,
                                        std::string name) {
  return std::make_unique<CsvReader>(std::move(buffer), options, std::move(name));
}

}  // namespace windrow
