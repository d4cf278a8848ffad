#include "base/invariant.h"

#include <gtest/gtest.h>

#include "window/grid_helpers.h"
#include "window/operator_harness.h"

namespace windrow::testing {
namespace {

TEST(OperatorDeathTest, AbortsIfTheWatermarkMovesBack) {
  if (WINDROW_ASSERTIONS == 0) GTEST_SKIP() << "this build has no assertions";
  const Windowing windowing(WindowRules{.shape = shape_of(WindowKind::kFixed, "10s")});
  const AggregateList aggregates = every_aggregate();
  const auto windows = windowing.make_operator(aggregates);
  const Instant watermarks[] = {2 * kSecond, kSecond};
  EXPECT_DEATH(windows->push({.rows = 1, .watermarks = watermarks}), "watermark never moves back");
}

}  // namespace
}  // namespace windrow::testing
