#include "connector/followed_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "time/clock.h"

namespace windrow {
namespace {

/// A program with several processes may write to the old file for a moment after the new.
constexpr Nanos kQuietBeforeLeaving = 250 * kMillisecond;

constexpr size_t kRememberedBytes = 256;

/// A writer that does not append goes on where it was in a file that is emptied, behind zeros.
size_t hole_in(std::string_view start) {
  return std::min(start.find_first_not_of('\0'), start.size());
}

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
        "that file back, unpacked, or start afresh with an empty checkpoint folder",
        quote_path(path));
  }
  return {path, std::move(found->first), std::move(found->second), std::move(notify)};
}

FollowedFile FollowedFile::find_unread(const std::string& path, ino_t inode, Instant since,
                                       Notify notify) {
  for (Generation& generation : generations_of(path)) {
    if (generation.inode != inode && generation.written <= since && generation.path != path)
      continue;
    return {path, std::move(generation), FileDigest(), std::move(notify)};
  }
  errno = ENOENT;
  fail_to("read", quote_path(path));
}

std::unique_ptr<ByteSource> FollowedFile::bytes() { return std::make_unique<Bytes>(*this); }

std::string FollowedFile::head() const {
  std::string head;
  for (uint64_t offset = 0;;) {
    head.resize(kHeadBytes);
    head.resize(read_at(generation_.descriptor.get(), offset, head).value_or(0));
    const size_t hole = hole_in(head);
    if (hole == 0) return head;
    offset += hole;
  }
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
    } else if (*count == 0 && is_last_try && successor_repeats_this()) {
      generation_ = *std::exchange(successor_, std::nullopt);
      is_last_try = false;
    } else if (*count > 0 || is_last_try) {
      const std::string_view bytes(into.data(), *count);
      digest_.observe(offset_, bytes);
      offset_ += bytes.size();
      last_bytes_ += bytes.substr(bytes.size() - std::min(bytes.size(), kRememberedBytes));
      last_bytes_.erase(0, last_bytes_.size() - std::min(last_bytes_.size(), kRememberedBytes));
      const size_t hole = is_in_hole_ ? hole_in(bytes) : 0;
      if (hole > 0 && hole == bytes.size()) continue;
      is_in_hole_ = false;
      if (hole > 0) std::ranges::copy(bytes.substr(hole), into.begin());
      return bytes.size() - hole;
    } else if (is_over()) {
      is_last_try = true;
    } else {
      return std::nullopt;
    }
  }
  return 0;
}

/// As a backup does, or a file that was replaced by a longer copy of itself.
bool FollowedFile::successor_repeats_this() const {
  return offset_ > 0 && successor_ &&
         FileDigest().replay(successor_->descriptor.get(), digest_.proof());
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
