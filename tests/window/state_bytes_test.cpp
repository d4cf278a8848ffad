// An operator's own count of its bytes, held against that of the C library's allocator.

#include <gtest/gtest.h>

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "compute/window/pausable_operator.h"
#include "window/grid_helpers.h"
#include "window/operator_harness.h"

namespace windrow::testing {
namespace {

/// Zero where the allocator does not say, as under a sanitizer.
size_t heap_in_use() {
#ifdef __GLIBC__
  const auto info = mallinfo2();
  return info.uordblks + info.hblkhd;
#else
  return 0;
#endif
}

std::unique_ptr<PausableOperator> make_pausable(const Windowing& windowing, Aggregates aggregates) {
  const auto make = [&windowing, aggregates] { return windowing.make_operator(aggregates); };
  return std::make_unique<PausableOperator>(windowing, make, false);
}

/// The truth is what the allocator gets back when the operator goes.
void expect_true_bytes(std::unique_ptr<PausableOperator> windows) {
  const auto counted = static_cast<double>(windows->bytes());
  const size_t before = heap_in_use();
  windows.reset();
  const auto truth = static_cast<double>(before - heap_in_use());
  EXPECT_NEAR(counted, truth, truth / 4);
}

void check_bytes(const WindowRules& rules, Aggregates aggregates, StreamShape shape) {
  const Windowing windowing(rules);
  const RandomStream stream(windowing, shape, 1);
  auto windows = make_pausable(windowing, aggregates);
  for (size_t begin = 0; begin < shape.rows; begin += 500) {
    stream.feed(*windows, HashRange(), begin, begin + 500);
  }
  auto resumed = make_pausable(windowing, aggregates);
  const std::string saved = windows->save(nullptr);
  resumed->load(std::array{just_saved(saved)}, HashRange(), nullptr);
  expect_true_bytes(std::move(windows));
  expect_true_bytes(std::move(resumed));
}

class StateBytes : public ::testing::Test {
 protected:
  void SetUp() override {
    if (heap_in_use() < 1024) GTEST_SKIP() << "the allocator does not count";
  }

  const AggregateList aggregates = every_aggregate();
};

TEST_F(StateBytes, AreTrueForEveryKindOfWindow) {
  using enum WindowKind;
  WindowShape capped = shape_of(kSession, "9s");
  capped.max_length = Duration::exactly(20 * kSecond);
  const std::vector<WindowRules> all{
      {shape_of(kSliding, "8s/2s")},
      {.shape = shape_of(kFixed, "3s"), .fill = true, .fill_for = 9 * kSecond},
      {shape_of(kSession, "9s")},
      {capped},
      {shape_of(kTrailing, "9s")},
      {.shape = shape_of(kSliding, "8s/2s"), .allowed_lateness = 5 * kSecond},
      {.shape = shape_of(kSession, "9s"),
       .trigger = parse_trigger("count(1)"),
       .panes = PaneMode::kRetracting},
      {.shape = shape_of(kSliding, "8s/4s"),
       .trigger = parse_trigger("any(count(2), count(3), every(2s))")}};
  for (const WindowRules& rules : all) {
    SCOPED_TRACE(&rules - all.data());
    check_bytes(rules, std::span(aggregates).first(1),
                {.rows = 3000, .keys = 2000, .rows_a_tick = 200});
  }
}

TEST_F(StateBytes, AreTrueForEveryAggregate) {
  const StreamShape shape{.rows = 12'000, .keys = 20, .values = 100'000, .rows_a_tick = 800};
  for (size_t i = 0; i < aggregates.size(); ++i) {
    SCOPED_TRACE(i);
    // Few states of a plain aggregate would be lost among the operator's fixed costs.
    const bool grows = aggregates[i]->tracks_slices();
    check_bytes({shape_of(WindowKind::kSliding, "40s/2s")}, std::span(aggregates).subspan(i, 1),
                grows ? shape : StreamShape{.rows = 1000, .keys = 1000, .rows_a_tick = 100});
  }
}

TEST_F(StateBytes, FallWhenWindowsClose) {
  const Windowing windowing({});
  const RandomStream stream(windowing, {.rows = 3000, .keys = 1, .values = 100'000}, 2);
  const auto made = make_pausable(windowing, aggregates);
  PausableOperator& windows = *made;
  stream.feed(windows, HashRange(), 0, 3000);
  const size_t while_open = windows.bytes();
  stream.feed(windows, HashRange(), 3000, 3001);
  EXPECT_LT(windows.bytes(), while_open / 4);
}

}  // namespace
}  // namespace windrow::testing
