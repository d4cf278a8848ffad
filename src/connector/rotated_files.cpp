#include "connector/rotated_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/text.h"
#include "storage/file_system.h"

namespace windrow {
namespace {

/// The number or date by which `name` differs from the log's own name, if that is all.
std::optional<std::string> rotation_mark(std::string_view name, const Path& log) {
  const std::pair<std::string, std::string> forms[] = {{log.filename(), ""},
                                                       {log.stem(), log.extension()}};
  for (const auto& [head, tail] : forms) {
    if (name.size() < head.size() + tail.size() + 2 || !name.starts_with(head) ||
        !name.ends_with(tail)) {
      continue;
    }
    const std::string_view mark = name.substr(head.size(), name.size() - head.size() - tail.size());
    // `app-2.log` is more likely another program's log than an old `app.log`.
    const bool may_be_rotation = tail.empty() || mark[0] == '.' || mark.size() > 8;
    if (may_be_rotation && mark.find_first_of(".-_") == 0 && is_digit(mark[1]) &&
        mark.find_first_not_of("0123456789.-_T:") == std::string_view::npos) {
      return std::string(mark.substr(1));
    }
  }
  return std::nullopt;
}

/// For files written in one tick of the clock: higher numbers are older, but higher dates newer.
bool is_older_mark(const std::string& a, const std::string& b) {
  constexpr size_t kLongestNumber = 4;
  if (a.size() > kLongestNumber || b.size() > kLongestNumber) return a < b;
  return std::pair(a.size(), a) > std::pair(b.size(), b);
}

std::vector<Generation> rotated_generations(const Path& log, std::string_view ending) {
  std::vector<std::pair<std::string, Generation>> marked;
  for (const std::string& name : real_file_system().list(folder_of(log))) {
    if (!name.ends_with(ending)) continue;
    const auto mark = rotation_mark(name.substr(0, name.size() - ending.size()), log);
    auto generation = mark ? Generation::open(log.parent_path() / name) : std::nullopt;
    if (generation) marked.emplace_back(*mark, std::move(*generation));
  }
  std::ranges::sort(marked, [](const auto& a, const auto& b) {
    return a.second.written != b.second.written ? a.second.written < b.second.written
                                                : is_older_mark(a.first, b.first);
  });
  std::vector<Generation> generations;
  for (auto& [mark, generation] : marked) generations.push_back(std::move(generation));
  return generations;
}

}  // namespace

std::optional<Generation> Generation::open(const std::string& path) {
  Generation generation{path, Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))};
  if (!generation.descriptor.is_open() && errno == ENOENT) return std::nullopt;
  if (!generation.descriptor.is_open()) fail_to("read", quote_path(path));
  generation.refresh();
  return generation;
}

void Generation::refresh() {
  struct stat status{};
  if (::fstat(descriptor.get(), &status) != 0) fail_to("read", quote_path(path));
  inode = status.st_ino;
  size = status.st_size;
  written = status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec;
}

std::vector<Generation> generations_of(const std::string& path) {
  const auto inodes = [](const std::vector<Generation>& generations) {
    std::vector<ino_t> all;
    for (const Generation& generation : generations) all.push_back(generation.inode);
    return all;
  };
  // While files are renamed one look can miss a file, so it looks until two agree.
  for (std::optional<std::vector<ino_t>> before;;) {
    std::vector<Generation> generations = rotated_generations(path, "");
    if (auto newest = Generation::open(path)) generations.push_back(std::move(*newest));
    if (before == inodes(generations)) return generations;
    before = inodes(generations);
  }
}

bool is_rotation_of(const std::string& path, const std::string& log) {
  return folder_of(path) == folder_of(log) && rotation_mark(Path(path).filename().string(), log);
}

std::optional<Generation> generation_after(const Generation& last, const std::string& path) {
  std::vector<Generation> all = generations_of(path);
  const auto own = std::ranges::find(all, last.inode, &Generation::inode);
  for (auto next = own == all.end() ? all.begin() : own + 1; next != all.end(); ++next) {
    const bool is_later = own != all.end() || next->written > last.written || next->path == path;
    if (is_later && next->size > 0) return std::move(*next);
  }
  return std::nullopt;
}

void tell_of_packed_generations(const Generation& last, const std::string& path,
                                const Notify& notify) {
  for (const char* ending : {".gz", ".zst", ".bz2", ".xz"}) {
    for (const Generation& packed : rotated_generations(path, ending)) {
      if (packed.written <= last.written) continue;
      notify(fmt::format(
          "{} is newer than the rows that were read, but compressed, so it is not followed; any "
          "rows in it that came while this job was stopped or behind are missing",
          quote_path(packed.path)));
    }
  }
}

}  // namespace windrow
