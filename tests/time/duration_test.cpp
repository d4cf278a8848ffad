#include "time/duration.h"

#include "time/helpers.h"

namespace windrow {
namespace {

using testing::HasSubstr;

Duration parse(std::string_view text) { return parse_duration(text, "--delay"); }
std::string why_not(std::string_view text) {
  return refusal([&] { parse(text); });
}

TEST(Duration, ReadsGoDurations) {
  const std::pair<const char*, Nanos> cases[] = {{"0", 0},
                                                 {"300ms", 300'000'000},
                                                 {"1.5h", 5400 * kSecond},
                                                 {"+.5s", 500'000'000},
                                                 {"-2h45m", -9900 * kSecond},
                                                 {"1.s", kSecond},
                                                 {"3\u00B5s", 3000},
                                                 {"3\u03BCs2us", 5000},
                                                 {"1.9ns", 1},
                                                 {"0.3333333333333333333333334h", 20 * kMinute},
                                                 {"9223372036854775807ns", kAfterTime}};
  for (const auto& [text, nanos] : cases) EXPECT_EQ(parse(text), Duration::exactly(nanos)) << text;
}

TEST(Duration, KeepsCalendarUnitsApart) {
  EXPECT_EQ(parse("-1y2mo3w4d5m"), (Duration{-14, -3, -4, -5 * kMinute}));
  EXPECT_EQ(parse("1.5w"), (Duration{0, 1, 3, 12 * kHour}));
  EXPECT_EQ(parse("1.5y"), Duration{.months = 18});
  EXPECT_EQ(parse("24h"), Duration::exactly(kDay));
}

TEST(Duration, RefusalsGiveTheCure) {
  EXPECT_EQ(why_not("10"), "--delay: '10' lacks a unit; write 10s, 10m or 10h, say");
  EXPECT_THAT(why_not("5min"), HasSubstr("did you mean 5m?"));
  EXPECT_THAT(why_not("2 hours"), HasSubstr("did you mean 2h?"));
  EXPECT_THAT(why_not("1M"), HasSubstr("unknown unit 'M'"));
  EXPECT_THAT(why_not("1.5mo"), HasSubstr("no whole number of months"));
  for (const char* text : {"", "-", "s", ".s", "--1s"}) {
    EXPECT_THAT(why_not(text), HasSubstr("is not a duration")) << text;
  }
  for (const char* text : {"9223372036854775808ns", "293y", "200y36500d",
                           "99999999999999999999999999999999999999999h"}) {
    EXPECT_THAT(why_not(text), HasSubstr("too long")) << text;
  }
}

TEST(Duration, OnlyMonthsHaveNoExactLength) {
  EXPECT_EQ(exact_length(parse("1w1d1h"), "--delay"), 193 * kHour);
  EXPECT_THAT(refusal([] { exact_length(parse("1mo"), "--delay"); }),
              HasSubstr("--delay: 1mo has no one length"));
}

TEST(Duration, WritesWhatItReads) {
  for (const char* text :
       {"0s", "1h30m", "1.5s", "300ms", "1.001us", "10ns", "-1y6mo2w3d", "48h", "1m10s"}) {
    EXPECT_EQ(to_string(parse(text)), text);
  }
}

}  // namespace
}  // namespace windrow
