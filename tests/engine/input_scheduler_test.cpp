// Which input is read next, with the length of each read given as a value.

#include "exec/input_scheduler.h"

#include <gtest/gtest.h>

#include "exec/saved_run.h"

namespace windrow {
namespace {

class TwoStreams final : public InputSet {
 public:
  size_t count() const override { return 2; }
  std::string name(size_t index) const override { return std::to_string(index); }
  Flow flow(size_t /*index*/) const override { return Flow::kStream; }
  std::string identity(size_t index) const override { return name(index); }
  std::string start(size_t /*index*/, const InputStart& /*start*/) override { return {}; }
  void release(size_t /*index*/, std::string_view /*needed*/, std::string_view /*done*/) override {}
  std::unique_ptr<Source> open(size_t /*index*/) override { return nullptr; }
};

TEST(InputScheduler, AStreamWhoseEmptyReadsAreSlowDoesNotStarveAnother) {
  TwoStreams inputs;
  InputScheduler scheduler({[](size_t) { return SourceRules{.delay = 0}; }}, inputs,
                           SavedRun{.partitions = std::vector<SavedPartition>(2)});
  std::vector<int> reads(2);
  for (int read = 0; read < 10; ++read) {
    InputPartition* partition = scheduler.partition_to_read();
    ASSERT_NE(partition, nullptr);
    ++reads[partition->index];
    scheduler.note(*partition, {.began = now() - std::chrono::seconds(1), .quiet_at = now()});
  }
  EXPECT_GE(std::ranges::min(reads), 4);
}

}  // namespace
}  // namespace windrow
