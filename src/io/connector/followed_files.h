#pragma once

#include "io/connector/file_patterns.h"
#include "io/connector/input.h"
#include "io/connector/input_file.h"
#include "io/connector/log_registry.h"

namespace windrow {

/// Turns the followed files, folders and globs into inputs.
class FollowedFiles final : public InputFinder, public std::enable_shared_from_this<FollowedFiles> {
 public:
  FollowedFiles(const std::vector<std::string>& words, Notify notify);

  /// Returns the initial inputs for one command-line word. The first pattern yields the finder that
  /// serves all patterns. A rotated file yields none, since it is read as a part of its log. Throws
  /// a UsageError if the word names nothing that can be followed.
  InputList inputs_for(const std::string& word);
  /// True if any word is a pattern, or names a file that lines can be added to.
  bool may_never_end() const;
  /// After `inputs_for`, true if any input is unbounded.
  bool never_ends() const { return registry_->size() > 0 || has_finder_; }

  /// The files that are named, and with `with_matches` those that the patterns match now.
  std::vector<InputFile> files(bool with_matches) const;
  /// Keeps the patterns from matching what the job writes at `path`.
  void leave_out(const std::string& path) { patterns_.leave_out(path); }

  void search() override;
  std::vector<Found> take_found() override;
  std::shared_ptr<Input> find_saved(const std::string& identity, uint32_t format) override;

 private:
  class Finder;

  /// A matching file that could not be taken yet.
  struct Deferred {
    FileStatus status;
    Moment until;
  };

  bool is_wanted(const std::string& path) const;
  bool is_history_of_log(const std::string& path) const;
  std::shared_ptr<Input> make_log(const std::string& path, bool is_named, Instant history_since);
  void consider(const std::string& path);
  bool may_be_copy_of_log(const std::string& path, const FileStatus& status) const;
  std::optional<std::string> present_path_of(const std::string& saved_path, uint32_t format);

  const Notify notify_;
  const std::shared_ptr<LogRegistry> registry_ = std::make_shared<LogRegistry>();
  std::set<std::string> named_;
  FilePatterns patterns_;
  bool has_finder_ = false;

  bool keeps_positions_ = false;
  Instant began_ = 0;       ///< When the job first started. Files written since then are read.
  bool is_new_job_ = true;  ///< True until a new job has done its first search.
  /// Built only when a job resumes.
  std::optional<std::multimap<std::string, std::string>> matches_by_name_;

  bool has_searched_ = false;
  std::vector<Found> found_;
  std::map<std::string, Deferred> deferred_;
  std::set<std::string> unreadable_;  ///< The deferred files whose errors have been reported.
};

}  // namespace windrow
