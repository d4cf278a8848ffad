#pragma once

#include <chrono>
#include <thread>

#include "cli/arguments.h"
#include "connector/file_inputs.h"
#include "runtime/job.h"

namespace windrow {

/// Watches a run from the side for as long as it lives. It draws the progress bar, says why a pipe
/// that stays open gives no results, and ends the process before memory runs out.
class Monitor {
 public:
  Monitor(const Arguments& arguments, const Job& job, std::span<const InputFile> files,
          const FileInputs& inputs);

  /// How a job can do with less memory.
  static std::string memory_advice(const Job& job);

 private:
  using Seconds = std::chrono::duration<double>;

  void watch(const std::stop_token& stop);
  void check_memory() const;
  std::string progress_line(Seconds elapsed) const;

  const Job& job_;
  const FileInputs& inputs_;
  uint64_t max_memory_;
  uint64_t total_bytes_ = 0;
  bool has_pipe_ = false;
  std::jthread thread_;
};

}  // namespace windrow
