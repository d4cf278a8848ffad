#pragma once

#include <list>

#include "connector/log_registry.h"
#include "connector/rotated_files.h"
#include "format/reader.h"

namespace windrow {

/// One of the files that have had a log's name, as a checkpoint has it.
struct SavedGeneration {
  enum class Stage {
    kCurrent,
    kCaughtUp,  ///< It was rotated and read to its end, but a slow writer may still add to it.
    kClosed,    ///< It is not read any more, and only shows where in the rotation the job is.
  };

  Stage stage = Stage::kCurrent;
  std::string path;  ///< Where it was last seen.
  FileId id;
  Instant written = 0;
  Fingerprint fingerprint;

  std::optional<ReaderPosition> in_reader;  ///< Unset before its first row.
  std::vector<std::string> columns;         ///< Of a table.
  bool is_unreadable = false;               ///< True if it was rejected as a whole.
  bool gave_last_rows = false;
  /// A checkpoint counts rows from its position, so a resumed run must read the same file first.
  std::optional<uint64_t> goes_first_until;

  static void fields(auto& self, auto& archive) {
    archive(self.stage, self.path, self.id, self.written, self.fingerprint, self.in_reader,
            self.columns, self.is_unreadable, self.gave_last_rows, self.goes_first_until);
  }
};

/// A generation during a run.
struct Generation : SavedGeneration {
  /// Null if it is closed, or has not been found since the job resumed.
  std::unique_ptr<FollowedFile> file;
  std::shared_ptr<Reader> reader;

  bool needs_reading = true;  ///< False once a read found nothing, until the file changes.
  bool is_flushing = false;   ///< True if its reader is to take the present end for the end.
  bool is_flushed = false;
  bool is_final = false;         ///< True if no writer can still have it open.
  bool has_late_writer = false;  ///< True if it has grown since it was caught up with.
  Moment active_at = now();

  bool is_open() const { return stage != Stage::kClosed; }
};

/// All of a followed log's position but its generations.
struct LogState {
  std::string target;  ///< The file behind the log's name, if that was a symbolic link.
  Instant live_written = kBeforeTime;  ///< No unread file was last written before this.
  Instant seen_live_at = kBeforeTime;  ///< When the newest generation last had the log's name.
  bool uses_ambiguous_names = false;
  std::vector<FileId> renamed;  ///< Files that it has read, and that lie there under other names.
  std::vector<std::string> columns;  ///< Of the newest generation that was a table.

  static void fields(auto& self, auto& archive) {
    archive(self.target, self.live_written, self.seen_live_at, self.uses_ambiguous_names,
            self.renamed, self.columns);
  }
};

/// Follows a log's name through rotations. It decides which files are to be read, and finds them
/// again when they are renamed, copied or compressed. The rows in them are its caller's business.
class FollowedLog {
 public:
  /// `is_named` is false for a log that a pattern matched, which ends once its files are gone.
  FollowedLog(std::string path, bool is_named, std::shared_ptr<LogRegistry> registry,
              Notify notify);
  FollowedLog(const FollowedLog&) = delete;
  ~FollowedLog() { registry_->remove(path_); }

  /// Begins at the oldest rotated file that `is_wanted`, or else at the live one. Unless it
  /// `opens` that file at once, the first poll does.
  void begin(const std::function<bool(const LogFile&)>& is_wanted, bool opens);
  /// Throws a RunError if what the job has read has been edited.
  void resume(SavedBytes position);
  std::string position() const;

  /// Oldest first.
  std::list<Generation>& generations() { return generations_; }
  std::vector<std::string>& columns() { return state_.columns; }

  // A poll calls `look`, then the next two in turn with reads between them, and last `rest`.

  /// Notices which files have changed.
  void look();
  /// Finds the files that have moved. False if nothing may be read yet.
  bool find_moved_files();
  /// Once the generations have no rows: flushes, closes or adds one. False if there is none to.
  bool advance();
  void rest();

  /// True if later generations must wait, since this one's last row may still be whole.
  bool holds_back_later_rows(const Generation& generation) const;
  /// True if rows may be waiting that cannot be read yet.
  bool is_unsettled() const { return doubt_since_.has_value(); }
  bool has_ended() const { return has_ended_; }
  /// True once after its position has changed other than by reading.
  bool take_change() { return std::exchange(has_changed_, false); }
  /// True once after the generation that a resumed run would read first was lost.
  bool take_gap() { return std::exchange(has_gap_, false); }

 private:
  enum class Match { kNone, kWhole, kShortCopy };

  void resume_format_1(Loader loader);
  bool refresh_rotated_files();
  bool is_live(const Generation& generation) const;
  bool is_ours(FileId id) const;
  bool may_be_ours(const LogFile& file) const;

  bool locate(Generation& generation);
  std::optional<LogFile> find_by_id(const Generation& generation);
  std::vector<LogFile> possible_copies_of(const Generation& generation) const;
  Match match(const Generation& generation, FollowedFile& file) const;
  void close(Generation& generation);
  void lose(Generation& generation);

  bool wind_down(Generation& generation, size_t later_ones);
  void forget_old_generations();
  bool take_next_file();
  RotatedFiles::Progress progress();
  bool take(const LogFile& file);
  bool doubt_has_lasted();
  void tell_registry();

  const std::string path_;
  const bool is_named_;
  const std::shared_ptr<LogRegistry> registry_;
  const Notify notify_;

  LogState state_;
  std::list<Generation> generations_;
  RotatedFiles rotated_;
  std::optional<FileStatus> live_;  ///< Of the file that has the log's name.
  std::optional<FileId> reserved_;  ///< The live file at the start, which may still be empty.

  Moment next_search_;
  std::optional<Moment> doubt_since_;  ///< Since when a file has seemed to be missing.
  bool has_seen_rotation_ = false;     ///< True if the newest generation was looked for elsewhere.
  bool has_lost_name_ = false;  ///< True if its name turned out to be a rotated one of another log.
  bool has_ended_ = false;
  bool has_changed_ = false;
  bool has_gap_ = false;
};

}  // namespace windrow
