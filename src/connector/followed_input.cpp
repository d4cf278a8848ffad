#include "connector/followed_input.h"

#include <algorithm>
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
  std::optional<std::string> in_reader;

  static void fields(auto& self, auto& archive) { archive(self.inode, self.proof, self.in_reader); }
};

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
  FollowedReader(FollowedFile file, std::optional<std::string> position, std::string name,
                 ReadOptions options)
      : file_(std::move(file)),
        resume_at_(std::move(position)),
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

  std::optional<std::string> position() const override {
    return saved(FollowedPosition{file_.inode(), file_.proof(), reader_->position()});
  }

 private:
  /// Opening a reader waits for a first row, and no read here may wait.
  bool holds_a_row() const {
    const std::string head = file_.head();
    const std::string_view text = trim(std::string_view(head).substr(0, head.rfind('\n') + 1));
    const bool has_header = options_.format != Format::kLines &&
                            options_.has_header.value_or(options_.column_names.empty());
    const auto lines_above = options_.skip_lines.value_or(0) + (has_header ? 1 : 0);
    return text.starts_with('{') || head.size() == FollowedFile::kHeadBytes ||
           (!text.empty() && static_cast<uint64_t>(std::ranges::count(text, '\n')) >= lines_above);
  }

  bool has_reader() {
    if (reader_) return true;
    if (!resume_at_ && !holds_a_row() && !file_.is_over()) return false;
    reader_ = open_reader(file_.bytes(), name_, options_);
    if (selected_) reader_->select(*selected_);
    is_at_top_ = !resume_at_;
    if (resume_at_) reader_->seek(*std::exchange(resume_at_, std::nullopt));
    return true;
  }

  FollowedFile file_;
  std::optional<std::string> resume_at_;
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
    if (start.position) {
      const auto earlier = Loader(*start.position).next<FollowedPosition>();
      file_ = FollowedFile::find(named_.path, earlier.inode, earlier.proof, notify_);
      in_reader_ = earlier.in_reader;
    } else if (auto newest = Generation::open(named_.path)) {
      file_.emplace(named_.path, std::move(*newest), FileDigest(), notify_);
    } else {
      fail_to("read", quote_path(named_.path));
    }
    return saved(FollowedPosition{file_->inode(), file_->proof(), in_reader_});
  }

  std::unique_ptr<Reader> open(const Opening& opening) override {
    return std::make_unique<FollowedReader>(std::move(*file_), in_reader_, name(), opening.options);
  }

  std::optional<std::string> position(const Reader& reader) const override {
    return keeps_positions_ ? reader.position() : std::nullopt;
  }

 private:
  InputFile named_;
  Notify notify_;
  bool keeps_positions_ = false;
  std::optional<FollowedFile> file_;  ///< From `start` until `open`.
  std::optional<std::string> in_reader_;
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
