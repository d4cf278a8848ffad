// Random rows go through the steps that window operators take, and each result must equal a naive
// computation over the rows that are then in the window.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <map>
#include <random>
#include <set>

#include "aggregate/harness.h"
#include "table/value_text.h"

namespace windrow::testing {
namespace {

Rows by_time(Rows rows) {
  std::ranges::stable_sort(rows, {}, &TestRow::time);
  return rows;
}

std::vector<Value> values_of(const Rows& rows) {
  std::vector<Value> values;
  for (const TestRow& row : rows) {
    if (!row.x.is_null()) values.push_back(row.x);
  }
  return values;
}

std::string show_list(const std::vector<Value>& values) {
  return show(values.empty() ? Value::null() : Value::of_list(values));
}

std::string naive_quantile(const Rows& rows) {
  std::vector<double> numbers;
  for (const Value& value : values_of(rows)) numbers.push_back(value.as_number());
  if (numbers.empty()) return "null";
  std::sort(numbers.data(), numbers.data() + numbers.size());
  const double position = 0.75 * static_cast<double>(numbers.size() - 1);
  const double low = numbers[std::floor(position)];
  const double high = numbers[std::ceil(position)];
  return show(Cell(low + (high - low) * (position - std::floor(position))));
}

std::string naive_max_gap(const Rows& rows) {
  std::vector<Instant> times;
  for (const TestRow& row : rows) times.push_back(row.time);
  std::sort(times.data(), times.data() + times.size());
  Nanos gap = -1;
  for (size_t i = 1; i < times.size(); ++i) gap = std::max(gap, times[i] - times[i - 1]);
  return gap < 0 ? "null" : show(Cell(static_cast<double>(gap) / 1e9));
}

std::string naive_count_distinct(const Rows& rows) {
  std::set<std::string> texts;
  for (const Value& value : values_of(rows)) texts.insert(to_text(value));
  return std::to_string(texts.size());
}

std::vector<Value> most_frequent(const Rows& rows) {
  std::map<std::string, std::vector<Value>> by_text;
  for (const Value& value : values_of(rows)) by_text[to_text(value)].push_back(value);
  std::multimap<size_t, Value, std::greater<>> by_count;
  for (const auto& [text, values] : by_text) by_count.emplace(values.size(), values[0]);
  std::vector<Value> top;
  for (const auto& [count, value] : by_count) {
    if (top.size() < 7) top.push_back(value);
  }
  return top;
}

std::string naive_top_k(const Rows& rows) { return show_list(most_frequent(rows)); }

std::string naive_mode(const Rows& rows) {
  const std::vector<Value> top = most_frequent(rows);
  return top.empty() ? "null" : show(top[0]);
}

std::string naive_collect(const Rows& rows) { return show_list(values_of(by_time(rows))); }

std::string naive_last(const Rows& rows) {
  const std::vector<Value> values = values_of(by_time(rows));
  return values.empty() ? "null" : show(values.back());
}

std::string naive_arg_max(const Rows& rows) {
  TestRow best{.by = -1};
  for (const TestRow& row : by_time(rows)) {
    if (!row.x.is_null() && row.by.as_int() > best.by.as_int()) best = row;
  }
  return show(best.x);
}

std::string naive_sum(const Rows& rows) {
  const std::vector<Value> values = values_of(rows);
  double sum = 0;
  bool has_floats = false;
  for (const Value& value : values) {
    sum += value.as_number();
    has_floats |= value.kind() == Kind::kFloat;
  }
  if (values.empty()) return "null";
  return show(has_floats ? Cell(sum) : Cell(static_cast<int64_t>(sum)));
}

struct Model {
  std::string_view usage;
  std::string (*naive)(const Rows&);
  double parameter = 0;
};

void PrintTo(const Model& model, std::ostream* out) { *out << function_for(model.usage).name; }

class AggregateModel : public ::testing::TestWithParam<Model> {
 protected:
  /// Mostly few, but at times enough to outgrow a state's small form.
  Rows random_rows(int spread) {
    Rows rows(below(8) == 0 ? below(200) : below(20));
    for (TestRow& row : rows) row = {random_value(spread), below(9), below(spread) - spread / 2};
    return rows;
  }

  /// The range of values moves, so that some blocks of a sorted list empty as others fill.
  Cell random_value(int spread) {
    const auto number = below(spread) + drift_++ % 4000 * spread / 2000 - spread / 2;
    const bool takes_text =
        function_for(GetParam().usage).arguments != std::vector{RequiredType::kNumber};
    if (below(10) == 0) return {};
    if (number % 4 == 0) return static_cast<double>(number) + 0.25;
    if (number % 4 == 1 && takes_text) {
      return Value::of_text(text_.copy(fmt::format("/some/path/{}", number * 37)));
    }
    return number;
  }

  int below(int limit) { return static_cast<int>(random_() % limit); }

  static void append(Rows& rows, const Rows& more) {
    rows.insert(rows.end(), more.begin(), more.end());
  }

  static constexpr int kSpreads[] = {3, 60, 100'000};

 private:
  std::mt19937 random_{7};
  int64_t drift_ = 0;
  Arena text_;
};

TEST_P(AggregateModel, AStateThatKeepsGrowingAndMerging) {
  for (const int spread : kSpreads) {
    Harness harness(GetParam().usage, GetParam().parameter);
    State state = harness.store().create();
    Rows all;
    for (int step = 0; step < 30; ++step) {
      const Rows rows = random_rows(spread);
      append(all, rows);
      if (below(2) == 0) {
        harness.add(state, rows);
      } else {
        State other = harness.state_of(rows);
        if (below(2) == 0) harness.result(other);
        if (below(3) == 0) std::swap(state, other);
        harness.store().merge(state, other);
        harness.store().release(other);
      }
      ASSERT_EQ(show(harness.result(state)), GetParam().naive(all)) << spread << ", step " << step;
    }
  }
}

class TrackerModel : public AggregateModel {};

TEST_P(TrackerModel, SlicesEnterMergeAndLeave) {
  for (const int spread : kSpreads) {
    Harness harness(GetParam().usage, GetParam().parameter);
    StateStore& store = harness.store();
    State running = store.create();
    std::deque<State> slices;
    std::vector<std::pair<State, Rows>> arrivals;  // each with the slice that it ended up in
    for (int step = 0; step < 100 || !slices.empty(); ++step) {
      if (step < 100) {
        const Rows rows = random_rows(spread);
        State slice = harness.state_of(rows);
        store.track(running, slice);
        if (!slices.empty() && below(4) == 0) {
          State joined = slices[below(static_cast<int>(slices.size()))];
          store.merge(joined, slice);
          store.release(std::exchange(slice, joined));
        } else {
          slices.push_back(slice);
        }
        arrivals.emplace_back(slice, rows);
      }
      if (step >= 100 || slices.size() > 15) {
        store.untrack(running, slices.front());
        store.release(slices.front());
        std::erase_if(arrivals,
                      [&](const auto& arrival) { return arrival.first == slices.front(); });
        slices.pop_front();
      }
      Rows all;
      for (const auto& [slice, rows] : arrivals) append(all, rows);
      ASSERT_EQ(show(harness.running_result(running)), GetParam().naive(all))
          << spread << ", step " << step;
    }
  }
}

const auto kTrackers = ::testing::Values(
    Model{"quantile(x, q)", naive_quantile, 0.75}, Model{"max_gap()", naive_max_gap},
    Model{"count_distinct(x)", naive_count_distinct}, Model{"top_k(x, k)", naive_top_k, 7},
    Model{"mode(x)", naive_mode}, Model{"collect(x)", naive_collect});

INSTANTIATE_TEST_SUITE_P(Trackers, TrackerModel, kTrackers);
INSTANTIATE_TEST_SUITE_P(Trackers, AggregateModel, kTrackers);
INSTANTIATE_TEST_SUITE_P(Stacks, AggregateModel,
                         ::testing::Values(Model{"sum(x)", naive_sum}, Model{"last(x)", naive_last},
                                           Model{"arg_max(x, by)", naive_arg_max}));

// In steady data most values come and go without ever being sorted, until the data jumps.
TEST(Quantile, OfSteadyDataWithLateRowsAndAJump) {
  std::mt19937 random(11);
  Harness harness("quantile(x, q)", 0.75);
  StateStore& store = harness.store();
  State running = store.create();
  std::deque<std::pair<State, Rows>> slices;
  for (int step = 0; step < 800; ++step) {
    Rows rows(5);
    for (TestRow& row : rows) row.x = static_cast<int>(random() % 1000) - (step < 700 ? 0 : 5000);
    State slice = harness.state_of(rows);
    store.track(running, slice);
    if (step % 250 == 249) {
      store.merge(slices[3].first, slice);
      store.release(slice);
      slices[3].second.insert(slices[3].second.end(), rows.begin(), rows.end());
    } else {
      slices.emplace_back(slice, rows);
    }
    if (slices.size() > 30) {
      store.untrack(running, slices.front().first);
      store.release(slices.front().first);
      slices.pop_front();
    }
    Rows all;
    for (const auto& [state, its_rows] : slices)
      all.insert(all.end(), its_rows.begin(), its_rows.end());
    ASSERT_EQ(show(harness.running_result(running)), naive_quantile(all)) << "step " << step;
  }
}

TEST(Quantile, OfAWindowLongEnoughForLargerBlocks) {
  constexpr int kSlices = 8;
  constexpr int kEach = 10'000;
  Harness harness("median(x)");
  State running = harness.store().create();
  std::vector<State> slices;
  for (int slice = 0; slice < kSlices; ++slice) {
    Rows rows;
    for (int i = 0; i < kEach; ++i) rows.push_back({slice * kEach + i * 7919 % kEach});
    slices.push_back(harness.state_of(rows));
    harness.store().track(running, slices.back());
  }
  for (int slice = 0; slice < kSlices; ++slice) {
    EXPECT_EQ(harness.running_result(running).as_float(), ((slice + kSlices) * kEach - 1) / 2.0);
    harness.store().untrack(running, slices[slice]);
  }
}

}  // namespace
}  // namespace windrow::testing
