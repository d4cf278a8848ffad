#include <gmock/gmock.h>

#include <random>

#include "base/text.h"
#include "format/harness.h"
#include "io/format/json_layout.h"
#include "io/format/json_record.h"
#include "io/format/record_buffer.h"

namespace windrow {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST(JsonLayout, TakesOnlyWhatTheFullParserReadsAlike) {
  const std::string line =
      R"({"t":1717200000,"name":"Zoë","a_rather_long_member_name":{"x":-1.5e3,"note":"a\nb"},)"
      R"("list":[true,null,0.25],"price":563564.0625})"
      "\n";
  const std::vector<FieldPath> paths = {{"t"},
                                        {"name"},
                                        {"a_rather_long_member_name", "x"},
                                        {"list", size_t{0}},
                                        {"list", size_t{2}},
                                        {"price"},
                                        {"absent"}};
  const std::vector<std::optional<size_t>> scalars = {0, 1, 2, 4, 6, 7, std::nullopt};
  const JsonLayout layout(line, scalars);
  JsonRecord record(16);
  const FieldTree tree = paths;
  std::vector<Column> columns(paths.size(), Column(1));
  constexpr std::string_view kBytes = "0123456789019.-+eE\"\\u/,:{}[] \t\ntfn\xC3\xA9\x01";
  std::mt19937 random(2);
  int taken = 0;
  for (int round = 0; round < 30'000; ++round) {
    std::string text = line;
    for (size_t edits = 1 + random() % 2; edits > 0; --edits) {
      text.replace(random() % (text.size() - 1), random() % 2, random() % 3,
                   kBytes[random() % kBytes.size()]);
    }
    const PaddedText padded(text);
    const std::string_view first = padded.view().substr(0, text.find('\n') + 1);
    Buffer<JsonLayout::Line> unread = {{0, 0}};
    layout.read(first.data(), unread, columns);
    if (!unread.empty()) continue;
    ++taken;
    SCOPED_TRACE(printable(text));
    ASSERT_FALSE(record.parse(first));
    Arena arena;
    std::vector<Value> parsed(paths.size(), Value::null());
    for (const auto& found : record.find(tree, false, arena)) parsed[found.column] = found.value;
    for (size_t i = 0; i < paths.size(); ++i) {
      const Value& expected = parsed[i];
      ASSERT_TRUE(columns[i][0].kind() == expected.kind() && compare(columns[i][0], expected) == 0);
    }
  }
  EXPECT_GT(taken, 1000);
}

TEST(Json, AmongManyFieldsAnExactNameComesFirst) {
  std::vector<FieldPath> paths;
  std::string text = R"({"o":{" KEY ":-1,"Key":-2,"key":-3,"key":-4)";
  for (int i = 0; i < 40; ++i) {
    paths.push_back({"o", fmt::format("f{}", 39 - i)});
    text += fmt::format(R"(,"{}{}":[{}])", i % 2 == 0 ? "f" : "F", i, i);
    paths.back().emplace_back(size_t{0});
  }
  for (const char* name : {"key", "kEY", "absent"}) paths.push_back({"o", name});
  JsonRecord record(16);
  ASSERT_FALSE(record.parse(PaddedText(text + "}}").view()));
  Arena arena;
  std::map<size_t, std::pair<int64_t, size_t>> found;
  for (const auto& field : record.find(paths, true, arena)) {
    found[field.column] = {field.value.as_int(), field.scalar.value()};
  }
  std::map<size_t, std::pair<int64_t, size_t>> expected = {{40, {-4, 3}}, {41, {-1, 0}}};
  for (int i = 0; i < 40; ++i) expected[39 - i] = {i, 4 + i};
  EXPECT_EQ(found, expected);
}

TEST(Json, RowsWithFieldsOfTheirOwnComeInSmallTables) {
  constexpr size_t kRows = 700;
  std::string lines;
  for (size_t row = 0; row < kRows; ++row) lines += fmt::format("{{\"f{0}\":{0}}}\n", row);
  for (const std::string& text : {lines, "[" + lines + "]"}) {
    const Reading reading = read_text(text);
    EXPECT_LT(reading.most_cells, kRows * kRows / 3);
    ASSERT_EQ(reading.rows.size(), 1 + kRows);
    for (size_t row = 0; row < kRows; ++row) {
      ASSERT_EQ(reading.rows[1 + row], fmt::format("{}: {}{}{}", row + 1, std::string(row, '|'),
                                                   row, std::string(kRows - 1 - row, '|')));
    }
  }
}

TEST(Json, LinesMayDifferInShape) {
  EXPECT_EQ(rows_of("{\"t\":1,\"k\":\"a\"}\r\n\n{\"k\":\"\\u00e9\",\"t\":2.5}\n{\"t\":[3]}"),
            (Lines{"t|k", "1: 1|a", "3: 2.5|é", "4: [3]|"}));
}

TEST(Json, ABareNanIsNull) {
  EXPECT_EQ(rows_of("{\"k\":\"\\\"NaN\",\"v\":NaN}\n{\"k\":\"a\",\"v\":1}\n"),
            (Lines{"k|v", "1: \"NaN|", "2: a|1"}));
  EXPECT_THAT(rows_of("{\"v\":NaN,}\n").back(), HasSubstr("remove the comma"));
}

TEST(Json, NumbersBeyondEveryTypeCostNoRow) {
  const std::string id(40, '7');
  EXPECT_EQ(rows_of("{\"a\":" + id + ",\"b\":[1e999,Infinity],\"c\":-Infinity}\n"),
            (Lines{"a|b|c", "1: " + id + "|[1e999,null]|-inf"}));
  for (const char* number : {"1e", "0123", "Infinit", "1.e999"}) {
    EXPECT_THAT(rows_of(fmt::format("{{\"a\":NaN,\"b\":{}}}\n", number)).back(), StartsWith("1! "));
  }
}

TEST(Json, TheLastOfTwoFieldsWithOneNameCounts) {
  EXPECT_EQ(rows_of("{\"v\":1,\"k\":0,\"v\":2}\n{\"v\":3,\"k\":0,\"v\":4}\n"),
            (Lines{"v|k", "1: 2|0", "2: 4|0"}));
}

TEST(Json, DotsMayBeInNamesOrBetweenThem) {
  JsonRecord record(16);
  const FieldTree paths({{"a", "b", "c", size_t{1}}, {"a.b.c[1]"}, {"a.b", "cd"}});
  for (const char* text :
       {R"({"a":{"b":{"c":[1,2]}}})", R"({"a.b.c":[1,2]})", R"({"a":{"b.c":[1,2]}})",
        R"({"a":1,"a.b":{"c":{}},"a.b":{"c[1]":2}})"}) {
    ASSERT_FALSE(record.parse(PaddedText(text).view()));
    Arena arena;
    const auto found = record.find(paths, true, arena);
    ASSERT_EQ(found.size(), 2U) << text;
    for (const auto& field : found)
      EXPECT_TRUE(field.value.as_int() == 2 && field.scalar == 1U) << text;
  }
}

TEST(Json, JoinedFilesMayEachHaveAByteOrderMark) {
  for (const std::string file : {"\uFEFF{\"t\":1}\r\n", "\uFEFF[{\"t\":1}]\n"}) {
    EXPECT_EQ(rows_of(file + file + "\uFEFF"), (Lines{"t", "1: 1", "2: 1"}));
  }
  EXPECT_EQ(rows_of("{\"t\":1}\uFEFF{\"t\":2}"), (Lines{"t", "1: 1", "1: 2"}));
}

TEST(Json, ARowMayGoOnInLinesThatLookLikeRows) {
  EXPECT_EQ(rows_of("{\"a\":[{},\n{}]}\n{\"a\":2}"), (Lines{"a", "1: [{},{}]", "3: 2"}));
  EXPECT_EQ(rows_of("{\"a\":[\n{}\n]}\n"), (Lines{"a", "1: [{}]"}));
  EXPECT_EQ(rows_of("{\"a\":1}\n{\"a\":[\n{}\n]}\n"), (Lines{"a", "1: 1", "2: [{}]"}));
}

TEST(Json, RowsMayLieInsideObjects) {
  const ReadOptions options{.rows_path = {{"data", "items"}}};
  EXPECT_EQ(rows_of(R"({"n":-1,"s":"],}","items":[{"t":0}],"data":{"x":{"items":[]},
"items":[{"t":1},{"t":2}],"z":null}}
[{"data":[{"items":{"t":3}},{"items":null},{"items":[{"t":4}]}]}])",
                    options),
            (Lines{"t", "2: 1", "2: 2", "3: 3", "3: 4"}));
  EXPECT_THAT(rows_of("{\"error\":1}\n", options).back(),
              HasSubstr("1! the object that ends here lacks"));
  EXPECT_THAT(rows_of(R"({"data":{"items":[{"t":1}])", options).back(), HasSubstr("never closes"));
  EXPECT_THAT(read_text(R"({"data":{"items":[{"t":1},{"t":2}]}})").notes,
              HasSubstr("--rows 'data.items'"));
}

TEST(Json, ArraysAndSpreadObjectsKeepTheirLines) {
  EXPECT_EQ(rows_of(R"([{"t":1,"k":"}]\""},{"t":2,"k":"\\"}])"),
            (Lines{"t|k", "1: 1|}]\"", "1: 2|\\"}));
  EXPECT_EQ(rows_of("\n[\r\n  {\r\n    \"t\": 1\r\n  },\r\n  {\n\t\"t\": {\"a\": [\n2]}\n  "
                    "}\n]\n[{\"t\":3}]"),
            (Lines{"t", "3: 1", "6: {\"a\":[2]}", "11: 3"}));
  EXPECT_EQ(rows_of("{\n  \"t\": 1\n}\n{\n  \"t\": 2\n}"), (Lines{"t", "1: 1", "4: 2"}));
  EXPECT_EQ(rows_of("{\"t\":1}{\"t\":2},\n{\"t\":3}"), (Lines{"t", "1: 1", "1: 2", "2: 3"}));
  EXPECT_EQ(rows_of(" [ ]\n"), Lines{""});
}

TEST(Json, ABadRowSparesTheOthers) {
  const Lines items =
      rows_of("[{\"t\":1},\n7,\n\"a,b\",\n[{}],\n{\"t\":x},\n{\"t\":\"a\n},\n{\"t\":2}]");
  ASSERT_EQ(items.size(), 8U);
  for (size_t line = 2; line <= 6; ++line)
    EXPECT_THAT(items[line], StartsWith(std::to_string(line) + "! "));
  EXPECT_EQ(items[7], "8: 2");

  for (const std::string first : {"{\"t\":", "1}", "Starting up"}) {
    const Lines rows = rows_of(first + "\n{\"t\":2}\n");
    EXPECT_THAT(rows.at(1), StartsWith("1! "));
    EXPECT_EQ(rows.back(), "2: 2");
  }
}

TEST(Json, AnArrayThatWasCutShortIsAnError) {
  EXPECT_THAT(rows_of("[{\"t\":1},").back(), HasSubstr("never closes"));
  const Lines rows = rows_of("[{\"t\":1},\n{\"t\":");
  EXPECT_THAT(rows.at(2), StartsWith("2! "));
  EXPECT_THAT(rows.back(), HasSubstr("never closes"));
}

TEST(Json, ContentCountsForMoreThanTheEnding) {
  for (const char* name : {"a.json", "a.txt", "a.log", "a.jsonl", "a.csv"}) {
    EXPECT_EQ(read_text("[{\"t\":1}]", {}, {name}).rows, (Lines{"t", "1: 1"})) << name;
    EXPECT_EQ(read_text("{\"t\":1}\n", {}, {name}).rows, (Lines{"t", "1: 1"})) << name;
  }
  EXPECT_EQ(read_text("t\n1\n", {}, {"a.json"}).rows, (Lines{"t", "2: 1"}));
  EXPECT_EQ(rows_of("[t],[v]\n1,2\n"), (Lines{"[t]|[v]", "2: 1|2"}));
}

TEST(Json, NestingAndSizeHaveLimits) {
  for (const char* text : {"{\"t\":[[[1]]]}\n", "[{\"t\":[[[1]]]}]"}) {
    EXPECT_THAT(rows_of(text, {.max_nesting = 3}).back(), HasSubstr("--max-nesting"));
    EXPECT_EQ(rows_of(text, {.max_nesting = 4}).back(), "1: [[[1]]]");
    EXPECT_THAT(rows_of(text, {.max_record_bytes = 8}).back(), HasSubstr("--max-record-size"));
  }
  // The limit is on a row, not on its array.
  EXPECT_EQ(rows_of(R"([{"t":1},{"t":2},{"t":3}])", {.max_record_bytes = 8}).back(), "1: 3");
}

TEST(Json, TheFirstRowOfALivePipeIsNotHeldUp) {
  for (const char* text : {"{\"t\":1}\n", "[{\"t\":1}", "{\n\"t\":1\n}"}) {
    EXPECT_EQ(read_text(text, {}, {.stays_open = true}).rows, (Lines{"t", "1: 1"})) << text;
  }
}

}  // namespace
}  // namespace windrow
