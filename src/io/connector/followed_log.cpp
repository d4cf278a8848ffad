#include "io/connector/followed_log.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace windrow {
namespace {

using Stage = SavedGeneration::Stage;
using FileState = FollowedFile::State;

/// After this much quiet, a rotated file's last line counts even if it has no line end.
constexpr std::chrono::seconds kFlushAfter{5};
/// How long a quiet file is still watched if it is a copy, or if its log has gone.
constexpr std::chrono::minutes kWatchRotatedFor{5};
/// A deleted file takes up space for as long as it is watched.
constexpr std::chrono::seconds kWatchDeletedFor{30};
constexpr size_t kMostGenerations = 4;

}  // namespace

FollowedLog::FollowedLog(std::string path, bool is_named, std::shared_ptr<LogRegistry> registry,
                         Notify notify)
    : path_(std::move(path)),
      is_named_(is_named),
      registry_(std::move(registry)),
      notify_(std::move(notify)),
      files_(path_, *registry_, state_, generations_) {
  registry_->add(path_);
}

void FollowedLog::look() {
  const Instant looked_at = wall_clock() - kFileClockTick;
  if (files_.look_at_live()) next_search_ = {};
  for (Generation& generation : generations_) {
    if (!generation.file) continue;
    if (generation.file->look(files_.live())) {
      generation.needs_reading = true;
      generation.is_flushed = false;
      generation.has_late_writer = generation.stage == Stage::kCaughtUp;
      generation.active_at = now();
      // Truncation changes the modification time too, and only a read detects it.
      generation.file->text_at(0, 1);
    }
    if (!generation.is_in_place()) continue;
    generation.written = generation.file->status().written;
    if (!files_.is_live(generation) || &generation != &generations_.back()) continue;
    generation.stage = Stage::kCurrent;
    state_.live_written = generation.written;
    state_.seen_live_at = looked_at;
  }
}

/// Files that are being rotated can be missing for a moment.
bool FollowedLog::doubt_has_lasted() {
  if (!doubt_since_) doubt_since_ = now();
  return now() - *doubt_since_ >= std::chrono::milliseconds(200);
}

bool FollowedLog::find_moved_files() {
  if (std::ranges::all_of(generations_, &Generation::is_in_place)) return true;
  files_.look_at_live();
  files_.refresh_rotated();
  for (Generation& generation : generations_ | std::views::reverse) {
    if (generation.is_in_place() || locate(generation)) continue;
    if (!doubt_has_lasted()) return false;
    lose(generation);
  }
  doubt_since_.reset();
  next_search_ = {};
  has_changed_ = true;
  tell_registry();
  return true;
}

bool FollowedLog::locate(Generation& generation) {
  const FileId before = generation.id;
  const LogFiles::Match found = files_.locate(generation);
  if (found == LogFiles::Match::kShortCopy && !generation.is_in_place()) close(generation);
  has_changed_ |= generation.id != before;
  return found != LogFiles::Match::kNone;
}

void FollowedLog::close(Generation& generation) {
  const auto goes_first = [](const Generation& one) { return one.goes_first_until.has_value(); };
  auto first = std::ranges::find_if(generations_, goes_first);
  if (first == generations_.end()) first = std::ranges::find_if(generations_, &Generation::is_open);
  has_gap_ |= &*first == &generation && !generation.file;
  generation.fingerprint = generation.present_fingerprint();
  generation.stage = Stage::kClosed;
  generation.reader.reset();
  generation.file.reset();
  generation.goes_first_until.reset();
  generation.needs_reading = false;
  has_changed_ = true;
  next_search_ = {};
}

void FollowedLog::lose(Generation& generation) {
  if (files_.is_live(generation)) {
    notify_(fmt::format(
        "{} was emptied, and no copy lies beside it; it is read from its start again, and rows "
        "that were written just before may be missing",
        quote_path(path_)));
  } else if (generation.stage == Stage::kCurrent || (generation.file && generation.needs_reading)) {
    notify_(fmt::format(
        "{}: the file that was being read has been deleted, so any rows after its first {} are "
        "missing; keep rotated files for longer",
        quote_path(path_), count_of(generation.present_fingerprint().whole.size, "byte")));
  }
  close(generation);
  generation.id = {};
}

bool FollowedLog::holds_back_later_rows(const Generation& generation) const {
  if (!generation.is_open() || generation.is_flushed) return false;
  if (generation.needs_reading) return true;
  return !generation.has_late_writer && !generation.file->ends_with_line_end();
}

bool FollowedLog::advance() {
  size_t later_ones = generations_.size();
  for (Generation& generation : generations_) {
    --later_ones;
    if (!generation.is_open()) continue;
    if (generation.needs_reading) return false;
    if (wind_down(generation, later_ones)) return true;
  }
  if (!generations_.empty() && files_.is_live(generations_.back())) return false;
  return now() >= next_search_ && take_next_file();
}

/// Handles a generation that has no rows for now. Returns true if it was closed or is to be
/// flushed.
bool FollowedLog::wind_down(Generation& generation, size_t later_ones) {
  if (later_ones == 0 && files_.is_live(generation)) return false;
  if (generation.stage == Stage::kCurrent) {
    generation.stage = Stage::kCaughtUp;
    generation.active_at = now();
    has_changed_ = true;
  }
  const FollowedFile& file = *generation.file;
  const auto quiet = now() - generation.active_at;
  const bool is_final = generation.is_final || file.is_compressed();
  // Until a later file has rows, the writer may not yet have reopened the log.
  if (later_ones == 0 && !is_final && !file.status().is_deleted && !has_lost_name_) return false;
  if (!generation.is_flushed) {
    const bool is_last_but_one =
        later_ones == 0 || (later_ones == 1 && files_.is_live(generations_.back()));
    const bool has_only_header = !generation.reader && file.ends_with_line_end();
    if (is_last_but_one && !is_final && !has_only_header && quiet < kFlushAfter) return false;
    return generation.is_flushing = generation.needs_reading = true;
  }
  // A writer that never reopened the log may add to this file after any pause.
  if (!is_final && !file.status().is_deleted && !has_lost_name_ &&
      (is_named_ || generations_.back().is_open()))
    return false;
  const bool is_abandoned =
      (later_ones == 0 || !files_.live()) && (file.status().is_deleted || has_lost_name_);
  const auto wait = is_abandoned               ? kFlushAfter
                    : file.status().is_deleted ? kWatchDeletedFor
                                               : std::chrono::seconds(kWatchRotatedFor);
  if (quiet < wait && file.damage().empty()) return false;
  if (!file.damage().empty()) {
    notify_(fmt::format("{}: {}. The rows after the damage are missing",
                        quote_path(generation.path), file.damage()));
  }
  close(generation);
  return true;
}

RotatedFiles::Progress FollowedLog::progress() {
  RotatedFiles::Progress progress{.written_before = state_.live_written};
  for (Generation& generation : generations_ | std::views::reverse) {
    progress.written_until = std::max(progress.written_until, generation.written);
    if (progress.newest != nullptr)
      progress.written_before = std::max(progress.written_before, generation.written);
    const LogFile* file = locate(generation) ? files_.rotated().find(generation.id) : nullptr;
    if (file == nullptr || file->name->mark.empty()) {
      progress.missing += progress.newest == nullptr ? 1 : 0;
    } else if (progress.newest == nullptr) {
      progress.newest = file;
    } else if (progress.before == nullptr) {
      progress.before = file;
    }
  }
  progress.may_be_next = [this](const LogFile& file) {
    return file.status.written >= state_.live_written && !files_.is_ours(file.status.id) &&
           files_.may_be_ours(file);
  };
  return progress;
}

bool FollowedLog::take_next_file() {
  files_.refresh_rotated();
  const RotatedFiles::Progress read = progress();
  has_seen_rotation_ = true;
  tell_registry();
  // A rotation changes the live file, which triggers a search. With no live file, a timer must.
  next_search_ = files_.live() ? Moment::max() : now() + std::chrono::seconds(1);

  const bool has_own_rotation = read.newest != nullptr && read.newest->name->log == path_;
  const auto role = has_own_rotation ? LogRegistry::Role::kOwnLog : registry_->role_of(path_);
  if (role == LogRegistry::Role::kUndecided) next_search_ = {};
  has_lost_name_ = role == LogRegistry::Role::kRotatedFile;
  const bool is_all_closed = std::ranges::none_of(generations_, &Generation::is_open);
  if (role != LogRegistry::Role::kOwnLog) {
    has_ended_ = has_lost_name_ && is_all_closed;
    return false;
  }

  const LogFile* next = files_.rotated().next(read);
  const bool live_has_rows = files_.live() && files_.live()->is_regular &&
                             files_.live()->size > 0 && !files_.is_ours(files_.live()->id) &&
                             (is_named_ || !registry_->is_taken(files_.live()->id, path_));
  if (next == nullptr && !live_has_rows) {
    doubt_since_.reset();
    if (files_.live() || is_named_ || !is_all_closed) return false;
    forget_old_generations();
    has_ended_ = state_.renamed.empty() &&
                 std::ranges::none_of(generations_, [&](auto& one) { return locate(one); }) &&
                 std::ranges::none_of(files_.rotated().all(),
                                      [&](auto& one) { return files_.may_be_ours(one); });
    return false;
  }

  next_search_ = {};
  const bool has_no_link = read.newest == nullptr && next != nullptr && next->status.size > 0 &&
                           std::ranges::any_of(generations_, [](auto& one) {
                             return one.id != FileId() && one.in_reader;
                           });
  const bool lacks_file = RotatedFiles::lacks_file_before(next, read);
  const bool skips_date = next != nullptr && files_.rotated().skips_date_before(*next, read);
  if ((lacks_file || skips_date) && !doubt_has_lasted()) return false;
  const LogFile file = next != nullptr ? *next : LogFile{path_, *files_.live()};
  if (!take(file)) return false;
  doubt_since_.reset();
  if (skips_date) {
    notify_(fmt::format(
        "{}: no rotated file has the date before that of {}; if one was deleted, its rows are "
        "missing",
        quote_path(path_), quote_path(file.path)));
  } else if (lacks_file || has_no_link) {
    notify_(fmt::format(
        "{}: a rotated file from before {} {} deleted unread, and its rows are missing; keep "
        "rotated files for longer",
        quote_path(path_), quote_path(file.path), lacks_file ? "was" : "may have been"));
  }
  return true;
}

/// Makes `file` the newest generation. False if files were rotated meanwhile.
bool FollowedLog::take(const LogFile& file) {
  if (!can_be_unpacked(file.path)) {
    notify_(fmt::format("{} cannot be unpacked, so its rows are missing; rotate with gzip or zstd",
                        quote_path(file.path)));
    generations_.push_back(Generation::closed_at(file));
  } else {
    // A backup repeats the file before it, and so does a longer copy that has replaced it.
    const bool may_repeat = !generations_.empty() && generations_.back().in_reader;
    const Fingerprint last = may_repeat ? generations_.back().present_fingerprint() : Fingerprint();
    auto content = std::make_unique<FollowedFile>(file.path, file.status);
    const bool repeats =
        may_repeat && content->begins_with(last.head) && content->begins_with(last.whole);
    content->read_to(Fingerprint::kLongestHead);
    if (content->state() != FileState::kInPlace || files_.refresh_rotated()) return false;

    if (!repeats) generations_.emplace_back();
    Generation& generation = generations_.back();
    generation.stage = Stage::kCurrent;
    generation.path = file.path;
    generation.id = file.status.id;
    generation.written = file.status.written;
    generation.file = std::move(content);
    generation.needs_reading = true;
    generation.is_flushed = generation.is_final = false;
  }
  has_changed_ = true;
  forget_old_generations();
  if (!file.name) {
    state_.target = files_.link_target();
    if (!state_.target.empty()) generations_.back().path = state_.target;
    state_.live_written = file.status.written;
    has_seen_rotation_ = false;
    files_.forget_rotated();
  }
  tell_registry();
  return true;
}

void FollowedLog::forget_old_generations() {
  FolderIndex& folders = registry_->folders();
  std::erase_if(state_.renamed, [&](FileId id) { return !folders.find_beside(path_, id); });
  while (generations_.size() > kMostGenerations) {
    // An empty file cannot be recognized once it is compressed, so it is forgotten first.
    const auto recent = std::prev(generations_.end(), 2);
    auto oldest = std::find_if(generations_.begin(), recent, [](const Generation& one) {
      return one.present_fingerprint().whole.size == 0;
    });
    if (oldest == recent) oldest = generations_.begin();
    const auto file = files_.find_by_id(*oldest);
    if (file && (!file->name || file->name->mark.empty())) state_.renamed.push_back(oldest->id);
    generations_.erase(oldest);
  }
}

void FollowedLog::rest() {
  for (Generation& generation : generations_) {
    if (generation.file) generation.file->rest(now() - generation.active_at > kWatchDeletedFor);
  }
  if (!reserved_ || (files_.live() && files_.live()->id == *reserved_)) return;
  reserved_.reset();
  tell_registry();
}

void FollowedLog::tell_registry() {
  LogRegistry::Log log{state_.renamed, {}, has_seen_rotation_, state_.uses_ambiguous_names};
  if (reserved_) log.files.push_back(*reserved_);
  for (const Generation& generation : generations_) {
    if (generation.id != FileId()) log.files.push_back(generation.id);
  }
  if (!generations_.empty() && generations_.back().is_open()) {
    const Fingerprint newest = generations_.back().present_fingerprint();
    log.newest_start = newest.has_long_head() ? newest.head : newest.whole;
    log.is_rotated |= !files_.is_live(generations_.back()) && generations_.back().file;
  }
  registry_->update(path_, std::move(log));
}

}  // namespace windrow
