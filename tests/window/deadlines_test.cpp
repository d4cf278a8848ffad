#include "window/deadlines.h"

#include <gtest/gtest.h>

namespace windrow {
namespace {

struct Sleeper {
  Alarm alarm;
};

using SleeperDeadlines = Deadlines<Sleeper, &Sleeper::alarm>;

std::vector<Sleeper*> due_by(SleeperDeadlines& deadlines, Instant now) {
  std::vector<Sleeper*> due;
  deadlines.take_due(now, due);
  return due;
}

// As a global window's does, under `every`.
TEST(Deadlines, DoNotGrowWhenAnAlarmKeepsComingBackFromTheEndOfTime) {
  SleeperDeadlines deadlines;
  Sleeper sleeper;
  for (Instant now = 0; now < 5000; ++now) {
    deadlines.set(sleeper, now);
    ASSERT_EQ(due_by(deadlines, now), std::vector{&sleeper});
    deadlines.set(sleeper, kAfterTime);
  }
  EXPECT_LT(deadlines.size(), 300);
  EXPECT_EQ(due_by(deadlines, kAfterTime), std::vector{&sleeper});
}

// As that of a window which expires long before its `after`.
TEST(Deadlines, DoNotGrowWithCancelledAlarms) {
  SleeperDeadlines deadlines;
  Sleeper cancelled;
  Sleeper put_off;
  deadlines.set(put_off, 1);
  deadlines.set(put_off, 2 * kHour);
  for (Instant now = 0; now < 5000; ++now) {
    deadlines.set(cancelled, now + kHour);
    deadlines.cancel(cancelled);
  }
  EXPECT_LT(deadlines.size(), 300);
  EXPECT_TRUE(due_by(deadlines, 2 * kHour - 1).empty());
  EXPECT_EQ(due_by(deadlines, 2 * kHour), std::vector{&put_off});
}

}  // namespace
}  // namespace windrow
