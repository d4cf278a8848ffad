#include "time/time_writer.h"

#include "time/helpers.h"

namespace windrow {
namespace {

constexpr Instant kJune = 1'717'200'000 * kSecond;

std::string write(TimeWriter& writer, Instant time) {
  char text[TimeWriter::kRoom];
  return {text, writer.write(text, time)};
}

std::string count(Nanos unit, Instant time) {
  TimeWriter writer({.epoch_unit = unit});
  return write(writer, time);
}

TEST(TimeWriter, WritesAsManyFractionDigitsAsNeeded) {
  EXPECT_EQ(format_time(kJune), "2024-06-01T00:00:00Z");
  EXPECT_EQ(format_time(kJune + 500 * kMillisecond), "2024-06-01T00:00:00.500Z");
  EXPECT_EQ(format_time(kJune + 300 * kMicrosecond), "2024-06-01T00:00:00.000300Z");
  EXPECT_EQ(format_time(-1), "1969-12-31T23:59:59.999999999Z");
}

TEST(TimeWriter, ReachesBothEndsOfTime) {
  EXPECT_EQ(format_time(kBeforeTime), "1677-09-21T00:12:43.145224192Z");
  EXPECT_EQ(format_time(kAfterTime), "2262-04-11T23:47:16.854775807Z");
  EXPECT_EQ(format_time(kAfterTime, zone_named("+05:30")), "2262-04-12T05:17:16.854775807+05:30");
}

TEST(TimeWriter, FollowsAJumpWithinADay) {
  TimeWriter writer({.zone = zone_named("Europe/London")});
  EXPECT_EQ(write(writer, at("2024-10-27T00:30Z")), "2024-10-27T01:30:00+01:00");
  EXPECT_EQ(write(writer, at("2024-10-27T01:30Z")), "2024-10-27T01:30:00+00:00");
  EXPECT_EQ(write(writer, at("2024-10-26T23:00Z")), "2024-10-27T00:00:00+01:00");
}

TEST(TimeWriter, KeepsTheInstantWhenAnOffsetHasSeconds) {
  EXPECT_EQ(format_time(at("1880-01-01T12:00Z"), zone_named("America/New_York")),
            "1880-01-01T07:04:00-04:56");
}

TEST(TimeWriter, WritesCountsWithAFractionIfNeeded) {
  EXPECT_EQ(count(kSecond, kJune), "1717200000");
  EXPECT_EQ(count(kSecond, -10'500 * kMillisecond), "-10.5");
  EXPECT_EQ(count(kMillisecond, -1), "-0.000001");
  EXPECT_EQ(count(kMicrosecond, 1'020), "1.02");
  EXPECT_EQ(count(1, kBeforeTime), "-9223372036854775808");
}

}  // namespace
}  // namespace windrow
