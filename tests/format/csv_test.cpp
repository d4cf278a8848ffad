#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <random>

#include "base/text.h"
#include "format/harness.h"
#include "io/format/csv_scan.h"
#include "io/format/record_buffer.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

/// The cell ends, a byte at a time.
std::vector<uint32_t> plain_scan(std::string_view text, CsvMarks marks, bool& ends_in_quotes) {
  enum class State { kStart, kBare, kQuoted, kAfterQuote } state = State::kStart;
  std::vector<uint32_t> ends;
  for (uint32_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (state == State::kQuoted) {
      if (c == marks.escape) ++i;
      if (c == '"') state = State::kAfterQuote;
    } else if (c == ',' || c == '\n') {
      ends.push_back(i);
      state = State::kStart;
    } else if (marks.is_quote(c) && state != State::kBare) {
      state = State::kQuoted;
    } else if (c != ' ' || state != State::kStart) {
      state = State::kBare;
    }
  }
  ends_in_quotes = state == State::kQuoted;
  return ends;
}

TEST(CsvScan, AgreesWithAPlainParserOnEveryInstructionSet) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    std::mt19937 random(1);
    for (int round = 0; round < 1500; ++round) {
      const std::string alphabet =
          "\",\n \xC3\\" + std::string(random() % 40, round % 5 == 0 ? ' ' : 'x');
      std::string text(random() % 300, ' ');
      for (char& c : text) c = alphabet[random() % alphabet.size()];
      const CsvMarks marks{.quote = round % 7 == 0 ? CsvMarks::kNone : '"',
                           .escape = round % 3 == 0 ? '\\' : CsvMarks::kNone};
      bool ends_in_quotes = false;
      const std::vector<uint32_t> ends = plain_scan(text, marks, ends_in_quotes);
      size_t whole = 0;
      for (const uint32_t end : ends) whole = text[end] == '\n' ? end + 1 : whole;

      SCOPED_TRACE(hwy::TargetName(target) + (": " + printable(text)));
      const PaddedText padded(text + "\",\n");  // what lies past the end must not count
      const std::string_view view = padded.view().substr(0, text.size());
      const CsvScan scan = scan_csv(view, marks);
      ASSERT_EQ(std::vector(scan.cell_ends.begin(), scan.cell_ends.end()), ends);
      ASSERT_EQ(scan.ends_in_quotes, ends_in_quotes);
      ASSERT_EQ(scan.line_count, static_cast<size_t>(std::ranges::count(text, '\n')));
      ASSERT_EQ(scan.is_ascii, text.find('\xC3') == std::string::npos);
      ASSERT_EQ(whole_csv_records(view, marks), whole);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

std::string utf16(std::u16string_view text, bool is_big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(is_big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(is_big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(Csv, EveryWayOfSavingGivesTheCleanRows) {
  for (const std::string& text : {
           "t,Größe\n1,\"a,b\"\n2,€\n"s,
           "t,Größe\n1,\"a,b\"\n2,€"s,
           "t;Größe\r\n1;a,b\r\n2;€\r\n"s,
           "t;Größe\r\r\n1;a,b\r\r\n2;€\r\r\n"s,
           "t\tGröße\r1\ta,b\r2\t€\r"s,
           "t|Größe\n1|a,b\n2|€\n|\n  \n\x1A"s,
           "\"t\",\"Größe\"\n\"1\",\"a,b\"\n\"2\",\"€\"\n"s,
           "t, Größe\n1, \"a,b\"\n2, €\n"s,
           "t,Größe\n1,  \"a,b\" \n2,€\n"s,
           "t,Größe\n1,\"a,b\",\n2,€,\n"s,
           "t,Größe,\n1,\"a,b\"\n2,€\n"s,
           "\uFEFFt,Größe\n1,\"a,b\"\n2,€\n\uFEFFt,Größe\r\nt,Größe\n"s,
           utf16(u"\uFEFFt\tGröße\r\n1\ta,b\r\n2\t€\r\n", false),
           utf16(u"\uFEFFt;Größe\n1;a,b\n2;€", true),
           packed("t;Größe\n1;a,b\n2;€\n", Compression::kGzip),
           packed(utf16(u"\uFEFFt;Größe\n1;a,b\n2;€\n", false), Compression::kZstd),
       }) {
    EXPECT_EQ(rows_of(text), (Lines{"t|Größe", "2: 1|a,b", "3: 2|€"})) << printable(text);
  }
}

TEST(Csv, QuotesHoldLineEndsAndQuotes) {
  EXPECT_EQ(rows_of("a,b\n\"x\ny\",\"say \"\"hi\"\"\"\n\n5\" pipe, c \n"),
            (Lines{"a|b", "2: x\ny|say \"hi\"", "5: 5\" pipe| c "}));
  EXPECT_EQ(rows_of("\"a\nb\",c\r1,2\r"), (Lines{"a\nb|c", "2: 1|2"}));
}

TEST(Csv, AnEncodingIsNamedOrMarked) {
  EXPECT_EQ(rows_of("k\n\xC4\xE0\n", {.encoding = "cp1251"}), (Lines{"k", "2: Да"}));
  // The second byte of this character is that of a bar.
  EXPECT_EQ(rows_of("k|v\n\x83|"
                    "|1\n",
                    {.encoding = "cp932"}),
            (Lines{"k|v", "2: ポ|1"}));
  EXPECT_EQ(rows_of(utf16(u"k\n🌾\n", true), {.encoding = "utf-16be"}), (Lines{"k", "2: 🌾"}));
  // iconv holds back a letter that an accent might follow.
  EXPECT_EQ(rows_of("k\nab", {.encoding = "cp1258"}), (Lines{"k", "2: ab"}));
  EXPECT_EQ(rows_of("\uFEFFk\né\n", {.encoding = "cp1251"}), (Lines{"k", "2: é"}));
  EXPECT_EQ(rows_of("\xFF\xFE\0\0k\0\0\0\n\0\0\0\xE9\0\0\0"s), (Lines{"k", "2: é"}));
}

TEST(Csv, BytesThatAreNotInTheEncodingCostTheirRow) {
  const auto bad_row = testing::AllOf(testing::StartsWith("2! "), HasSubstr("--encoding"));
  const auto only_the_first_is_bad = testing::ElementsAre("k", bad_row, "3: é");
  EXPECT_THAT(rows_of("k\n\xE9\né\n"), only_the_first_is_bad);
  EXPECT_THAT(rows_of("k\n\x81\n\xE9\n", {.encoding = "cp1252"}), only_the_first_is_bad);
  EXPECT_THAT(rows_of(utf16(u"\uFEFFk\n\xD800\né\n", false)), only_the_first_is_bad);
  EXPECT_THAT(rows_of(utf16(u"\uFEFFk\nb", false) + "c").back(), bad_row);
  EXPECT_THAT(rows_of("\xE9\n1\n").back(), HasSubstr("in the header, '\\xe9' is not valid"));
}

TEST(Csv, TitlesAreSkippedAndToldOf) {
  for (const char* above : {"Sales, June\n\n", "Report;;\n;;\n", "From;2024-06-01\nBy;me\n",
                            "\nGroup;;Other\n", "sep=;\n# note\n"}) {
    const std::string text = above + "t;k;v\n1;a;2,5\n"s;
    EXPECT_EQ(rows_of(text), (Lines{"t|k|v", "4: 1|a|2,5"})) << above;
    EXPECT_THAT(read_text(text).notes, HasSubstr("line 3 is taken as the header"));
  }
  EXPECT_EQ(rows_of("sep=:\na,b:c\n1,2:3\n"), (Lines{"a,b|c", "3: 1,2|3"}));
  EXPECT_EQ(rows_of("x,y\nz,w\nt,v\n1,2\n", {.skip_lines = 2}), (Lines{"t|v", "4: 1|2"}));
}

TEST(Csv, RowsAreNeverTakenForTitlesOrHeaders) {
  EXPECT_EQ(rows_of(",k\na,b\n1,c\n"), (Lines{"column1|k", "2: a|b", "3: 1|c"}));
  EXPECT_EQ(rows_of("t,v\nx,y\n1,2\n"), (Lines{"t|v", "2: x|y", "3: 1|2"}));
  EXPECT_EQ(rows_of("t,v\n1,2\nt,k,v\n3,a,4\n").at(1), "2: 1|2");
  EXPECT_EQ(rows_of("word\nword\na;b\n"), (Lines{"word", "2: word", "3: a;b"}));
  EXPECT_EQ(rows_of("t,2023\n2024-06-01,5\n"), (Lines{"t|2023", "2: 2024-06-01|5"}));
}

TEST(Csv, AMissingHeaderIsNoticed) {
  const std::string text = "2024-06-01,x\n2024-06-02,7\n";
  EXPECT_EQ(rows_of(text), (Lines{"column1|column2", "1: 2024-06-01|x", "2: 2024-06-02|7"}));
  EXPECT_THAT(read_text(text).notes, HasSubstr("--columns"));
  EXPECT_EQ(rows_of(text, {.has_header = true}), (Lines{"2024-06-01|x", "2: 2024-06-02|7"}));
  EXPECT_EQ(rows_of("a\nb\n", {.has_header = false}), (Lines{"column1", "1: a", "2: b"}));
  EXPECT_EQ(rows_of("a;b\n", {.column_names = {"x", "y"}}), (Lines{"x|y", "1: a|b"}));
  EXPECT_EQ(rows_of("a\nb\n", {.has_header = true, .column_names = {"x"}}), (Lines{"x", "2: b"}));
}

TEST(Csv, BadRowsNameTheirCause) {
  const Lines rows = rows_of("t,v\n1,2\n3,4,\nend\n5,\"a\"b\n6,7\n8,\"open\n9,1\n");
  ASSERT_EQ(rows.size(), 8U);
  EXPECT_THAT(rows[2], HasSubstr("3! the row has 3 cells"));
  EXPECT_THAT(rows[3], HasSubstr("footer"));
  EXPECT_THAT(rows[4], HasSubstr("after its closing quote"));
  EXPECT_EQ(rows[5], "6: 6|7");
  EXPECT_THAT(rows[6], HasSubstr("7! a quote opens"));
  EXPECT_EQ(rows[7], "8: 9|1");
  EXPECT_THAT(rows_of("t,v\n1,2,\n3,4,5\n").back(), HasSubstr("3! the row has 3 cells"));
  EXPECT_THAT(rows_of("t,\"v\n1,2\n").back(), HasSubstr("in the header"));
  EXPECT_THAT(rows_of("t,v\n1,2\n#N/A\t\n#N/A,x\n").back(), "4: #N/A|x");
}

TEST(Csv, QuotesInTsvAreTextUnlessTheyEncloseACell) {
  EXPECT_EQ(
      rows_of("n\tk\n1\t\"desk fan\n2\tmat\n3\ttv 40\"\n4\t\"a\" b\n5\t\"\n"),
      (Lines{"n|k", "2: 1|\"desk fan", "3: 2|mat", "4: 3|tv 40\"", "5: 4|\"a\" b", "6: 5|\""}));
  EXPECT_EQ(rows_of("n\ta\tb\n1\t\"x\ty\"\n2\t\"x\ty\"\t\"z\"\"\"\n"),
            (Lines{"n|a|b", "2: 1|\"x|y\"", "3: 2|x\ty|z\""}));
  EXPECT_EQ(rows_of("n\tk\n1\t\"Error\n\tat f\n\tat g\"\n2\tx\n"),
            (Lines{"n|k", "2: 1|Error\n\tat f\n\tat g", "5: 2|x"}));
}

TEST(Csv, AStrayQuoteSwallowsNoRows) {
  const std::string text = "n,k\n1,\"desk fan\n2,mat\n3,tv 40\"\n";
  EXPECT_THAT(rows_of(text), testing::ElementsAre("n|k", HasSubstr("2! a quote opens"), "3: 2|mat",
                                                  "4: 3|tv 40\""));
  EXPECT_EQ(rows_of(text, {.quote = '"'}), (Lines{"n|k", "2: 1|desk fan\n2,mat\n3,tv 40"}));
  EXPECT_EQ(rows_of(text, {.quote = CsvMarks::kNone}).at(1), "2: 1|\"desk fan");
  EXPECT_EQ(rows_of("n,k,v\n7,\"Flat 2\n12, High St\",5\n").back(), "2: 7|Flat 2\n12, High St|5");
}

TEST(Csv, ACellThatClosesOutsideARowMayHoldLinesLikeRows) {
  std::string cell = "pasted:\n";
  for (int i = 0; i < 20; ++i) cell += "2,mat\n";
  cell += "end";
  EXPECT_EQ(rows_of("n,k\n1,\"" + cell + "\"\n3,tv\n"), (Lines{"n|k", "2: 1|" + cell, "24: 3|tv"}));
}

TEST(Csv, BackslashesEscapeQuotesWhereNothingElseFits) {
  EXPECT_EQ(rows_of(R"(n,k
1,"27\""
2,"{\"a\":1,\"b\":\"\\\"}"
3,"C:\dir\"
4,"x\""y"
5,"a\"b"
)"),
            (Lines{"n|k", "2: 1|27\"", R"(3: 2|{"a":1,"b":"\"})", R"(4: 3|C:\dir\)", R"(5: 4|x\"y)",
                   "6: 5|a\"b"}));
  EXPECT_EQ(rows_of("n,k\n1,\"\\\"\n\\\\\"\n", {.escape = '\\'}).back(), "2: 1|\"\n\\");
}

TEST(Csv, CommentsAreNoRows) {
  std::string many;
  for (int i = 0; i < 50; ++i) many += "# gain,2.5,\"x\n";
  EXPECT_EQ(rows_of(many + "t,v\n1,2\n# again, and again\n#12,4\n"),
            (Lines{"t|v", "52: 1|2", "54: #12|4"}));
  EXPECT_EQ(rows_of("# by me\n# t,v\n1,2\n3,4\n"), (Lines{"# t|v", "3: 1|2", "4: 3|4"}));
  EXPECT_EQ(rows_of("#tag,who\n#ai,ann\n").size(), 2U);
  EXPECT_EQ(rows_of("#tag,who\nai,ann\nml,bob\n").size(), 3U);
  EXPECT_EQ(rows_of("tag,who\n#ai,ann\n").back(), "2: #ai|ann");
  const std::string annotations = "#group,false,true\n#default,_result,\n,result,_value\n";
  EXPECT_EQ(rows_of(annotations + ",,1\n\n" + annotations + ",,2\n"),
            (Lines{"column1|result|_value", "4: ||1", "9: ||2"}));
}

TEST(Csv, NotesAndUnitsAroundTheHeaderAreNoRows) {
  EXPECT_EQ(rows_of("Logger,L2\nSite,4\nt,v\n2024-06-01,1\n"), (Lines{"t|v", "4: 2024-06-01|1"}));
  EXPECT_EQ(rows_of("TOA5,a,b,c\nt,v\nTS,Deg C\n,Avg\n2024-06-01,1\n"),
            (Lines{"t|v", "5: 2024-06-01|1"}));
  const std::string file = "t;v\n;[l/s]\n2024-06-01;1\n";
  EXPECT_EQ(rows_of(file + file), (Lines{"t|v", "3: 2024-06-01|1", "6: 2024-06-01|1"}));
  EXPECT_THAT(read_text(file).notes, HasSubstr("line 2 is taken as the columns' units"));
  EXPECT_EQ(rows_of("t,v,n\n,$,-\n2024-06-01,1,2\n").size(), 2U);
  EXPECT_EQ(rows_of("t,v\nsoon,n/a\n2024-06-01,1\n").at(1), "2: soon|n/a");
}

TEST(Csv, RowsAreReadByTheNamesOfTheHeaderAboveThem) {
  for (const auto& [again, row] : std::vector<std::pair<std::string, std::string>>{
           {"\"T\",\"RX\",\"TX\"\n4,5,6", "4|5|6"},
           {"t,tx,rx\r\n4,6,5", "4|5|6"},
           {"\xEF\xBB\xBF\"rx\",\"t\",\"tx\"\n5,4,6", "4|5|6"},
           {"tx, T, rx,\n6,4,5,", "4|5|6"},
           {"t,a,b,c,tx,rx\n4,0,0,0,6,5", "4|5|6"},
           {"t,errors,rx\n4,0,5", "4|5|"},
           {"tx,t\n6,4", "4||6"}}) {
    EXPECT_EQ(rows_of("t,rx,tx\n1,2,3\n" + again + "\nt,rx,tx\n7,8,9\ntx,rx,t"),
              (Lines{"t|rx|tx", "2: 1|2|3", "4: " + row, "6: 7|8|9"}));
  }
  EXPECT_THAT(read_text("t,rx,tx\n1,2,3\nt,errors,rx\n4,0,5\n").notes,
              testing::AllOf(HasSubstr("lacks the column 'tx'"), HasSubstr("adds errors")));
}

TEST(Csv, NamesInACellOrInARowWithNoTimeAreNoHeader) {
  EXPECT_EQ(rows_of("t,a,b\n1,2,\"x\nt,b,a\ny\"\n3,4,5\n").back(), "5: 3|4|5");
  for (const char* time : {"", "NA"}) {
    EXPECT_EQ(rows_of("t,a,b\n1,2,3\n"s + time + ",b,a\n3,4,5\n").back(), "4: 3|4|5");
  }
}

TEST(Csv, JoinedFilesMayRepeatTheirTitles) {
  const std::string file = "sep=;\nReport\nt;v\n---;---\n2024-06-01;1\n";
  EXPECT_EQ(rows_of(file + file), (Lines{"t|v", "5: 2024-06-01|1", "10: 2024-06-01|1"}));
}

TEST(Csv, AGapSetsOffNotesThatLookLikeATable) {
  for (const char* notes : {"Station,Oslo\nHeight,94\n", "Account,12\nSaved,2024-06-15\n",
                            "lat,lon,zone\n52.5,13.4,GMT\n"}) {
    EXPECT_EQ(rows_of(notes + "\nts,v\n2024-06-01,1\n"s), (Lines{"ts|v", "5: 2024-06-01|1"}));
  }
}

TEST(Csv, RowsMayBeShortWhereThatIsTheHabit) {
  EXPECT_EQ(rows_of("t,v,spare\r\n1,2,\r\n3,4\r\n").back(), "3: 3|4|");
  EXPECT_EQ(rows_of("t,v,note\n1,2\n3,4,é\n5,6\n"),
            (Lines{"t|v|note", "2: 1|2|", "3: 3|4|é", "4: 5|6|"}));
  EXPECT_THAT(rows_of("t,v,note\n1,2,a\n3,4\n").back(), HasSubstr("3! the row has 2 cells"));
  EXPECT_EQ(rows_of("t,v,note\n1,2,a\n3\n", {.null_padding = true}).back(), "3: 3||");
}

TEST(Csv, JoinedFilesMayEachHaveAByteOrderMark) {
  EXPECT_EQ(rows_of("\uFEFFa,1\n\uFEFFa,2\n"), (Lines{"column1|column2", "1: a|1", "2: a|2"}));
}

TEST(Csv, RowNamesGetAColumn) {
  EXPECT_EQ(rows_of("\"a\",\"b\"\n\"x\",5,6\n"), (Lines{"column1|a|b", "2: x|5|6"}));
  EXPECT_EQ(rows_of("a\tb\n1\t5\t6\n2\t7\t8\n").back(), "3: 2|7|8");
  EXPECT_THAT(rows_of("t,v\n2024-06-01,1,5\n2024-06-02,2,5\n").back(), HasSubstr("row names"));
}

TEST(Csv, TotalsAreLeftOut) {
  for (const char* text : {"k,v\na,1\nb,2\nTotal,3\n,\n", "k,v\r\na,1\r\nb,2\r\n\"TOTAL:\",3",
                           "t,v\n2024-06-01,1\nSubtotal,1\n2024-06-02,2\nTotal,3\n",
                           "t,k,v\n2024-06-01,a,1\n2024-06-02,b,2\n,Total,3\n",
                           "t,k,v\n2024-06-01,a,1\n2024-06-02,b,2\n2024-06-02,Total,3\n",
                           "t,v\n2024-06-01,1\n2024-06-02,2\nTotal (2 days),3\n",
                           "k,t,v\na,2024-06-01,1\nb,2024-06-02,2\nTotal,2024-06-02,3\n"}) {
    EXPECT_EQ(rows_of(text).size(), 3U) << text;
    EXPECT_THAT(read_text(text).notes, HasSubstr("totals"));
  }
  EXPECT_EQ(rows_of("k,v\nShell,1\nBP,2\nTotal,7\n").back(), "4: Total|7");
  EXPECT_THAT(read_text("k,v\nShell,1\nBP,2\nTotal,7\n").notes, HasSubstr("yet counts"));
  std::string many = "k,v\n";
  for (int i = 0; i < 50; ++i) many += "a,1\n";
  EXPECT_EQ(rows_of(many + "Total,50\n").back(), "51: a|1");
  EXPECT_EQ(rows_of("k,v\ntotal,1\nused,2\ntotal,3\n").back(), "4: total|3");
  EXPECT_EQ(rows_of("k,v\na,1\nTotal,5\nb,2\n").size(), 4U);
}

TEST(Csv, RecordsHaveALimit) {
  const std::string text = "t\n1\n" + std::string(60, 'x') + "\n2\n";
  EXPECT_THAT(rows_of(text, {.max_record_bytes = 50}).back(), HasSubstr("--max-record-size"));
  EXPECT_EQ(rows_of(text, {.max_record_bytes = 61}).back(), "4: 2");
}

TEST(Csv, BinaryFilesAreRefused) {
  EXPECT_THAT(rows_of("PK\x03\x04rest").back(), HasSubstr("save the sheet as CSV"));
  EXPECT_THAT(rows_of("\177ELF\2\1\1\0\0\n"s).back(), HasSubstr("binary data"));
  EXPECT_THAT(rows_of(utf16(u"a\n1\n", false)).back(), HasSubstr("--encoding"));
  EXPECT_EQ(rows_of("a\nb\0\0\0\0\n"s).back(), "2: b\0\0\0\0"s);
  EXPECT_EQ(printable("é\xE9\xED\xA0\x80\xC0\xAF🌾\xF0\x9F"),
            R"(é\xe9\xed\xa0\x80\xc0\xaf🌾\xf0\x9f)");
}

TEST(Csv, EmptyInputHasNoRows) {
  for (const char* text : {"", "\n \n", "\uFEFF", ",,\n"}) EXPECT_EQ(rows_of(text), Lines{""});
  EXPECT_EQ(rows_of("a;b"), Lines{"a|b"});
}

TEST(Csv, ABlankRowIsNoRowHoweverLong) {
  EXPECT_EQ(rows_of("t,v\n1,2\n            ,     \n\"\",\"\"\n3,4\n"),
            (Lines{"t|v", "2: 1|2", "5: 3|4"}));
}

TEST(Csv, TheFirstRowOfALivePipeIsNotHeldUp) {
  for (const std::string& text :
       {"t\n1\n"s, "k\nword\n"s, "Title\nt;v\n1;2\n"s, "t,v\r1,2\r"s, "1717200000,2\n"s,
        utf16(u"\uFEFFt\n1\n", false), packed("t\n1\n", Compression::kGzip),
        packed("t\n1\n", Compression::kZstd)}) {
    const Lines rows = read_text(text, {}, {.stays_open = true}).rows;
    EXPECT_EQ(rows.size(), 2U) << printable(text);
    EXPECT_EQ(rows, read_text(text).rows);
  }
}

}  // namespace
}  // namespace windrow
