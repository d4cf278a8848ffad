#pragma once

#include "base/error.h"
#include "storage/file_system.h"

namespace windrow {

/// The files of a partitioned output. A part is written under a hidden name at the top of the
/// folder, and publishing moves it to `PARTITION/part-TAG-NUMBER.ENDING`. The tag is drawn for each
/// job, so that no job overwrites another's parts.
class PartitionedFolder {
 public:
  struct Options {
    std::string ending;      ///< The ending of each part, with its dot.
    bool appends = false;    ///< True if the folder may hold other files.
    bool is_synced = false;  ///< True if what is published must survive a loss of power.
    size_t renames_at_once = 1;
    Notify notify;
  };

  /// A part that is not published yet.
  struct Part {
    uint64_t number = 0;
    std::string partition;

    static void fields(auto& self, auto& archive) { archive(self.number, self.partition); }
  };

  struct State {
    uint64_t tag = 0;
    uint64_t next = 1;
    std::vector<Part> hidden;
    bool is_whole = false;  ///< True once the job has written its last part.

    static void fields(auto& self, auto& archive) {
      archive(self.tag, self.next, self.hidden, self.is_whole);
    }
  };

  PartitionedFolder(FileSystem& files, Path folder, Options options);

  const Path& path() const { return folder_; }
  const State& state() const { return state_; }

  // Both of these change no file, and throw a RunError if rows could come twice.
  void check_for_new_job() const;
  void load(State saved);

  /// Makes the folder, finishes a publication that was cut off, and removes the job's later parts.
  void recover();

  /// Returns the number of a new part, which is to be written at its `hidden_path`.
  uint64_t number_part() { return state_.next++; }
  Path hidden_path(uint64_t number) const;
  /// The next publication includes this part.
  void add_part(Part part) { state_.hidden.push_back(std::move(part)); }
  void mark_whole() { state_.is_whole = true; }
  bool must_publish() const { return !state_.hidden.empty() || state_.is_whole; }

  /// Gives the parts their names. `_SUCCESS` follows the last.
  void publish() { publish_as("", ""); }
  /// Moves the parts to their partitions, under names that readers skip.
  void publish_as_partial();
  void remove_hidden();

 private:
  std::string name_of(uint64_t number) const;
  /// The number in the name of one of this job's parts, or 0 for any other name.
  uint64_t number_of(std::string_view name) const;
  void publish_as(std::string_view prefix, std::string_view suffix);
  void refuse_merged_folders(const std::vector<Path>& folders);

  FileSystem& files_;
  Path folder_;
  Options options_;
  State state_;
  std::optional<bool> ignores_case_;  ///< It says how the file system compares names, once known.
};

}  // namespace windrow
