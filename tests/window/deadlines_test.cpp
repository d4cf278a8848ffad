#include "compute/window/deadlines.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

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

TEST(RadixHeap, AgreesWithASortedSet) {
  struct Entry {
    Instant time;
  };
  std::mt19937 random(1);
  RadixHeap<Entry> heap;
  std::multiset<Instant> model;
  for (Instant now = -5000; now < 5000; now += random() % 2) {
    const auto choice = random() % 1000;
    if (choice == 999) {
      heap.erase_if([](Entry entry) { return entry.time % 3 == 0; });
      std::erase_if(model, [](Instant kept) { return kept % 3 == 0; });
    } else if (choice < 700) {
      heap.push({*model.insert(choice == 0 ? kAfterTime : now - 20 + random() % 500)});
    } else {
      const Instant until = now - random() % 10;
      CountedVector<Entry> due;
      heap.take_until(until, due);
      std::multiset<Instant> taken;
      for (const Entry& entry : due) taken.insert(entry.time);
      ASSERT_EQ(taken, std::multiset(model.begin(), model.upper_bound(until)));
      model.erase(model.begin(), model.upper_bound(until));
    }
    ASSERT_EQ(heap.size(), model.size());
    ASSERT_EQ(heap.earliest(), model.empty() ? kAfterTime : *model.begin());
  }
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
