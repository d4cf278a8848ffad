#include "io/connector/followed_input.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/text.h"
#include "io/connector/file_columns.h"
#include "io/connector/followed_text.h"
#include "io/format/bad_row.h"

namespace windrow {
namespace {

/// Aborts the opening of a reader, which would wait for a first row. No read of a followed file may
/// block.
class NoRowYet : public std::exception {};

/// Reads a generation's bytes, wherever its file currently is. It reports an end only while the
/// generation is being flushed.
class GenerationBytes final : public ByteSource {
 public:
  GenerationBytes(Generation& generation, uint64_t offset)
      : generation_(generation), offset_(offset) {}

  std::optional<size_t> read(std::span<char> into, ReadTimeout /*timeout*/) override {
    constexpr int kEmptyReadsThatAreAWait = 8;
    const std::optional<size_t> count = generation_.file->read_at(offset_, into);
    offset_ += count.value_or(0);
    if (count > 0 || (count && generation_.is_flushing)) return count;
    if (!generation_.reader && ++empty_reads_ == kEmptyReadsThatAreAWait) throw NoRowYet();
    return std::nullopt;
  }
  uint64_t skip(uint64_t bytes) override {
    offset_ += bytes;
    return bytes;
  }

 private:
  Generation& generation_;
  uint64_t offset_;
  int empty_reads_ = 0;
};

/// A chunk of one generation. It keeps the reader alive, since columns are selected through that.
class GenerationChunk final : public ChunkWrapper {
 public:
  GenerationChunk(std::unique_ptr<Chunk> inner, std::shared_ptr<Reader> reader,
                  std::optional<uint64_t> line, Nanos overlap)
      : ChunkWrapper(std::move(inner)),
        reader_(std::move(reader)),
        line_(line),
        overlap_(overlap) {}

  std::optional<uint64_t> first_line() const override { return line_; }
  Nanos overlap() const override { return overlap_; }

 private:
  std::shared_ptr<Reader> reader_;
  std::optional<uint64_t> line_;
  Nanos overlap_;
};

/// A chunk with no rows, which only carries a position.
class PositionChunk final : public Chunk {
 public:
  PositionChunk(std::function<size_t()> width, bool is_after_gap)
      : width_(std::move(width)), is_after_gap_(is_after_gap) {}

  Table decode(RowFaults& /*faults*/) override {
    return Table{.columns = std::vector<Column>(width_())};
  }
  uint64_t line_count() const override { return 0; }
  uint64_t lines_before(size_t /*row*/) override { return 0; }
  std::string record(size_t /*row*/) const override { return {}; }
  bool has_column(size_t /*column*/) const override { return false; }
  bool follows_gap() const override { return is_after_gap_; }

 private:
  std::function<size_t()> width_;
  bool is_after_gap_;
};

/// Reads a followed log with one reader per generation, since each may have its own header.
class FollowedReader final : public Reader {
 public:
  struct Settings {
    std::string name;
    std::string path;
    ReadOptions options;
    bool keeps_positions;
    bool rejects_unreadable_files;  ///< If not, such a file ends the run.
  };

  FollowedReader(FollowedLog& log, const LogRegistry& registry, Settings settings)
      : log_(log), registry_(registry), settings_(std::move(settings)) {
    settings_.options.is_stopping = [] { return false; };
    settings_.options.skips_long_lines = settings_.options.is_followed = true;
  }

  std::string format_name() const override { return format_name_; }
  bool has_open_fields() const override { return has_open_fields_; }
  bool has_only_text() const override { return has_only_text_; }
  bool doubts_points() const override { return doubts_points_; }
  std::optional<PatternHint> pattern_hint() const override { return pattern_hint_; }

  const std::vector<FieldPath>& fields() override {
    for (bool has_moved = true; fields_.empty() && has_moved;) has_moved = poll();
    return fields_;
  }
  bool may_yet_have_fields() const override { return !has_ended(); }

  void select(const std::vector<FieldPath>& paths) override {
    *selected_ = paths;
    for (const std::weak_ptr<Reader>& one : readers_) {
      if (const auto reader = one.lock()) reader->select(paths);
    }
  }

  std::unique_ptr<Chunk> read(ReadTimeout /*timeout*/) override {
    if (ready_.empty()) poll();
    if (ready_.empty()) return nullptr;
    auto [chunk, end] = std::move(ready_.front());
    ready_.pop_front();
    position_ = std::move(end);
    active_at_ = now();
    return std::move(chunk);
  }

  bool has_ended() const override { return ready_.empty() && log_.has_ended(); }

  std::optional<Moment> quiet_at() const override {
    return holds_rows_ ? std::nullopt : std::optional(now());
  }
  /// While this reader holds rows back, other inputs need not wait for it.
  std::optional<uint64_t> backlog() const override {
    return holds_rows_ ? std::optional<uint64_t>(0) : std::nullopt;
  }
  ReadTimeout poll_interval() const override {
    return std::min(std::chrono::floor<ReadTimeout>(now() - active_at_),
                    poll_interval_among(registry_.size()));
  }

  /// Where the next chunk begins, and in which generation.
  const std::string& followed_position() const { return position_; }

 private:
  /// Queues the next rows, and returns true if there were any.
  bool poll() {
    bool has_rows = false;
    try {
      log_.look();
      while (log_.find_moved_files()) {
        has_rows = read_generations();
        if (has_rows || (!has_moved_file() && !log_.advance())) break;
      }
      holds_rows_ |= log_.is_unsettled();
      last_failure_.clear();
    } catch (const UnopenedFile& error) {
      if (std::exchange(last_failure_, error.what()) != error.what())
        settings_.options.notify(last_failure_ + ". It will be tried again");
    }
    if (log_.take_change()) queue_position();
    log_.rest();
    return has_rows;
  }

  bool has_moved_file() {
    return std::ranges::any_of(log_.generations(), [](const Generation& generation) {
      return generation.file && generation.file->state() != FollowedFile::State::kInPlace;
    });
  }

  bool read_generations() {
    holds_rows_ = false;
    for (Generation& generation : log_.generations()) {
      if (generation.goes_first_until && read_from(generation)) return true;
      if (has_moved_file()) return false;
      generation.goes_first_until.reset();
    }
    for (Generation& generation : log_.generations()) {
      if (read_from(generation)) return true;
      if (has_moved_file()) return false;
      if (!log_.holds_back_later_rows(generation)) continue;
      holds_rows_ = generation.needs_reading || &generation != &log_.generations().back();
      break;
    }
    return false;
  }

  bool read_from(Generation& generation) {
    if (!generation.is_open() || !generation.needs_reading) return false;
    std::unique_ptr<Chunk> chunk;
    try {
      if (generation.is_unreadable) {
        generation.file->read_to(generation.file->status().size);
      } else if (generation.reader || open(generation)) {
        chunk = generation.reader->read(ReadTimeout{0});
      }
    } catch (const UnopenedFile&) {
      throw;
    } catch (const Error& error) {
      if (!settings_.rejects_unreadable_files) throw;
      reject(generation, error.what());
      return true;
    }
    if (chunk) {
      queue_rows(generation, std::move(chunk));
      return true;
    }
    if (generation.file->state() != FollowedFile::State::kInPlace) return false;
    if (std::exchange(generation.is_flushing, false)) {
      generation.is_flushed = true;
      generation.reader.reset();
    }
    generation.needs_reading = generation.reader && !generation.reader->quiet_at();
    return false;
  }

  /// A writer does not notice that its file was truncated, and writes no new header.
  ReadOptions options_for(const Generation& generation) {
    ReadOptions options = settings_.options;
    const auto& columns = generation.columns.empty() ? log_.columns() : generation.columns;
    if (!columns.empty() && options.column_names.empty() &&
        !names_most_of(columns, *generation.file, options.encoding)) {
      options.column_names = columns;
      options.has_header = false;
      options.skip_lines = 0;
    }
    return options;
  }

  bool open(Generation& generation) {
    const std::string& encoding = settings_.options.encoding;
    const uint64_t start = hole_in(*generation.file, encoding);
    const auto bytes = [&] { return std::make_unique<GenerationBytes>(generation, start); };
    std::shared_ptr<Reader> reader;
    std::vector<std::string> header;
    try {
      const ReadOptions options = options_for(generation);
      auto own = open_reader(bytes(), settings_.name, options);
      if (!own->has_open_fields() && !options.pattern) header = to_strings(own->fields());
      reader = with_file_columns(std::move(own), settings_.path, options);
      if (fields_.empty()) fields_ = reader->fields();
      if (generation.in_reader) {
        generation.in_reader = in_encoding(*generation.in_reader, encoding, bytes);
        reader->seek(*generation.in_reader);
      }
    } catch (const NoRowYet&) {
      return false;
    }
    // JSON whose first lines are all bad shows its fields only to a later reader.
    if (fields_.empty() && !generation.is_flushing && !*selected_) return false;
    if (*selected_) reader->select(**selected_);
    format_name_ = reader->format_name();
    has_open_fields_ = reader->has_open_fields();
    has_only_text_ = reader->has_only_text();
    doubts_points_ = reader->doubts_points();
    pattern_hint_ = reader->pattern_hint();
    if (!header.empty()) {
      generation.columns = std::move(header);
      if (&generation == &log_.generations().back() || !generation.in_reader)
        log_.columns() = generation.columns;
    }
    std::erase_if(readers_, [](const auto& one) { return one.expired(); });
    readers_.push_back(generation.reader = std::move(reader));
    return true;
  }

  /// A file that a pattern matched by mistake must not stop the job.
  void reject(Generation& generation, std::string_view cause) {
    generation.is_unreadable = true;
    generation.reader.reset();
    BadRowChunk::Row row{"", fmt::format("the rest of this file is skipped: {}", cause)};
    queue(std::make_unique<GenerationChunk>(std::make_unique<BadRowChunk>(std::move(row), width()),
                                            nullptr, 1, log_.overlap()));
  }

  void queue_rows(Generation& generation, std::unique_ptr<Chunk> chunk) {
    const ReaderPosition end = generation.reader->position().value();
    const bool is_oldest =
        &*std::ranges::find_if(log_.generations(), &Generation::is_open) == &generation;
    if (!is_oldest)
      generation.goes_first_until = std::max(generation.goes_first_until.value_or(0), end.offset);
    if (log_.take_change() || !is_oldest) queue_position();
    if (generation.goes_first_until <= end.offset) generation.goes_first_until.reset();

    std::optional<uint64_t> line;
    if (!generation.in_reader) {
      line = generation.reader->first_line();
    } else if (!generation.gave_last_rows) {
      line = 1 + line_ends_before(generation.in_reader->offset, *generation.file,
                                  settings_.options.encoding);
    }
    for (Generation& one : log_.generations()) one.gave_last_rows = &one == &generation;
    generation.in_reader = end;
    queue(std::make_unique<GenerationChunk>(std::move(chunk), generation.reader, line,
                                            log_.overlap()));
  }

  void queue_position() {
    if (settings_.keeps_positions) queue(std::make_unique<PositionChunk>(width(), log_.take_gap()));
  }

  void queue(std::unique_ptr<Chunk> chunk) {
    ready_.emplace_back(std::move(chunk), settings_.keeps_positions ? log_.position() : "");
  }

  std::function<size_t()> width() const {
    return [selected = selected_] { return *selected ? (*selected)->size() : 0; };
  }

  FollowedLog& log_;
  const LogRegistry& registry_;
  Settings settings_;
  std::shared_ptr<std::optional<std::vector<FieldPath>>> selected_ =
      std::make_shared<std::optional<std::vector<FieldPath>>>();
  std::vector<std::weak_ptr<Reader>> readers_;  ///< Every reader whose chunks may yet be decoded.

  std::vector<FieldPath> fields_;  ///< From the first generation that had any.
  // These describe the generation that was opened last.
  std::string format_name_ = "text";
  bool has_open_fields_ = false;
  bool has_only_text_ = false;
  bool doubts_points_ = false;
  std::optional<PatternHint> pattern_hint_;

  /// Each chunk is paired with the position after it.
  std::deque<std::pair<std::unique_ptr<Chunk>, std::string>> ready_;
  std::string position_;
  Moment active_at_;
  bool holds_rows_ = false;
  std::string last_failure_;
};

class FollowedInput final : public Input {
 public:
  FollowedInput(LogOrigin origin, std::shared_ptr<LogRegistry> registry, Notify notify)
      : origin_(std::move(origin)),
        registry_(std::move(registry)),
        log_(origin_.path, origin_.is_named, registry_, std::move(notify)) {}

  std::string name() const override { return printable(origin_.path); }
  Flow flow() const override { return Flow::kStream; }
  bool is_followed() const override { return true; }
  /// A named log is identified without its folder, so that it can be moved.
  std::string identity() const override {
    return fmt::format("{}{}'", kFollowedLogIdentity,
                       origin_.is_named ? printable(name_in_folder(origin_.path)) : origin_.path);
  }

  std::string start(const InputStart& start) override {
    keeps_positions_ = start.keeps_positions;
    if (start.has_ended) return std::string(start.position->bytes());
    if (start.position) {
      log_.resume(*start.position);
    } else {
      // In a resumed job another log may yet claim this name as that of a rotated file.
      log_.begin(origin_.wants_history, !start.is_resumed);
    }
    return log_.position();
  }
  bool can_be_forgotten() override { return !origin_.is_named; }

  std::unique_ptr<Reader> open(const Opening& opening) override {
    return std::make_unique<FollowedReader>(
        log_, *registry_,
        FollowedReader::Settings{name(), origin_.path, opening.options, keeps_positions_,
                                 !origin_.is_named});
  }

  std::optional<std::string> position(const Reader& reader) const override {
    if (!keeps_positions_) return std::nullopt;
    return dynamic_cast<const FollowedReader&>(reader).followed_position();
  }

 private:
  LogOrigin origin_;
  std::shared_ptr<LogRegistry> registry_;
  FollowedLog log_;
  bool keeps_positions_ = false;
};

}  // namespace

std::shared_ptr<Input> make_followed_input(LogOrigin origin, std::shared_ptr<LogRegistry> registry,
                                           Notify notify) {
  return std::make_shared<FollowedInput>(std::move(origin), std::move(registry), std::move(notify));
}

ReadTimeout poll_interval_among(size_t logs) {
  constexpr size_t kLooksPerMillisecond = 4;
  return ReadTimeout{std::min<size_t>(logs / kLooksPerMillisecond, 1000)};
}

}  // namespace windrow
