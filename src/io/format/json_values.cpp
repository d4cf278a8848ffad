#include "io/format/json_values.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/option_ids.h"
#include "base/text.h"
#include "io/format/encoding.h"
#include "io/format/json_record.h"
#include "io/format/other_fields.h"
#include "table/field.h"

namespace windrow {
namespace {

/// Returns the first offset from `at` on whose byte `find` flags, or one at or past the end of
/// `text`. It reads eight bytes at a time.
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

constexpr std::string_view kJsonBlanks = " \t\r\n";

/// Returns `end`, which is npos for a row that is not whole.
size_t add_row(size_t start, size_t end, JsonValues& values) {
  if (end != std::string_view::npos) {
    values.rows.push_back({static_cast<uint32_t>(start), static_cast<uint32_t>(end)});
  }
  return end;
}

/// The nesting state at a point between the rows of a JSON text.
struct JsonPlace {
  bool is_in_array;   ///< True within an array of rows.
  size_t depth;       ///< How many objects on the way to the rows are open.
  bool has_met_rows;  ///< True once the rows of the outermost object have been found.
};

/// Advances by one step from `at` through the JSON around the rows, and returns where the next step
/// begins. Returns npos, and changes nothing, if the text ends too soon.
size_t step_towards_rows(std::string_view text, size_t at, std::span<const std::string> path,
                         JsonPlace& place, JsonValues& values) {
  if (text[at] == '[' || text[at] == ']') return at + 1;
  if (text[at] == '{' && place.depth < path.size()) {
    if (place.depth++ == 0) place.has_met_rows = false;
    return at + 1;
  }
  if (text[at] == '}' && place.depth > 0) {
    return --place.depth == 0 && !place.has_met_rows ? add_row(at, at + 1, values) : at + 1;
  }
  if (text[at] != '"' || place.depth == 0) return add_row(at, row_end(text, at), values);

  const size_t name_end = string_end(text, at + 1);
  const size_t colon = text.find_first_not_of(kJsonBlanks, name_end + 1);
  if (colon == std::string_view::npos) return colon;
  if (text[colon] != ':') return add_row(at, colon, values);
  const size_t value = text.find_first_not_of(kJsonBlanks, colon + 1);
  if (value == std::string_view::npos) return value;
  const bool is_wanted = same_name(text.substr(at + 1, name_end - at - 1), path[place.depth - 1]);
  const bool is_nested = text[value] == '{' || text[value] == '[';
  const bool holds_rows = is_wanted && place.depth == path.size();
  if (is_wanted && is_nested && !holds_rows) return value;
  if (holds_rows && text[value] == '[') {
    place.is_in_array = place.has_met_rows = true;
    return value + 1;
  }
  const size_t end =
      is_nested
          ? brackets_end(text, value)
          : text.find_first_of(",}", text[value] == '"' ? string_end(text, value + 1) : value);
  if (end == std::string_view::npos || !holds_rows) return end;
  place.has_met_rows = true;
  return text.substr(value).starts_with("null") ? end : add_row(value, end, values);
}

class JsonValuesChunk final : public Chunk, public HasOtherFields {
 public:
  JsonValuesChunk(PaddedText text, JsonValues values,
                  std::function<std::unique_ptr<Chunk>(PaddedText)> decode_lines)
      : text_(std::move(text)),
        values_(std::move(values)),
        decode_lines_(std::move(decode_lines)) {}

  Table decode(RowFaults& faults) override {
    if (!lines_) lines_ = decode_lines_(as_json_lines(text_.view(), values_));
    line_count_ = std::ranges::count(text_.view(), '\n');
    Table table = lines_->decode(faults);
    for (RowFault& fault : faults) {
      if (!values_.has_path || lines_->record(fault.row) != "}") continue;
      fault.message =
          Phrase("the object that ends here lacks the member that {} names", opt::kRows);
    }
    return table;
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
  void add_other_fields(const NameIndex& known, Arena& arena, RowFields& fields) const override {
    add_other_fields_of(*lines_, known, arena, fields);
  }

 private:
  PaddedText text_;
  JsonValues values_;
  std::function<std::unique_ptr<Chunk>(PaddedText)> decode_lines_;
  std::unique_ptr<Chunk> lines_;
  uint64_t line_count_ = 0;
  size_t counted_bytes_ = 0;
  uint64_t counted_lines_ = 0;
};

/// `text` has a first line that ends within an object. Returns nothing if it is too short to tell.
std::optional<bool> is_row_of_several_lines(std::string_view text) {
  const size_t second = text.find_first_not_of("\r\n", text.find('\n'));
  if (second == std::string_view::npos) return std::nullopt;
  if (text[second] != '{') return true;
  // A line that was cut short is followed by whole rows, with nothing between them.
  const auto goes_on = [](std::string_view line) {
    return std::string_view(",:[{").find(trim(line).back()) != std::string_view::npos;
  };
  if (!goes_on(text.substr(0, second))) return false;
  const size_t second_end = text.find('\n', second);
  if (second_end == std::string_view::npos) return std::nullopt;
  const size_t end = brackets_end(text.substr(0, second_end), second);
  if (end == std::string_view::npos) return goes_on(text.substr(0, second_end));
  const size_t next = text.find_first_not_of(kJsonBlanks, end);
  if (next == std::string_view::npos) return std::nullopt;
  return text[next] == ',' || text[next] == ']' || text[next] == '}';
}

/// True if the first line that ends within an object begins a valid row of several lines.
bool has_later_row_of_several_lines(std::string_view head, size_t max_nesting) {
  for (size_t start = 0, end = 0; (end = head.find('\n', start)) != head.npos; start = end + 1) {
    const std::string_view line = trim(head.substr(start, end - start));
    if (!line.starts_with('{') || line.ends_with('}')) continue;
    const std::string_view rest = head.substr(start);
    const size_t size = brackets_end(rest, rest.find('{'));
    return size != std::string_view::npos && size > end - start &&
           !JsonRecord(max_nesting).parse(rest.substr(0, size));
  }
  return false;
}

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
  if (end == std::string_view::npos) return is_row_of_several_lines(head.substr(start));
  const size_t next = head.find_first_not_of(" \t\r", end);
  if (next == std::string_view::npos) return std::nullopt;
  return head[next] == '{' || head[next] == ',' || head[next] == kByteOrderMark[0];
}

}  // namespace

JsonValues find_json_values(std::string_view text, bool is_in_array,
                            std::span<const std::string> path, size_t most_rows) {
  JsonValues values{.ends_in_array = is_in_array, .has_path = !path.empty()};
  JsonPlace place{is_in_array, is_in_array ? path.size() : 0, is_in_array};
  size_t rows = 0;
  for (size_t at = 0; at < text.size() && rows < most_rows;) {
    const char c = text[at];
    if (c == ' ' || c == ',' || c == '\n' || c == '\r' || c == '\t') {
      ++at;
    } else if (c == kByteOrderMark[0] && text.substr(at).starts_with(kByteOrderMark)) {
      at += kByteOrderMark.size();
    } else if (!place.is_in_array && !path.empty()) {
      at = step_towards_rows(text, at, path, place, values);
    } else if (c == (place.is_in_array ? ']' : '[')) {
      place.is_in_array = c == '[';
      ++at;
    } else {
      at = add_row(at, row_end(text, at), values);
    }
    if (at == std::string_view::npos || (place.depth > 0 && !place.is_in_array)) continue;
    values.size = at;
    values.ends_in_array = place.is_in_array;
    rows = values.rows.size();
  }
  values.rows.resize(rows);
  return values;
}

PaddedText as_json_lines(std::string_view text, const JsonValues& values) {
  Buffer<char> lines(text.size() + 2 * values.rows.size() + PaddedText::kPadding);
  char* out = lines.data();
  for (const auto [start, end] : values.rows) {
    std::string_view rest = text.substr(start, end - start);
    // A row that `trim` would take for a blank line must still yield a row.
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

bool holds_json_values(RecordBuffer& buffer, const ReadOptions& options) {
  if (options.rows_path) return true;
  do {
    const PaddedText head(buffer.head());
    if (const auto verdict = starts_as_values(head.view())) {
      return *verdict || (!buffer.is_live() && options.format != Format::kJsonLines &&
                          has_later_row_of_several_lines(head.view(), options.max_nesting));
    }
  } while (buffer.extend_head());
  // The last line may lack its line end.
  return starts_as_values(PaddedText(std::string(buffer.head()) + "\n{").view()).value_or(false);
}

}  // namespace windrow
