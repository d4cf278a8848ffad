#include "format/csv_reader.h"

#include <algorithm>

#include "base/text.h"
#include "format/csv_header.h"
#include "format/csv_rows.h"
#include "format/text_chunk.h"

namespace windrow {
namespace {

/// What a reader shares with its chunks.
struct CsvShape {
  CsvHeader header;
  std::vector<size_t> selected;
};

class CsvChunk final : public TextChunk {
 public:
  CsvChunk(PaddedText text, std::shared_ptr<const CsvShape> shape)
      : TextChunk(std::move(text), shape->header.marks.line_end), shape_(std::move(shape)) {}

  Table decode(RowFaults& faults) override {
    CsvRows rows(text(), shape_->header.marks);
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
  CsvReader(RecordBuffer buffer, std::optional<char> delimiter, std::string name)
      : buffer_(std::move(buffer)), name_(std::move(name)) {
    shape_->header = read_csv_header(buffer_, delimiter);
    for (const std::string& column : shape_->header.names) fields_.push_back({column});
  }

  const std::vector<FieldPath>& fields() override { return fields_; }

  void select(const std::vector<FieldPath>& paths) override {
    const std::vector<std::string>& names = shape_->header.names;
    shape_->selected.clear();
    if (names.empty()) return;
    for (const FieldPath& path : paths) {
      const std::string wanted = to_string(path);
      const std::optional<size_t> index = find_name(names, wanted);
      if (!index) {
        throw UsageError("{} has no column {}; {}", name_, quote(wanted),
                         suggest(wanted, names, "columns"));
      }
      if (std::ranges::count(names, names[*index]) > 1) {
        throw UsageError("{} has more than one column {}; give each its own name in the header",
                         name_, quote(wanted));
      }
      shape_->selected.push_back(*index);
    }
  }

  std::unique_ptr<Chunk> read(Patience patience) override {
    const CsvMarks marks = shape_->header.marks;
    auto text = buffer_.next(patience, marks.line_end, [&](std::string_view pending) {
      return whole_csv_records(pending, marks);
    });
    if (!text || fields_.empty()) return nullptr;
    return std::make_unique<CsvChunk>(std::move(*text), shape_);
  }

  bool has_ended() const override { return buffer_.has_ended(); }
  uint64_t first_line() const override { return shape_->header.line_count + 1; }

 private:
  RecordBuffer buffer_;
  std::string name_;
  std::shared_ptr<CsvShape> shape_ = std::make_shared<CsvShape>();
  std::vector<FieldPath> fields_;
};

}  // namespace

std::unique_ptr<Reader> make_csv_reader(RecordBuffer buffer, std::optional<char> delimiter,
                                        std::string name) {
  return std::make_unique<CsvReader>(std::move(buffer), delimiter, std::move(name));
}

}  // namespace windrow
