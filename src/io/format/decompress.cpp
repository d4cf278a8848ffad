#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/invariant.h"
#include "io/format/compression.h"
#include "io/format/peeked_bytes.h"

namespace windrow {
namespace {

/// Unpacks members that follow one another, as `cat a.gz b.gz` makes them.
class Unpacker : public ByteSource {
 public:
  Unpacker(std::unique_ptr<ByteSource> source, std::string_view name, AccessPoints* points)
      : source_(std::move(source)), name_(name), points_(points) {}
  Unpacker(const Unpacker&) = delete;

  std::optional<size_t> read(std::span<char> into, ReadTimeout timeout) final {
    while (problem_.empty()) {
      if (!packed_.empty() || is_in_member_) {
        const size_t size = unpack(into);
        plain_offset_ += size;
        if (wants_point() && problem_.empty()) note_point();
        if (size > 0) return size;
        if (!packed_.empty() || !problem_.empty()) continue;
      }
      const std::optional<size_t> got = source_->read(buffer_, timeout);
      // A point at the end saves a finished file from keeping a window in every checkpoint.
      if (got == 0 && !is_in_member_ && points_ != nullptr && !points_->empty()) note_point();
      if (!got || (*got == 0 && !is_in_member_)) return got;
      packed_end_ += *got;
      if (*got == 0) problem_ = "it ends too soon";
      packed_ = {buffer_.data(), *got};
    }
    throw RunError("the {} data cannot be unpacked: {}; fetch or pack the file again", name_,
                   problem_);
  }

  uint64_t skip(uint64_t bytes) final {
    if (points_ == nullptr || points_->empty()) return 0;
    const AccessPoint& point = points_->back();
    if (point.packed_offset <= packed_end_ || point.plain_offset > plain_offset_ + bytes) return 0;
    packed_end_ += source_->skip(point.packed_offset - packed_end_);
    WINDROW_ASSERT(packed_end_ == point.packed_offset, "a file can skip any number of bytes");
    packed_ = {};
    is_in_member_ = point.in_member.has_value();
    go_on_from(point);
    return point.plain_offset - std::exchange(plain_offset_, point.plain_offset);
  }

 protected:
  /// Consumes `packed_`, updates `is_in_member_` and `problem_`, and returns how many bytes it put
  /// in `into`.
  virtual size_t unpack(std::span<char> into) = 0;
  /// Returns nothing unless `unpack` has just stopped at an access point within a member.
  virtual std::optional<AccessPoint::InMember> point_in_member() { return std::nullopt; }
  virtual void go_on_from(const AccessPoint& point) = 0;

  bool wants_point() const {
    constexpr uint64_t kBetweenPoints = uint64_t{8} << 20;
    return points_ != nullptr &&
           plain_offset_ >= (points_->empty() ? 0 : points_->back().plain_offset) + kBetweenPoints;
  }

  std::string_view packed_;
  bool is_in_member_ = false;
  std::string problem_;

 private:
  void note_point() {
    AccessPoint point{packed_end_ - packed_.size(), plain_offset_};
    if (is_in_member_) point.in_member = point_in_member();
    if (is_in_member_ && !point.in_member) return;
    points_->push_back(std::move(point));
    constexpr size_t kMostPoints = 4;
    if (points_->size() > kMostPoints) points_->pop_front();
  }

  std::unique_ptr<ByteSource> source_;
  std::string_view name_;
  AccessPoints* points_;
  uint64_t packed_end_ = 0;  ///< The offset at which `packed_` ends.
  uint64_t plain_offset_ = 0;
  Buffer<char> buffer_ = Buffer<char>(size_t{64} << 10);
};

class GzipUnpacker final : public Unpacker {
 public:
  GzipUnpacker(std::unique_ptr<ByteSource> source, AccessPoints* points)
      : Unpacker(std::move(source), "gzip", points) {
    if (inflateInit2(&stream_, kWithWrapper) != Z_OK) throw std::bad_alloc();
  }
  ~GzipUnpacker() override { inflateEnd(&stream_); }

 private:
  static constexpr int kWithWrapper = MAX_WBITS + 16;

  size_t unpack(std::span<char> into) override {
    if (!trailer_.empty()) return check_trailer();
    if (!is_in_member_) {
      // Tapes and block devices pad with zeros.
      packed_.remove_prefix(std::min(packed_.find_first_not_of('\0'), packed_.size()));
      if (packed_.empty()) return 0;
      inflateReset2(&stream_, kWithWrapper);
    }
    stream_.next_in = reinterpret_cast<const Bytef*>(packed_.data());
    stream_.avail_in = static_cast<uInt>(packed_.size());
    stream_.next_out = reinterpret_cast<Bytef*>(into.data());
    stream_.avail_out = static_cast<uInt>(into.size());
    const int status = inflate(&stream_, wants_point() ? Z_BLOCK : Z_NO_FLUSH);
    if (stream_.avail_in < packed_.size()) last_byte_ = stream_.next_in[-1];
    packed_.remove_prefix(packed_.size() - stream_.avail_in);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      problem_ = stream_.msg != nullptr ? stream_.msg : zError(status);
      return 0;
    }
    const uInt size = static_cast<uInt>(into.size()) - stream_.avail_out;
    if (sums_) {
      sums_ = {static_cast<uint32_t>(crc32(sums_->crc, stream_.next_out - size, size)),
               sums_->size + size};
      if (status == Z_STREAM_END) trailer_.assign(reinterpret_cast<char*>(&*sums_), sizeof(Sums));
    }
    is_in_member_ = status != Z_STREAM_END || sums_.has_value();
    return size;
  }

  size_t check_trailer() {
    const size_t size = std::min(trailer_.size(), packed_.size());
    if (!trailer_.starts_with(packed_.substr(0, size))) problem_ = "incorrect data check";
    packed_.remove_prefix(size);
    trailer_.erase(0, size);
    is_in_member_ = !trailer_.empty();
    if (!is_in_member_) sums_.reset();
    return 0;
  }

  std::optional<AccessPoint::InMember> point_in_member() override {
    // `data_type` has the number of unused bits, and flags.
    constexpr int kBeforeNextBlock = 128;
    if ((stream_.data_type & ~7) != kBeforeNextBlock) return std::nullopt;
    const auto count = static_cast<uint8_t>(stream_.data_type & 7);
    const Sums sums = sums_.value_or(
        Sums{static_cast<uint32_t>(stream_.adler), static_cast<uint32_t>(stream_.total_out)});
    std::string window(size_t{1} << MAX_WBITS, '\0');
    uInt size = 0;
    inflateGetDictionary(&stream_, reinterpret_cast<Bytef*>(window.data()), &size);
    window.resize(size);
    return {{count, static_cast<uint8_t>(last_byte_ >> (8 - count)), sums.crc, sums.size, window}};
  }

  void go_on_from(const AccessPoint& point) override {
    if (!point.in_member) return;
    const AccessPoint::InMember& at = *point.in_member;
    inflateReset2(&stream_, -MAX_WBITS);
    inflatePrime(&stream_, at.bit_count, at.bits);
    inflateSetDictionary(&stream_, reinterpret_cast<const Bytef*>(at.window.data()),
                         static_cast<uInt>(at.window.size()));
    sums_ = {at.crc, at.size};
  }

  /// A member ends with these, lowest byte first.
  struct Sums {
    uint32_t crc;
    uint32_t size;
  };

  z_stream stream_{};
  uint8_t last_byte_ = 0;
  /// Set in a member that was entered at an access point, whose trailer zlib cannot check.
  std::optional<Sums> sums_;
  std::string trailer_;  ///< What is yet to come of that member's trailer.
};

class ZstdUnpacker final : public Unpacker {
 public:
  ZstdUnpacker(std::unique_ptr<ByteSource> source, AccessPoints* points)
      : Unpacker(std::move(source), "zstd", points) {
    if (context_ == nullptr) throw std::bad_alloc();
  }
  ~ZstdUnpacker() override { ZSTD_freeDCtx(context_); }

 private:
  size_t unpack(std::span<char> into) override {
    // zstd fails after a few calls that make no progress, as would happen while a pipe is quiet.
    if (packed_.empty() && !may_hold_more_) return 0;
    ZSTD_inBuffer in{packed_.data(), packed_.size(), 0};
    ZSTD_outBuffer out{into.data(), into.size(), 0};
    const size_t status = ZSTD_decompressStream(context_, &out, &in);
    if (ZSTD_isError(status) != 0) {
      problem_ = ZSTD_getErrorName(status);
      return 0;
    }
    packed_.remove_prefix(in.pos);
    is_in_member_ = status != 0;
    may_hold_more_ = out.pos == out.size;
    return out.pos;
  }

  void go_on_from(const AccessPoint& /*point*/) override {
    ZSTD_DCtx_reset(context_, ZSTD_reset_session_only);
    may_hold_more_ = false;
  }

  ZSTD_DCtx* context_ = ZSTD_createDCtx();
  bool may_hold_more_ = false;
};

}  // namespace

std::unique_ptr<ByteSource> decompressed(std::unique_ptr<ByteSource> bytes, AccessPoints* points) {
  auto start = std::make_unique<PeekedBytes>(std::move(bytes));
  if (start->starts_with("\x1F\x8B"))
    return std::make_unique<GzipUnpacker>(std::move(start), points);
  // pzstd begins with a frame that is to be skipped.
  if (start->starts_with("\x28\xB5\x2F\xFD") || start->starts_with("\x50\x2A\x4D\x18")) {
    return std::make_unique<ZstdUnpacker>(std::move(start), points);
  }
  return start;
}

}  // namespace windrow
