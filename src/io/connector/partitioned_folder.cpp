#include "io/connector/partitioned_folder.h"

#include <map>
#include <random>
#include <set>

#include "base/option_ids.h"
#include "base/text.h"
#include "io/connector/glob.h"
#include "io/connector/task_pool.h"
#include "storage/descriptor.h"

namespace windrow {
namespace {

constexpr std::string_view kSuccessMarker = "_SUCCESS";

}  // namespace

PartitionedFolder::PartitionedFolder(FileSystem& files, Path folder, Options options)
    : files_(files), folder_(std::move(folder)), options_(std::move(options)) {
  if (!folder_.has_filename()) folder_ = folder_.parent_path();
  std::random_device dice;
  state_.tag = (uint64_t{dice()} << 32 | dice()) >> 16;
}

std::string PartitionedFolder::name_of(uint64_t number) const {
  return fmt::format("part-{:012x}-{:06}{}", state_.tag, number, options_.ending);
}

Path PartitionedFolder::hidden_path(uint64_t number) const {
  return folder_ / fmt::format(".{}.unfinished", name_of(number));
}

uint64_t PartitionedFolder::number_of(std::string_view name) const {
  const std::string start = fmt::format("part-{:012x}-", state_.tag);
  if (!name.starts_with(start)) return 0;
  name.remove_prefix(start.size());
  return number_in<uint64_t>(name.substr(0, name.find('.'))).value_or(0);
}

void PartitionedFolder::check_for_new_job() const {
  // A table that is added to may be far too large to list.
  const auto names = options_.appends ? files_.list(folder_) : files_.list_tree(folder_);
  const auto data =
      std::ranges::find_if(names, [](auto& name) { return matches_glob("**", name); });
  if (data != names.end() && !options_.appends) {
    throw RunError(
        "{} has files already, such as {}, so rows could come twice; name an empty folder, or add "
        "to this one with {}",
        quote_path(folder_), quote_path(*data), opt::kAppend);
  }
  if (data != names.end())
    options_.notify(
        fmt::format("{} has files already, and this job adds to them", quote_path(folder_)));
  const auto left = std::ranges::find_if(names, [](const std::string& name) {
    return name.ends_with(".unfinished") || name.ends_with(".partial");
  });
  if (left != names.end()) {
    options_.notify(fmt::format(
        "{} has hidden parts of another run, such as {}; remove them if that run is over",
        quote_path(folder_), quote_path(*left)));
  }
}

void PartitionedFolder::load(State saved) {
  state_ = std::move(saved);
  for (const std::string& name : files_.list_tree(folder_)) {
    if (number_of(Path(name).filename().string()) < state_.next) continue;
    throw RunError(
        "{} is there, but the checkpoint knows nothing of it, and its rows could come twice; put "
        "back the newest checkpoint, or move the parts from {} on away",
        quote_path(folder_ / name), quote_path(name_of(state_.next)));
  }
}

void PartitionedFolder::recover() {
  const std::vector<std::string> names = files_.list(folder_);
  if (state_.is_whole && names.empty()) return;  // The results have been moved away.
  files_.make_folder(folder_);
  for (const std::string& name : names) {
    if (name.starts_with('.') && number_of(name.substr(1)) >= state_.next)
      files_.remove(folder_ / name);
  }
  publish();
}

// All folders are made first, so that the parts appear as nearly at once as they can.
void PartitionedFolder::publish_as(std::string_view prefix, std::string_view suffix) {
  std::vector<Part> waiting;
  std::set<Path> touched;
  for (const Part& part : state_.hidden) {
    if (!files_.size(hidden_path(part.number))) continue;
    waiting.push_back(part);
    for (Path level = part.partition; !level.empty(); level = level.parent_path())
      touched.insert(folder_ / level);
  }
  const std::vector<Path> folders(touched.begin(), touched.end());
  const auto sync = [&] {
    if (!options_.is_synced) return;
    for (const Path& folder : folders) files_.sync_folder(folder);
    files_.sync_folder(folder_);
  };
  for (const Path& folder : folders) files_.make_one_folder(folder);
  if (!waiting.empty() && !ignores_case_) {
    const Path in_capitals = hidden_path(waiting[0].number).replace_extension(".UNFINISHED");
    ignores_case_ = files_.size(in_capitals).has_value();
  }
  if (ignores_case_ == true) refuse_merged_folders(folders);
  if (!folders.empty()) sync();

  TaskPool renames(options_.renames_at_once);
  for (const Part& part : waiting) {
    const std::string name = fmt::format("{}{}{}", prefix, name_of(part.number), suffix);
    renames.submit([this, from = hidden_path(part.number), to = folder_ / part.partition / name] {
      files_.rename(from, to);
    });
  }
  renames.wait();
  state_.hidden.clear();
  if (state_.is_whole && !files_.size(folder_ / kSuccessMarker)) {
    sync();
    // Like any other file, it has a hidden name first, since that is how it gets to S3.
    files_.open(hidden_path(0), 0);
    files_.rename(hidden_path(0), folder_ / kSuccessMarker);
  }
  sync();
}

void PartitionedFolder::refuse_merged_folders(const std::vector<Path>& folders) {
  std::map<Path, std::vector<std::string>> listings;
  for (const Path& folder : folders) {
    std::vector<std::string>& names = listings[folder.parent_path()];
    if (names.empty()) names = files_.list(folder.parent_path());
    if (std::ranges::binary_search(names, folder.filename().string())) continue;
    throw RunError(
        "this file system ignores case, so {} would share a folder with another value; use lower() "
        "in {}, or write elsewhere",
        quote_path(folder), opt::kPartitionBy);
  }
}

void PartitionedFolder::publish_as_partial() {
  if (state_.hidden.empty()) return;
  state_.is_whole = false;
  publish_as(".", ".partial");
  options_.notify(
      fmt::format("what was written so far is in hidden files below {}, named .*.partial",
                  quote_path(folder_)));
}

void PartitionedFolder::remove_hidden() {
  for (const Part& part : std::exchange(state_.hidden, {})) files_.remove(hidden_path(part.number));
}

}  // namespace windrow
