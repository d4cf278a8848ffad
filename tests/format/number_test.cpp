#include <gtest/gtest.h>

#include <charconv>
#include <cmath>
#include <random>

#include "base/error.h"
#include "io/format/number_style.h"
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
                     : number.kind() != Kind::kInt && number.as_number() == real;
    };
    const std::optional<Value> number = parse_number(text);
    // Libraries differ on whether what is too small for a float is zero.
    if (!real && number && number->as_number() == 0 && text.find("e-") != std::string::npos)
      continue;
    ASSERT_TRUE(number ? agrees(*number) : !real) << text;
    Value quick;
    ASSERT_TRUE(!parse_short_number(text, quick) || agrees(quick)) << text;
    ASSERT_TRUE(!parse_medium_number(text, quick) || agrees(quick)) << text;
  }
  for (const char* text : {"nan", "inf", "-inf", "+-1", "0x10"}) EXPECT_FALSE(parse_number(text));
}

std::string reprinted(std::string_view text) {
  Arena arena;
  return to_text(parse_number(text, arena).value());
}

TEST(NumberText, DecimalsKeepAllTheirDigits) {
  for (const char* text :
       {"30.3", "100.0", "0.0", "-0.25", "0.0001", "1e-05", "-1.25e-30", "12345678901234567891",
        "0.10000000000000001", "99999999999999999999999999999999999999",
        "-1234567890123456789.0123456789012345678", "1e+30", "1e-300", "123456789", "12345678.9",
        "1.23456789012345", "1234567890123456"}) {
    EXPECT_EQ(reprinted(text), text);
  }
  EXPECT_EQ(reprinted("10.10"), "10.1");
  EXPECT_EQ(reprinted("-0.0"), "0.0");
  EXPECT_EQ(reprinted("7."), "7.0");
  EXPECT_EQ(reprinted("1.5e3"), "1500.0");
  EXPECT_EQ(reprinted("1.5" + std::string(50, '0')), "1.5");
  EXPECT_EQ(reprinted("1" + std::string(38, '0')), "1e+38");
  EXPECT_EQ(to_text(Value::of_short_decimal(-50, 3, true)), "-0.050");
  EXPECT_EQ(to_text(Value::of_short_decimal(0, 6, true)), "0.000000");
}

TEST(NumberText, DecimalsRoundToTheNearestFloatAndPrintAsItDoes) {
  std::mt19937_64 random(5);
  for (int round = 0; round < 3000; ++round) {
    const auto bits = static_cast<__int128>(random() >> 2) << 64 | random();
    const Decimal number{bits >> random() % 126, static_cast<int>(random() % 39)};
    const std::string text = to_text(Value::viewing(number));
    const double nearest = to_double(number);
    ASSERT_EQ(nearest, standard_parse<double>(text)) << text;
    if (nearest >= 1e16) continue;
    const std::string shortest = to_text(Value::of_float(nearest));
    ASSERT_EQ(reprinted(shortest), shortest);
  }
}

TEST(Numbers, CompareByValueWhateverTheirKind) {
  const Decimal wide{power_of_ten(30), 0};
  const std::vector<std::vector<Value>> ascending = {
      {Value::of_bool(true)},
      {Value::of_float(-1e300)},
      {Value::of_float(0.1), Value::of_short_decimal(1, 1), Value::of_short_decimal(10, 2, true)},
      {Value::of_short_decimal(100'000'000'000'000'001, 18)},
      {Value::of_int(2), Value::of_float(2), Value::of_short_decimal(2000, 3)},
      {Value::of_float(0x1p62), Value::of_int(1L << 62), Value::of_short_decimal(1L << 62, 0)},
      {Value::of_short_decimal((1L << 62) + 1, 0)},
      {Value::viewing(wide)},
      {Value::of_float(NAN)},
      {Value::of_time(0)}};
  for (size_t i = 0; i < ascending.size(); ++i) {
    for (size_t j = 0; j < ascending.size(); ++j) {
      for (const Value& a : ascending[i]) {
        for (const Value& b : ascending[j])
          EXPECT_TRUE(compare(a, b) == (i <=> j)) << to_text(a) << " and " << to_text(b);
      }
    }
  }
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
