#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "aggregate/harness.h"

namespace windrow::testing {
namespace {

constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
constexpr int64_t kLeast = std::numeric_limits<int64_t>::min();
constexpr int64_t kBeyondFloats = (int64_t{1} << 53) + 1;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
const Cell kNull;

std::string over(std::string_view usage, const std::vector<Cell>& cells, double parameter = 0) {
  return result_of(usage, rows_of(cells), parameter);
}

std::string at_times(std::string_view usage, const std::vector<Instant>& times) {
  Rows rows(times.size());
  for (size_t i = 0; i < times.size(); ++i) rows[i].time = times[i];
  return result_of(usage, rows);
}

TEST(Aggregates, OverNoValuesCountsAreZeroAndTheRestNull) {
  for (const AggregateFunction& function : aggregate_functions()) {
    if (function.series != SeriesKind::kNone) continue;  // These need a processor around them.
    const bool counts =
        function.name.find("count") != std::string_view::npos || function.name == "window_funnel";
    const char* nothing = counts ? "0" : "null";
    EXPECT_EQ(over(function.usage, {}, 1), nothing) << function.usage;
    if (function.arguments.empty()) continue;
    EXPECT_EQ(over(function.usage, {kNull, kNull}, 1), nothing) << function.usage;
  }
}

TEST(Aggregates, StatisticsOfPairsKeepTheirDigitsFarFromZero) {
  Rows rows;
  for (int i = 0; i < 1000; ++i) rows.push_back({1e12 - 3 * i, 1.7e9 + i});
  for (const auto& [usage, expected] : {std::pair("corr(y, x)", -1.0),
                                        {"regr_slope(y, x)", -3},
                                        {"covar_samp(y, x)", -250'250},
                                        {"var_pop(x)", 749'999.25}}) {
    Harness harness(usage);
    State merged = harness.store().create();
    for (auto at = rows.begin(); at != rows.end(); at += 8)
      harness.store().merge(merged, harness.state_of({at, at + 8}));
    for (State state : {merged, harness.state_of(rows)})
      EXPECT_NEAR(harness.result(state).as_float() / expected, 1, 1e-6) << usage;
  }
}

TEST(Aggregates, AReleasedStateComesBackEmpty) {
  for (const AggregateFunction& function : aggregate_functions()) {
    if (function.series != SeriesKind::kNone) continue;
    Harness harness(function.usage, 1);
    const Cell cell = function.name == "count_if"                ? Cell(true)
                      : function.usage.starts_with("string_agg") ? Cell("7")
                                                                 : Cell(7);
    State used = harness.state_of(Rows(600, {cell, cell}));
    harness.store().enter(used, harness.state_of({{cell, cell}}));
    harness.store().release(used);
    harness.store().flush();
    ASSERT_EQ(harness.store().create(), used);
    EXPECT_EQ(show(harness.result(used)), over(function.usage, {}, 1)) << function.usage;
    EXPECT_EQ(show(harness.running_result(used)), over(function.usage, {}, 1)) << function.usage;
  }
}

TEST(Count, CountsRowsValuesOrTruths) {
  EXPECT_EQ(over("count()", {1, kNull, "a"}), "3");
  EXPECT_EQ(over("count(x)", {0, kNull, "", false}), "3");
  EXPECT_EQ(over("count_if(condition)", {true, false, kNull, true}), "2");
}

TEST(Sum, OfIntegersIsExact) {
  EXPECT_EQ(over("sum(x)", {1, kNull, -4}), "-3");
  EXPECT_EQ(over("sum(x)", {kBeyondFloats, 2}), "9007199254740995");
  EXPECT_EQ(over("sum(x)", {kMost - 1, 1}), "9223372036854775807");
}

TEST(Sum, MayOverflowOnTheWay) {
  EXPECT_EQ(over("sum(x)", {kMost, kMost, kMost, -kMost, -kMost, -5}), "9223372036854775802");
  EXPECT_EQ(over("sum(x)", {kLeast, -1, 1}), "-9223372036854775808");
}

TEST(Sum, SaysSoWhereIntegersDoNotFit) {
  const auto says_so = ::testing::StartsWith("\"sum(x) does not fit a 64-bit integer");
  EXPECT_THAT(over("sum(x)", {kMost, 1}), says_so);
  EXPECT_THAT(over("sum(x)", {kLeast, -1}), says_so);
  EXPECT_THAT(over("sum(x)", {kLeast, kLeast}), says_so);  // wraps to 0
}

TEST(Sum, AFractionMakesItAFloat) {
  EXPECT_EQ(over("sum(x)", {1, 0.5, 2}), "3.5");
  EXPECT_EQ(over("sum(x)", {1, 0.5, 0.5}), "2.0");
  EXPECT_EQ(over("sum(x)", {kMost, kMost, 0.5}), show(Cell(0x1p64)));
}

TEST(Sum, KeepsWhatAdditionsRoundOff) {
  EXPECT_EQ(over("sum(x)", {1e100, 1.0, -1e100}), "1.0");
  EXPECT_EQ(over("sum(x)", std::vector<Cell>(10, 0.1)), "1.0");
}

TEST(Sum, TakesInfinities) {
  EXPECT_EQ(over("sum(x)", {1.0, kInfinity, 2}), "inf");
  EXPECT_EQ(over("sum(x)", {-kInfinity, kInfinity}), "nan");
}

TEST(Sum, HasNoResidueOfASliceThatLeft) {
  Harness harness("sum(x)");
  StateStore& store = harness.store();
  State running = store.create();
  State huge = harness.state_of({{1e300}, {kInfinity}});
  State small = harness.state_of({{1}});
  store.enter(running, huge);
  store.enter(running, small);
  EXPECT_EQ(show(harness.running_result(running)), "inf");

  store.stack_merge(huge, small);
  store.stack_clear(running);
  store.untrack(running, huge);
  store.enter(running, harness.state_of({{2}}));
  store.stack_merge(running, small);
  EXPECT_EQ(show(harness.running_result(running)), "3");
}

TEST(Mean, IsAFloatOverTheValuesThatAreThere) {
  EXPECT_EQ(over("mean(x)", {1, kNull, 3}), "2.0");
  EXPECT_EQ(over("avg(x)", {1, 0.5}), "0.75");
  EXPECT_EQ(over("mean(x)", {kMost, kMost}), show(Cell(0x1p63)));
}

TEST(MinMax, OfNumbers) {
  EXPECT_EQ(over("min(x)", {3, kNull, -2, 5}), "-2");
  EXPECT_EQ(over("max(x)", {-0.5, -1.5}), "-0.5");
  EXPECT_EQ(over("max(x)", {kBeyondFloats - 1, kBeyondFloats}), "9007199254740993");
  EXPECT_EQ(over("max(x)", {3, 0.5, 7}), "7.0");
  EXPECT_EQ(over("min(x)", {1, -kInfinity}), "-inf");
}

TEST(MinMax, TakeNanAsTheGreatestInAnyOrder) {
  for (const std::vector<Cell>& cells :
       {std::vector<Cell>{kNan, 1.0, 2.0}, {1.0, kNan, 2.0}, {1, 2, kNan}, {kNan, 2, 1}}) {
    EXPECT_EQ(over("max(x)", cells), show(Cell(kNan)));
    EXPECT_EQ(over("min(x)", cells), "1.0");
  }
}

TEST(MinMax, OfTextIsBytewise) {
  EXPECT_EQ(over("min(x)", {"apple", "Zebra", kNull, "é"}), R"("Zebra")");
  EXPECT_EQ(over("max(x)", {"apple", "é", "Zebra"}), R"("é")");
  EXPECT_EQ(over("min(x)", {"a", ""}), R"("")");
}

TEST(MinMax, OfTimes) {
  EXPECT_EQ(over("min(x)", {Value::of_time(0), Value::of_time(-kDay)}),
            R"("1969-12-31T00:00:00Z")");
}

TEST(Variance, IsOfASample) {
  EXPECT_EQ(over("variance(x)", {1, kNull, 3.0, 5}), "4.0");
  EXPECT_EQ(over("stddev(x)", {1, 3, 5}), "2.0");
  EXPECT_EQ(over("variance(x)", {0.1, 0.1, 0.1}), "0.0");
  EXPECT_EQ(over("variance(x)", {1}), "null");
  EXPECT_EQ(over("stddev(x)", {1, kNull}), "null");
}

TEST(Variance, SurvivesALargeMean) {
  EXPECT_EQ(over("variance(x)", {1e15 + 4, 1e15 + 7, 1e15 + 13, 1e15 + 16}), "30.0");
}

TEST(Variance, KeepsTheDigitsOfExactNumbersThatLieClose) {
  Arena arena;
  for (const __int128 first :
       {power_of_ten(6), -power_of_ten(12), power_of_ten(18), power_of_ten(22)}) {
    for (const int scale : {0, 3, 20, 30}) {
      const auto number = [&](int step) { return Value::of_decimal({first + step, scale}, arena); };
      const Rows rows = {{number(0), number(0)}, {number(-2), number(1)}, {number(-4), number(2)}};
      for (const auto& [usage, expected] :
           {std::pair("variance(x)", 4 * std::pow(0.01, scale)), {"regr_slope(y, x)", -2}}) {
        Harness harness(usage);
        State merged = harness.store().create();
        for (const TestRow& row : rows) harness.store().merge(merged, harness.state_of({row}));
        harness.store().flush();
        Saver saver;
        harness.store().save(merged, saver);
        Loader loader(just_saved(saver.view()));
        State loaded = harness.store().load(loader);
        for (State state : {merged, loaded, harness.state_of(rows)})
          EXPECT_NEAR(harness.result(state).as_float() / expected, 1, 1e-9) << usage << scale;
      }
    }
  }
  EXPECT_EQ(over("variance(x)", {kMost, kMost - 1, kMost - 2}), "1.0");
}

TEST(Variance, OfOneDecimalAtManyScalesIsZero) {
  Arena arena;
  std::vector<Cell> cells;
  for (int scale = 1; scale < kMaxDecimalPrecision; ++scale)
    cells.emplace_back(Value::of_decimal({11 * power_of_ten(scale - 1), scale}, arena));
  EXPECT_EQ(over("variance(x)", cells), "0.0");
}

TEST(FirstLastCollect, GoByTimeThenInputOrderAndSkipNulls) {
  const Rows rows = {{"c", {}, 5}, {kNull, {}, 0}, {"a", {}, 1}, {"d", {}, 5},
                     {2, {}, 1},   {kNull, {}, 9}, {true, {}, 3}};
  EXPECT_EQ(result_of("first(x)", rows), R"("a")");
  EXPECT_EQ(result_of("last(x)", rows), R"("d")");
  EXPECT_EQ(result_of("collect(x)", rows), R"(["a",2,true,"c","d"])");
}

TEST(ArgMinMax, SkipRowsWhereEitherIsNull) {
  const Rows rows = {{"none", kNull}, {kNull, -9}, {"low", 1},
                     {"high", 2.5},   {kNull, 9},  {"mid", 2}};
  EXPECT_EQ(result_of("arg_min(x, by)", rows), R"("low")");
  EXPECT_EQ(result_of("arg_max(x, by)", rows), R"("high")");
  EXPECT_EQ(result_of("arg_max(x, by)", {{1, "b"}, {2, "c"}, {3, "a"}}), "2");
}

TEST(ArgMinMax, TiesGoToTheEarliestRow) {
  const Rows rows = {{"later", 1, 5}, {"wins", 1.0, 2}, {"same time", 1, 2}};
  EXPECT_EQ(result_of("arg_min(x, by)", rows), R"("wins")");
  EXPECT_EQ(result_of("arg_max(x, by)", rows), R"("wins")");
}

TEST(RowTimes, AreTheOutermostAndTheirDistance) {
  const std::vector<Instant> times = {kSecond, -500 * kMillisecond, 9 * kSecond, 2 * kSecond};
  EXPECT_EQ(at_times("first_time()", times), R"("1969-12-31T23:59:59.500Z")");
  EXPECT_EQ(at_times("last_time()", times), R"("1970-01-01T00:00:09Z")");
  EXPECT_EQ(at_times("span()", times), "9.5");
  EXPECT_EQ(at_times("span()", {kSecond}), "0.0");
}

TEST(MaxGap, IsBetweenNeighboursInTime) {
  EXPECT_EQ(at_times("max_gap()", {0, 9 * kSecond, 2 * kSecond}), "7.0");
  EXPECT_EQ(at_times("max_gap()", {kMillisecond, -kMillisecond}), "0.002");
  EXPECT_EQ(at_times("max_gap()", {5, 5}), "0.0");
  EXPECT_EQ(at_times("max_gap()", {5}), "null");
}

TEST(RowTimes, MayLieFurtherApartThanADurationReaches) {
  for (const char* usage : {"span()", "max_gap()"}) {
    EXPECT_EQ(at_times(usage, {-9'000'000'000 * kSecond, 9'000'000'000 * kSecond}),
              "18000000000.0");
  }
}

TEST(Quantile, Interpolates) {
  EXPECT_EQ(over("median(x)", {9, kNull, 1, 4}), "4.0");
  EXPECT_EQ(over("median(x)", {4, -1.5, 1, 2}), "1.5");
  EXPECT_EQ(over("quantile(x, q)", {40, 10, 30, 20}, 0.25), "17.5");
  EXPECT_EQ(over("quantile(x, q)", {-1, -3, -2}, 0), "-3.0");
  EXPECT_EQ(over("quantile(x, q)", {-1, -3, -2}, 1), "-1.0");
  EXPECT_EQ(over("quantile(x, q)", {0.1, 0.1}, 0.3), "0.1");
}

TEST(Quantile, TakesTheEndsOfTheNumberLine) {
  for (const char* usage : {"quantile(x, q)", "approx_quantile(x, q)"}) {
    EXPECT_EQ(over(usage, {-kInfinity, 2, kInfinity}, 0.5), "2.0");
    EXPECT_EQ(over(usage, {-kInfinity, 2, kInfinity}, 0.25), "-inf");
    EXPECT_EQ(over(usage, {kInfinity, kInfinity}, 0.5), "inf");
    EXPECT_EQ(over(usage, {-1.7e308, 1.7e308}, 0.5), "0.0");
    EXPECT_EQ(over(usage, {kNan, 1, -kNan}, 1), "1.0");
  }
  EXPECT_EQ(over("quantile(x, q)", {0.0, -0.0, 0.0}, 0), "-0.0");
}

TEST(CountDistinct, ComparesNumbersByValueAndKindsApart) {
  for (const char* usage : {"count_distinct(x)", "approx_count_distinct(x)"}) {
    EXPECT_EQ(over(usage, {1, 1.0, kNull, 0, -0.0, 1.5}), "3");
    EXPECT_EQ(over(usage, {kBeyondFloats, kBeyondFloats - 1, 0x1p53}), "2");
    EXPECT_EQ(over(usage, {kMost, 0x1p63, kLeast, -0x1p63}), "3");
    EXPECT_EQ(over(usage, {kInfinity, -kInfinity, kInfinity, kNan, -kNan}), "3");
    EXPECT_EQ(over(usage, {1, "1", true, Value::of_time(1), Value::of_json("1")}), "5");
    EXPECT_EQ(over(usage, {"", Value::of_text({"\0", 1}), ""}), "2");
    EXPECT_EQ(over(usage, {"0123456789abcde", "0123456789abcdE", "0123456789abcdef",
                           "0123456789abcdeF", "0123456789abcdef"}),
              "4");
  }
}

TEST(TopK, ListsTheMostFrequentFirst) {
  const std::vector<Cell> cells = {"c", "b", kNull, "b", kNull, "a", "c", "c", kNull, kNull};
  EXPECT_EQ(over("top_k(x, k)", cells, 2), R"(["c","b"])");
  EXPECT_EQ(over("top_k(x, k)", cells, 9), R"(["c","b","a"])");
  EXPECT_EQ(over("top_k(x, k)", {2.5, 3.0, 3}, 2), "[3,2.5]");
}

TEST(TopK, BreaksTiesByText) {
  EXPECT_EQ(over("top_k(x, k)", {9, true, "a", 10, "9", -1.5, Value::of_time(0)}, 9),
            R"([-1.5,10,"1970-01-01T00:00:00Z",9,"9","a",true])");
  EXPECT_EQ(over("top_k(x, k)", {123456789, 1234567801, "12345678"}, 9),
            R"(["12345678",1234567801,123456789])");
  EXPECT_EQ(over("top_k(x, k)", {"/products/shoes/red", "/products/shoes/blue"}, 1),
            R"(["/products/shoes/blue"])");
}

}  // namespace
}  // namespace windrow::testing
