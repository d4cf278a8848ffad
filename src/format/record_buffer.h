#pragma once

#include <functional>
#include <memory>

#include "base/buffer.h"
#include "format/byte_stream.h"
#include "format/read_options.h"

namespace windrow {

/// Text that can be read some way past its end, so that scanners need no code for a short tail.
class PaddedText {
 public:
  static constexpr size_t kPadding = 64;

  PaddedText() : PaddedText(std::string_view()) {}
  explicit PaddedText(std::string_view text) : PaddedText(Buffer<char>(text.begin(), text.end())) {}
  explicit PaddedText(Buffer<char> bytes) : bytes_(std::move(bytes)) {
    bytes_.resize(bytes_.size() + kPadding, '\0');
  }

  std::string_view view() const { return {bytes_.data(), bytes_.size() - kPadding}; }

 private:
  Buffer<char> bytes_;
};

/// Cuts a stream of bytes into pieces that hold whole records.
class RecordBuffer {
 public:
  /// The length of the whole records at the start of a text, which is padded as a PaddedText is.
  using FindEnd = std::function<size_t(std::string_view)>;

  RecordBuffer(std::unique_ptr<ByteSource> source, const ReadOptions& options);

  /// The first bytes that are still unread, to tell their format by: 64 KiB, or from a live
  /// input what has come when it pauses, if that is more than blanks.
  std::string_view head();
  /// The same after waiting for more. False if there is no more, or the run is stopped.
  bool extend_head();
  /// False also if none came in time.
  bool extend_head(Patience patience);
  bool head_is_full() const { return pending_.size() >= kHeadBytes; }
  /// True if `head` is all that is left.
  bool head_is_all() const { return source_has_ended_; }
  void skip(size_t bytes);

  /// How many bytes have been given out or skipped.
  uint64_t offset() const { return offset_; }
  /// Skips on to an `offset` from an earlier reading of the same bytes.
  void seek(uint64_t offset);

  /// The next records. The input's last one loses a Ctrl-Z at its end, and gets `line_end` if it
  /// lacks it. Nothing at the end, or if no whole record came in time.
  std::optional<PaddedText> next(Patience patience, char line_end, const FindEnd& find_end);
  bool has_ended() const { return source_has_ended_ && pending_.empty(); }

 private:
  static constexpr size_t kHeadBytes = size_t{64} << 10;

  /// Reads until `size` bytes are pending or the input pauses. False if nothing came.
  bool fill(size_t size, Patience patience);
  size_t whole_records(size_t limit, const FindEnd& find_end);
  void refuse_if_too_long() const;

  std::unique_ptr<ByteSource> source_;
  size_t chunk_bytes_;
  size_t max_record_bytes_;
  Patience sample_wait_;
  std::function<bool()> is_stopping_;
  Buffer<char> pending_;
  uint64_t offset_ = 0;
  bool has_head_ = false;
  bool source_has_ended_ = false;
};

}  // namespace windrow
