#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "format/harness.h"
#include "io/format/writer.h"

namespace windrow {
namespace {

using testing::HasSubstr;

/// One column `v`, written a row at a time after an empty table.
std::string written(const WriteOptions& options, const std::vector<Value>& cells) {
  std::string out;
  const auto sink = open_writer(sink_into(out), options);
  sink->begin(Schema::of({"v"}, Type::mixed()));
  sink->write_now({.columns = {Column()}});
  for (const Value& cell : cells) sink->write_now({.rows = 1, .columns = {Column{cell}}});
  sink->commit();
  return out;
}

Value text(std::string_view text) { return Value::of_text(text); }

TEST(Writers, CsvQuotesOnlyWhatNeedsIt) {
  const std::vector<Value> cells = {text("a,b"), text("a\tb"),  text("5\""),       text("x\ny"),
                                    text(""),    Value::null(), Value::of_float(4)};
  EXPECT_EQ(written({Format::kCsv}, cells), "v\n\"a,b\"\na\tb\n\"5\"\"\"\n\"x\ny\"\n\"\"\n\n4.0\n");
  EXPECT_EQ(written({Format::kTsv}, {cells[0], cells[1]}), "v\na,b\n\"a\tb\"\n");
}

TEST(Writers, TextThatASpreadsheetWouldRunIsGuarded) {
  for (const char* formula :
       {"=1+1", "=A1", "@SUM(A1)", "+SUM (A1:A9)", "-2+3", "+1+1", "+A1", "-A1&B1", "-(1+2)*3",
        "-2+3+cmd|' /C calc'!A0", "+Sheet1!A1", "\t=1+1", " =1+1", "+'file:///x'#$S.A1"}) {
    EXPECT_EQ(written({}, {text(formula)}), fmt::format("v\n\"'{}\"\n", formula));
  }
  for (const char* plain : {"@ann", "+44 20", "-", "=", "--verbose", "-5", "+1e3", "-5%", "a=1",
                            "+1 (555) 010", "@ann hi!", "- item", "-05:00x"}) {
    EXPECT_EQ(written({}, {text(plain)}), fmt::format("v\n{}\n", plain));
  }
}

TEST(Writers, TablesSpellOutWhatWouldReorderALine) {
  EXPECT_EQ(written({Format::kTable}, {text("a\xE2\x80\xAE\xE2\x80\xAC\xD8\x9C\xC3\xA9")}),
            "v\n--------------------\na\\u202e\\u202c\\u061c\xC3\xA9\n");
}

TEST(Writers, TheFormulaGuardCanBeWidenedOrTurnedOff) {
  const std::vector<Value> cells = {text("=1+1"), text("@x"), text("-5"), Value::of_int(-5)};
  EXPECT_EQ(written({.formula_guard = FormulaGuard::kLookAlikes}, cells),
            "v\n\"'=1+1\"\n\"'@x\"\n-5\n-5\n");
  EXPECT_EQ(written({.formula_guard = FormulaGuard::kOff}, cells), "v\n=1+1\n@x\n-5\n-5\n");
}

TEST(Writers, JsonIsLinesOrAnArray) {
  const std::vector<Value> cells = {text("\"\x01"), Value::of_float(NAN)};
  EXPECT_EQ(written({Format::kJsonLines}, cells), "{\"v\":\"\\\"\\u0001\"}\n{\"v\":null}\n");
  EXPECT_EQ(written({Format::kJson}, cells), "[\n{\"v\":\"\\\"\\u0001\"},\n{\"v\":null}\n]\n");
  EXPECT_EQ(written({Format::kJson}, {}), "[]\n");
}

TEST(Writers, TablesSpellOutControlCharacters) {
  EXPECT_EQ(written({Format::kTable}, {text("\x1B[2J\n"), text("\xC2\x9B\xFF")}),
            "v\n----------\n\\x1b[2J\\n\n\\u009b\\xff\n");
}

std::string many_rows() {
  std::mt19937 random(5);
  std::string text = "v\n";
  while (text.size() < 300'000) text += std::to_string(random()) + "\n";
  return text;
}

class Packing : public testing::TestWithParam<Compression> {};
INSTANTIATE_TEST_SUITE_P(Codecs, Packing, testing::Values(Compression::kGzip, Compression::kZstd),
                         [](const auto& test) { return test.index == 0 ? "gzip" : "zstd"; });

TEST_P(Packing, GivesTheSameBytesHoweverItIsWritten) {
  const std::string text = many_rows();
  const std::string bytes = packed(text, GetParam());
  EXPECT_LT(bytes.size(), text.size() * 2 / 3);
  for (const size_t size : {7, 4096, 131'072, 200'000})
    EXPECT_TRUE(packed(text, GetParam(), size) == bytes) << size;
  EXPECT_TRUE(read_text(bytes, {}, {.read_size = 1000}).rows == read_text(text).rows);
}

TEST_P(Packing, MembersMayFollowOneAnother) {
  EXPECT_EQ(
      rows_of(packed("v\n1", GetParam()) + packed("", GetParam()) + packed("2\n3\n", GetParam())),
      (Lines{"v", "2: 12", "3: 3"}));
}

TEST_P(Packing, DamageIsAnError) {
  const std::string bytes = packed("v\n1\n2\n", GetParam());
  for (size_t size = 4; size < bytes.size(); ++size) {
    EXPECT_THAT(read_text(bytes.substr(0, size)).rows.back(), HasSubstr("ends too soon")) << size;
  }
  EXPECT_THAT(read_text(bytes + "v\n3\n4\n5\n").rows.back(), HasSubstr("cannot be unpacked"));
  std::string flipped = packed(many_rows(), GetParam());
  flipped[flipped.size() / 2] ^= 1;
  EXPECT_THAT(read_text(flipped).rows.back(), HasSubstr("cannot be unpacked"));
}

TEST_P(Packing, AFailedRunLeavesItsRowsInAStreamWithNoEnd) {
  std::string bytes;
  compressed(sink_into(bytes), GetParam())->write("v\n1\n");
  EXPECT_EQ(read_text(bytes, {}, {.stays_open = true}).rows, (Lines{"v", "2: 1"}));
  EXPECT_THAT(read_text(bytes).rows.back(), HasSubstr("ends too soon"));
}

TEST(Endings, NameFormatAndCompression) {
  EXPECT_EQ(format_of_path("a.b/out.JSONL.zst"), Format::kJsonLines);
  EXPECT_EQ(format_of_path("out.gz"), std::nullopt);
  EXPECT_EQ(compression_of_path("out.csv.GZ"), Compression::kGzip);
  EXPECT_EQ(compression_of_path("out.gz.csv"), Compression::kNone);
}

}  // namespace
}  // namespace windrow
