#include "format/json_reader.h"

#include <set>

#include "base/text.h"
#include "format/json_layout.h"
#include "format/json_record.h"
#include "format/json_values.h"
#include "format/text_chunk.h"

namespace windrow {
namespace {

/// What a reader shares with its chunks.
struct JsonShape {
  std::vector<FieldPath> selected;
  size_t max_nesting;
};

std::string_view first_line_of(std::string_view text) {
  return text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
}

/// Reads each line by the layout of an earlier one if it can, and with simdjson if not.
class JsonChunk final : public TextChunk {
 public:
  JsonChunk(PaddedText text, std::shared_ptr<const JsonShape> shape)
      : TextChunk(std::move(text), '\n'), shape_(std::move(shape)) {}

  Table decode(RowFaults& faults) override {
    Decoding state{JsonRecord(shape_->max_nesting)};
    Table& table = state.table;
    table.columns.resize(shape_->selected.size());
    has_column_.assign(table.columns.size(), false);
    row_starts_.clear();
    size_t blank_lines = 0;
    for (const char* at = text().begin(); at != text().end();) {
      if (table.rows == row_starts_.size()) resize(table, 2 * table.rows + text().size() / 64 + 1);
      row_starts_[table.rows] = static_cast<uint32_t>(at - text().begin());
      if (const char* next = read_by_layout(at, state)) {
        at = next;
        ++table.rows;
        continue;
      }
      const std::string_view line = first_line_of({at, text().end()});
      at = line.end();
      if (trim(line).empty()) {
        ++blank_lines;
        continue;
      }
      read_in_full(line, state, faults);
      ++table.rows;
    }
    resize(table, table.rows);
    line_count_ = table.rows + blank_lines;
    return std::move(table);
  }

  bool has_column(size_t column) const override { return has_column_[column]; }

 private:
  static constexpr size_t kMostLayouts = 8;

  struct Decoding {
    JsonRecord record;
    Table table;
    std::vector<JsonLayout> layouts;
    size_t last_used = 0;
    size_t learned = 0;
  };

  void resize(Table& table, size_t rows) {
    row_starts_.resize(rows);
    for (Column& column : table.columns) column.resize(rows);
  }

  static const char* read_by_layout(const char* line, Decoding& state) {
    const size_t count = state.layouts.size();
    for (size_t tried = 0, which = state.last_used; tried < count; ++tried) {
      if (const char* next =
              state.layouts[which].read(line, state.table.columns, state.table.rows)) {
        state.last_used = which;
        return next;
      }
      which = (which + 1) % count;
    }
    return nullptr;
  }

  void read_in_full(std::string_view line, Decoding& state, RowFaults& faults) {
    Table& table = state.table;
    for (Column& column : table.columns) column[table.rows] = Value::null();
    if (auto cause = state.record.parse(line)) {
      faults.push_back({table.rows, std::move(*cause)});
      return;
    }
    // Where hardly two lines are alike, learning each would cost more than it saves.
    bool learns = state.learned < kMostLayouts + table.rows / 64;
    std::vector<std::optional<size_t>> scalars;
    for (size_t column = 0; column < table.columns.size(); ++column) {
      const auto found = state.record.find(shape_->selected[column], learns, table.arena);
      if (found) {
        table.columns[column][table.rows] = found->value;
        has_column_[column] = true;
        learns &= found->scalar && std::ranges::count(scalars, found->scalar) == 0;
      }
      if (learns) scalars.push_back(found ? found->scalar : std::nullopt);
    }
    if (!learns) return;
    state.last_used = state.learned++ % kMostLayouts;
    if (state.last_used == state.layouts.size()) {
      state.layouts.emplace_back(line, scalars);
    } else {
      state.layouts[state.last_used] = JsonLayout(line, scalars);
    }
  }

  std::shared_ptr<const JsonShape> shape_;
  std::vector<bool> has_column_;
};

/// The fields that some lines have, in the order in which they first appear.
class FieldList {
 public:
  FieldList(size_t max_nesting, size_t depth) : record_(max_nesting), depth_(depth) {}

  void add(std::string_view lines, size_t most_lines) {
    for (; most_lines > 0 && !lines.empty(); --most_lines) {
      const std::string_view line = first_line_of(lines);
      lines.remove_prefix(line.size());
      if (record_.parse(line)) continue;
      for (FieldPath& path : record_.fields(depth_)) {
        if (known_.insert(path).second) fields_.push_back(std::move(path));
      }
    }
  }

  const std::vector<FieldPath>& fields() const { return fields_; }

 private:
  JsonRecord record_;
  size_t depth_;
  std::set<FieldPath> known_;
  std::vector<FieldPath> fields_;
};

class JsonReader final : public Reader {
 public:
  JsonReader(RecordBuffer buffer, const ReadOptions& options)
      : buffer_(std::move(buffer)), is_lines_(!holds_json_values(buffer_)) {
    shape_->max_nesting = options.max_nesting;
  }

  const std::vector<FieldPath>& fields() override {
    if (!fields_) fields_ = sample_fields();
    return *fields_;
  }

  std::string format_name() const override { return is_lines_ ? "JSON Lines" : "JSON"; }
  bool has_open_fields() const override { return true; }
  void select(const std::vector<FieldPath>& paths) override { shape_->selected = paths; }

  std::vector<FieldPath> scan_columns() override {
    FieldList columns(shape_->max_nesting, 1);
    while (!has_ended()) {
      JsonValues values;
      auto text = next_text(Patience{1000}, values);
      if (text && !is_lines_) text = as_json_lines(text->view(), values);
      if (text) columns.add(text->view(), SIZE_MAX);
    }
    return columns.fields();
  }

  std::unique_ptr<Chunk> read(Patience patience) override {
    JsonValues values;
    auto text = next_text(patience, values);
    if (!text) return nullptr;
    if (is_lines_) return std::make_unique<JsonChunk>(std::move(*text), shape_);
    return make_json_values_chunk(std::move(*text), std::move(values),
                                  [shape = shape_](PaddedText lines) {
                                    return std::make_unique<JsonChunk>(std::move(lines), shape);
                                  });
  }

  bool has_ended() const override { return buffer_.has_ended() && !is_in_array_; }

 private:
  /// Sets `values` unless the rows are lines.
  std::optional<PaddedText> next_text(Patience patience, JsonValues& values) {
    if (is_lines_) {
      return buffer_.next(patience, '\n',
                          [](std::string_view pending) { return pending.rfind('\n') + 1; });
    }
    auto text = buffer_.next(patience, '\n', [&](std::string_view pending) {
      values = find_json_values(pending, is_in_array_);
      return values.size;
    });
    if (!text && buffer_.has_ended() && is_in_array_) {
      throw RunError("the JSON array never closes; was it cut short? If not, end it with ]");
    }
    if (!text) return text;
    // What is left at the end is no whole row, and is reported as a bad one.
    if (values.size == 0) values.rows.push_back({0, static_cast<uint32_t>(text->view().size())});
    is_in_array_ = values.ends_in_array;
    return text;
  }

  /// The whole rows in the head, as lines.
  PaddedText first_rows() {
    const std::string_view head = buffer_.head();
    if (is_lines_)
      return PaddedText(buffer_.head_is_all() ? head : head.substr(0, head.rfind('\n') + 1));
    const PaddedText text(head);
    return as_json_lines(text.view(), find_json_values(text.view(), false));
  }

  std::vector<FieldPath> sample_fields() {
    while (trim(first_rows().view()).empty() && buffer_.extend_head()) continue;
    constexpr size_t kDepthListed = 8;
    FieldList sample(shape_->max_nesting, kDepthListed);
    sample.add(first_rows().view(), kSampleRows);
    return sample.fields();
  }

  RecordBuffer buffer_;
  bool is_lines_;
  bool is_in_array_ = false;
  std::shared_ptr<JsonShape> shape_ = std::make_shared<JsonShape>();
  std::optional<std::vector<FieldPath>> fields_;
};

}  // namespace

std::unique_ptr<Reader> make_json_reader(RecordBuffer buffer, const ReadOptions& options) {
  return std::make_unique<JsonReader>(std::move(buffer), options);
}

}  // namespace windrow
