#include "io/format/log_reader.h"

#include "base/text.h"
#include "base/utf8.h"
#include "io/format/encoding.h"
#include "io/format/other_fields.h"
#include "io/format/text_chunk.h"

namespace windrow {
namespace {

/// Up to this many columns, a linear search finds one, and the size of a chunk's table need not be
/// limited.
constexpr size_t kFewLogColumns = 16;

/// What a reader shares with its chunks.
struct LogShape {
  LogSyntax syntax;
  char line_end = '\n';
  NameIndex selected;
};

/// Takes the first line off `text`, and returns it without its end or a byte order mark.
std::string_view take_log_line(std::string_view& text, char line_end) {
  std::string_view line = text.substr(0, text.find(line_end));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  while (line.ends_with('\r')) line.remove_suffix(1);
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return line;
}

bool is_log_row(std::string_view line, const LogSyntax& syntax) {
  if (line.empty() || (line[0] <= ' ' && trim(line).empty())) return false;
  return syntax.header_prefix.empty() || line[0] != syntax.header_prefix[0];
}

/// Parses the lines of `text`, which lie under `header`. Calls `begin_row` with each row's line,
/// and `refuse` with the fault of a bad one. Returns the number of lines.
uint64_t parse_log_lines(std::string_view text, std::string_view header, const LogShape& shape,
                         LogCells& cells, auto begin_row, auto refuse) {
  const LogSyntax& syntax = shape.syntax;
  const std::unique_ptr<LineParser> parser = syntax.make_parser(cells);
  if (!header.empty()) parser->take_header(header);
  const bool is_valid = is_valid_utf8(text);
  uint64_t lines = 0;
  for (; !text.empty(); ++lines) {
    const std::string_view line = take_log_line(text, shape.line_end);
    if (is_log_row(line, syntax)) {
      begin_row(line);
      if (!is_valid && !is_valid_utf8(line)) {
        refuse(why_badly_encoded(line));
      } else if (!parser->parse(line)) {
        refuse(Phrase("{} {}", quote(line), parser->why_not()));
      }
    } else if (!syntax.header_prefix.empty() && line.starts_with(syntax.header_prefix)) {
      parser->take_header(line);
    }
  }
  return lines;
}

class LogChunk final : public TextChunk, public HasOtherFields {
 public:
  LogChunk(PaddedText text, std::string header, std::shared_ptr<const LogShape> shape)
      : TextChunk(std::move(text), shape->line_end),
        header_(std::move(header)),
        shape_(std::move(shape)) {}

  Table decode(RowFaults& faults) override {
    constexpr size_t kShortLine = 100;
    Table table{.columns = std::vector<Column>(shape_->selected.names().size())};
    for (Column& column : table.columns) column.reserve(text().size() / kShortLine);
    LogCells cells(shape_->selected, table, false);
    row_starts_.clear();
    line_count_ = parse_log_lines(
        text(), header_, *shape_, cells,
        [&](std::string_view line) {
          row_starts_.push_back(static_cast<uint32_t>(line.data() - text().data()));
          for (Column& column : table.columns) column.push_back(Value::null());
        },
        [&](Phrase why) { faults.push_back({row_starts_.size() - 1, std::move(why)}); });
    table.rows = row_starts_.size();
    has_columns_ = cells.is_found();
    return table;
  }

  std::string record(size_t row) const override {
    std::string_view rest = text().substr(row_starts_[row]);
    return std::string(take_log_line(rest, shape_->line_end));
  }
  std::unique_ptr<Chunk> last_record() const override {
    // The last line may lie under a header of its own.
    if (!shape_->syntax.header_prefix.empty()) return nullptr;
    return std::make_unique<LogChunk>(PaddedText(last_line()), header_, shape_);
  }

  bool has_column(size_t column) const override { return has_columns_[column]; }

  void add_other_fields(const NameIndex& known, Arena& arena, RowFields& fields) const override {
    Table unused;
    LogCells listing(NameIndex(), unused, true);
    parse_log_lines(
        text(), header_, *shape_, listing, [](std::string_view) {}, [](const Phrase&) {});
    std::vector<std::string> names = listing.names();
    std::erase_if(names, [&](const std::string& name) { return known.find(name).has_value(); });
    // Each row may have fields of its own, so a table of them all could be huge.
    for (std::span<const std::string> rest = names; !rest.empty();) {
      const auto some = rest.first(std::min(rest.size(), kFewLogColumns));
      rest = rest.subspan(some.size());
      LogChunk again(
          PaddedText(text()), header_,
          std::make_shared<LogShape>(LogShape{shape_->syntax, shape_->line_end, NameIndex(some)}));
      RowFaults ignored;
      const Table table = again.decode(ignored);
      for (size_t i = 0; i < some.size(); ++i)
        add_column_fields(some[i], table.columns[i], arena, fields);
    }
  }

 private:
  std::string header_;
  std::shared_ptr<const LogShape> shape_;
  std::vector<bool> has_columns_;
};

class LogFileReader final : public Reader {
 public:
  LogFileReader(RecordBuffer buffer, const ReadOptions& options, std::string name, LogSyntax syntax)
      : buffer_(std::move(buffer)),
        name_(std::move(name)),
        has_pattern_(options.pattern.has_value()),
        shape_(std::make_shared<LogShape>(LogShape{std::move(syntax)})) {
    for (; first_line_ <= options.skip_lines.value_or(0); ++first_line_) {
      HeadLines lines(buffer_);
      if (!lines.next()) break;
      buffer_.skip(lines.size());
    }
    sample_fields();
  }

  std::string format_name() const override { return shape_->syntax.name; }
  const std::vector<FieldPath>& fields() override { return fields_; }
  bool has_only_text() const override { return true; }
  std::optional<Type> type_of(const FieldPath& /*path*/) override { return Type::text(); }
  bool has_open_fields() const override { return !has_pattern_; }
  std::optional<PatternHint> pattern_hint() const override { return shape_->syntax.pattern_hint; }

  std::vector<FieldPath> scan_columns(ScannedCells& /*cells*/) override {
    while (has_open_fields() && !has_ended()) {
      const std::string header = header_;
      if (const auto text = next_text(ReadTimeout{1000})) add_fields(text->view(), header);
    }
    return fields_;
  }

  void select(const std::vector<FieldPath>& paths) override {
    std::vector<std::string> names = to_strings(paths);
    for (std::string& wanted : names) {
      if (const auto place = names_.find(wanted)) {
        wanted = names_.names()[*place];
      } else if (!fields_.empty() && !shape_->syntax.advice_for_other_fields.empty()) {
        throw UsageError("{} has no column {}; {}; {}", name_, quote(wanted),
                         suggest(wanted, names_.names(), "columns"),
                         shape_->syntax.advice_for_other_fields);
      }
    }
    shape_->selected = NameIndex(names);
  }

  std::unique_ptr<Chunk> read(ReadTimeout timeout) override {
    std::string header = header_;
    if (auto text = next_text(timeout)) {
      return std::make_unique<LogChunk>(std::move(*text), std::move(header), shape_);
    }
    return buffer_.take_long_line([shape = shape_] { return shape->selected.names().size(); });
  }
  bool has_ended() const override { return buffer_.has_ended(); }
  uint64_t first_line() const override { return first_line_; }

  std::optional<ReaderPosition> position() const override {
    ReaderPosition position = buffer_.position();
    position.header = header_;
    return position;
  }
  void seek(const ReaderPosition& position) override {
    buffer_.seek(position);
    header_ = position.header;
  }

 private:
  /// On live input only the first good row is sampled, so that pauses cannot change the fields.
  void sample_fields() {
    HeadLines lines(buffer_);
    std::string header;
    for (bool is_first = true; const auto line = lines.next(); is_first = false) {
      if (is_first) shape_->line_end = lines.line_end();
      note_header(*line, header);
      if (!is_log_row(*line, shape_->syntax)) continue;
      if (add_fields(*line, header) == 0 || has_pattern_) break;
    }
    if (!buffer_.is_live() && !fields_.empty()) add_fields(first_rows(lines.size()), header);
  }

  /// The whole lines of the head from `start` on.
  std::string_view first_rows(size_t start) {
    const std::string_view rest = buffer_.head().substr(start);
    return buffer_.head_is_all() ? rest : rest.substr(0, rest.rfind(shape_->line_end) + 1);
  }

  /// Returns the number of bad rows.
  size_t add_fields(std::string_view text, std::string_view header) {
    Table unused;
    LogCells cells(std::move(names_), unused, true);
    size_t bad_rows = 0;
    parse_log_lines(
        text, header, *shape_, cells, [](std::string_view) {}, [&](const Phrase&) { ++bad_rows; });
    names_ = NameIndex(cells.names());
    while (fields_.size() < cells.names().size())
      fields_.push_back({cells.names()[fields_.size()]});
    return bad_rows;
  }

  /// Sets `header` to the last one in `text`, if there is any.
  void note_header(std::string_view text, std::string& header) const {
    const std::string_view prefix = shape_->syntax.header_prefix;
    if (prefix.empty()) return;
    for (size_t at = text.find(prefix); at != text.npos; at = text.find(prefix, at + 1)) {
      std::string_view rest = text.substr(text.rfind(shape_->line_end, at) + 1);
      const std::string_view line = take_log_line(rest, shape_->line_end);
      if (line.starts_with(prefix)) header = line;
      at = rest.data() - text.data() - 1;
    }
  }

  std::optional<PaddedText> next_text(ReadTimeout timeout) {
    // Limit the size of a chunk's table, since even a short line has a cell for each column.
    constexpr size_t kMostCells = size_t{256} << 10;
    const size_t columns = shape_->selected.names().size();
    const char line_end = shape_->line_end;
    auto text = buffer_.next(timeout, line_end, [&](std::string_view pending) {
      pending = pending.substr(0, pending.rfind(line_end) + 1);
      if (columns <= kFewLogColumns) return pending.size();
      std::string_view rest = pending;
      for (size_t cells = 0; cells < kMostCells && !rest.empty(); cells += columns) {
        take_log_line(rest, line_end);
      }
      return pending.size() - rest.size();
    });
    if (text) note_header(text->view(), header_);
    return text;
  }

  RecordBuffer buffer_;
  std::string name_;
  bool has_pattern_;
  std::shared_ptr<LogShape> shape_;
  uint64_t first_line_ = 1;
  NameIndex names_;
  std::vector<FieldPath> fields_;  ///< One for each of `names_`.
  std::string header_;             ///< The last header line that was read.
};

}  // namespace

LogCells::LogCells(NameIndex names, Table& table, bool lists_fields)
    : names_(std::move(names)),
      table_(table),
      lists_fields_(lists_fields),
      is_found_(names_.names().size()) {}

size_t LogCells::place_of(std::string_view name) {
  if (lists_fields_ && !names_.find_exact(name)) {
    names_.add(std::string(name));
    is_found_.push_back(true);
  }
  return unlisted_place_of(name);
}

size_t LogCells::unlisted_place_of(std::string_view name) {
  const size_t count = names().size();
  const size_t place = count <= kFewLogColumns
                           ? static_cast<size_t>(std::ranges::find(names(), name) - names().begin())
                           : names_.find_exact(name).value_or(count);
  if (place == count) return kUnused;
  is_found_[place] = true;
  return place;
}

std::optional<std::string_view> HeadLines::next() {
  for (bool may_grow = true;; may_grow = buffer_.extend_head()) {
    const std::string_view rest = buffer_.head().substr(std::min(size_, buffer_.head().size()));
    const size_t end = rest.find_first_of("\r\n");
    // In the first line, only the byte after a carriage return shows whether a line feed follows.
    const size_t after = rest.find_first_not_of('\r', end);
    const bool is_whole = size_ == 0 ? after != rest.npos : rest.find(line_end_) != rest.npos;
    if (!is_whole && size_ > 0 && buffer_.head_is_full()) return std::nullopt;
    if (!is_whole && may_grow) continue;
    if (rest.empty()) return std::nullopt;
    if (size_ == 0 && end != rest.npos && (!is_whole || rest[after] != '\n')) line_end_ = '\r';
    std::string_view unread = rest;
    const std::string_view line = take_log_line(unread, line_end_);
    size_ += rest.size() - unread.size();
    return line;
  }
}

std::unique_ptr<Reader> make_log_reader(RecordBuffer buffer, const ReadOptions& options,
                                        const std::string& name, LogSyntax syntax) {
  return std::make_unique<LogFileReader>(std::move(buffer), options, name, std::move(syntax));
}

}  // namespace windrow
