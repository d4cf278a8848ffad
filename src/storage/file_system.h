#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace windrow {

using Path = std::filesystem::path;

/// A file that only grows. What is not synced may be lost when the machine stops.
class GrowingFile {
 public:
  virtual ~GrowingFile() = default;

  virtual void append(std::string_view bytes) = 0;
  virtual void sync() = 0;
};

/// All file access on which surviving a crash depends, so that tests can make any call fail and
/// drop what was not synced. A name that is made, changed or removed lasts only once its folder is
/// synced. Failures throw a RunError that names the path. Safe to share between threads.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// With those above it, and synced.
  virtual void make_folder(const Path& folder) = 0;
  virtual void sync_folder(const Path& folder) = 0;
  /// The names in it, sorted. None if it is not there.
  virtual std::vector<std::string> list(const Path& folder) = 0;

  /// Nothing if it is not there.
  virtual std::optional<uint64_t> size(const Path& file) = 0;
  /// Fewer bytes if the file ends first.
  virtual std::string read(const Path& file, uint64_t offset, size_t size) = 0;
  /// Makes the file if need be, and cuts it back to `keep` bytes.
  virtual std::unique_ptr<GrowingFile> open(const Path& file, uint64_t keep) = 0;
  /// As `open`, for a file that only its owner may read or write.
  virtual std::unique_ptr<GrowingFile> open_private(const Path& file, uint64_t keep) {
    return open(file, keep);
  }
  /// Gives a folder the mode 700 and a file 600, where this process may. A folder that is for all
  /// users, such as /tmp, stays as it is.
  virtual void make_private(const Path& /*path*/) {}
  /// Replaces `to`, and keeps its owner, group and mode.
  virtual void rename(const Path& from, const Path& to) = 0;
  virtual void remove(const Path& file) = 0;

  /// Holds the folder for as long as the result lives. Null if another holds it.
  virtual std::shared_ptr<void> lock(const Path& folder) = 0;
};

FileSystem& real_file_system();

/// Gives an open file the owner, group and mode of the file that it will replace, as far as this
/// process may.
void inherit_permissions(int descriptor, const Path& replaced);

inline Path folder_of(const Path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

}  // namespace windrow
