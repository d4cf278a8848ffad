#pragma once

#include <condition_variable>
#include <mutex>

namespace windrow {

/// The one lock of a pipeline. A thread holds it to find work, and lets go to do the work.
struct WorkLock {
  /// Does `task` without the lock. There may be more to do, so a sleeping thread takes a look.
  template <class Task>
  void unlocked(const Task& task) {
    mutex.unlock();
    changed.notify_one();
    try {
      task();
    } catch (...) {
      mutex.lock();
      throw;
    }
    mutex.lock();
  }

  std::mutex mutex;
  std::condition_variable changed;
};

}  // namespace windrow
