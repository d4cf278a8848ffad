#pragma once

#include <algorithm>
#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "base/notifier.h"
#include "exec/recent_rows.h"
#include "exec/stats.h"
#include "time/clock.h"
#include "time/instant.h"

namespace windrow {

/// The size of an operator's state.
struct StateSize {
  uint64_t open_windows = 0;
  uint64_t keys = 0;
  uint64_t bytes = 0;
  uint64_t peak_bytes = 0;

  /// Takes the latest figures, and keeps the peak.
  void update(StateSize latest) {
    latest.peak_bytes = std::max(peak_bytes, latest.bytes);
    *this = latest;
  }

  void operator+=(const StateSize& more) {
    open_windows += more.open_windows;
    keys += more.keys;
    bytes += more.bytes;
    peak_bytes += more.peak_bytes;
  }
};

/// A recent snapshot of a run's status.
struct RunStatus {
  struct Input {
    std::string name;
    Instant watermark = kBeforeTime;
    std::optional<uint64_t> backlog;  ///< The number of waiting rows, if it is known.
    bool is_idle = false;
    bool has_ended = false;
    bool is_too_far_ahead = false;  ///< True if its latest row was not trusted.
  };
  /// Statistics of the checkpoints that this process has taken.
  struct Checkpoints {
    uint64_t count = 0;
    std::optional<Moment> last_at;
    std::chrono::nanoseconds last_took{};
    std::chrono::nanoseconds
        last_pause{};  ///< The part of that time for which the job stood still.
    uint64_t last_bytes = 0;
    uint64_t last_written_bytes = 0;  ///< The part of those bytes that was not there before.
  };

  bool has_begun = false;  ///< False while the run waits for its first row.
  RunStats stats;          ///< Totals for the whole job, including earlier runs.
  Instant watermark = kBeforeTime;
  std::vector<Input> inputs;
  StateSize state;
  Checkpoints checkpoints;
};

/// Lets other threads stop a run and read its status. Thread-safe.
class RunControl {
 public:
  /// Safe in a signal handler.
  void stop() { is_stopping_ = true; }
  bool is_stopping() const { return is_stopping_; }

  /// Set by the run before it gives results whose input was not read to its end.
  void cut_short() { is_cut_short_ = true; }
  bool is_cut_short() const { return is_cut_short_; }

  /// Streams notify this when they have something new to read.
  Notifier& notifier() { return notifier_; }

  RunStatus status() const {
    const std::lock_guard lock(mutex_);
    return status_;
  }
  void set_status(RunStatus status) {
    const std::lock_guard lock(mutex_);
    status_ = std::move(status);
    recent_rows_.observe(status_.stats);
  }
  RecentRows recent_rows() const {
    const std::lock_guard lock(mutex_);
    return recent_rows_;
  }

 private:
  std::atomic<bool> is_stopping_ = false;
  std::atomic<bool> is_cut_short_ = false;
  Notifier notifier_;
  mutable std::mutex mutex_;
  RunStatus status_;
  RecentRows recent_rows_;
};

}  // namespace windrow
