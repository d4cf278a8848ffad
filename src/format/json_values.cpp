#include "format/json_values.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/text.h"

namespace windrow {
namespace {

/// The first place from `at` on that `find` marks in its word, or one at or past the end of `text`.
template <class Find>
size_t skip_words(std::string_view text, size_t at, Find find) {
  for (; at < text.size(); at += 8) {
    const uint64_t found = find(load<uint64_t>(text.data() + at));
    if (found != 0) return at + std::countr_zero(found) / 8;
  }
  return at;
}

uint64_t bytes_equal(uint64_t word, char byte) { return zero_bytes(word ^ repeat_byte(byte)); }

/// The closing quote of the string whose text starts at `at`, or the line end that breaks it off.
size_t string_end(std::string_view text, size_t at) {
  for (;; at += 2) {
    at = skip_words(text, at, [](uint64_t word) {
      return bytes_equal(word, '"') | bytes_equal(word, '\\') | bytes_equal(word, '\n');
    });
    if (at >= text.size() || text[at] != '\\') return at;
  }
}

/// The end of the object or array at `at`, if it is in `text`.
size_t brackets_end(std::string_view text, size_t at) {
  for (size_t depth = 0;; ++at) {
    at = skip_words(text, at, [](uint64_t word) {
      const uint64_t braces = word | repeat_byte('{' ^ '[');
      return bytes_equal(word, '"') | bytes_equal(braces, '{') | bytes_equal(braces, '}');
    });
    if (at >= text.size()) return std::string_view::npos;
    if (text[at] == '"') {
      at = string_end(text, at + 1);
    } else if (text[at] == '{' || text[at] == '[') {
      ++depth;
    } else if (--depth == 0) {
      return at + 1;
    }
  }
}

/// Anything but an object is a bad row, which ends where the next might start.
size_t row_end(std::string_view text, size_t at) {
  if (text[at] == '{' || text[at] == '[') return brackets_end(text, at);
  if (text[at] == '"') at = string_end(text, at + 1);
  return text.find_first_of(",]{\n", at + 1);
}

class JsonValuesChunk final : public Chunk {
 public:
  JsonValuesChunk(PaddedText text, JsonValues values,
                  std::function<std::unique_ptr<Chunk>(PaddedText)> decode_lines)
      : text_(std::move(text)),
        values_(std::move(values)),
        decode_lines_(std::move(decode_lines)) {}

  Table decode(RowFaults& faults) override {
    if (!lines_) lines_ = decode_lines_(as_json_lines(text_.view(), values_));
    line_count_ = std::ranges::count(text_.view(), '\n');
    return lines_->decode(faults);
  }

  uint64_t line_count() const override { return line_count_; }

  uint64_t lines_before(size_t row) override {
    const size_t start = values_.rows[row].start;
    if (start < counted_bytes_) counted_bytes_ = counted_lines_ = 0;
    counted_lines_ +=
        std::ranges::count(text_.view().substr(counted_bytes_, start - counted_bytes_), '\n');
    counted_bytes_ = start;
    return counted_lines_;
  }

  std::string record(size_t row) const override { return lines_->record(row); }
  bool is_json() const override { return true; }
  bool has_column(size_t column) const override { return lines_->has_column(column); }

 private:
  PaddedText text_;
  JsonValues values_;
  std::function<std::unique_ptr<Chunk>(PaddedText)> decode_lines_;
  std::unique_ptr<Chunk> lines_;
  uint64_t line_count_ = 0;
  size_t counted_bytes_ = 0;
  uint64_t counted_lines_ = 0;
};

/// Nothing if `head` is too short to tell.
std::optional<bool> starts_as_values(std::string_view head) {
  const size_t start = head.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return std::nullopt;
  if (head[start] == '[') {
    const size_t item = head.find_first_not_of(" \t\r\n", start + 1);
    if (item == std::string_view::npos) return std::nullopt;
    return head[item] == '{' || head[item] == ']';
  }
  if (head[start] != '{') return false;
  const size_t line_end = head.find('\n', start);
  const size_t end = brackets_end(head.substr(0, line_end), start);
  // A whole object is followed by its line end, and one that was cut short by the next row.
  const size_t next = end == std::string_view::npos ? head.find_first_not_of("\r\n", line_end)
                                                    : head.find_first_not_of(" \t\r", end);
  if (next == std::string_view::npos) return std::nullopt;
  return end == std::string_view::npos ? head[next] != '{' : head[next] == '{' || head[next] == ',';
}

}  // namespace

JsonValues find_json_values(std::string_view text, bool is_in_array, size_t most_rows) {
  JsonValues values{.ends_in_array = is_in_array};
  for (size_t& at = values.size; at < text.size() && values.rows.size() < most_rows;) {
    const char c = text[at];
    if (c == (values.ends_in_array ? ']' : '[')) {
      values.ends_in_array = c == '[';
      ++at;
    } else if (c == ' ' || c == ',' || c == '\n' || c == '\r' || c == '\t') {
      ++at;
    } else {
      const size_t end = row_end(text, at);
      if (end == std::string_view::npos) break;
      values.rows.push_back({static_cast<uint32_t>(at), static_cast<uint32_t>(end)});
      at = end;
    }
  }
  return values;
}

PaddedText as_json_lines(std::string_view text, const JsonValues& values) {
  Buffer<char> lines(text.size() + 2 * values.rows.size() + PaddedText::kPadding);
  char* out = lines.data();
  for (const auto [start, end] : values.rows) {
    std::string_view rest = text.substr(start, end - start);
    // What is only blank to `trim` must still give a row.
    if (rest[0] != '{' && trim(rest).empty()) rest = "?";
    while (!rest.empty()) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      out = std::ranges::copy(line, out).out;
      size_t next = line.size();
      while (next < rest.size() && (rest[next] == '\n' || rest[next] == ' ')) ++next;
      rest.remove_prefix(next);
      if (!rest.empty()) *out++ = ' ';
    }
    *out++ = '\n';
  }
  lines.resize(out - lines.data());
  return PaddedText(std::move(lines));
}

std::unique_ptr<Chunk> make_json_values_chunk(
    PaddedText text, JsonValues values,
    std::function<std::unique_ptr<Chunk>(PaddedText)> decode_lines) {
  return std::make_unique<JsonValuesChunk>(std::move(text), std::move(values),
                                           std::move(decode_lines));
}

bool holds_json_values(RecordBuffer& buffer) {
  do {
    if (const auto verdict = starts_as_values(PaddedText(buffer.head()).view())) return *verdict;
  } while (buffer.extend_head());
  return false;
}

}  // namespace windrow
