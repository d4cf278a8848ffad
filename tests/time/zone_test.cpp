#include "time/zone.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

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

/// Expects the same periods from `first` to the end of time.
void expect_same_periods(const Zone& zone, const Zone& expected, std::string_view first) {
  for (Instant time = at(first); time < kAfterTime; time = expected.period_at(time).during.end) {
    ASSERT_EQ(zone.period_at(time).offset, expected.period_at(time).offset) << time;
    ASSERT_EQ(zone.period_at(time).during.end, expected.period_at(time).during.end) << time;
  }
}

TEST(Zone, LocalMayBeAPosixRuleOrAPath) {
  for (const auto& [setting, name] : {std::pair{"CET-1CEST,M3.5.0,M10.5.0/3", "Europe/Berlin"},
                                      {"AEST-10AEDT,M10.1.0,M4.1.0/3", "Australia/Sydney"},
                                      {"<+0545>-5:45", "Asia/Kathmandu"},
                                      {"UTC0", "UTC"},
                                      {"", "UTC"},
                                      {":Europe/Lisbon", "Europe/Lisbon"},
                                      {":/usr/share/zoneinfo/Asia/Tokyo", "Asia/Tokyo"}}) {
    SCOPED_TRACE(setting);
    setenv("TZ", setting, 1);
    expect_same_periods(zone_named("local"), zone_named(name), "2010-01-01");
  }
  for (const char* setting : {":Asia/Tokio", "CET-1CEST", "CET-1CEST,M13.5.0,M10.5.0", "XYZ"}) {
    setenv("TZ", setting, 1);
    EXPECT_THAT(why_no_zone("local"), HasSubstr("is unknown")) << setting;
  }
  setenv("TZ", ":/etc/localtime", 1);
  const Zone by_path = zone_named("local");
  unsetenv("TZ");
  expect_same_periods(by_path, zone_named("local"), "2010-01-01");
}

TEST(Zone, SlimFilesMeanTheSameAsFatOnes) {
  const std::string folder = testing::TempDir() + "slim-zones-" + std::to_string(getpid());
  const std::string command =
      "PATH=$PATH:/usr/sbin zic -b slim -d " + folder + " /usr/share/zoneinfo/tzdata.zi";
  ASSERT_EQ(std::system(command.c_str()), 0);
  for (const char* name : {"Europe/Lisbon", "America/Nuuk", "America/Indiana/Winamac",
                           "America/Grand_Turk", "Europe/Dublin", "Pacific/Norfolk"}) {
    SCOPED_TRACE(name);
    setenv("TZ", (folder + "/" + name).c_str(), 1);
    expect_same_periods(zone_named("local"), zone_named(name), "1900-01-01");
  }
  unsetenv("TZ");
  std::filesystem::remove_all(folder);
}

TEST(Zone, AYearlyRuleStartsAfterTheLastTransitionEvenIfThatChangesNothing) {
  std::string bytes;
  const auto put = [&](int size, std::initializer_list<int64_t> numbers) {
    for (const int64_t number : numbers) {
      for (int byte = size; byte-- > 0;) bytes += static_cast<char>(number >> (8 * byte));
    }
  };
  // This is how zic now writes the end of Riga's history, which had no summer time in 2000.
  for (const int64_t transitions : {0, 2}) {
    bytes += "TZif2" + std::string(15, '\0');
    put(4, {0, 0, 0, transitions, 1, 4});
    if (transitions > 0) put(8, {at("1999-10-31T01:00Z") / kSecond, at("2001-01-01") / kSecond});
    bytes.append(transitions, '\0');
    put(4, {7200});
    put(1, {0, 0, 'E', 'E', 'T', 0});
  }
  const std::string path = testing::TempDir() + "riga-" + std::to_string(getpid());
  std::ofstream(path) << bytes << "\nEET-2EEST,M3.5.0/3,M10.5.0/4\n";
  setenv("TZ", path.c_str(), 1);
  expect_same_periods(zone_named("local"), zone_named("Europe/Riga"), "2000-01-01");
  unsetenv("TZ");
  std::filesystem::remove(path);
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
