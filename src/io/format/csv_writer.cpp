#include <array>
#include <utility>

#include "base/bytes.h"
#include "io/format/date_columns.h"
#include "io/format/text_builder.h"
#include "io/format/writer.h"
#include "table/value_text.h"

namespace windrow {
namespace {

class CsvWriter final : public Sink {
 public:
  CsvWriter(std::unique_ptr<ByteSink> bytes, char delimiter, WriteOptions options)
      : bytes_(std::move(bytes)), delimiter_(delimiter), options_(std::move(options)) {
    for (const char special : {delimiter, '"', '\n', '\r'}) {
      needs_quotes_[static_cast<uint8_t>(special)] = true;
    }
    for (const char start : kFormulaStarts) may_start_formula_[static_cast<uint8_t>(start)] = true;
  }

  void begin(const Schema& schema) override {
    if (options_.continues || options_.bare_delimiter || schema.names.empty()) return;
    Table header{.rows = 1};
    for (const std::string& name : schema.names) header.columns.push_back({Value::of_text(name)});
    header_ = encode_rows(header);
  }

  Write encode(const Table& table) override {
    return [this, text = encode_rows(table)] {
      write_header();
      bytes_->write(text->view());
    };
  }

  void commit() override {
    write_header();
    bytes_->commit();
  }

 private:
  /// The header is written only with the first rows, so that a run that fails earlier prints
  /// nothing.
  void write_header() {
    if (header_) bytes_->write(std::exchange(header_, nullptr)->view());
  }

  std::shared_ptr<TextBuilder> encode_rows(const Table& table) const {
    const size_t width = table.columns.size();
    auto text = std::make_shared<TextBuilder>(table.rows * width * 16);
    struct Cursor {
      const Value* cells;
      TimeCells times;
    };
    std::vector<Cursor> cursors;
    cursors.reserve(width);
    for (const Column& cells : table.columns)
      cursors.push_back({cells.data(), TimeCells(options_.times)});
    const char delimiter = delimiter_;
    std::string list;
    for (size_t row = 0; row < table.rows; ++row) {
      char* out = text->room(width * kCellRoom);
      for (Cursor& cursor : cursors) {
        const Value& cell = cursor.cells[row];
        const auto write_text = [&](std::string_view cell_text) __attribute__((always_inline)) {
          if (2 * cell_text.size() + 4 > kCellRoom) {
            text->end_at(out);
            out = text->room(2 * cell_text.size() + width * kCellRoom);
          }
          out = copy_plain(out, cell_text) ? out + cell_text.size() : write_cell(out, cell_text);
        };
        const Kind kind = cell.kind();
        if (kind == Kind::kTime) {
          out = cursor.times.write(out, cell.as_time());
        } else if (kind == Kind::kDecimal) {
          out = write_decimal(out, cell);
        } else if (kind == Kind::kInt) {
          out = write_int(out, cell.as_int());
        } else if (kind == Kind::kFloat) {
          out = write_float(out, cell.as_float());
        } else if (kind == Kind::kText) {
          write_text(cell.as_text());
        } else if (kind == Kind::kBool) {
          std::memcpy(out, cell.as_bool() ? "true" : "false", 5);
          out += cell.as_bool() ? 4 : 5;
        } else if (kind != Kind::kNull) {
          list.clear();
          append_text(list, cell, cursor.times.writer());
          write_text(list);
        }
        *out++ = delimiter;
      }
      out[-1] = '\n';
      text->end_at(out);
    }
    return text;
  }

  /// The fast path of `write_cell`, which copies a word at a time. Returns false if the text may
  /// need quotes or a guard.
  [[gnu::always_inline]] bool copy_plain(char* out, std::string_view text) const {
    const char* bytes = text.data();
    const size_t size = text.size();
    if (size < 4 || may_start_formula_[static_cast<uint8_t>(*bytes)]) return false;
    const uint64_t delimiters = repeat_byte(delimiter_);
    const auto specials = [&](uint64_t word) {
      return zero_bytes(word ^ delimiters) | zero_bytes(word ^ repeat_byte('"')) |
             zero_bytes(word & repeat_byte(0xF0));
    };
    const auto copy = [&]<class Word>(size_t at, Word word) {
      std::memcpy(&word, bytes + at, sizeof word);
      std::memcpy(out + at, &word, sizeof word);
      return uint64_t{word};
    };
    if (size < 8) return specials(copy(0, uint32_t{}) << 32 | copy(size - 4, uint32_t{})) == 0;
    uint64_t found = specials(copy(size - 8, uint64_t{}));
    for (size_t at = 0; at + 8 < size; at += 8) found |= specials(copy(at, uint64_t{}));
    return found == 0;
  }

  /// Empty text is quoted, to tell it from null.
  char* write_cell(char* out, std::string_view text) const {
    const bool is_guarded = !text.empty() && may_start_formula_[static_cast<uint8_t>(text[0])] &&
                            needs_guard(text, options_.formula_guard);
    bool is_quoted = text.empty() || is_guarded;
    for (size_t i = 0; i < text.size(); ++i) {
      out[i] = text[i];
      is_quoted |= needs_quotes_[static_cast<uint8_t>(text[i])];
    }
    if (!is_quoted) return out + text.size();
    *out++ = '"';
    if (is_guarded) *out++ = '\'';
    for (const char c : text) {
      if (c == '"') *out++ = '"';
      *out++ = c;
    }
    *out++ = '"';
    return out;
  }

  std::unique_ptr<ByteSink> bytes_;
  char delimiter_;
  WriteOptions options_;
  std::array<bool, 256> needs_quotes_{};
  std::array<bool, 256> may_start_formula_{};
  std::shared_ptr<TextBuilder> header_;
};

}  // namespace

std::unique_ptr<Sink> make_csv_writer(std::unique_ptr<ByteSink> bytes, char delimiter,
                                      const WriteOptions& options) {
  return with_dates_as_text(
      std::make_unique<CsvWriter>(std::move(bytes), options.bare_delimiter.value_or(delimiter),
                                  options),
      options);
}

}  // namespace windrow
