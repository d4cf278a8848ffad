#include <gmock/gmock.h>

#include "expr/harness.h"

namespace windrow {
namespace {

using testing::HasSubstr;

TEST(TextFunctions, CountCharacters) {
  expect_values({
      {"length('größe😀')", "6"},
      {"upper('größe я ı')", "'GRÖßE Я I'"},
      {"lower('ÉCOLE Ⱥ [Z]')", "'école ⱥ [z]'"},
      {"substr('größe', 3, 2)", "'öß'"},
      {"substr('größe', -2)", "'ße'"},
      {"substr('abc', 0, 2)", "'a'"},
      {"substr('abc', 9223372036854775807, 9223372036854775807)", "''"},
      {"substr('abc', -9223372036854775808, 1)", "''"},
      {"left('größe', 3) || right('größe', 2)", "'größe'"},
      {"left('abc', -1) || right('abc', -1) || right('abc', 9)", "'abbcabc'"},
      {"right('abc', -9223372036854775808)", "''"},
      {"strpos('größe', 'e') || strpos('a', 'b')", "'50'"},
      {"lpad('ö', 4, 'äb') || rpad('abc', 2) || rpad('x', 2)", "'äbäöabx '"},
      {"trim('äöaä', 'ä')", "'öa'"},
      {"ltrim(' a ') || rtrim(' a ')", "'a  a'"},
  });
}

TEST(TextFunctions, SplitAndJoin) {
  expect_values({
      {"replace('banana', 'an', '-') || replace('a', '', 'x')", "'b--aa'"},
      {"split_part('a::b::c', '::', 2)", "'b'"},
      {"split_part('a/b/c', '/', -1)", "'c'"},
      {"split_part('a/b', '/', 3) || split_part('a/b', '/', -3)", "''"},
      {"concat('a', null, 1.5, true)", "'a1.5true'"},
      {"'a' || null", "null"},
      {"contains('abc', 'b') and starts_with('abc', 'a') and ends_with('abc', 'c')", "true"},
      {"contains('abc', 'x') or starts_with('abc', 'b') or ends_with('abc', 'b')", "false"},
  });
  expect_refusals({{"split_part('a', '/', 0)", "no part 0"},
                   {"substr('a', 1, -1)", "negative"},
                   {"lpad('a', 1e9)", "the most is 10,000"}});
}

TEST(TextFunctions, LeaveInvalidBytesAlone) {
  expect_values(
      {{"upper('\x80z\xE9z\xF0\x9F')", "'\x80Z\xE9Z\xF0\x9F'"}, {"'a\xE9-z' like 'a%z'", "true"}});
}

TEST(PatternFunctions, Like) {
  Harness h({{"s", "'/api/ü', '/API/x.y', '50%', 503, null"}});
  EXPECT_EQ(h.run("s like '/api%'"), "true false false false null");
  EXPECT_EQ(run("'/api/v1/ab' like '/api/v1/a%' and '/api/v1/b' not like '/api/v1/a%'"), "true");
  EXPECT_EQ(h.run("s like '%3'"), "false false false true null");
  EXPECT_EQ(h.run("s like '%.%'"), "false true false false null");
  EXPECT_EQ(h.run("s like '%'"), "true true true true null");
  EXPECT_EQ(h.run("s like '5.3'"), "false false false false null");
  EXPECT_EQ(h.run("s like '/api/_'"), "true false false false null");
  EXPECT_EQ(h.run("s ilike '/Api/Ü' or s ilike '%Y'"), "true true false false null");
  EXPECT_EQ(h.run("s like '50!%' escape '!'"), "false false true false null");
  EXPECT_THAT(h.refusal("'a' like s"), HasSubstr("the same text in every row"));
}

TEST(PatternFunctions, RegularExpressions) {
  expect_values({
      {R"(regexp_matches('id 42', '\d+'))", "true"},
      {R"(regexp_matches('id 42', '^\d+'))", "false"},
      {R"(regexp_extract('id 42', '(\w+) \d'))", "'id 4'"},
      {R"(regexp_extract('id 42', '(\w+) \d', 1))", "'id'"},
      {"regexp_extract('a', 'b')", "null"},
      {"regexp_extract('a', 'a|(b)', 1)", "null"},
      {R"(regexp_replace('/1/22', '(\d+)', '<\1>'))", "'/<1>/22'"},
      {R"(regexp_replace('/1/22', '\d+', ':id', 'g'))", "'/:id/:id'"},
  });
  expect_refusals({{"regexp_matches('a', '(')", "missing )"},
                   {"regexp_extract('a', '(a)', 2)", "from 0 to 1"},
                   {R"(regexp_replace('a', 'a', '\1'))", "a backslash here"},
                   {"regexp_replace('a', 'a', 'b', 'x')", "only flag"},
                   {"'a' like 'a!' escape '!'", "ends in its escape"}});
}

TEST(MathFunctions, GiveKnownValues) {
  expect_values({
      {"round(2.5) || ' ' || round(-2.5) || ' ' || round(-0.2)", "'3.0 -3.0 0.0'"},
      {"round(3.14159, 2) || ' ' || round(1250.0, -2)", "'3.14 1300.0'"},
      {"round(7, 2) || ' ' || round(-1250, -2) || ' ' || round(7, -99)", "'7 -1300 0'"},
      {"round(0.1, 400)", "0.1"},
      {"floor(-1.5) || ' ' || ceil(-0.5) || ' ' || trunc(-1.5) || ' ' || ceil(3)",
       "'-2.0 0.0 -1.0 3'"},
      {"abs(-2) || ' ' || abs(-2.5) || ' ' || sign(-2.5) || sign(0)", "'2 2.5 -10'"},
      {"sqrt(16) + pow(2, 10) + log10(1000) + log2(8)", "1034.0"},
      {"round(exp(1), 3) || ' ' || round(ln(10), 3)", "'2.718 2.303'"},
      {"round(sin(1), 2) || ' ' || round(cos(1), 2) || ' ' || round(tan(1), 2)",
       "'0.84 0.54 1.56'"},
      {"round(asin(1), 2) || ' ' || acos(1) || ' ' || round(atan(1), 2)", "'1.57 0.0 0.79'"},
  });
  EXPECT_EQ(Harness({{"v", "1, 0, -1, null"}}).run("ln(v)"), "0.0 fault fault null");
  expect_refusals({{"round(9223372036854775807, -1)", "does not fit"}});
}

TEST(Casts, FaultUnlessTried) {
  Harness h({{"v", "' 12 ', 2.5, true, 'no', 1e30, '2024-06-01', null"}});
  EXPECT_EQ(h.run("v::int"), "12 3 1 fault fault fault null");
  EXPECT_EQ(h.run("try_cast(v as int)"), "12 3 1 null null null null");
  EXPECT_EQ(h.run("float(v)"), "12.0 2.5 1.0 fault 1e+30 fault null");
  EXPECT_EQ(h.run("bool(v)"), "fault true true false true fault null");
  EXPECT_EQ(h.run("try_cast(v as timestamp)"),
            "null null null null null 2024-06-01T00:00:00Z null");
  EXPECT_EQ(h.run("text(v)"), "' 12 ' '2.5' 'true' 'no' '1e+30' '2024-06-01' null");
  expect_refusals({{"int(1e30)", "does not fit"}, {"time(5)", "from_epoch"}});
}

TEST(TimeFunctions, ReadTheLocalCalendar) {
  Harness h({{"t", "'2021-01-01T03:04:05Z', '2024-12-30T17:00:00Z', '1969-07-20T20:17:40.5Z'"}},
            "America/New_York");
  EXPECT_EQ(h.run("year(t)"), "2020 2024 1969");
  EXPECT_EQ(h.run("quarter(t)"), "4 4 3");
  EXPECT_EQ(h.run("month(t)"), "12 12 7");
  EXPECT_EQ(h.run("week(t)"), "53 1 29");
  EXPECT_EQ(h.run("day(t)"), "31 30 20");
  EXPECT_EQ(h.run("dayofweek(t)"), "4 1 0");
  EXPECT_EQ(h.run("isodow(t)"), "4 1 7");
  EXPECT_EQ(h.run("dayofyear(t)"), "366 365 201");
  EXPECT_EQ(h.run("hour(t) || ':' || minute(t) || ':' || second(t)"),
            "'22:4:5' '12:0:0' '16:17:40'");
  EXPECT_EQ(h.run("strftime(t, '%a %H.%f%z %%f')"),
            "'Thu 22.000000-0500 %f' 'Mon 12.000000-0500 %f' 'Sun 16.500000-0400 %f'");
}

TEST(TimeFunctions, TakeAZoneFromEachRow) {
  Harness h({{"t",
              "'2024-07-01T23:10:00Z', '2024-01-01T23:10:00Z', '2024-07-01T23:10:00Z', "
              "'2024-07-01T23:10:00Z', '2024-07-01T23:10:00Z', '2024-07-01T23:10:00Z'"},
             {"z", "'Europe/Berlin', 'Europe/Berlin', '+05:30', 'UTC', null, 'Mars/Base'"}},
            "America/New_York");
  EXPECT_EQ(h.run("hour(t, z)"), "1 0 4 23 null fault");
  EXPECT_EQ(h.run("strftime(t, '%H:%M', z)"), "'01:10' '00:10' '04:40' '23:10' null fault");
  EXPECT_EQ(h.run("format_time(t, 'd', z)"), "'2' '2' '2' '1' null fault");
  // Arguments, and what is around the call, stay in the program's zone.
  EXPECT_EQ(h.run("hour(date(t), z)"), "6 6 9 4 null fault");
  for (const char* midnight :
       {"date(t, z)", "date_trunc('day', t, z)", "time_bucket(interval '1 day', t, z)"})
    EXPECT_EQ(h.run(std::string("hour(") + midnight + ")"), "18 18 14 20 null fault") << midnight;
  for (const char* noon : {"strptime('2024-07-01 12', '%Y-%m-%d %H', z)",
                           "parse_time('2024-07-01 12', 'yyyy-MM-dd HH', z)"})
    EXPECT_EQ(h.run(std::string("hour(") + noon + ", 'UTC')"), "10 10 6 12 null fault") << noon;
  expect_refusals({{"hour('2024-06-01', 'Berlin')", "did you mean 'Europe/Berlin'"}});
}

TEST(TextFunctions, Md5) {
  expect_values({{"md5('')", "'d41d8cd98f00b204e9800998ecf8427e'"},
                 {"md5('a')", "'0cc175b9c0f1b6a831c399e269772661'"},
                 {"md5(null)", "null"}});
}

TEST(ListFunctions, Contains) {
  expect_values({{"list_contains([1, 2.5], 2.50)", "true"},
                 {"list_contains([1, null], 2)", "false"},
                 {"list_contains([1, null], null)", "null"},
                 {"list_contains(null, 1)", "null"},
                 {"list_contains([], 1)", "false"},
                 {"array_contains(array['a', 'b'], 'b')", "true"},
                 {"list_contains(split('a,b', ','), 'a,b')", "false"},
                 {"list_contains(json_array('x', 7), 'x')", "true"}});
  expect_refusals({{"list_contains('a', 'a')", "is no list"}});
}

TEST(TimeFunctions, TruncateOnTheWallClock) {
  expect_values({{"date_trunc('hour', '2024-11-03T05:30:00Z')", "2024-11-03T05:00:00Z"},
                 {"date_trunc('hour', '2024-11-03T06:30:00Z')", "2024-11-03T06:00:00Z"},
                 {"date('2024-11-03T23:00:00Z')", "2024-11-03T04:00:00Z"},
                 {"date_trunc('week', '2024-11-03T23:00:00Z')", "2024-10-28T04:00:00Z"},
                 {"date_trunc('Quarter', '2024-11-03')", "2024-10-01T04:00:00Z"},
                 {"date_trunc('year', '1969-07-20')", "1969-01-01T05:00:00Z"}},
                "America/New_York");
  expect_values({{"date_trunc('hour', '2024-06-01T10:10:00Z')", "2024-06-01T09:30:00Z"}}, "+05:30");
  expect_refusals({{"date_trunc('huor', '2024-06-01')", "did you mean 'hour'?"},
                   {"date_trunc('year', '1677-12-01')", "lies outside"}});
}

TEST(TimeFunctions, ConvertNumbersAndText) {
  expect_values({
      {"epoch('2024-06-01') || ' ' || epoch('2024-06-01T00:00:00.1Z')",
       "'1717200000 1717200000.1'"},
      {"epoch_ms('1969-12-31T23:59:59.9995Z')", "-1"},
      {"from_epoch(1717200000.123)", "2024-06-01T00:00:00.123Z"},
      {"epoch_us(from_epoch_ms(5)) || ' ' || epoch_ns(from_epoch_us(5))", "'5000 5000'"},
  });
  expect_values({{"strptime('01.06.2024 12h', '%d.%m.%Y %Hh')", "2024-06-01T10:00:00Z"},
                 {"text(from_epoch(0))", "'1970-01-01T01:00:00+01:00'"}},
                "Europe/Berlin");
  expect_refusals({{"from_epoch(1717200000000)", "check the unit"},
                   {"strptime('x', '%d')", "'x' is no time of that pattern"},
                   {"strptime('x', '%Q')", "--let: '%Q' has the unknown field"},
                   {"strftime('2024-06-01', 'yyyy')", "has no fields"}});
}

}  // namespace
}  // namespace windrow
