#include "storage/file_system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <tuple>

#include "storage/descriptor.h"

namespace windrow {
namespace {

constexpr mode_t kPrivateFile = 0600;
constexpr mode_t kPrivateFolder = 0700;

Descriptor open_or_fail(const Path& path, int flags, mode_t mode = 0) {
  Descriptor descriptor(::open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!descriptor.is_open()) fail_to("open", quote_path(path));
  return descriptor;
}

class RealFile final : public GrowingFile {
 public:
  RealFile(const Path& path, uint64_t keep, mode_t mode)
      : name_(quote_path(path)),
        descriptor_(open_or_fail(path, O_CREAT | O_WRONLY | O_APPEND, mode)),
        size_(keep),
        sent_(keep) {
    // Once a file has been truncated to nothing, ext4 writes it to the disk as it is closed.
    const auto size = static_cast<off_t>(keep);
    if (::lseek(descriptor_.get(), 0, SEEK_END) == size) return;
    if (::ftruncate(descriptor_.get(), size) != 0) fail_to("write", name_);
  }

  void append(std::string_view bytes) override {
    if (!write_all(descriptor_.get(), bytes)) fail_to("write", name_);
    size_ += bytes.size();
#ifdef SYNC_FILE_RANGE_WRITE
    // Starts writeback early, so that a later sync has little left to wait for.
    constexpr uint64_t kStretch = uint64_t{4} << 20;
    for (; size_ - sent_ >= kStretch; sent_ += kStretch) {
      ::sync_file_range(descriptor_.get(), static_cast<off_t>(sent_), kStretch,
                        SYNC_FILE_RANGE_WRITE);
    }
#endif
  }

  void sync() override {
    if (::fdatasync(descriptor_.get()) != 0) fail_to("write", name_);
    sent_ = size_;
  }

 private:
  std::string name_;
  Descriptor descriptor_;
  uint64_t size_;
  uint64_t sent_;
};

class RealUnnamedFile final : public UnnamedFile {
 public:
  explicit RealUnnamedFile(const Path& folder)
      : name_("a temporary file in " + quote_path(folder)) {
#ifdef O_TMPFILE
    descriptor_ = Descriptor(::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, kPrivateFile));
    if (descriptor_.is_open()) return;
#endif
    // Some file systems, such as NFS, have only files with names.
    std::string path = folder / "windrow-XXXXXX";
    descriptor_ = Descriptor(::mkostemp(path.data(), O_CLOEXEC));
    if (!descriptor_.is_open()) fail_to("create", name_);
    ::unlink(path.c_str());
  }

  void append(std::string_view bytes) override {
    if (!write_all(descriptor_.get(), bytes)) fail_to("write", name_);
  }

  void read(uint64_t offset, std::span<char> into) const override {
    if (read_at(descriptor_.get(), offset, into) != into.size()) fail_to("read", name_);
  }

 private:
  std::string name_;
  Descriptor descriptor_;
};

class RealFileSystem final : public FileSystem {
 public:
  void make_folder(const Path& folder) override {
    Path so_far;
    for (const Path& step : folder) {
      so_far /= step;
      if (::mkdir(so_far.c_str(), 0777) == 0) {
        sync_folder(folder_of(so_far));
      } else if (::access(so_far.c_str(), F_OK) != 0) {
        fail_to("make the folder", quote_path(so_far));
      }
    }
  }

  void make_one_folder(const Path& folder) override {
    if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST)
      fail_to("make the folder", quote_path(folder));
  }

  void sync_folder(const Path& folder) override {
    if (::fsync(open_or_fail(folder, O_RDONLY | O_DIRECTORY).get()) != 0) {
      fail_to("write", quote_path(folder));
    }
  }

  std::vector<std::string> list(const Path& folder) override {
    std::vector<std::string> names;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
      names.push_back(entry.path().filename());
    }
    errno = error.value();
    if (error && errno != ENOENT) fail_to("read the folder", quote_path(folder));
    std::ranges::sort(names);
    return names;
  }

  std::vector<std::string> list_tree(const Path& folder) override {
    namespace fs = std::filesystem;
    std::vector<std::string> paths;
    std::error_code error;
    std::error_code ignored;
    // The top of a volume has a folder that only root may read.
    for (fs::recursive_directory_iterator
             entry(folder, fs::directory_options::skip_permission_denied, error),
         end;
         entry != end; entry.increment(error)) {
      if (!entry->is_directory(ignored)) paths.push_back(entry->path().lexically_relative(folder));
    }
    errno = error.value();
    if (error && errno != ENOENT) fail_to("read the folder", quote_path(folder));
    std::ranges::sort(paths);
    return paths;
  }

  std::optional<uint64_t> size(const Path& file) override {
    struct stat status{};
    if (::stat(file.c_str(), &status) == 0) return status.st_size;
    if (errno != ENOENT) fail_to("read", quote_path(file));
    return std::nullopt;
  }

  std::string read(const Path& file, uint64_t offset, size_t size) override {
    std::string bytes(size, '\0');
    const std::optional<size_t> count = read_at(open_or_fail(file, O_RDONLY).get(), offset, bytes);
    if (!count) fail_to("read", quote_path(file));
    bytes.resize(*count);
    return bytes;
  }

  std::unique_ptr<GrowingFile> open(const Path& file, uint64_t keep) override {
    return std::make_unique<RealFile>(file, keep, 0666);
  }

  std::unique_ptr<GrowingFile> open_private(const Path& file, uint64_t keep) override {
    auto opened = std::make_unique<RealFile>(file, keep, kPrivateFile);
    make_private(file);  // The umask may have changed the mode.
    return opened;
  }

  std::unique_ptr<UnnamedFile> open_unnamed(const Path& folder) override {
    return std::make_unique<RealUnnamedFile>(folder);
  }

  void make_private(const Path& path) override {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || (status.st_mode & S_ISVTX) != 0) return;
    // This fails on a volume that belongs to another user or has no modes, which is still usable.
    ::chmod(path.c_str(), S_ISDIR(status.st_mode) ? kPrivateFolder : kPrivateFile);
  }

  void rename(const Path& from, const Path& to) override {
    if (::access(to.c_str(), F_OK) == 0) {
      inherit_permissions(open_or_fail(from, O_RDONLY | O_NOFOLLOW).get(), to);
    }
    if (::rename(from.c_str(), to.c_str()) != 0) fail_to("write", quote_path(to));
  }

  void remove(const Path& file) override {
    if (::unlink(file.c_str()) != 0 && errno != ENOENT) fail_to("remove", quote_path(file));
  }

  std::shared_ptr<void> lock(const Path& folder) override {
    auto held = std::make_shared<Descriptor>(open_or_fail(folder, O_RDONLY | O_DIRECTORY));
    if (::flock(held->get(), LOCK_EX | LOCK_NB) == 0) return held;
    if (errno != EWOULDBLOCK) fail_to("lock", quote_path(folder));
    return nullptr;
  }
};

}  // namespace

void inherit_permissions(int descriptor, const Path& replaced) {
  struct stat old{};
  if (::stat(replaced.c_str(), &old) != 0) return;
  mode_t mode = old.st_mode & 0777;
  // If the group cannot be kept, the new group gets no more rights than other users had.
  if (::fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) != 0)
    mode &= 0707 | (mode & 07) << 3;
  ::fchmod(descriptor, mode);
  // Only a privileged process can give a file away.
  std::ignore = ::fchown(descriptor, old.st_uid, static_cast<gid_t>(-1));
}

FileSystem& real_file_system() {
  static RealFileSystem files;
  return files;
}

}  // namespace windrow
