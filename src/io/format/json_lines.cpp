#include "io/format/json_lines.h"

#include <algorithm>

#include "base/text.h"
#include "io/format/csv_scan.h"
#include "io/format/encoding.h"
#include "io/format/json_layout.h"
#include "io/format/other_fields.h"
#include "io/format/text_chunk.h"

namespace windrow {
namespace {

std::string_view first_line_of(std::string_view text) {
  return text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
}

/// Files that were joined may each have begun with a byte order mark.
std::string_view without_mark(std::string_view line) {
  return line.substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

bool are_distinct_scalars(std::span<const JsonRecord::Found> found) {
  std::vector<size_t> scalars;
  for (const JsonRecord::Found& field : found) {
    if (!field.scalar) return false;
    scalars.push_back(*field.scalar);
  }
  std::ranges::sort(scalars);
  return std::ranges::adjacent_find(scalars) == scalars.end();
}

/// Reads each line by the layout of an earlier one if it can, and with simdjson if not.
class JsonChunk final : public TextChunk, public HasOtherFields {
 public:
  JsonChunk(PaddedText text, std::shared_ptr<const JsonShape> shape)
      : TextChunk(std::move(text), '\n'), shape_(std::move(shape)) {}

  Table decode(RowFaults& faults) override {
    row_starts_ = find_line_starts(text(), '\n', true);
    line_count_ = row_starts_.size();
    const size_t earlier_faults = faults.size();
    Decoding state{JsonRecord(shape_->max_nesting), {.rows = row_starts_.size()}};
    state.table.columns.resize(shape_->selected.size());
    for (Column& column : state.table.columns) column.resize(state.table.rows);
    parsed_lines_.clear();
    has_column_.assign(shape_->selected.size(), false);
    Buffer<JsonLayout::Line> lines;
    for (uint32_t row = 0; row < row_starts_.size();) {
      lines.resize(std::min(kLinesAtOnce, row_starts_.size() - row));
      for (JsonLayout::Line& line : lines) {
        line = {row, row_starts_[row]};
        ++row;
      }
      read_lines(lines, state, faults);
    }
    if (!state.blank_lines.empty())
      drop_blank_lines(state, std::span(faults).subspan(earlier_faults));
    return std::move(state.table);
  }

  std::unique_ptr<Chunk> last_record() const override {
    return std::make_unique<JsonChunk>(PaddedText(last_line()), shape_);
  }

  bool is_json() const override { return true; }
  bool has_column(size_t column) const override { return has_column_[column]; }

  void add_other_fields(const NameIndex& known, Arena& arena, RowFields& fields) const override {
    JsonRecord parser(shape_->max_nesting);
    const auto add = [&](uint32_t start, size_t row, RowFields& to) {
      return add_json_fields(parser, without_mark(first_line_of(text().substr(start))), row, known,
                             arena, to);
    };
    // Every other line has the layout, and so the names, of one that was parsed.
    RowFields unused;
    if (std::ranges::none_of(parsed_lines_, [&](uint32_t start) { return add(start, 0, unused); }))
      return;
    for (size_t row = 0; row < row_starts_.size(); ++row) add(row_starts_[row], row, fields);
  }

 private:
  static constexpr size_t kMostLayouts = 8;
  static constexpr size_t kLinesAtOnce = 128;  ///< This many usual lines fit the nearest cache.

  struct Decoding {
    JsonRecord record;
    Table table;
    std::vector<JsonLayout> layouts;
    size_t learned = 0;
    std::vector<uint32_t> blank_lines;
  };

  /// Each line was given a row. This takes out those of blank lines, and renumbers the `faults`.
  void drop_blank_lines(Decoding& state, std::span<RowFault> faults) {
    const std::vector<uint32_t>& blank = state.blank_lines;
    const auto drop_from = [&](auto& items) {
      size_t kept = blank[0];
      for (size_t row = kept, next = 0; row < items.size(); ++row) {
        const bool is_blank = next < blank.size() && blank[next] == row;
        next += is_blank ? 1 : 0;
        if (!is_blank) items[kept++] = items[row];
      }
      items.resize(kept);
    };
    drop_from(row_starts_);
    for (Column& column : state.table.columns) drop_from(column);
    state.table.rows = row_starts_.size();
    for (RowFault& fault : faults)
      fault.row -= std::ranges::lower_bound(blank, fault.row) - blank.begin();
  }

  void read_lines(Buffer<JsonLayout::Line>& lines, Decoding& state, RowFaults& faults) {
    std::vector<JsonLayout>& layouts = state.layouts;
    for (size_t which = 0; which < layouts.size() && !lines.empty(); ++which) {
      const size_t before = lines.size();
      layouts[which].read(text().data(), lines, state.table.columns);
      // A layout that fits most of the lines is tried first from now on.
      if (which > 0 && 2 * (before - lines.size()) > kLinesAtOnce)
        std::swap(layouts[0], layouts[which]);
    }
    for (size_t next = 0; next < lines.size();) {
      const JsonLayout* learned = read_in_full(lines[next++], state, faults);
      if (learned == nullptr) continue;
      lines.erase(lines.begin(), lines.begin() + static_cast<ptrdiff_t>(std::exchange(next, 0)));
      learned->read(text().data(), lines, state.table.columns);
    }
  }

  /// Returns the line's layout, if it learns that.
  const JsonLayout* read_in_full(JsonLayout::Line place, Decoding& state, RowFaults& faults) {
    const std::string_view line = without_mark(first_line_of(text().substr(place.start)));
    if (trim(line).empty()) {
      state.blank_lines.push_back(place.row);
      return nullptr;
    }
    Table& table = state.table;
    for (Column& column : table.columns) column[place.row] = Value::null();
    if (auto cause = state.record.parse(line)) {
      faults.push_back({place.row, std::move(*cause)});
      return nullptr;
    }
    parsed_lines_.push_back(place.start);
    // If few lines share a layout, learning each would cost more than it saves.
    const bool learns = state.learned < kMostLayouts + place.row / 64;
    const auto found = state.record.find(shape_->selected, learns, table.arena);
    for (const JsonRecord::Found& field : found) {
      table.columns[field.column][place.row] = field.value;
      has_column_[field.column] = true;
    }
    if (!learns || !are_distinct_scalars(found)) return nullptr;
    std::vector<std::optional<size_t>> scalars(table.columns.size());
    for (const JsonRecord::Found& field : found) scalars[field.column] = field.scalar;
    const size_t slot = state.learned++ % kMostLayouts;
    if (slot == state.layouts.size()) return &state.layouts.emplace_back(line, scalars);
    return &(state.layouts[slot] = JsonLayout(line, scalars));
  }

  std::shared_ptr<const JsonShape> shape_;
  std::vector<bool> has_column_;
  std::vector<uint32_t> parsed_lines_;  ///< The starts of the lines that simdjson has read.
};

}  // namespace

std::unique_ptr<Chunk> make_json_lines_chunk(PaddedText text,
                                             std::shared_ptr<const JsonShape> shape) {
  return std::make_unique<JsonChunk>(std::move(text), std::move(shape));
}

void FieldList::add(std::string_view lines, size_t most_lines) {
  for (; most_lines > 0 && !lines.empty(); --most_lines) {
    const std::string_view line = first_line_of(lines);
    lines.remove_prefix(line.size());
    if (record_.parse(without_mark(line))) continue;
    for (const FieldPath& path : record_.fields(depth_)) {
      // One row's "log.level" and another's "level" in "log" are one field.
      if (fields_.count(path) > 0) continue;
      if (names_.insert(to_string(path)).second) fields_.place_of(path);
    }
  }
}

bool FieldList::add_first_row(std::string_view lines) {
  while (!lines.empty() && record_.parse(first_line_of(lines))) {
    lines.remove_prefix(first_line_of(lines).size());
  }
  add(lines, 1);
  return !lines.empty();
}

void ColumnScan::add(std::string_view lines) {
  Arena arena;
  while (!lines.empty()) {
    const std::string_view line = first_line_of(lines);
    lines.remove_prefix(line.size());
    if (record_.parse(without_mark(line))) continue;
    for (const auto& [name, cell] : record_.members(arena)) {
      const size_t field = names_.find_exact(name).value_or(fields_.size());
      if (field == fields_.size()) {
        names_.add(std::string(name));
        fields_.push_back({std::string(name)});
        field_cells_.push_back(&cells_[std::string(name)]);
      }
      field_cells_[field]->observe(cell);
    }
  }
}

}  // namespace windrow
