#pragma once

#include "runtime/rejects.h"
#include "runtime/share.h"

namespace windrow {

/// Rows of the stream whose watermarks and fates are settled. Every shard goes through every turn.
struct Turn {
  std::shared_ptr<const Batch> batch;  ///< Null if its one row only moves time.
  size_t begin = 0;
  size_t rows = 0;
  uint64_t first_number = 0;

  // As in Steps.
  Buffer<Instant> watermarks;
  Buffer<Instant> clocks;
  Instant greatest_time = kBeforeTime;
  Instant pause_time = kBeforeTime;
  Interval unfilled{};

  std::shared_ptr<Coverage> coverage;
  std::vector<BadRow> bad_rows;  ///< They wait for their places among the bad results.

  /// A turn that only moves the watermark, and must be worked through before this one.
  std::shared_ptr<Turn> lead_in;

  std::vector<Share> shares;  ///< By shard, once it is dealt.

  /// `abroad(shard)` is as a Share takes it.
  void deal(size_t count, std::span<const size_t> arguments, const auto& abroad) {
    shares.resize(count);
    for (size_t shard = 0; batch && shard < count; ++shard) {
      shares[shard] = Share({*batch, begin, rows, count, arguments}, shard, abroad(shard));
    }
  }
};

}  // namespace windrow
