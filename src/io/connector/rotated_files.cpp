#include "io/connector/rotated_files.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "base/text.h"

namespace windrow {
namespace {

using MarkKind = RotatedName::Kind;

bool has_lower_mark(const LogFile& a, const LogFile& b) {
  return ::strverscmp(a.name->mark.c_str(), b.name->mark.c_str()) < 0;
}

bool has_ordered_marks(const LogFile& file) {
  return file.name->kind == MarkKind::kNumber || file.name->kind == MarkKind::kDate;
}

/// The time in a rotated file's name, in seconds since 1970.
struct MarkTime {
  int64_t seconds;
  int64_t unit;  ///< The seconds in a day or an hour if the mark ends with that, and otherwise 0.
};

/// Reads marks such as `20310929`, `2031-09-29-10`, `2031-09-29T10-00-00.123` and `1948442400`.
std::optional<MarkTime> time_of_mark(const RotatedName& name) {
  constexpr int64_t kHourSeconds = kHour / kSecond;
  constexpr int64_t kDaySeconds = kDay / kSecond;
  std::string digits = name.mark;
  std::erase_if(digits, [](char letter) { return !is_digit(letter); });
  if (name.kind != MarkKind::kDate || digits.size() < 8) return std::nullopt;
  const auto part = [&](size_t at, size_t size) {
    return at < digits.size() ? number_in<int64_t>(digits.substr(at, size)).value_or(0) : 0;
  };
  if (digits[0] == '1') return MarkTime{part(0, 10), 0};
  if (digits.size() == 18) return MarkTime{part(8, 10), 0};  // This is logrotate's -%Y%m%d-%s.
  const auto number = static_cast<int>(part(0, 8));
  const auto date = std::chrono::year(number / 10'000) / (number / 100 % 100) / (number % 100);
  if (!date.ok()) return std::nullopt;
  return MarkTime{std::chrono::sys_days(date).time_since_epoch().count() * kDaySeconds +
                      part(8, 2) * kHourSeconds + part(10, 2) * 60 + part(12, 2),
                  digits.size() == 8    ? kDaySeconds
                  : digits.size() == 10 ? kHourSeconds
                                        : 0};
}

/// logrotate gives the oldest file the highest number, and Log4j the lowest. The files are in the
/// order of their numbers.
bool highest_number_is_newest(const std::vector<LogFile>& files) {
  const bool starts_compressed = has_compressed_ending(files.front().path);
  if (starts_compressed != has_compressed_ending(files.back().path)) return starts_compressed;
  size_t rises = 0;
  for (size_t i = 1; i < files.size(); ++i)
    rises += files[i].status.written > files[i - 1].status.written ? 1 : 0;
  return 2 * rises >= files.size();
}

/// Whether newer files have higher numbers. Returns nothing if the files read so far do not show
/// it.
std::optional<bool> counts_up(const RotatedFiles::Progress& progress) {
  const LogFile* before = progress.before;
  if (before == nullptr || !before->name->has_scheme_of(*progress.newest->name))
    return std::nullopt;
  return has_lower_mark(*before, *progress.newest);
}

}  // namespace

bool RotatedFiles::refresh(FolderIndex& folders, std::span<const std::string> logs) {
  std::vector<std::shared_ptr<const FolderIndex::Listing>> listings;
  std::vector<uint64_t> versions;
  for (const std::string& log : logs)
    versions.push_back(listings.emplace_back(folders.beside(log))->version);
  if (versions == versions_ && now() < listed_at_ + std::chrono::seconds(1)) return false;
  versions_ = std::move(versions);

  const std::vector<LogFile> earlier = std::exchange(files_, {});
  std::set<FileId> seen;
  for (size_t i = 0; i < logs.size(); ++i) {
    const auto [first, last] = listings[i]->rotated.equal_range(logs[i]);
    for (auto entry = first; entry != last; ++entry) {
      const auto& [path, name] = entry->second;
      // A file that is being compressed is there twice, and only the plain one is whole.
      const bool has_plain_twin = has_compressed_ending(path) &&
                                  name.kind != MarkKind::kOnlyCompressed &&
                                  FileStatus::of(path.substr(0, path.rfind('.')));
      const auto status = FileStatus::of(path);
      if (status && status->is_regular && !has_plain_twin && seen.insert(status->id).second)
        files_.push_back({path, *status, name});
    }
  }
  sort();
  listed_at_ = now();
  return !std::ranges::equal(files_, earlier, [](const LogFile& a, const LogFile& b) {
    return a.path == b.path && a.status.id == b.status.id;
  });
}

/// Compressing a file, or writing to it after its rotation, can change its time. So times only
/// order files of different naming schemes; within a scheme, the number or date decides.
void RotatedFiles::sort() {
  std::ranges::stable_sort(files_, {}, [](const LogFile& file) { return file.status.written; });
  std::vector<bool> is_sorted(files_.size());
  for (size_t first = 0; first < files_.size(); ++first) {
    if (is_sorted[first] || !has_ordered_marks(files_[first])) continue;
    std::vector<size_t> places;
    std::vector<LogFile> scheme;
    for (size_t i = first; i < files_.size(); ++i) {
      if (!files_[i].name->has_scheme_of(*files_[first].name)) continue;
      is_sorted[i] = true;
      places.push_back(i);
      scheme.push_back(files_[i]);
    }
    std::ranges::sort(scheme, has_lower_mark);
    if (scheme[0].name->kind == MarkKind::kNumber && !highest_number_is_newest(scheme))
      std::ranges::reverse(scheme);
    for (size_t i = 0; i < places.size(); ++i) files_[places[i]] = std::move(scheme[i]);
  }
}

const LogFile* RotatedFiles::find(FileId id) const {
  for (const LogFile& file : files_) {
    if (file.status.id.inode == id.inode && file.status.id == id) return &file;
  }
  return nullptr;
}

const LogFile* RotatedFiles::next_in_scheme(const Progress& progress) const {
  const LogFile& newest = *progress.newest;
  std::vector<const LogFile*> lower;
  std::vector<const LogFile*> higher;
  for (const LogFile& file : files_) {
    if (&file == &newest || !file.name->has_scheme_of(*newest.name)) continue;
    // It may be the compressed form of a file that has been read, and could not be recognised.
    if (progress.missing > 0 && file.status.written <= progress.written_until) continue;
    (has_lower_mark(file, newest) ? lower : higher).push_back(&file);
  }
  const auto nearest_of = [&](std::vector<const LogFile*>& side) -> const LogFile* {
    while (!side.empty()) {
      const auto nearest = std::ranges::min_element(side, [&](const LogFile* a, const LogFile* b) {
        return &side == &higher ? has_lower_mark(*a, *b) : has_lower_mark(*b, *a);
      });
      if (progress.may_be_next(**nearest)) return *nearest;
      side.erase(nearest);
    }
    return nullptr;
  };
  const auto goes_up = newest.name->kind == MarkKind::kDate ? true : counts_up(progress);
  if (goes_up) return nearest_of(*goes_up ? higher : lower);
  if (const LogFile* below = nearest_of(lower)) return below;
  const LogFile* above = nearest_of(higher);
  return above != nullptr && above->status.written > progress.written_before ? above : nullptr;
}

const LogFile* RotatedFiles::next(const Progress& progress) const {
  const bool has_scheme = progress.newest != nullptr && has_ordered_marks(*progress.newest);
  if (const LogFile* file = has_scheme ? next_in_scheme(progress) : nullptr) return file;
  for (const LogFile& file : files_) {
    if (has_scheme && file.name->has_scheme_of(*progress.newest->name)) continue;
    if (file.status.written > progress.written_until && progress.may_be_next(file)) return &file;
  }
  return nullptr;
}

bool RotatedFiles::lacks_file_before(const LogFile* next, const Progress& progress) {
  constexpr int kHighestCount = 100;  // Higher ones may be a year, or a month and day.
  if (progress.newest == nullptr || progress.newest->name->kind != MarkKind::kNumber) return false;
  const RotatedName& newest = *progress.newest->name;
  if (next == nullptr) {
    return !counts_up(progress).value_or(newest.number() > kHighestCount) &&
           newest.number() > 1 + progress.missing;
  }
  return next->name->has_scheme_of(newest) &&
         std::abs(next->name->number() - newest.number()) > 1 + progress.missing;
}

bool RotatedFiles::skips_date_before(const LogFile& next, const Progress& progress) const {
  if (progress.newest == nullptr || !next.name->has_scheme_of(*progress.newest->name)) return false;
  const auto from = time_of_mark(*progress.newest->name);
  const auto to = time_of_mark(*next.name);
  if (!from || !to || to->seconds <= from->seconds) return false;
  std::set<int64_t> times = {from->seconds, to->seconds};
  for (const LogFile& file : files_) {
    const auto time =
        file.name->has_scheme_of(*next.name) ? time_of_mark(*file.name) : std::nullopt;
    if (time) times.insert(time->seconds);
  }
  std::vector<int64_t> gaps;
  for (auto time = times.begin(); std::next(time) != times.end(); ++time)
    gaps.push_back(*std::next(time) - *time);
  // Two files show no spacing, but a log whose names end with the day is mostly rotated daily.
  const int64_t spacing = gaps.size() == 1 && to->unit > 0 ? to->unit : std::ranges::min(gaps);
  // A timer may be a little late. A log that is rotated by size has no spacing at all.
  const int64_t slack = to->unit > 0 ? 0 : spacing / 20;
  const auto is_regular = [&](int64_t gap) { return (gap + slack) % spacing <= 2 * slack; };
  return to->seconds - from->seconds + slack >= (2 + progress.missing) * spacing &&
         (to->unit > 0 || std::ranges::all_of(gaps, is_regular));
}

}  // namespace windrow
