#include "io/connector/log_files.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "io/connector/output_file.h"
#include "io/format/compression.h"

namespace windrow {
namespace {

/// How far a copy's modification time may lag the original's.
constexpr Nanos kCoarsestFileTime = 2 * kSecond;

}  // namespace

bool can_be_unpacked(const std::string& path) {
  return !has_compressed_ending(path) || compression_of_path(path) != Compression::kNone;
}

LogFiles::LogFiles(std::string path, LogRegistry& registry, LogState& state,
                   const std::list<Generation>& generations)
    : path_(std::move(path)),
      registry_(registry),
      state_(state),
      generations_(generations),
      live_(FileStatus::of(path_)) {}

bool LogFiles::look_at_live() {
  const auto before = std::exchange(live_, FileStatus::of(path_));
  return before != live_;
}

std::string LogFiles::link_target() const {
  std::error_code ignored;
  return std::filesystem::is_symlink(path_, ignored) ? final_target(path_).string() : "";
}

bool LogFiles::refresh_rotated() {
  std::vector<std::string> logs = {path_};
  for (const std::string& target : {state_.target, link_target()}) {
    if (!target.empty() && target != logs.back()) logs.push_back(target);
  }
  // If this log's name is a rotated name of another log, its file is renamed along with that log's.
  for (const RotatedName& name : RotatedName::readings_of(path_)) {
    if (!generations_.empty()) logs.push_back(name.log);
  }
  return rotated_.refresh(registry_.folders(), logs);
}

bool LogFiles::is_live(const Generation& generation) const {
  return live_ && generation.id == live_->id && generation.is_open();
}

bool LogFiles::is_ours(FileId id) const {
  return std::ranges::count(generations_, id, &Generation::id) > 0;
}

/// False for the names of another log, among whose rotated files this log's own name may be.
bool LogFiles::is_own_name(const RotatedName& name) const {
  return name.log == path_ || name.log == state_.target || name.log == link_target();
}

bool LogFiles::may_be_ours(const LogFile& file) const {
  const RotatedName& name = *file.name;
  if (!is_own_name(name) || name.kind == RotatedName::Kind::kOnlyCompressed) return false;
  if ((live_ && file.status.id == live_->id) || registry_.is_taken(file.status.id, path_))
    return false;
  // A file that was there while this log's newest one was live cannot have come after it.
  const Instant first_seen = std::min(file.status.written, file.status.born.value_or(kAfterTime));
  return !name.is_ambiguous() || (state_.uses_ambiguous_names && first_seen >= state_.seen_live_at);
}

std::optional<LogFile> LogFiles::find_by_id(const Generation& generation) const {
  if (live_ && live_->id == generation.id) return LogFile{path_, *live_};
  if (const LogFile* file = rotated_.find(generation.id)) return *file;
  const auto path = registry_.folders().find_beside(generation.path, generation.id);
  const auto status = path ? FileStatus::of(*path) : std::nullopt;
  return status ? std::optional(LogFile{*path, *status}) : std::nullopt;
}

/// Returns the likeliest first. A copy is never older than its original.
std::vector<LogFile> LogFiles::possible_copies_of(const Generation& generation) const {
  std::vector<LogFile> files;
  for (const LogFile& file : rotated_.all()) {
    if (file.status.written >= generation.written - kCoarsestFileTime) files.push_back(file);
  }
  if (live_ && !generation.is_in_place() && &generation == &generations_.back())
    files.push_back({path_, *live_});
  std::erase_if(files, [&](const LogFile& file) {
    return is_ours(file.status.id) || registry_.is_taken(file.status.id, path_) ||
           registry_.has_yet_to_start(file.path, path_) || !can_be_unpacked(file.path);
  });
  if (generation.written == 0) std::ranges::reverse(files);  // Format 1 did not save the time.
  std::ranges::stable_partition(
      files, [&](const LogFile& file) { return file.status.written >= generation.written; });
  // Inodes are reused, and every later file begins with the same header, so for a generation with
  // no rows the oldest file is the right one.
  if (!generation.in_reader) return files;
  std::ranges::stable_partition(
      files, [&](const LogFile& file) { return file.status.id.inode == generation.id.inode; });
  return files;
}

/// A generation that has yielded no row may be identified only by its header, which the files of
/// other logs and the earlier files of this one have too.
bool LogFiles::may_go_on_from_header(const LogFile& file) const {
  if (!file.name) return true;
  const bool may_be_another_log = file.name->is_ambiguous() && !state_.uses_ambiguous_names &&
                                  !has_compressed_ending(file.path);
  if (may_be_another_log || !is_own_name(*file.name)) return false;
  return std::ranges::none_of(generations_, [&](const Generation& other) {
    return other.in_reader &&
           FollowedFile(file.path, file.status).begins_with(other.present_fingerprint().whole);
  });
}

LogFiles::Match LogFiles::match(const Generation& generation, FollowedFile& file) const {
  const Fingerprint known = generation.present_fingerprint();
  if (!file.begins_with(known.head)) return Match::kNone;
  if (!generation.is_open() && known.has_long_head()) return Match::kWhole;
  if (file.begins_with(known.whole, file.status().id == generation.id)) {
    // A longer file may share no more than a header with one that is closed.
    return generation.is_open() || !file.read_to(known.whole.size + 1) ? Match::kWhole
                                                                       : Match::kNone;
  }
  // Rows that came between the copying of a file and its emptying or deletion are not in the copy.
  const bool was_copied = generation.stage != Generation::Stage::kCurrent || is_live(generation);
  const bool is_live_file = live_ && file.status().id == live_->id;
  return was_copied && !is_live_file && known.head.size > 0 && !file.read_to(known.whole.size)
             ? Match::kShortCopy
             : Match::kNone;
}

LogFiles::Match LogFiles::locate(Generation& generation) {
  const bool needs_file = !generation.is_in_place();
  const bool is_rewritten =
      generation.file && generation.file->state() == FollowedFile::State::kRewritten;
  const auto settle_at = [&](const LogFile& file) {
    generation.id = file.status.id;
    if (file.path != path_) generation.path = file.path;
    if (file.name && file.name->log == path_ && !file.name->mark.empty())
      state_.uses_ambiguous_names |= file.name->is_ambiguous();
  };
  std::vector<LogFile> files;
  if (const auto same = is_rewritten ? std::nullopt : find_by_id(generation)) {
    const bool has_this_file = generation.file && generation.file->status().id == generation.id;
    if (has_this_file) generation.file->move_to(same->path);
    if (has_this_file || !needs_file) {
      settle_at(*same);
      return Match::kWhole;
    }
    files.push_back(*same);
  }
  if (generation.present_fingerprint().whole.size > 0)
    std::ranges::copy(possible_copies_of(generation), std::back_inserter(files));
  for (const LogFile& candidate : files) {
    auto file = std::make_unique<FollowedFile>(candidate.path, candidate.status);
    const Match found = match(generation, *file);
    if (found == Match::kNone) continue;
    const bool is_by_content = candidate.status.id != generation.id;
    if (is_by_content && !generation.in_reader && !may_go_on_from_header(candidate)) continue;
    if (needs_file && found == Match::kWhole) {
      generation.is_final = is_by_content && candidate.path != path_;
      generation.file = std::move(file);
      generation.needs_reading = true;
    }
    settle_at(candidate);
    return found;
  }
  return Match::kNone;
}

Nanos LogFiles::overlap() const {
  Nanos longest = 0;
  for (const Generation& generation : generations_) {
    if (!generation.file || is_live(generation)) continue;
    const FileStatus& own = generation.file->status();
    const auto overlap_with = [&](const FileStatus& other) -> Nanos {
      const bool is_later =
          own.born && other.born && *other.born >= *own.born && other.id != own.id;
      return is_later && other.size > 0 ? own.written - *other.born : 0;
    };
    if (live_) longest = std::max(longest, overlap_with(*live_));
    for (const LogFile& file : rotated_.all()) {
      // A compressed file was made long after its rows were written.
      if (overlap_with(file.status) > longest && !has_compressed_ending(file.path) &&
          may_be_ours(file))
        longest = overlap_with(file.status);
    }
  }
  return longest;
}

}  // namespace windrow
