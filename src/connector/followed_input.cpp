#include "connector/followed_input.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <utility>

#include "base/saved.h"
#include "base/text.h"
#include "connector/followed_file.h"
#include "format/compression.h"

namespace windrow {
namespace {

struct FollowedPosition {
  uint64_t inode = 0;
  FileDigest::Proof proof;
  /// Unset before the first row, when there is no proof.
  std::optional<ReaderPosition> in_reader;
  Instant since = 0;                 ///< Then what was written after this is new.
  std::vector<std::string> columns;  ///< Of a table.

  static void fields(auto& self, auto& archive) {
    archive(self.inode, self.proof, self.in_reader, self.since, self.columns);
  }
};

size_t line_ends_outside_quotes(std::string_view text) {
  size_t count = 0;
  bool is_quoted = false;
  for (const char c : text) {
    is_quoted ^= c == '"';
    count += c == '\n' && !is_quoted ? 1 : 0;
  }
  return count;
}

/// True if more than half of the columns stand as whole words in the head of a table.
bool names_most_of(const std::vector<std::string>& columns, std::string_view head) {
  const std::string top = ascii_lower(head);
  const auto is_edge = [&](size_t at) {
    return at >= top.size() || std::isalnum(static_cast<uint8_t>(top[at])) == 0;
  };
  const auto is_named = [&](const std::string& column) {
    const std::string name = ascii_lower(column);
    for (size_t at = top.find(name); at != std::string::npos; at = top.find(name, at + 1)) {
      if (is_edge(at - 1) && is_edge(at + name.size())) return true;
    }
    return false;
  };
  return 2 * static_cast<size_t>(std::ranges::count_if(columns, is_named)) > columns.size();
}

/// The first chunk of a generation, whose lines count from the top again.
class OpeningChunk final : public ChunkWrapper {
 public:
  OpeningChunk(std::unique_ptr<Chunk> inner, uint64_t line)
      : ChunkWrapper(std::move(inner)), line_(line) {}

  std::optional<uint64_t> first_line() const override { return line_; }

 private:
  uint64_t line_;
};

/// Has a reader for each generation in turn, since each may have its own header.
class FollowedReader final : public Reader {
 public:
  FollowedReader(FollowedFile file, const FollowedPosition& start, std::string name,
                 ReadOptions options)
      : file_(std::move(file)),
        resume_at_(start.in_reader),
        columns_(start.columns),
        name_(std::move(name)),
        options_(std::move(options)) {
    options_.sample_wait = Patience{0};
  }

  std::string format_name() const override { return reader_ ? reader_->format_name() : "text"; }
  bool has_open_fields() const override { return reader_ && reader_->has_open_fields(); }
  bool doubts_points() const override { return reader_ && reader_->doubts_points(); }

  const std::vector<FieldPath>& fields() override {
    if (fields_.empty() && has_reader()) fields_ = reader_->fields();
    return fields_;
  }
  bool may_yet_have_fields() const override { return !reader_; }

  void select(const std::vector<FieldPath>& paths) override {
    selected_ = paths;
    if (reader_) reader_->select(paths);
  }

  std::unique_ptr<Chunk> read(Patience /*patience*/) override {
    while (has_reader()) {
      if (std::unique_ptr<Chunk> chunk = reader_->read(Patience{0})) {
        if (!std::exchange(is_at_top_, false)) return chunk;
        return std::make_unique<OpeningChunk>(std::move(chunk), reader_->first_line());
      }
      if (!reader_->has_ended()) break;
      reader_.reset();
      file_ = file_.next();
    }
    return nullptr;
  }

  bool has_ended() const override { return false; }

  std::optional<Moment> quiet_at() const override {
    return file_.has_successor() ? std::nullopt : std::optional(now());
  }

  /// Where the next chunk begins, and in which generation.
  std::string followed_position() const {
    return saved(FollowedPosition{file_.inode(), file_.proof(), reader_->position(), 0, columns_});
  }

 private:
  /// Opening a reader waits for a first row, and no read here may wait.
  static bool holds_a_row(std::string_view head, const ReadOptions& options) {
    const std::string_view text = trim(head.substr(0, head.rfind('\n') + 1));
    if (text.starts_with('{') || head.size() == FollowedFile::kHeadBytes) return true;
    if (text.empty() || options.format == Format::kLines) return !text.empty();
    const bool has_header = options.has_header.value_or(options.column_names.empty());
    return line_ends_outside_quotes(std::string(text) + '\n') >
           options.skip_lines.value_or(0) + (has_header ? 1 : 0);
  }

  /// A writer whose file is emptied does not know, and writes no new header.
  ReadOptions options_for(std::string_view head) const {
    ReadOptions options = options_;
    if (!columns_.empty() && options.column_names.empty() && !names_most_of(columns_, head)) {
      options.column_names = columns_;
      options.has_header = false;
      options.skip_lines = 0;
    }
    return options;
  }

  bool has_reader() {
    if (reader_) return true;
    const std::string head = file_.head();
    const ReadOptions options = options_for(head);
    if (!resume_at_ && !holds_a_row(head, options) && !file_.is_over()) return false;
    reader_ = open_reader(file_.bytes(), name_, options);
    if (!reader_->has_open_fields() && !reader_->fields().empty())
      columns_ = to_strings(reader_->fields());
    if (selected_) reader_->select(*selected_);
    is_at_top_ = !resume_at_;
    if (resume_at_) reader_->seek(*std::exchange(resume_at_, std::nullopt));
    return true;
  }

  FollowedFile file_;
  std::optional<ReaderPosition> resume_at_;
  std::vector<std::string> columns_;  ///< Of the last generation, if that was a table.
  std::string name_;
  ReadOptions options_;
  std::optional<std::vector<FieldPath>> selected_;
  std::vector<FieldPath> fields_;
  std::unique_ptr<Reader> reader_;  ///< Reads `file_`.
  bool is_at_top_ = true;
};

class FollowedInput final : public Input {
 public:
  FollowedInput(InputFile file, Notify notify)
      : named_(std::move(file)), notify_(std::move(notify)) {}

  std::string name() const override { return named_.name(); }
  Flow flow() const override { return Flow::kStream; }
  std::string identity() const override {
    return "the followed file " + quote_path(std::filesystem::path(named_.path).filename());
  }

  std::string start(const InputStart& start) override {
    keeps_positions_ = start.keeps_positions;
    start_ = start.position ? Loader(*start.position).next<FollowedPosition>() : first_position();
    file_ = start_.in_reader
                ? FollowedFile::find(named_.path, start_.inode, start_.proof, notify_)
                : FollowedFile::find_unread(named_.path, start_.inode, start_.since, notify_);
    return saved(start_);
  }

  std::unique_ptr<Reader> open(const Opening& opening) override {
    return std::make_unique<FollowedReader>(std::move(*file_), start_, name(), opening.options);
  }

  std::optional<std::string> position(const Reader& reader) const override {
    if (!keeps_positions_) return std::nullopt;
    return dynamic_cast<const FollowedReader&>(reader).followed_position();
  }

 private:
  FollowedPosition first_position() const {
    FollowedPosition position;
    for (const Generation& generation : generations_of(named_.path)) {
      position.inode = generation.inode;
      position.since = std::max(position.since, generation.written);
    }
    return position;
  }

  InputFile named_;
  Notify notify_;
  bool keeps_positions_ = false;
  FollowedPosition start_;
  std::optional<FollowedFile> file_;  ///< From `start` until `open`.
};

}  // namespace

std::shared_ptr<Input> make_followed_input(const InputFile& file, Notify notify) {
  const std::optional<Format> format = format_of_path(file.path);
  if (!file.is_regular || file.path == "-" || (format && is_binary(*format)) ||
      compression_of_path(file.path) != Compression::kNone) {
    throw UsageError(
        "--follow: {} is no plain text file that lines are added to; leave out one of the two",
        file.name());
  }
  return std::make_shared<FollowedInput>(file, std::move(notify));
}

}  // namespace windrow
