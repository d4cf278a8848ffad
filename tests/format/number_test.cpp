#include <gtest/gtest.h>

#include <charconv>
#include <cmath>
#include <random>

#include "base/error.h"
#include "format/number_style.h"
#include "table/number_text.h"
#include "table/value_text.h"

namespace windrow {
namespace {

template <class Number>
std::optional<Number> standard_parse(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

TEST(NumberText, ParsesAsTheStandardLibraryDoes) {
  std::mt19937 random(3);
  constexpr std::string_view kBytes = "01234567890123456789012345678901234567..-e/:";
  for (int round = 0; round < 100'000; ++round) {
    std::string text(random() % (round % 2 == 0 ? 9 : 22), ' ');
    for (char& c : text) c = kBytes[random() % kBytes.size()];
    const auto integer = standard_parse<int64_t>(text);
    const auto real = standard_parse<double>(text);
    const auto agrees = [&](const Value& number) {
      return integer ? number.kind() == Kind::kInt && number.as_int() == *integer
                     : number.kind() == Kind::kFloat && number.as_float() == real;
    };
    const std::optional<Value> number = parse_number(text);
    // Libraries differ on whether what is too small for a float is zero.
    if (!real && number && number->as_number() == 0 && text.find("e-") != std::string::npos)
      continue;
    ASSERT_TRUE(number ? agrees(*number) : !real) << text;
    Value quick;
    ASSERT_TRUE(!parse_short_number(text, quick) || agrees(quick)) << text;
  }
  for (const char* text : {"nan", "inf", "-inf", "+-1", "0x10"}) EXPECT_FALSE(parse_number(text));
}

std::string significant_digits(std::string text) {
  text.resize(std::min(text.find('e'), text.size()));
  std::erase_if(text, [](char c) { return c == '.' || c == '-'; });
  text.erase(0, text.find_first_not_of('0'));
  return text.substr(0, text.find_last_not_of('0') + 1);
}

TEST(NumberText, WritesTheShortestThatReadsBack) {
  std::mt19937_64 random(4);
  for (int round = 0; round < 50'000; ++round) {
    const int64_t integer = static_cast<int64_t>(random()) >> random() % 64;
    ASSERT_EQ(to_text(Value::of_int(integer)), std::to_string(integer));

    const double real = round % 4 == 0 ? std::bit_cast<double>(random())
                                       : static_cast<double>(integer) / std::pow(10, random() % 12);
    if (!std::isfinite(real)) continue;
    char room[kNumberRoom];
    const std::string text(room, write_float(room, real));
    ASSERT_TRUE(standard_parse<double>(text) == real && !standard_parse<int64_t>(text)) << text;
    char* end = std::to_chars(room, std::end(room), real, std::chars_format::scientific).ptr;
    ASSERT_EQ(significant_digits(text), significant_digits({room, end}));
  }
}

/// `later` as read in the style that `sample` shows.
std::string read_after(std::initializer_list<const char*> sample, const char* later,
                       bool doubts_points = false) {
  NumberStyleGuess guess;
  for (const char* text : sample) guess.observe(text);
  try {
    const std::optional<Value> number = guess.decide("v", doubts_points).parse(later);
    return number ? to_text(*number) : "refused";
  } catch (const RunError&) {
    return "undecided";
  }
}

TEST(NumberStyle, ReadsThousandsAndDecimalMarks) {
  for (const char* text :
       {"-1,234,567.5", "-1 234 567.5", "\u22121'234'567.5", " -12,34,567.5 ", "-1.234.567,5",
        "-1\u202F234\u202F567,5", "-1234567,5", "-1,2345675E6"}) {
    EXPECT_EQ(read_after({text}, text), "-1234567.5") << text;
  }
  for (const char* text :
       {"1,23.5", "1234,567.5", "0,123.5", "1 2", "1,234 567", "1.2.3", "$5", "--1", ","}) {
    EXPECT_EQ(read_after({text}, text), "refused") << text;
  }
}

TEST(NumberStyle, OtherValuesSettleThoseWithTwoMeanings) {
  EXPECT_EQ(read_after({"1,234", "2.5"}, "1,234"), "1234");
  EXPECT_EQ(read_after({"1,234", "0,125"}, "1,234"), "1.234");
  EXPECT_EQ(read_after({"1.234", "2,5"}, "1.234"), "1234");
  EXPECT_EQ(read_after({"1.234"}, "1.234"), "1.234");
  EXPECT_EQ(read_after({"1.234", "2.5"}, "1.234", true), "1.234");
  EXPECT_EQ(read_after({"1,234", "7"}, "7"), "undecided");
  EXPECT_EQ(read_after({"1.234", "7"}, "7", true), "undecided");
}

TEST(NumberStyle, LaterValuesAreRefusedRatherThanMisread) {
  EXPECT_EQ(read_after({"7"}, "1,234"), "refused");
  EXPECT_EQ(read_after({"7"}, "1,5"), "refused");
  EXPECT_EQ(read_after({"7"}, "1.234", true), "refused");
  EXPECT_EQ(read_after({"2.5"}, "1,234"), "refused");
  EXPECT_EQ(read_after({"2,5"}, "1.234"), "refused");
  EXPECT_EQ(read_after({"2,5"}, "1.5"), "refused");
  EXPECT_EQ(read_after({"2.5", "3.5", "2,5", "1,234"}, "1,234"), "refused");
}

}  // namespace
}  // namespace windrow
