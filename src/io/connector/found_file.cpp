#include "io/connector/found_file.h"

#include "base/text.h"
#include "io/connector/file_input.h"
#include "io/connector/file_mark.h"
#include "io/format/bad_row.h"
#include "io/format/compression.h"

namespace windrow {
namespace {

/// Reads a file if there is one, and turns a failure into a last, bad row.
class ForgivingReader final : public Reader {
 public:
  explicit ForgivingReader(const std::function<std::unique_ptr<Reader>()>& open) {
    forgive([&] { inner_ = open(); });
  }

  std::string format_name() const override { return inner_ ? inner_->format_name() : "text"; }
  const std::vector<FieldPath>& fields() override { return inner_ ? inner_->fields() : no_fields_; }
  bool has_only_text() const override { return inner_ && inner_->has_only_text(); }
  bool has_open_fields() const override { return inner_ && inner_->has_open_fields(); }
  bool doubts_points() const override { return inner_ && inner_->doubts_points(); }
  uint64_t first_line() const override { return inner_ ? inner_->first_line() : 1; }
  std::string_view line_noun() const override { return inner_ ? inner_->line_noun() : "line"; }
  bool has_ended() const override { return !failure_ && (!inner_ || inner_->has_ended()); }

  void select(const std::vector<FieldPath>& paths) override {
    width_ = paths.size();
    if (inner_) forgive([&] { inner_->select(paths); });
  }

  std::unique_ptr<Chunk> read(ReadTimeout timeout) override {
    std::unique_ptr<Chunk> chunk;
    if (inner_) forgive([&] { chunk = inner_->read(timeout); });
    if (!failure_) return chunk;
    return std::make_unique<BadRowChunk>(BadRowChunk::Row{"", *std::exchange(failure_, {})},
                                         [width = width_] { return width; });
  }

  std::optional<ReaderPosition> position() const override {
    return inner_ ? inner_->position() : std::nullopt;
  }

 private:
  void forgive(const std::function<void()>& task) {
    try {
      task();
    } catch (const Error& error) {
      failure_ = Phrase("the rest of this file is skipped: {}", error.message());
      inner_.reset();
    }
  }

  std::unique_ptr<Reader> inner_;
  std::optional<Phrase> failure_;
  std::vector<FieldPath> no_fields_;
  size_t width_ = 0;
};

class FoundFile final : public Input {
 public:
  FoundFile(std::string path, std::shared_ptr<LogRegistry> registry, Notify notify)
      : matched_as_(path),
        path_(std::move(path)),
        registry_(std::move(registry)),
        notify_(std::move(notify)) {}
  FoundFile(const FoundFile&) = delete;
  ~FoundFile() override {
    if (is_registered_) registry_->release(id_);
  }

  std::string name() const override { return printable(matched_as_); }
  Flow flow() const override { return Flow::kFile; }
  std::string identity() const override {
    return fmt::format("{}{}'", kFoundFileIdentity, matched_as_);
  }

  std::string start(const InputStart& start) override {
    InputStart own = start;
    if (start.position) {
      own.position.emplace();
      Loader{*start.position}(id_, mark_, *own.position);
    } else if (const auto status = FileStatus::of(path_)) {
      id_ = status->id;
      mark_ = FileMark::of(real_file_system(), path_, status->size);
    }
    const bool is_there = find();
    is_registered_ = is_there && registry_->take(id_);
    if (!is_there && !start.has_ended)
      notify_(fmt::format("{} was deleted or changed before all its rows were read", name()));
    if (!is_there || start.has_ended) return saved(id_, mark_, std::string());
    own.is_resumed = start.position.has_value();
    file_ = make_file_input({path_, true, mark_.size, 0});
    return saved(id_, mark_, file_->start(own));
  }

  bool can_be_forgotten() override { return !find(); }

  std::unique_ptr<Reader> open(const Opening& opening) override {
    const Opening own{opening.options, false, opening.bytes_read};
    const bool is_for_run = opening.bytes_read != nullptr;
    if (file_ && !is_for_run) return file_->open(own);
    return std::make_unique<ForgivingReader>([&] { return file_ ? file_->open(own) : nullptr; });
  }

  std::optional<std::string> position(const Reader& reader) const override {
    const auto position = file_ ? file_->position(reader) : std::nullopt;
    return position ? std::optional(saved(id_, mark_, *position)) : std::nullopt;
  }

 private:
  /// Finds the file under its name, or under another in the same folder.
  bool find() {
    if (seen_ && FileStatus::of(path_) == seen_) return true;
    const auto renamed = registry_->folders().find_beside(path_, id_);
    if (renamed) path_ = *renamed;
    seen_ = FileStatus::of(path_);
    if (!seen_ || seen_->size < mark_.size || (is_registered_ && seen_->id != id_) || !has_mark()) {
      seen_.reset();
      return false;
    }
    id_ = seen_->id;
    if (seen_->size > mark_.size && !std::exchange(has_told_of_growth_, true))
      notify_(fmt::format("{} has grown, but such a file is read only once", name()));
    return true;
  }

  bool has_mark() const {
    try {
      return FileMark::of(real_file_system(), path_, mark_.size) == mark_;
    } catch (const RunError&) {
      return seen_->id == id_;
    }
  }

  const std::string matched_as_;
  std::string path_;
  std::shared_ptr<LogRegistry> registry_;
  Notify notify_;

  FileId id_;
  FileMark mark_;
  std::optional<FileStatus> seen_;
  bool is_registered_ = false;
  bool has_told_of_growth_ = false;
  std::shared_ptr<Input> file_;  ///< Null if there is nothing to read.
};

}  // namespace

bool is_file_that_ends(const std::string& path) {
  const std::optional<Format> format = format_of_path(path);
  return has_compressed_ending(path) || (format && is_binary(*format));
}

bool is_whole_file(const std::string& path, const FileStatus& status) {
  using namespace std::string_view_literals;
  // A file that has not changed for a minute is taken to be complete.
  if (status.size == 0 || wall_clock() - status.written > kMinute) return status.size > 0;
  FollowedFile file(path, status);
  if (file.is_compressed()) return !file.read_to(UINT64_MAX) && file.damage().empty();
  if (has_compressed_ending(path)) return true;
  constexpr uint64_t kEndBytes = 8;
  const std::string end = file.text_at(status.size - std::min(status.size, kEndBytes), kEndBytes);
  return status.size > kEndBytes &&
         (end.ends_with("PAR1") || end.ends_with("ARROW1") || end == "\xFF\xFF\xFF\xFF\0\0\0\0"sv);
}

std::shared_ptr<Input> make_found_file(std::string path, std::shared_ptr<LogRegistry> registry,
                                       Notify notify) {
  return std::make_shared<FoundFile>(std::move(path), std::move(registry), std::move(notify));
}

}  // namespace windrow
