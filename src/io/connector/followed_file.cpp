#include "io/connector/followed_file.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>

#include "io/format/compression.h"

namespace windrow {
namespace {

constexpr size_t kTailBytes = 256;
constexpr uint64_t kShortestHead = 32;

std::atomic<size_t> kept_descriptors = 0;

/// The rest of the process's limit is for outputs, checkpoints and connections. The soft limit is
/// raised first, since only an open file can be read to its end after it is deleted.
size_t most_kept_descriptors() {
  static const size_t kMost = [] {
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    const rlimit raised{limit.rlim_max, limit.rlim_max};
    return (::setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised : limit).rlim_cur / 4;
  }();
  return kMost;
}

}  // namespace

class FollowedFile::CompressedBytes final : public ByteSource {
 public:
  explicit CompressedBytes(const FollowedFile& file) : file_(file) {}

  std::optional<size_t> read(std::span<char> into, ReadTimeout /*timeout*/) override {
    const size_t count = file_.read_plain(offset_, into);
    offset_ += count;
    return count;
  }

 private:
  const FollowedFile& file_;
  uint64_t offset_ = 0;
};

FollowedFile::FollowedFile(std::string path, FileStatus status)
    : path_(std::move(path)),
      status_(status),
      is_compressed_(compression_of_path(path_) != Compression::kNone) {}

FollowedFile::~FollowedFile() { kept_descriptors -= keeps_descriptor_ ? 1 : 0; }

Fingerprint FollowedFile::fingerprint() const {
  Fingerprint fingerprint{digest_.proof()};
  // The head stays well short of the end, so that a copy made just before the last rows were
  // written still contains it.
  for (const FileDigest::Proof& head : heads_) {
    if (4 * head.size <= 3 * read_size_) fingerprint.head = head;
  }
  return fingerprint;
}

bool FollowedFile::open() {
  if (state_ != State::kInPlace || descriptor_.is_open()) return state_ == State::kInPlace;
  Descriptor descriptor(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!descriptor.is_open() && errno != ENOENT) {
    const std::string cause = last_error();
    throw UnopenedFile("cannot read {}: {}; check the path and its permissions", quote_path(path_),
                       cause);
  }
  const auto found = descriptor.is_open() ? FileStatus::of(descriptor.get()) : std::nullopt;
  if (found && found->id == status_.id) {
    descriptor_ = std::move(descriptor);
  } else {
    state_ = State::kMoved;
  }
  return descriptor_.is_open();
}

size_t FollowedFile::read_plain(uint64_t offset, std::span<char> into) const {
  const std::optional<size_t> count = windrow::read_at(descriptor_.get(), offset, into);
  if (!count) throw RunError("reading failed: {}", last_error());
  return *count;
}

size_t FollowedFile::unpack(uint64_t offset, std::span<char> into) {
  if (unpacked_size_ && offset >= *unpacked_size_) return 0;
  if (!unpacker_ || offset < unpacked_) {
    unpacker_ = decompressed(std::make_unique<CompressedBytes>(*this));
    unpacked_ = 0;
  }
  try {
    while (true) {
      const uint64_t to_skip = offset - unpacked_;
      const auto room = to_skip > 0 ? into.first(std::min<uint64_t>(to_skip, into.size())) : into;
      const size_t count = unpacker_->read(room, ReadTimeout{0}).value_or(0);
      unpacked_ += count;
      if (count == 0) break;
      if (to_skip == 0) return count;
    }
  } catch (const RunError& error) {
    damage_ = error.what();
  }
  unpacked_size_ = unpacked_;
  unpacker_.reset();
  return 0;
}

std::optional<size_t> FollowedFile::read_at(uint64_t offset, std::span<char> into) {
  if (!open()) return std::nullopt;
  const size_t count = is_compressed_ ? unpack(offset, into) : read_plain(offset, into);
  if (!is_compressed_) {
    std::string tail(tail_.size(), '\0');
    tail.resize(read_plain(read_size_ - tail_.size(), tail));
    if (tail != tail_) {
      state_ = State::kRewritten;
      return std::nullopt;
    }
  }
  observe(offset, {into.data(), count});
  return count;
}

void FollowedFile::observe(uint64_t offset, std::string_view bytes) {
  if (offset > read_size_ || offset + bytes.size() <= read_size_) return;
  bytes.remove_prefix(read_size_ - offset);
  tail_ += bytes.substr(bytes.size() - std::min(bytes.size(), kTailBytes));
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kTailBytes));
  while (!bytes.empty()) {
    const uint64_t next_head = kShortestHead << heads_.size();
    const bool is_in_head = next_head <= Fingerprint::kLongestHead;
    const std::string_view piece = is_in_head ? bytes.substr(0, next_head - read_size_) : bytes;
    digest_.observe(read_size_, piece);
    read_size_ += piece.size();
    bytes.remove_prefix(piece.size());
    if (is_in_head && read_size_ == next_head) heads_.push_back(digest_.proof());
  }
}

std::string FollowedFile::text_at(uint64_t offset, size_t size) {
  std::string text(size, '\0');
  size_t filled = 0;
  for (size_t count = 1; count > 0 && filled < size; filled += count)
    count = read_at(offset + filled, std::span(text).subspan(filled)).value_or(0);
  text.resize(filled);
  return text;
}

bool FollowedFile::read_to(uint64_t size) {
  std::string block(std::min<uint64_t>(size, size_t{256} << 10), '\0');
  while (read_size_ < size) {
    block.resize(std::min<uint64_t>(block.size(), size - read_size_));
    if (read_at(read_size_, block).value_or(0) == 0) return false;
  }
  return true;
}

bool FollowedFile::begins_with(const FileDigest::Proof& proof, bool is_same_file) {
  if (proof.size == 0) return true;
  if (!is_compressed_ && status_.size < proof.size) return false;
  if (!read_to(std::min(proof.size, Fingerprint::kLongestHead))) return false;
  digest_.expect(proof, is_same_file && !is_compressed_);
  if (std::exchange(read_size_, digest_.size()) != digest_.size()) tail_.clear();
  const bool is_long_enough = read_to(proof.size);
  return digest_.matches(proof) && is_long_enough;
}

bool FollowedFile::look(const std::optional<FileStatus>& known) {
  if (state_ != State::kInPlace) return false;
  const auto found = known && known->id == status_.id ? known
                     : descriptor_.is_open()          ? FileStatus::of(descriptor_.get())
                                                      : FileStatus::of(path_);
  if (!found || found->id != status_.id) {
    state_ = State::kMoved;
    return false;
  }
  const FileStatus before = std::exchange(status_, *found);
  return status_.size != before.size || status_.written != before.written;
}

void FollowedFile::move_to(std::string path) {
  path_ = std::move(path);
  if (state_ == State::kMoved) state_ = State::kInPlace;
}

void FollowedFile::rest(bool has_long_been_quiet) {
  if (!descriptor_.is_open()) return;
  // Quiet files leave half of the descriptors to those that are being written.
  const size_t most = most_kept_descriptors() / (has_long_been_quiet ? 2 : 1);
  if (!std::exchange(keeps_descriptor_, true)) ++kept_descriptors;
  if (kept_descriptors <= most) return;
  --kept_descriptors;
  keeps_descriptor_ = false;
  descriptor_ = Descriptor();
}

}  // namespace windrow
