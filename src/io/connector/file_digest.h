#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/saved.h"

struct XXH3_state_s;

namespace windrow {

/// A running hash of the bytes of a file that have been read. A resumed run uses it to verify that
/// the input behind its state has not changed.
///
/// Each segment of the file is hashed with the hash of those before it as its seed. So the hashing
/// can go on from a proof after reading only the last two segments again.
class FileDigest {
 public:
  static constexpr uint64_t kSegmentBytes = uint64_t{4} << 20;

  struct Proof {
    uint64_t size = 0;
    uint64_t hash = 0;
    /// The seed of the last segment but one. It is unset if the bytes were hashed in one piece, as
    /// those of one segment are, and as format 1 hashed any number.
    std::optional<uint64_t> seed;

    bool operator==(const Proof&) const = default;
    static void fields(const Proof& self, Saver& saver) { saver(self.size, self.hash, self.seed); }
    static void fields(Proof& self, Loader& loader) {
      loader(self.size, self.hash);
      if (loader.format() >= 2) loader(self.seed);
    }
  };

  FileDigest();

  /// How many bytes it covers.
  uint64_t size() const { return size_; }
  /// Reports that the file has `bytes` at `offset`. Hashes those that extend the hashed prefix.
  void observe(uint64_t offset, std::string_view bytes);
  Proof proof() const;

  /// Prepares for `matches`, once the bytes from `size()` up to the proof's size are observed. With
  /// `trusts_start`, all segments but the last two are passed over.
  void expect(const Proof& proof, bool trusts_start);
  bool matches(const Proof& proof);

 private:
  using State = std::shared_ptr<XXH3_state_s>;

  State segment_;
  State one_piece_;  ///< Set while a long proof in one piece is expected.
  uint64_t size_ = 0;
  uint64_t segment_end_ = kSegmentBytes;
  uint64_t seed_ = 0;
  std::optional<uint64_t> earlier_seed_;
};

}  // namespace windrow
