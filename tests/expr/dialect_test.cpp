// The functions and spellings that come from Flink and DuckDB.

#include <gmock/gmock.h>

#include "expr/harness.h"

namespace windrow {
namespace {

TEST(Dialects, CastToDecimals) {
  expect_values({
      {"text(cast(2.675 as decimal(5, 2)))", "'2.68'"},
      {"text(cast(float(-2.675) as decimal(5, 2)))", "'-2.68'"},
      {"text(cast(' 7 ' as numeric(4, 1)))", "'7.0'"},
      {"text(1.23456::decimal)", "'1.235'"},
      {"text(cast(2.5 as decimal(3)))", "'3'"},
      {"text(cast(pow(10, -300) as decimal(5, 2)))", "'0.00'"},
      {"try_cast(99.95 as decimal(3, 1))", "null"},
      {"try_cast('x' as decimal)", "null"},
      {"try_cast('x' as date)", "null"},
      {"try_cast('2024-06-01 12:00' as date)", "2024-06-01T00:00:00Z"},
  });
  expect_refusals({{"cast(99.95 as decimal(3, 1))", "does not fit decimal(3,1)"},
                   {"cast(1 as decimal(39))", "from 1 to 38"},
                   {"cast(1 as decimal(3, 4))", "from 0 to 3"},
                   {"cast('x' as decimal)", "is not a number"}});
}

TEST(Dialects, TestsNeverGiveNull) {
  Harness rows({{"a", "1, 1, null, null, 1"}, {"b", "1, 2, 1, null, 1.0"}});
  EXPECT_EQ(rows.run("a is distinct from b"), "false true true false false");
  EXPECT_EQ(rows.run("(a = b) is true"), "true false false false true");
  EXPECT_EQ(rows.run("(a = b) is not false"), "true false true true true");
}

TEST(Dialects, SplitAndJoinText) {
  expect_values({
      {"split_index('https://a/b', '/', 3)", "'b'"},
      {"split_index('https://a/b', '/', 1)", "''"},
      {"split_index('a::b', '::', 0)", "'a'"},
      {"split_index('a/b', '/', 2)", "null"},
      {"split_index('a/b', '/', -1)", "null"},
      {"split_index('', '/', 0)", "null"},
      {"concat_ws('-', null, 'a', '', null, 1)", "'a--1'"},
      {"concat_ws(null, 'a')", "null"},
      {"mod(-7, 3) || char_length('öö') || instr('ab', 'b')", "'-122'"},
  });
  expect_refusals({{"mod(1)", "write mod(x, y)"}, {"char_lenght('a')", "'char_length'?"}});
}

TEST(Dialects, BucketsHaveTheOriginsOfDuckDb) {
  expect_values({
      {"time_bucket(interval '7 minutes', '2024-06-01 12:00')", "2024-06-01T11:57:00Z"},
      {"time_bucket(interval '2 weeks', '2024-06-01')", "2024-05-20T00:00:00Z"},
      {"time_bucket(interval '7 days', '1960-06-01')", "1960-05-30T00:00:00Z"},
      {"time_bucket(interval '7 months', '2024-06-20')", "2023-12-01T00:00:00Z"},
      {"time_bucket(interval 1 day, '2024-06-01', interval 6 hours)", "2024-05-31T06:00:00Z"},
      {"time_bucket(interval 1 week, '2024-06-01', date '2024-01-04')", "2024-05-30T00:00:00Z"},
      {"time_bucket(interval 1 day, '2024-06-01', 'Asia/Tokyo')", "2024-05-31T15:00:00Z"},
      {"time_bucket(interval 1 day, null)", "null"},
  });
  expect_values({{"time_bucket(interval 6 hours, '2024-03-31 05:00')", "2024-03-30T23:00:00Z"}},
                "Europe/Berlin");
  expect_refusals({{"time_bucket(5, '2024-06-01')", "interval '5 minutes'"},
                   {"time_bucket(interval '0s', '2024-06-01')", "above zero"},
                   {"time_bucket(interval '1mo1d', '2024-06-01')", "mixes months"},
                   {"time_bucket(interval 1 day, '1677-09-21 12:00')", "outside the years"},
                   {"time_bucket(interval 1 day, '2024-06-01', 'Mars')", "Mars"}});
}

TEST(Dialects, CountCalendarUnits) {
  expect_values({
      {"timestampadd(MONTH, 1, '2024-01-31 10:00')", "2024-02-29T10:00:00Z"},
      {"timestampadd(minute, -90, '2024-01-01')", "2023-12-31T22:30:00Z"},
      {"timestampdiff(MONTH, '2024-01-31', '2024-02-29')", "1"},
      {"timestampdiff(YEAR, '2024-06-01', '2022-06-02')", "-1"},
      {"timestampdiff(HOUR, '2024-06-01 10:59', '2024-06-01 11:01')", "0"},
      {"date_diff('hour', '2024-06-01 10:59', '2024-06-01 11:01')", "1"},
      {"date_diff('years', '2023-12-31', '2024-01-01')", "1"},
      {"date_part('dow', '2024-06-01') + extract(doy from '2024-01-02')", "8"},
      {"floor(timestamp '2024-06-01 10:59' TO HOUR)", "2024-06-01T10:00:00Z"},
  });
  expect_values({{"timestampadd(DAY, 1, '2024-03-31')", "2024-03-31T22:00:00Z"},
                 {"timestampdiff(DAY, '2024-03-31', '2024-04-01')", "1"},
                 {"timestampdiff(HOUR, '2024-03-31', '2024-04-01')", "23"}},
                "Europe/Berlin");
  expect_refusals({{"timestampadd(YEAR, 9223372036854775807, '2024-01-01')", "outside the years"},
                   {"timestampadd(WEEK, -9223372036854775807, '2024-01-01')", "outside the years"},
                   {"timestampdiff(HUOR, '2024-01-01', '2024-01-01')", "'hour'?"},
                   {"date_part('date', '2024-01-01')", "no such part"}});
}

TEST(Dialects, ReadAndWriteTimesAsFlinkDoes) {
  Harness rows({{"t", "time('2024-06-01 10:00:00.125678'), time('2024-06-01 10:00:00.5'), null"}});
  EXPECT_EQ(rows.run("date_format(t, 'ss.S ss.SSSSSS')"), "'00.1 00.125678' '00.5 00.500000' null");
  EXPECT_EQ(rows.run("date_format(t, 'HH:mm', '+02:00')"), "'12:00' '12:00' null");
  expect_values({
      {"to_timestamp('01/06/2024 05.25', 'dd/MM/yyyy ss.SS')", "2024-06-01T00:00:05.250Z"},
      {"to_timestamp('2024-06-01 10:00:00')", "2024-06-01T10:00:00Z"},
      {"to_timestamp(1.5)", "1970-01-01T00:00:01.500Z"},
      {"to_timestamp_ltz(1500, 3)", "1970-01-01T00:00:01.500Z"},
      {"to_timestamp_ltz(60, 0)", "1970-01-01T00:01:00Z"},
      {"to_date('2024-06-01 10:00:00')", "2024-06-01T00:00:00Z"},
  });
  expect_values({{"from_unixtime(44)", "'1970-01-01 09:00:44'"},
                 {"from_unixtime(44, 'mm:ss')", "'00:44'"},
                 {"unix_timestamp('1970-01-01 09:00:44.9')", "44"}},
                "Asia/Tokyo");
  expect_refusals({{"date_format('2024-06-01', '%d')", "use strftime"},
                   {"to_timestamp_ltz(1, 2)", "0, 3, 6 or 9"},
                   {"to_timestamp('soon')", "is not a time"}});
}

}  // namespace
}  // namespace windrow
