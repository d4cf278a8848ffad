#pragma once

#include <algorithm>
#include <optional>

#include "time/instant.h"

namespace windrow {

/// How far event time has come in one input.
class InputWatermark {
 public:
  InputWatermark(std::optional<Nanos> delay, std::optional<Nanos> max_jump)
      : delay_(delay), max_jump_(max_jump) {}

  Instant value() const { return value_; }
  /// The greatest time that is trusted.
  Instant greatest_time() const { return greatest_; }

  void observe(Instant time) {
    if (max_jump_ && !trusts(time)) return;
    greatest_ = std::max(greatest_, time);
    if (delay_) value_ = shift(greatest_, -*delay_);
  }

  /// For a watermark that the data states.
  void move_to(Instant watermark) { value_ = std::max(value_, watermark); }

  static void fields(auto& self, auto& archive) {
    archive(self.greatest_, self.value_, self.rows_far_ahead_);
  }

 private:
  /// One wrong clock must not make all other rows late, but a real gap in the data must pass.
  bool trusts(Instant time) {
    constexpr int kRowsThatProveAJump = 100;
    const bool is_far_ahead = greatest_ != kBeforeTime && time > shift(greatest_, *max_jump_);
    if (is_far_ahead && ++rows_far_ahead_ < kRowsThatProveAJump) return false;
    rows_far_ahead_ = 0;
    return true;
  }

  std::optional<Nanos> delay_;
  std::optional<Nanos> max_jump_;
  Instant greatest_ = kBeforeTime;
  Instant value_ = kBeforeTime;
  int rows_far_ahead_ = 0;
};

}  // namespace windrow
