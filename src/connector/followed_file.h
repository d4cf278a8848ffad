#pragma once

#include "connector/file_digest.h"
#include "connector/rotated_files.h"
#include "format/byte_stream.h"

namespace windrow {

/// A file that grows, and is replaced now and then. Its bytes end when it has been replaced and
/// all are read, whether it was renamed, or copied and emptied.
class FollowedFile {
 public:
  static constexpr size_t kHeadBytes = size_t{64} << 10;

  /// `path` is the name that the newest generation has.
  FollowedFile(std::string path, Generation generation, FileDigest digest, Notify notify);

  /// The generation that `inode` and `proof` describe. Throws a RunError if it cannot be found.
  static FollowedFile find(const std::string& path, ino_t inode, const FileDigest::Proof& proof,
                           Notify notify);

  /// Reads this file, which must outlive the result.
  std::unique_ptr<ByteSource> bytes();

  /// Up to `kHeadBytes` from its start.
  std::string head() const;
  /// True if no more will be written to it.
  bool is_over();
  /// True if a later generation has bytes, even if this may still get some.
  bool has_successor() const { return successor_.has_value(); }
  /// Once it is over.
  FollowedFile next();

  ino_t inode() const { return generation_.inode; }
  FileDigest::Proof proof() const { return digest_.proof(); }

 private:
  class Bytes;

  std::optional<size_t> read(std::span<char> into);
  void skip(uint64_t bytes);
  std::string bytes_before(uint64_t offset) const;
  void go_on_in_copy();

  std::string path_;
  Generation generation_;
  FileDigest digest_;
  Notify notify_;

  uint64_t offset_ = 0;
  std::string
      last_bytes_;  ///< Just before `offset_`. If the file has others there, it was emptied.
  bool was_emptied_ = false;
  std::optional<Generation> successor_;
  Moment next_search_;
};

}  // namespace windrow
