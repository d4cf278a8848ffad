#include "connector/followed_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "time/wall_clock.h"

namespace windrow {
namespace {

/// A program with several processes may write to the old file for a moment after the new.
constexpr Nanos kQuietBeforeLeaving = 250 * kMillisecond;

constexpr size_t kRememberedBytes = 256;

/// The generation that begins as `proof` says, with its digest. The same file is tried first.
std::optional<std::pair<Generation, FileDigest>> find_generation(const std::string& path,
                                                                 ino_t inode,
                                                                 const FileDigest::Proof& proof) {
  std::vector<Generation> all = generations_of(path);
  std::ranges::reverse(all);
  std::ranges::stable_partition(all, [&](const Generation& one) { return one.inode == inode; });
  for (Generation& generation : all) {
    FileDigest digest;
    if (generation.size >= proof.size && digest.replay(generation.descriptor.get(), proof)) {
      return std::pair(std::move(generation), std::move(digest));
    }
  }
  return std::nullopt;
}

}  // namespace

class FollowedFile::Bytes final : public ByteSource {
 public:
  explicit Bytes(FollowedFile& file) : file_(file) {}

  std::optional<size_t> read(std::span<char> into, Patience patience) override {
    const std::optional<size_t> got = file_.read(into);
    if (!got) std::this_thread::sleep_for(std::min(patience, Patience{10}));
    return got;
  }
  uint64_t skip(uint64_t bytes) override {
    file_.skip(bytes);
    return bytes;
  }

 private:
  FollowedFile& file_;
};

FollowedFile::FollowedFile(std::string path, Generation generation, FileDigest digest,
                           Notify notify)
    : path_(std::move(path)),
      generation_(std::move(generation)),
      digest_(std::move(digest)),
      notify_(std::move(notify)) {}

FollowedFile FollowedFile::find(const std::string& path, ino_t inode,
                                const FileDigest::Proof& proof, Notify notify) {
  auto found = find_generation(path, inode, proof);
  if (!found) {
    throw RunError(
        "neither {} nor a rotated file beside it begins with what the checkpoint has read; put "
        "that "
        "file back, unpacked, or start afresh with an empty checkpoint folder",
        quote_path(path));
  }
  return {path, std::move(found->first), std::move(found->second), std::move(notify)};
}

std::unique_ptr<ByteSource> FollowedFile::bytes() { return std::make_unique<Bytes>(*this); }

std::string FollowedFile::head() const {
  std::string head(kHeadBytes, '\0');
  head.resize(read_at(generation_.descriptor.get(), 0, head).value_or(0));
  return head;
}

std::string FollowedFile::bytes_before(uint64_t offset) const {
  std::string bytes(std::min<uint64_t>(offset, kRememberedBytes), '\0');
  bytes.resize(read_at(generation_.descriptor.get(), offset - bytes.size(), bytes).value_or(0));
  return bytes;
}

void FollowedFile::skip(uint64_t bytes) {
  offset_ += bytes;
  last_bytes_ = bytes_before(offset_);
}

std::optional<size_t> FollowedFile::read(std::span<char> into) {
  for (bool is_last_try = false; !was_emptied_;) {
    const std::optional<size_t> count = read_at(generation_.descriptor.get(), offset_, into);
    if (!count) throw RunError("reading failed: {}", last_error());
    if (bytes_before(offset_) != last_bytes_) {
      go_on_in_copy();
    } else if (*count > 0 || is_last_try) {
      const std::string_view bytes(into.data(), *count);
      digest_.observe(offset_, bytes);
      offset_ += bytes.size();
      last_bytes_ += bytes.substr(bytes.size() - std::min(bytes.size(), kRememberedBytes));
      last_bytes_.erase(0, last_bytes_.size() - std::min(last_bytes_.size(), kRememberedBytes));
      return count;
    } else if (is_over()) {
      is_last_try = true;
    } else {
      return std::nullopt;
    }
  }
  return 0;
}

void FollowedFile::go_on_in_copy() {
  if (auto copy = find_generation(path_, 0, digest_.proof())) {
    generation_ = std::move(copy->first);
    if (bytes_before(offset_) == last_bytes_) return;
  }
  was_emptied_ = true;
  notify_(
      fmt::format("{} was emptied, and no copy lies beside it; it is read from its start again, "
                  "and rows that were written just before may be missing",
                  quote_path(path_)));
}

bool FollowedFile::is_over() {
  if (was_emptied_) return true;
  struct stat newest{};
  if (::stat(path_.c_str(), &newest) == 0 && newest.st_ino == generation_.inode) return false;
  generation_.refresh();
  if (!successor_ && (newest.st_size > 0 || now() >= next_search_)) {
    successor_ = generation_after(generation_, path_);
    next_search_ = now() + std::chrono::seconds(1);  // a new log may stay empty all night
  }
  const Nanos quiet = wall_clock() - generation_.written;
  return successor_ && (quiet >= kQuietBeforeLeaving || quiet < -kQuietBeforeLeaving);
}

FollowedFile FollowedFile::next() {
  if (!was_emptied_) tell_of_packed_generations(generation_, path_, notify_);
  return {path_, std::move(was_emptied_ ? generation_ : *successor_), FileDigest(), notify_};
}

}  // namespace windrow
