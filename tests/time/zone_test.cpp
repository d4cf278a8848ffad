#include "time/zone.h"

#include <cstdlib>

#include "time/helpers.h"

namespace windrow {
namespace {

using testing::HasSubstr;

std::string why_no_zone(std::string_view name) {
  return refusal([&] { zone_named(name); });
}

TEST(Zone, PeriodsRunFromJumpToJump) {
  const Zone zone = zone_named("America/New_York");
  const Interval summer{at("2024-03-10T07:00:00Z"), at("2024-11-03T06:00:00Z")};
  EXPECT_EQ(zone.period_at(summer.start).during, summer);
  EXPECT_EQ(zone.period_at(summer.end - 1).offset, -4 * kHour);
  EXPECT_EQ(zone.period_at(summer.end).offset, -5 * kHour);
  EXPECT_EQ(zone.period_at(kBeforeTime).during.start, kBeforeTime);
  EXPECT_EQ(zone.period_at(kAfterTime).during.end, kAfterTime);
}

TEST(Zone, RulesGoOnBeyondTheListedYears) {
  const Zone zone = zone_named("America/New_York");
  EXPECT_EQ(zone.period_at(at("2261-07-01")).offset, -4 * kHour);
  EXPECT_EQ(zone.period_at(at("2262-01-01")).offset, -5 * kHour);
}

TEST(Zone, RepeatedAndSkippedReadingsKeepTheOffsetFromBefore) {
  const Zone zone = zone_named("America/New_York");
  EXPECT_EQ(zone.to_instant(at("2024-11-03 01:59")), at("2024-11-03T01:59-04:00"));
  EXPECT_EQ(zone.to_instant(at("2024-11-03 02:00")), at("2024-11-03T02:00-05:00"));
  EXPECT_EQ(zone.to_instant(at("2024-03-10 02:59")), at("2024-03-10T02:59-05:00"));
  EXPECT_EQ(zone.to_instant(at("2024-03-10 03:00")), at("2024-03-10T03:00-04:00"));
  EXPECT_EQ(zone.to_local(at("2024-03-10T07:00Z")), at("2024-03-10 03:00"));
}

TEST(Zone, TakesFixedOffsetsAndOtherNamesOfUtc) {
  EXPECT_EQ(zone_named("+05:30").period_at(0).offset, 330 * kMinute);
  EXPECT_EQ(zone_named("-08").period_at(0).offset, -8 * kHour);
  EXPECT_EQ(zone_named("+05:30").name(), "+05:30");
  for (const char* name : {"utc", "Etc/UTC", "+00:00"})
    EXPECT_TRUE(zone_named(name).is_utc()) << name;
}

TEST(Zone, LocalFollowsTheEnvironment) {
  setenv("TZ", "Asia/Tokyo", 1);
  EXPECT_EQ(zone_named("local").period_at(0).offset, 9 * kHour);
  setenv("TZ", "Asia/Tokio", 1);
  EXPECT_THAT(why_no_zone("local"), HasSubstr("TZ='Asia/Tokio'"));
  unsetenv("TZ");
}

TEST(Zone, SuggestsWhatWasMeant) {
  EXPECT_EQ(why_no_zone("Europe/Berln"),
            "--tz: 'Europe/Berln' is not a time zone; did you mean 'Europe/Berlin'?");
  EXPECT_THAT(why_no_zone("new york"), HasSubstr("did you mean 'America/New_York'?"));
  EXPECT_THAT(why_no_zone("UTC+2"), HasSubstr("did you mean '+2'?"));
  EXPECT_THAT(why_no_zone("IST"), HasSubstr("give a name such as"));
}

TEST(Zone, ANameIsNeverAPath) {
  for (const char* name : {"/usr/share/zoneinfo/Asia/Tokyo", "../zoneinfo/Asia/Tokyo",
                           "Asia/../Asia/Tokyo", "file:Asia/Tokyo", "Asia", "", "+24:00"}) {
    EXPECT_THAT(why_no_zone(name), HasSubstr("is not a time zone")) << name;
  }
}

}  // namespace
}  // namespace windrow
