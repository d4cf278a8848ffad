#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <random>

#include "aggregate/harness.h"

namespace windrow::testing {
namespace {

constexpr double kQuantileError = 1.0 / 128;
constexpr double kCountStandardError = 0.0081;

/// Each turns a number between 0 and 1 into one of its own.
constexpr double (*kDistributions[])(double) = {
    [](double u) { return u * 1000; },
    [](double u) { return -std::log(u); },
    [](double u) { return 1 / (u * u); },
    [](double u) { return std::tan((u - 0.5) * 3.14); },
    [](double u) { return -std::pow(10, 600 * u - 300); },
    [](double u) { return u < 0.6 ? 0 : 1e9 + u; },
};

Rows integers(int64_t first, int64_t count) {
  Rows rows(count);
  for (int64_t i = 0; i < count; ++i) rows[i].x = first + i;
  return rows;
}

/// Slides over slices of the given sizes, some of which join an earlier one as late rows do. Each
/// result must be just that of one state with the window's rows, and of one that its slices merge
/// into.
template <class MakeRows>
void expect_slicing_not_to_show(Harness& harness, const std::vector<int>& sizes,
                                MakeRows make_rows) {
  StateStore& store = harness.store();
  State running = store.create();
  std::deque<std::pair<State, Rows>> slices;
  for (size_t step = 0; step < sizes.size(); ++step) {
    const Rows rows = make_rows(sizes[step]);
    State slice = harness.state_of(rows);
    store.track(running, slice);
    if (step % 3 == 2) {
      store.merge(slices.back().first, slice);
      store.release(slice);
      slices.back().second.insert(slices.back().second.end(), rows.begin(), rows.end());
    } else {
      slices.emplace_back(slice, rows);
    }
    if (slices.size() > 3) {
      store.untrack(running, slices.front().first);
      store.release(slices.front().first);
      slices.pop_front();
    }
    State whole = store.create();
    State merged = store.create();
    for (const auto& [state, its_rows] : slices) {
      harness.add(whole, its_rows);
      if (step % 2 == 0) harness.result(whole);
      store.merge(merged, state);
    }
    const std::string expected = show(harness.result(whole));
    EXPECT_EQ(show(harness.running_result(running)), expected) << "step " << step;
    EXPECT_EQ(show(harness.result(merged)), expected) << "step " << step;
  }
}

const std::vector<int> kSliceSizes = {5,  40, 100, 700, 0,    600, 3000, 20, 2500, 4000, 1500, 1800,
                                      30, 90, 70,  10,  1030, 5,   9,    1,  200,  3,    0,    8};

TEST(ApproxQuantile, StaysWithinItsError) {
  std::mt19937 random(1);
  for (const auto distribution : kDistributions) {
    for (const size_t size : {1, 2, 30, 511, 512, 5000}) {
      std::vector<double> numbers(size);
      for (double& number : numbers) number = distribution((random() + 0.5) / 0x1p32);
      const Rows rows = rows_of({numbers.begin(), numbers.end()});
      std::ranges::sort(numbers);
      for (const double q : {0.0, 0.01, 0.5, 0.9, 0.99, 1.0}) {
        const double position = q * static_cast<double>(size - 1);
        const double share = position - std::floor(position);
        const double low = numbers[std::floor(position)] * (1 - share);
        const double high = numbers[std::ceil(position)] * share;
        Harness harness("approx_quantile(x, q)", q);
        EXPECT_NEAR(harness.result(harness.state_of(rows)).as_float(), low + high,
                    (std::abs(low) + std::abs(high)) * kQuantileError)
            << "q " << q << " of " << size;
      }
    }
  }
}

TEST(ApproxQuantile, KeepsSmallIntegersAndZeroExact) {
  EXPECT_EQ(result_of("approx_quantile(x, q)", integers(-128, 257), 0.5), "0.0");
  EXPECT_EQ(result_of("approx_quantile(x, q)", integers(-128, 257), 1.0 / 256), "-127.0");
  EXPECT_EQ(result_of("approx_quantile(x, q)", integers(1, 4), 0.5), "2.5");
}

TEST(ApproxQuantile, DoesNotRoundUpToInfinity) {
  constexpr double kGreatest = std::numeric_limits<double>::max();
  Harness harness("approx_quantile(x, q)", 1);
  EXPECT_NEAR(harness.result(harness.state_of({{kGreatest}})).as_float(), kGreatest,
              kGreatest / 100);
}

TEST(ApproxQuantile, DoesNotDependOnSlicing) {
  std::mt19937 random(2);
  Harness harness("approx_quantile(x, q)", 0.3);
  expect_slicing_not_to_show(harness, kSliceSizes, [&](int size) {
    const auto distribution = kDistributions[random() % 4];
    Rows rows(size);
    for (TestRow& row : rows) row.x = distribution((random() + 0.5) / 0x1p32);
    return rows;
  });
}

TEST(ApproxCountDistinct, IsExactUpTo1024) {
  Harness harness("approx_count_distinct(x)");
  State state = harness.store().create();
  for (int count = 1; count <= 1024; ++count) {
    harness.add(state, {{count}, {(count + 1) / 2}});
    ASSERT_EQ(harness.result(state).as_int(), count);
  }
}

TEST(ApproxCountDistinct, StaysWithinItsError) {
  constexpr Value (*kKinds[])(int64_t, Arena&) = {
      [](int64_t n, Arena&) { return Value::of_int(n); },
      [](int64_t n, Arena&) { return Value::of_int(n << 32); },
      [](int64_t n, Arena&) { return Value::of_float(static_cast<double>(n) / 100); },
      [](int64_t n, Arena&) { return Value::of_time(n * kSecond); },
      [](int64_t n, Arena& text) { return Value::of_text(text.copy("u" + std::to_string(n))); },
      [](int64_t n, Arena& text) {
        return Value::of_text(text.copy("/a/rather/long/path/" + std::to_string(n)));
      },
  };
  std::vector<double> errors;
  for (const auto make : kKinds) {
    Harness harness("approx_count_distinct(x)");
    State state = harness.store().create();
    int64_t count = 0;
    for (const int64_t next : {1025, 3000, 10'000, 40'000, 80'000, 200'000}) {
      Arena text;
      Rows rows(next - count);
      for (TestRow& row : rows) row.x = make(count++, text);
      harness.add(state, rows);
      errors.push_back(harness.result(state).as_number() / static_cast<double>(count) - 1);
      EXPECT_LT(std::abs(errors.back()), 3 * kCountStandardError) << count;
    }
  }
  double squares = 0;
  for (const double error : errors) squares += error * error;
  EXPECT_LT(std::sqrt(squares / static_cast<double>(errors.size())), kCountStandardError);
}

TEST(ApproxCountDistinct, DoesNotDependOnSlicing) {
  std::mt19937 random(3);
  for (const int spread : {50, 1100, 1'000'000}) {
    Harness harness("approx_count_distinct(x)");
    expect_slicing_not_to_show(harness, kSliceSizes, [&](int size) {
      Rows rows(size);
      for (TestRow& row : rows) row.x = static_cast<int>(random() % spread);
      return rows;
    });
  }
}

}  // namespace
}  // namespace windrow::testing
