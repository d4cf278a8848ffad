#include "connector/followed_log.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/text.h"
#include "connector/output_file.h"
#include "format/compression.h"

namespace windrow {
namespace {

using Stage = SavedGeneration::Stage;
using FileState = FollowedFile::State;

/// After this much quiet, a rotated file's last line counts even if it has no line end.
constexpr std::chrono::seconds kFlushAfter{5};
/// How long a quiet rotated file is still watched. A deleted one takes up space meanwhile.
constexpr std::chrono::minutes kWatchRotatedFor{5};
constexpr std::chrono::seconds kWatchDeletedFor{30};
constexpr size_t kMostGenerations = 4;

/// What a file's time may be behind the wall clock, and what a copy's may be behind the original's.
constexpr Nanos kFileClockTick = 20 * kMillisecond;
constexpr Nanos kCoarsestFileTime = 2 * kSecond;

std::string link_target(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_symlink(path, ignored) ? final_target(path).string() : "";
}

bool can_be_unpacked(const std::string& path) {
  return !has_compressed_ending(path) || compression_of_path(path) != Compression::kNone;
}

Generation generation_in(const LogFile& file, Stage stage) {
  return {{stage, file.path, file.status.id, file.status.written}};
}

Fingerprint fingerprint_of(const Generation& generation) {
  return generation.file ? generation.file->fingerprint() : generation.fingerprint;
}

bool is_in_place(const Generation& generation) {
  return !generation.is_open() ||
         (generation.file && generation.file->state() == FileState::kInPlace);
}

}  // namespace

FollowedLog::FollowedLog(std::string path, bool is_named, std::shared_ptr<LogRegistry> registry,
                         Notify notify)
    : path_(std::move(path)),
      is_named_(is_named),
      registry_(std::move(registry)),
      notify_(std::move(notify)),
      live_(FileStatus::of(path_)) {
  tell_registry();
}

void FollowedLog::begin(const std::function<bool(const LogFile&)>& is_wanted, bool opens) {
  state_.seen_live_at = wall_clock() - kFileClockTick;
  state_.target = link_target(path_);
  if (live_ && opens) reserved_ = live_->id;
  refresh_rotated_files();
  std::vector<const LogFile*> skipped;
  std::optional<Instant> oldest_wanted;
  for (const LogFile& file : rotated_.all()) {
    if (!may_be_ours(file)) continue;
    if (oldest_wanted || is_wanted(file)) {
      oldest_wanted = std::min(oldest_wanted.value_or(kAfterTime), file.status.written);
    } else {
      state_.live_written = std::max(state_.live_written, file.status.written);
      skipped.push_back(&file);
    }
  }
  state_.live_written = std::min(state_.live_written, oldest_wanted.value_or(kAfterTime));
  // Two files show where the job begins, and which way the numbers count.
  for (size_t i = skipped.size() - std::min<size_t>(skipped.size(), 2); i < skipped.size(); ++i) {
    Generation& mark = generations_.emplace_back(generation_in(*skipped[i], Stage::kClosed));
    try {
      FollowedFile file(mark.path, skipped[i]->status);
      file.read_to(2 * Fingerprint::kLongestHead);
      mark.fingerprint = file.fingerprint();
    } catch (const UnopenedFile&) {
      continue;  // Its rows are not wanted, and it is still known by its inode.
    }
  }
  tell_registry();
  if (opens) take_next_file();
  rest();
}

void FollowedLog::resume(SavedBytes position) {
  Loader loader(position);
  if (loader.format() < 2) return resume_format_1(loader);
  loader(state_);
  for (SavedGeneration& one : loader.next<std::vector<SavedGeneration>>())
    generations_.push_back({std::move(one)});
  const auto is_as_saved = [&](const Generation& one) { return live_ && one.id == live_->id; };
  if (generations_.empty() || !is_as_saved(generations_.back())) refresh_rotated_files();
  for (Generation& generation : generations_ | std::views::reverse) {
    if (!generation.is_open() || locate(generation) || !live_) continue;
    FollowedFile live(path_, *live_);
    if (generation.stage == Stage::kCurrent && generation.fingerprint.has_long_head() &&
        live.begins_with(generation.fingerprint.head) && live.text_at(0, 1)[0] != '\0') {
      throw RunError(
          "{} begins as before, but some of what the checkpoint has read has changed; put the file "
          "back as it was, or start afresh with an empty checkpoint folder",
          quote_path(path_));
    }
  }
  tell_registry();
  rest();
}

void FollowedLog::resume_format_1(Loader loader) {
  Generation generation;
  Instant since = 0;
  loader(generation.id.inode, generation.fingerprint.whole, generation.in_reader, since,
         state_.columns);
  if (!generation.in_reader) {
    return begin(
        [&](const LogFile& file) {
          return file.status.id.inode == generation.id.inode || file.status.written > since;
        },
        true);
  }
  generation.path = path_;
  generation.columns = state_.columns;
  generation.gave_last_rows = true;
  Generation& newest = generations_.emplace_back(std::move(generation));
  refresh_rotated_files();
  if (!locate(newest)) {
    throw RunError(
        "neither {} nor a rotated file beside it begins with what the checkpoint has read; put "
        "that file back, or start afresh with an empty checkpoint folder",
        quote_path(path_));
  }
  state_.live_written = state_.seen_live_at = newest.written = newest.file->status().written;
  tell_registry();
  rest();
}

std::string FollowedLog::position() const {
  std::vector<SavedGeneration> generations;
  for (const Generation& generation : generations_)
    generations.emplace_back(static_cast<const SavedGeneration&>(generation)).fingerprint =
        fingerprint_of(generation);
  return saved(state_, generations);
}

bool FollowedLog::refresh_rotated_files() {
  std::vector<std::string> logs = {path_};
  for (const std::string& target : {state_.target, link_target(path_)}) {
    if (!target.empty() && target != logs.back()) logs.push_back(target);
  }
  // If its own name is a rotated one, its file moves on among those of the other log.
  for (const RotatedName& name : RotatedName::readings_of(path_)) {
    if (!generations_.empty()) logs.push_back(name.log);
  }
  return rotated_.refresh(registry_->folders(), logs);
}

bool FollowedLog::is_live(const Generation& generation) const {
  return live_ && generation.id == live_->id && generation.is_open();
}

bool FollowedLog::is_ours(FileId id) const {
  return std::ranges::count(generations_, id, &Generation::id) > 0;
}

/// True if it is named as this log's rotated files are, and no other input has it.
bool FollowedLog::may_be_ours(const LogFile& file) const {
  const RotatedName& name = *file.name;
  if (name.log != path_ && name.log != state_.target && name.log != link_target(path_))
    return false;
  if (name.kind == RotatedName::Kind::kOnlyCompressed) return false;
  if ((live_ && file.status.id == live_->id) || registry_->is_taken(file.status.id, path_))
    return false;
  // A file that was there while this log's newest one was live cannot have come after it.
  const Instant first_seen = std::min(file.status.written, file.status.born.value_or(kAfterTime));
  return !name.is_ambiguous() || (state_.uses_ambiguous_names && first_seen >= state_.seen_live_at);
}

void FollowedLog::look() {
  const Instant looked_at = wall_clock() - kFileClockTick;
  if (const auto before = std::exchange(live_, FileStatus::of(path_)); before != live_)
    next_search_ = {};
  for (Generation& generation : generations_) {
    if (!generation.file) continue;
    if (generation.file->look(live_)) {
      generation.needs_reading = true;
      generation.is_flushed = false;
      generation.has_late_writer = generation.stage == Stage::kCaughtUp;
      generation.active_at = now();
      // Emptying a file changes its time too, and is only noticed by a read.
      generation.file->text_at(0, 1);
    }
    if (!is_in_place(generation)) continue;
    generation.written = generation.file->status().written;
    if (!is_live(generation) || &generation != &generations_.back()) continue;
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
  if (std::ranges::all_of(generations_, is_in_place)) return true;
  live_ = FileStatus::of(path_);
  refresh_rotated_files();
  for (Generation& generation : generations_ | std::views::reverse) {
    if (is_in_place(generation) || locate(generation)) continue;
    if (!doubt_has_lasted()) return false;
    lose(generation);
  }
  doubt_since_.reset();
  next_search_ = {};
  has_changed_ = true;
  tell_registry();
  return true;
}

std::optional<LogFile> FollowedLog::find_by_id(const Generation& generation) {
  if (live_ && live_->id == generation.id) return LogFile{path_, *live_};
  if (const LogFile* file = rotated_.find(generation.id)) return *file;
  const auto path = registry_->folders().find_beside(generation.path, generation.id);
  const auto status = path ? FileStatus::of(*path) : std::nullopt;
  return status ? std::optional(LogFile{*path, *status}) : std::nullopt;
}

/// The likeliest first. A copy is no older than what was copied.
std::vector<LogFile> FollowedLog::possible_copies_of(const Generation& generation) const {
  std::vector<LogFile> files;
  for (const LogFile& file : rotated_.all()) {
    if (file.status.written >= generation.written - kCoarsestFileTime) files.push_back(file);
  }
  if (live_ && !is_in_place(generation) && &generation == &generations_.back())
    files.push_back({path_, *live_});
  std::erase_if(files, [&](const LogFile& file) {
    return is_ours(file.status.id) || registry_->is_taken(file.status.id, path_) ||
           !can_be_unpacked(file.path);
  });
  if (generation.written == 0) std::ranges::reverse(files);  // format 1 did not keep the time
  std::ranges::stable_partition(
      files, [&](const LogFile& file) { return file.status.written >= generation.written; });
  std::ranges::stable_partition(
      files, [&](const LogFile& file) { return file.status.id.inode == generation.id.inode; });
  return files;
}

FollowedLog::Match FollowedLog::match(const Generation& generation, FollowedFile& file) const {
  const Fingerprint known = fingerprint_of(generation);
  if (!file.begins_with(known.head)) return Match::kNone;
  if (!generation.is_open() && known.has_long_head()) return Match::kWhole;
  if (file.begins_with(known.whole)) {
    // A longer file may share no more than a header with one that is closed.
    return generation.is_open() || !file.read_to(known.whole.size + 1) ? Match::kWhole
                                                                       : Match::kNone;
  }
  // Rows that came between the copying of a file and its emptying or deletion are not in the copy.
  const bool was_copied = generation.stage != Stage::kCurrent || is_live(generation);
  const bool is_live_file = live_ && file.status().id == live_->id;
  return was_copied && !is_live_file && known.head.size > 0 && !file.read_to(known.whole.size)
             ? Match::kShortCopy
             : Match::kNone;
}

/// Finds where a generation is now, and has it read from there if it was not in place.
bool FollowedLog::locate(Generation& generation) {
  const bool needs_file = !is_in_place(generation);
  const bool is_rewritten = generation.file && generation.file->state() == FileState::kRewritten;
  const auto settle_at = [&](const LogFile& file) {
    has_changed_ |= generation.id != file.status.id;
    generation.id = file.status.id;
    if (file.path != path_) generation.path = file.path;
    if (file.name && file.name->log == path_ && !file.name->mark.empty())
      state_.uses_ambiguous_names |= file.name->is_ambiguous();
    return true;
  };
  std::vector<LogFile> files;
  if (const auto same = is_rewritten ? std::nullopt : find_by_id(generation)) {
    const bool has_this_file = generation.file && generation.file->status().id == generation.id;
    if (has_this_file) generation.file->move_to(same->path);
    if (has_this_file || !needs_file) return settle_at(*same);
    files.push_back(*same);
  }
  if (fingerprint_of(generation).whole.size > 0)
    std::ranges::copy(possible_copies_of(generation), std::back_inserter(files));
  for (const LogFile& candidate : files) {
    auto file = std::make_unique<FollowedFile>(candidate.path, candidate.status);
    const Match found = match(generation, *file);
    if (found == Match::kNone) continue;
    if (needs_file && found == Match::kShortCopy) {
      close(generation);
    } else if (needs_file) {
      generation.is_final = candidate.status.id != generation.id && candidate.path != path_;
      generation.file = std::move(file);
      generation.needs_reading = true;
    }
    return settle_at(candidate);
  }
  return false;
}

void FollowedLog::close(Generation& generation) {
  const auto goes_first = [](const Generation& one) { return one.goes_first_until.has_value(); };
  auto first = std::ranges::find_if(generations_, goes_first);
  if (first == generations_.end()) first = std::ranges::find_if(generations_, &Generation::is_open);
  has_gap_ |= &*first == &generation && !generation.file;
  generation.fingerprint = fingerprint_of(generation);
  generation.stage = Stage::kClosed;
  generation.reader.reset();
  generation.file.reset();
  generation.goes_first_until.reset();
  generation.needs_reading = false;
  has_changed_ = true;
  next_search_ = {};
}

void FollowedLog::lose(Generation& generation) {
  if (is_live(generation)) {
    notify_(fmt::format(
        "{} was emptied, and no copy lies beside it; it is read from its start again, and rows "
        "that were written just before may be missing",
        quote_path(path_)));
  } else if (generation.stage == Stage::kCurrent || (generation.file && generation.needs_reading)) {
    notify_(fmt::format(
        "{}: the file that was being read has been deleted, so any rows after its first {} are "
        "missing; keep rotated files for longer",
        quote_path(path_), count_of(fingerprint_of(generation).whole.size, "byte")));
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
  if (!generations_.empty() && is_live(generations_.back())) return false;
  return now() >= next_search_ && take_next_file();
}

/// For a generation that has no rows at present. True if it has been closed, or is to be flushed.
bool FollowedLog::wind_down(Generation& generation, size_t later_ones) {
  if (later_ones == 0 && is_live(generation)) return false;
  if (generation.stage == Stage::kCurrent) {
    generation.stage = Stage::kCaughtUp;
    generation.active_at = now();
    has_changed_ = true;
  }
  const FollowedFile& file = *generation.file;
  const auto quiet = now() - generation.active_at;
  const bool is_final = generation.is_final || file.is_compressed();
  // Until a later file has rows, the writer may simply not have been told of the rotation.
  if (later_ones == 0 && !is_final && !file.status().is_deleted && !has_lost_name_) return false;
  if (!generation.is_flushed) {
    const bool is_last_but_one =
        later_ones == 0 || (later_ones == 1 && is_live(generations_.back()));
    const bool has_only_header = !generation.reader && file.ends_with_line_end();
    if (is_last_but_one && !is_final && !has_only_header && quiet < kFlushAfter) return false;
    return generation.is_flushing = generation.needs_reading = true;
  }
  const bool is_abandoned =
      (later_ones == 0 || !live_) && (file.status().is_deleted || has_lost_name_);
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
    const LogFile* file = locate(generation) ? rotated_.find(generation.id) : nullptr;
    if (file == nullptr || file->name->mark.empty()) {
      progress.missing += progress.newest == nullptr ? 1 : 0;
    } else if (progress.newest == nullptr) {
      progress.newest = file;
    } else if (progress.before == nullptr) {
      progress.before = file;
    }
  }
  progress.may_be_next = [this](const LogFile& file) {
    return file.status.written >= state_.live_written && !is_ours(file.status.id) &&
           may_be_ours(file);
  };
  return progress;
}

bool FollowedLog::take_next_file() {
  refresh_rotated_files();
  const RotatedFiles::Progress read = progress();
  has_seen_rotation_ = true;
  tell_registry();
  // A rotation changes the live file, which calls for a search. Without one, only time can.
  next_search_ = live_ ? Moment::max() : now() + std::chrono::seconds(1);

  const bool has_own_rotation = read.newest != nullptr && read.newest->name->log == path_;
  const auto role = has_own_rotation ? LogRegistry::Role::kOwnLog : registry_->role_of(path_);
  if (role == LogRegistry::Role::kUndecided) next_search_ = {};
  has_lost_name_ = role == LogRegistry::Role::kRotatedFile;
  const bool is_all_closed = std::ranges::none_of(generations_, &Generation::is_open);
  if (role != LogRegistry::Role::kOwnLog) {
    has_ended_ = has_lost_name_ && is_all_closed;
    return false;
  }

  const LogFile* next = rotated_.next(read);
  const bool live_has_rows = live_ && live_->is_regular && live_->size > 0 && !is_ours(live_->id) &&
                             (is_named_ || !registry_->is_taken(live_->id, path_));
  if (next == nullptr && !live_has_rows) {
    doubt_since_.reset();
    if (live_ || is_named_ || !is_all_closed) return false;
    forget_old_generations();
    has_ended_ = state_.renamed.empty() &&
                 std::ranges::none_of(generations_, [&](auto& one) { return locate(one); }) &&
                 std::ranges::none_of(rotated_.all(), [&](auto& one) { return may_be_ours(one); });
    return false;
  }

  next_search_ = {};
  const bool has_no_link = read.newest == nullptr && next != nullptr && next->status.size > 0 &&
                           std::ranges::any_of(generations_, [](auto& one) {
                             return one.id != FileId() && one.in_reader;
                           });
  const bool lacks_file = RotatedFiles::lacks_file_before(next, read);
  if (lacks_file && !doubt_has_lasted()) return false;
  const LogFile file = next != nullptr ? *next : LogFile{path_, *live_};
  if (!take(file)) return false;
  doubt_since_.reset();
  if (lacks_file || has_no_link) {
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
    generations_.push_back(generation_in(file, Stage::kClosed));
  } else {
    // A backup repeats the file before it, and so does a longer copy that has replaced it.
    const bool may_repeat = !generations_.empty() && generations_.back().in_reader;
    const Fingerprint last = may_repeat ? fingerprint_of(generations_.back()) : Fingerprint();
    auto content = std::make_unique<FollowedFile>(file.path, file.status);
    const bool repeats =
        may_repeat && content->begins_with(last.head) && content->begins_with(last.whole);
    content->read_to(Fingerprint::kLongestHead);
    if (content->state() != FileState::kInPlace || refresh_rotated_files()) return false;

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
    state_.target = link_target(path_);
    if (!state_.target.empty()) generations_.back().path = state_.target;
    state_.live_written = file.status.written;
    has_seen_rotation_ = false;
    rotated_ = {};
  }
  tell_registry();
  return true;
}

void FollowedLog::forget_old_generations() {
  FolderIndex& folders = registry_->folders();
  std::erase_if(state_.renamed, [&](FileId id) { return !folders.find_beside(path_, id); });
  while (generations_.size() > kMostGenerations) {
    // An empty file cannot be known again once it is compressed, so it says least.
    const auto recent = std::prev(generations_.end(), 2);
    auto oldest = std::find_if(generations_.begin(), recent, [](const Generation& one) {
      return fingerprint_of(one).whole.size == 0;
    });
    if (oldest == recent) oldest = generations_.begin();
    const auto file = find_by_id(*oldest);
    if (file && (!file->name || file->name->mark.empty())) state_.renamed.push_back(oldest->id);
    generations_.erase(oldest);
  }
}

void FollowedLog::rest() {
  for (Generation& generation : generations_) {
    if (generation.file) generation.file->rest(now() - generation.active_at > kWatchDeletedFor);
  }
  if (!reserved_ || (live_ && live_->id == *reserved_)) return;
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
    const Fingerprint newest = fingerprint_of(generations_.back());
    log.newest_start = newest.has_long_head() ? newest.head : newest.whole;
    log.is_rotated |= !is_live(generations_.back()) && generations_.back().file;
  }
  registry_->update(path_, std::move(log));
}

}  // namespace windrow
