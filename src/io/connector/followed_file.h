#pragma once

#include "base/error.h"
#include "io/connector/file_digest.h"
#include "io/connector/file_status.h"
#include "io/format/byte_stream.h"
#include "storage/descriptor.h"

namespace windrow {

/// Thrown when a file exists but cannot be opened, which may be temporary.
class UnopenedFile : public RunError {
  using RunError::RunError;
};

/// Hashes of what has been read of a file, which identify it after it is copied or compressed.
struct Fingerprint {
  static constexpr uint64_t kLongestHead = uint64_t{16} << 10;

  FileDigest::Proof whole;
  FileDigest::Proof head;  ///< Covers a shorter prefix. Empty if very little was read.

  bool has_long_head() const { return head.size == kLongestHead; }
  static void fields(auto& self, auto& archive) { archive(self.whole, self.head); }
};

/// Reads one file of a log, which may be growing or compressed. It keeps its descriptor between
/// reads only while the process has plenty, so it may find that the file has moved.
class FollowedFile {
 public:
  enum class State {
    kInPlace,
    kMoved,      ///< Its descriptor was closed, and its path no longer leads to it.
    kRewritten,  ///< It no longer holds what has been read, as after truncation.
  };

  FollowedFile(std::string path, FileStatus status);
  FollowedFile(const FollowedFile&) = delete;
  ~FollowedFile();

  State state() const { return state_; }
  const FileStatus& status() const { return status_; }
  bool is_compressed() const { return is_compressed_; }
  /// Why a compressed file ended early, if it did.
  const std::string& damage() const { return damage_; }
  Fingerprint fingerprint() const;
  bool ends_with_line_end() const { return tail_.empty() || tail_.ends_with('\n'); }

  /// Returns 0 at the current end, and nothing unless the state is kInPlace. `offset` must not lie
  /// beyond what has been read. This and the next three may throw an UnopenedFile.
  std::optional<size_t> read_at(uint64_t offset, std::span<char> into);
  /// Up to `size` bytes from `offset` on.
  std::string text_at(uint64_t offset, size_t size);
  /// Reads on until `size` bytes have been read in all. False if there are fewer.
  bool read_to(uint64_t size);
  /// `proof` must cover at least as many bytes as have been read. If it was made of this very file,
  /// a long one is read only at its start and just before the proof's end.
  bool begins_with(const FileDigest::Proof& proof, bool is_same_file = false);

  /// Refreshes the status, from `known` if that describes this file. Returns true if the file may
  /// have grown.
  bool look(const std::optional<FileStatus>& known);
  void move_to(std::string path);
  /// Closes the descriptor, unless the process can spare it.
  void rest(bool has_long_been_quiet);

 private:
  class CompressedBytes;

  bool open();
  size_t read_plain(uint64_t offset, std::span<char> into) const;
  size_t unpack(uint64_t offset, std::span<char> into);
  void observe(uint64_t offset, std::string_view bytes);

  std::string path_;
  FileStatus status_;
  bool is_compressed_;
  State state_ = State::kInPlace;
  Descriptor descriptor_;
  bool keeps_descriptor_ = false;

  FileDigest digest_;
  uint64_t read_size_ = 0;
  std::vector<FileDigest::Proof> heads_;  ///< Hashes of the first 32, 64, 128... bytes.
  std::string tail_;                      ///< The last bytes that were read.

  std::unique_ptr<ByteSource> unpacker_;
  uint64_t unpacked_ = 0;  ///< How many bytes `unpacker_` has given.
  std::optional<uint64_t> unpacked_size_;
  std::string damage_;
};

}  // namespace windrow
