#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace windrow {

/// Lets one thread wait for any of many inputs. Safe to share between threads.
class Doorbell {
 public:
  void ring() {
    const std::lock_guard lock(mutex_);
    has_rung_ = true;
    rung_.notify_one();
  }

  /// Returns at once if it has rung since the last wait.
  void wait(std::chrono::milliseconds at_most) {
    std::unique_lock lock(mutex_);
    rung_.wait_for(lock, at_most, [&] { return has_rung_; });
    has_rung_ = false;
  }

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  bool has_rung_ = false;
};

}  // namespace windrow
