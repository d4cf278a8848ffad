#include <gmock/gmock.h>

#include "expr/harness.h"

namespace windrow {
namespace {

using testing::HasSubstr;

TEST(Arithmetic, KeepsIntegersExceptInDivision) {
  Harness h({{"a", "7, -7, 7.5, 7, null"}, {"b", "2, 2, 2, 0, 1"}});
  EXPECT_EQ(h.run("a + b"), "9 -5 9.5 7 null");
  EXPECT_EQ(h.run("a - b"), "5 -9 5.5 7 null");
  EXPECT_EQ(h.run("-a * b"), "-14 14 -15.0 0 null");
  EXPECT_EQ(h.run("a / b"), "3.5 -3.5 3.75 null null");
  EXPECT_EQ(h.run("a % b"), "1 -1 1.5 null null");
  EXPECT_EQ(h.run("14 / +a"), "2.0 -2.0 1.8666666666666667 2.0 null");
}

TEST(Arithmetic, FaultsOnIntegerOverflow) {
  Harness h({{"v", "9223372036854775807, -9223372036854775808"}});
  EXPECT_EQ(h.run("v + 1"), "fault -9223372036854775807");
  EXPECT_EQ(h.run("v - 1"), "9223372036854775806 fault");
  EXPECT_EQ(h.run("v * -1"), "-9223372036854775807 fault");
  EXPECT_EQ(h.run("-v"), "-9223372036854775807 fault");
  EXPECT_EQ(h.run("abs(v)"), "9223372036854775807 fault");
  EXPECT_EQ(h.run("v % -1"), "0 0");
  EXPECT_THAT(h.fault("v + 1"), HasSubstr("9223372036854775807 + 1 does not fit"));
}

TEST(Arithmetic, CountsTimeInSeconds) {
  Harness h({{"a", "time('2024-06-01T00:01:00Z'), '2024-06-01T00:00:00.25Z'"},
             {"b", "time('2024-06-01'), time('2024-06-01')"}});
  EXPECT_EQ(h.run("a - b"), "60 0.25");
  EXPECT_EQ(h.run("a - '2024-05-31'"), "86460 86400.25");
  EXPECT_EQ(h.run("a - 0.1"), "2024-06-01T00:00:59.900Z 2024-06-01T00:00:00.150Z");
  EXPECT_EQ(h.run("interval '1h30m' + b"), "2024-06-01T01:30:00Z 2024-06-01T01:30:00Z");
  for (const char* text : {"a + b", "1 - b", "b * 2", "b + 1e10", "b - 1e300"}) {
    EXPECT_EQ(h.run(text), "fault fault") << text;
  }
  EXPECT_EQ(run("time('2200-01-01') - time('1700-01-01')"), "15778454400");
  EXPECT_THAT(refusal("interval '1mo'"), HasSubstr("1mo"));
}

TEST(Comparison, OrdersNumbersExactly) {
  Harness h({{"v", "1, 2, 2.0, 2.5, null"}});
  EXPECT_EQ(h.run("v < 2"), "true false false false null");
  EXPECT_EQ(h.run("v <= 2"), "true true true false null");
  EXPECT_EQ(h.run("v = 2"), "false true true false null");
  EXPECT_EQ(h.run("v != 2"), "true false false true null");
  EXPECT_EQ(h.run("v >= 2"), "false true true true null");
  EXPECT_EQ(h.run("v > 2"), "false false false true null");
  EXPECT_EQ(run("9007199254740993 > 9007199254740992.0"), "true");
}

TEST(Comparison, TakesNumbersAsTextBesideText) {
  Harness h({{"v", "'500', 500, '0500', true, time('2024-06-01')"}});
  EXPECT_EQ(h.run("v = '500'"), "true true false false fault");
  EXPECT_EQ(h.run("v > '5'"), "true true false true fault");
}

TEST(Comparison, ReadsTimeLiteralsInTheZone) {
  Harness h({{"ts", "'2024-06-01T03:59:59Z', '2024-06-01 00:00', time('2024-06-01T04:00:00Z')"}},
            "America/New_York");
  EXPECT_EQ(h.run("ts >= '2024-06-01'"), "false true true");
}

TEST(Comparison, FaultsOnFieldsOfDifferentKinds) {
  Harness h({{"a", "'b', '10', 'x', true"}, {"b", "'a', 9, 9, 1"}});
  EXPECT_EQ(h.run("a > b"), "true true fault fault");
  EXPECT_THAT(h.fault("a > b"), HasSubstr("'x' is text and 9 is a number"));
}

TEST(Comparison, InAndBetweenHaveThreeValues) {
  Harness h({{"v", "1, 3.0, 20, null"}, {"s", "'a', 'z', 7, null"}});
  EXPECT_EQ(h.run("v in (3, 1)"), "true true false null");
  EXPECT_EQ(h.run("v not in (1, null)"), "false null null null");
  EXPECT_EQ(h.run("v in (9, 8, 7, 6, 5, 4, 3, 2, 0)"), "false true false null");
  EXPECT_EQ(h.run("s in ('h', 'g', 'f', 'e', 'd', 'c', 'b', 'a', '7')"), "true false true null");
  EXPECT_EQ(h.run("v between 1 and 3"), "true true false null");
  EXPECT_EQ(h.run("v between null and 3"), "null null false null");
}

TEST(Logic, HasThreeValues) {
  Harness h({{"a", "true, true, true, false, false, false, null, null, null"},
             {"b", "true, false, null, true, false, null, true, false, null"}});
  EXPECT_EQ(h.run("a and b"), "true false null false false false null false null");
  EXPECT_EQ(h.run("a or b"), "true true true true false null true null null");
  EXPECT_EQ(h.run("a or b or false"), "true true true true false null true null null");
  EXPECT_EQ(h.run("not a"), "false false false true true true null null null");
  EXPECT_EQ(h.run("a is not null"), "true true true true true true false false false");
}

TEST(Choice, TakesTheFirstBranchThatFits) {
  Harness h({{"v", "1, 2, 3, null"}});
  EXPECT_EQ(h.run("case when v < 2 then 'a' when v < 3 then 'b' else v end"), "'a' 'b' 3 null");
  EXPECT_EQ(h.run("case v when 2 then 'two' when null then 'none' end"), "null 'two' null null");
  EXPECT_EQ(h.run("if(v > 1, v, 0)"), "0 2 3 0");
  EXPECT_EQ(h.run("coalesce(nullif(v, 2), null, -1)"), "1 -1 3 -1");
  EXPECT_EQ(h.run("greatest(v, null, 2)"), "2 2 3 2");
  EXPECT_EQ(h.run("least(v, 2.5)"), "1 2 2.5 2.5");
}

TEST(Choice, NeverFaultsInWhatItPassesOver) {
  Harness h({{"ok", "true, false"}, {"v", "2, 'bad'"}, {"spare", "null, 7"}});
  EXPECT_EQ(h.run("v * 2"), "4 fault");
  EXPECT_EQ(h.run("if(ok, v * 2, 0)"), "4 0");
  EXPECT_EQ(h.run("case when not ok then 0 when v > 1 then 1 end"), "1 0");
  EXPECT_EQ(h.run("coalesce(spare, v * 2)"), "4 7");
  EXPECT_EQ(h.run("ok and v > 1"), "true false");
  EXPECT_EQ(h.run("not ok or v > 1"), "true true");
}

}  // namespace
}  // namespace windrow
