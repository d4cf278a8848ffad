#include <cmath>
#include <utility>

#include "base/utf8.h"
#include "io/format/date_columns.h"
#include "io/format/json_record.h"
#include "io/format/other_fields.h"
#include "io/format/record_buffer.h"
#include "io/format/text_builder.h"
#include "io/format/writer.h"
#include "table/value_text.h"

namespace windrow {
namespace {

/// JSON must be UTF-8, but a bad row or a record's key may hold any bytes. Invalid bytes can occur
/// only in strings, where they become text such as `\xff`.
std::shared_ptr<TextBuilder> with_stray_bytes_escaped(std::string_view json) {
  auto text = std::make_shared<TextBuilder>(json.size());
  while (!json.empty()) {
    const Utf8Character next = first_character(json);
    if (next.code < 0) {
      text->append(fmt::format(R"(\\x{:02x})", static_cast<uint8_t>(next.bytes[0])));
    } else {
      text->append(next.bytes);
    }
    json.remove_prefix(next.bytes.size());
  }
  return text;
}

class JsonWriter final : public Sink {
 public:
  JsonWriter(std::unique_ptr<ByteSink> bytes, const WriteOptions& options)
      : bytes_(std::move(bytes)),
        times_(options.times),
        is_array_(options.format == Format::kJson),
        has_rows_(options.continues) {}

  void begin(const Schema& schema) override {
    for (const std::string& name : schema.names) {
      if (name == kLaterFields && !prefixes_.empty()) {
        later_column_ = prefixes_.size();
        names_ = NameIndex(schema.names);
        prefixes_.emplace_back();
        continue;
      }
      std::string& prefix = prefixes_.emplace_back(!prefixes_.empty() ? ","
                                                   : is_array_        ? ",\n{"
                                                                      : "{");
      append_json_string(prefix, name);
      prefix += ':';
      row_bytes_ += prefix.size() + 16;
    }
  }

  Write encode(const Table& table) override {
    auto text = std::make_shared<TextBuilder>(table.rows * row_bytes_);
    std::vector<TimeCells> times(table.columns.size(), TimeCells(times_));
    std::string scratch;
    std::optional<JsonRecord> parser;
    for (size_t row = 0; row < table.rows; ++row) {
      for (size_t column = 0; column < table.columns.size(); ++column) {
        if (column == later_column_) [[unlikely]] {
          write_members(*text, table.columns[column][row], parser, times[column]);
          continue;
        }
        text->append(prefixes_[column]);
        write_cell(*text, table.columns[column][row], times[column], scratch);
      }
      text->append(is_array_ ? "}" : "}\n");
    }
    if (!is_valid_utf8(text->view())) text = with_stray_bytes_escaped(text->view());
    return [this, text] {
      std::string_view rows = text->view();
      if (is_array_ && !rows.empty() && !std::exchange(has_rows_, true)) {
        bytes_->write("[");
        rows.remove_prefix(1);  // Drops the leading comma.
      }
      bytes_->write(rows);
    };
  }

  void commit() override {
    if (is_array_) bytes_->write(has_rows_ ? "\n]\n" : "[]\n");
    bytes_->commit();
  }

 private:
  /// Writes the members of a cell of kLaterFields. A column replaces a member of its name.
  void write_members(TextBuilder& text, const Value& cell, std::optional<JsonRecord>& parser,
                     TimeCells& times) const {
    constexpr size_t kDeepestNesting = 10'000;
    if (cell.is_null()) return;
    if (!parser) parser.emplace(kDeepestNesting);
    Arena arena;
    RowFields fields;
    add_json_fields(*parser, PaddedText(cell.as_text()).view(), 0, names_, arena, fields);
    std::string members;
    for (const RowField& field : fields) {
      append_json_string(members += ',', field.name);
      append_json(members += ':', field.value, times.writer());
    }
    text.append(members);
  }

  void write_cell(TextBuilder& text, const Value& cell, TimeCells& times,
                  std::string& scratch) const {
    char* out = text.room(kCellRoom);
    if (cell.kind() == Kind::kInt) {
      text.end_at(write_int(out, cell.as_int()));
    } else if (cell.is_null()) {
      text.end_at(std::copy_n("null", 4, out));
    } else if (cell.kind() == Kind::kDecimal) {
      text.end_at(write_decimal(out, cell));
    } else if (cell.kind() == Kind::kFloat && std::isfinite(cell.as_float())) {
      text.end_at(write_float(out, cell.as_float()));
    } else if (cell.kind() == Kind::kTime && !times_.epoch_unit) {
      *out = '"';
      out = times.write(out + 1, cell.as_time());
      *out = '"';
      text.end_at(out + 1);
    } else {
      scratch.clear();
      append_json(scratch, cell, times.writer());
      text.append(scratch);
    }
  }

  std::unique_ptr<ByteSink> bytes_;
  TimeStyle times_;
  bool is_array_;
  bool has_rows_;
  std::vector<std::string> prefixes_;  ///< For each column, the text before its value.
  size_t row_bytes_ = 0;               ///< An estimate of a row's size.
  size_t later_column_ = SIZE_MAX;     ///< The index of kLaterFields, if the rows have it.
  NameIndex names_;                    ///< The names of the columns, if they include that one.
};

}  // namespace

std::unique_ptr<Sink> make_json_writer(std::unique_ptr<ByteSink> bytes,
                                       const WriteOptions& options) {
  return with_dates_as_text(std::make_unique<JsonWriter>(std::move(bytes), options), options);
}

}  // namespace windrow
