#pragma once

#include <algorithm>
#include <utility>

#include "runtime/row_reports.h"

namespace windrow {

/// Gathers the rejects of all vertices in one round, and writes them in the order of the steps that
/// caused them. So how rows are cut into rounds does not show in `--rejects`.
class RoundLog final : public Sink {
 public:
  explicit RoundLog(Sink& sink) : sink_(sink) {}

  /// Sets the step of the tables that are written from now on.
  void set_step(uint32_t step) { step_ = step; }

  void end_round() {
    std::ranges::stable_sort(waiting_, {}, &std::pair<uint32_t, Write>::first);
    try {
      for (const auto& [step, write] : std::exchange(waiting_, {})) write();
    } catch (const OutputClosed& closed) {
      fail_to_keep_rows(closed);
    }
  }

  void begin(const Schema& schema) override { sink_.begin(schema); }
  Write encode(const Table& table) override {
    return [this, write = sink_.encode(table)] { waiting_.emplace_back(step_, write); };
  }
  void commit() override { sink_.commit(); }

 private:
  Sink& sink_;
  uint32_t step_ = 0;
  std::vector<std::pair<uint32_t, Write>> waiting_;
};

}  // namespace windrow
