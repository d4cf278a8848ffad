#include <arrow/io/memory.h>
#include <gmock/gmock.h>
#include <parquet/arrow/reader.h>

#include "arrow/helpers.h"
#include "format/arrow/failure.h"
#include "format/writer.h"

namespace windrow {
namespace {

using arrow::TimeUnit;

class StringSink final : public ByteSink {
 public:
  explicit StringSink(std::string& committed) : committed_(committed) {}
  void write(std::string_view bytes) override { written_ += bytes; }
  void commit() override { committed_ = written_; }

 private:
  std::string& committed_;
  std::string written_;
};

std::string write(const Column& cells, const WriteOptions& options, size_t table_rows = 1) {
  std::string bytes;
  const auto sink = open_writer(std::make_unique<StringSink>(bytes), options);
  sink->begin(Schema::of({"x"}, Type::mixed()));
  for (size_t first = 0; first < cells.size(); first += table_rows) {
    const auto part = std::span(cells).subspan(first, std::min(table_rows, cells.size() - first));
    sink->encode({.rows = part.size(), .columns = {Column(part.begin(), part.end())}})();
  }
  sink->commit();
  return bytes;
}

std::unique_ptr<parquet::arrow::FileReader> open_parquet(std::string bytes) {
  const auto buffer = arrow::Buffer::FromString(std::move(bytes));
  return checked(parquet::arrow::OpenFile(std::make_shared<arrow::io::BufferReader>(buffer),
                                          arrow::default_memory_pool()));
}

void expect_stored(const Column& cells, const std::shared_ptr<arrow::DataType>& type,
                   const std::string& json, const TimeStyle& times = {}) {
  std::shared_ptr<arrow::ChunkedArray> column;
  check(open_parquet(write(cells, {Format::kParquet, times}))->ReadColumn(0, &column));
  EXPECT_TRUE(column->Equals(arrow::ChunkedArray(array_of(type, json))))
      << json << " came as " << column->type()->ToString() << column->ToString();
}

TEST(Writing, EachKindHasItsType) {
  expect_stored({Value::null(), Value::of_int(-1)}, arrow::int64(), "[null, -1]");
  expect_stored({Value::of_float(0.1)}, arrow::float64(), "[0.1]");
  expect_stored({Value::of_bool(true), Value::of_bool(false)}, arrow::boolean(), "[true, false]");
  expect_stored({Value::of_text(""), Value::of_json("[]")}, arrow::utf8(), R"(["", "[]"])");
  expect_stored({Value::null()}, arrow::null(), "[null]");
  expect_stored({}, arrow::null(), "[]");
}

TEST(Writing, TextThatIsNotUtf8MakesABinaryColumn) {
  const std::string file = write({Value::of_text("a"), Value::of_text("\xFF")}, {Format::kParquet});
  EXPECT_THAT(read_column(file, {"x"}), testing::ElementsAre(R"("a")", R"("\\xff")"));
}

TEST(Writing, ALaterValueWidensTheTypeAndNothingIsLost) {
  const Value half = Value::of_float(0.5);
  expect_stored({Value::of_int(1), half}, arrow::float64(), "[1, 0.5]");
  expect_stored({Value::of_int(9007199254740993), half}, arrow::utf8(),
                R"(["9007199254740993", "0.5"])");
  expect_stored({half, Value::of_time(0), Value::of_text("a")}, arrow::utf8(),
                R"(["0.5", "1970-01-01T00:00:00Z", "a"])");
  const Value items[] = {Value::of_int(1), Value::null(), half};
  expect_stored(
      {Value::of_list({}), Value::of_list({items, 2}), Value::null(), Value::of_list(items)},
      arrow::list(arrow::float64()), "[[], [1, null], null, [1, null, 0.5]]");
}

TEST(Writing, TimesFollowTheirStyle) {
  const Column whole = {Value::of_time(-kSecond)};
  const Column fine = {Value::of_time(kSecond), Value::of_time(1'700'000'000'000'000'001)};
  expect_stored(whole, arrow::timestamp(TimeUnit::MICRO, "UTC"), "[-1000000]");
  expect_stored(fine, arrow::timestamp(TimeUnit::NANO, "UTC"), "[1000000000, 1700000000000000001]");
  for (const char* zone : {"Europe/Paris", "-03:30"}) {
    expect_stored(whole, arrow::timestamp(TimeUnit::MICRO, zone), "[-1000000]",
                  {.zone = Zone::named(zone, "")});
  }
  expect_stored(whole, arrow::int64(), "[-1000]", {kMillisecond});
  expect_stored(fine, arrow::decimal128(19, 9), R"(["1.000000000", "1700000000.000000001"])",
                {kSecond});
}

TEST(Writing, BytesDoNotDependOnHowRowsAreCutIntoTables) {
  Column cells;
  for (int row = 0; row < 140'000; ++row) cells.push_back(Value::of_int(row));
  cells.push_back(Value::of_float(0.5));
  const std::string bytes = write(cells, {Format::kParquet}, 999);
  EXPECT_TRUE(bytes == write(cells, {Format::kParquet}, cells.size()));
  const auto file = open_parquet(bytes);
  EXPECT_EQ(file->num_row_groups(), 2);
  EXPECT_EQ(file->parquet_reader()->metadata()->num_rows(), cells.size());
}

TEST(Writing, ArrowHasAFileAndAStreamForm) {
  const Column cells = {Value::of_text("a"), Value::null()};
  const std::string file = write(cells, {Format::kArrowFile});
  const std::string stream = write(cells, {Format::kArrowStream});
  EXPECT_TRUE(file.starts_with("ARROW1"));
  EXPECT_TRUE(stream.starts_with("\xFF\xFF\xFF\xFF"));
  EXPECT_EQ(read_column(file, {"x"}), json_of(cells));
  EXPECT_EQ(read_column(stream, {"x"}), json_of(cells));
}

TEST(Writing, AFailureOfTheOutputComesThroughAsItIs) {
  struct ClosedPipe final : ByteSink {
    void write(std::string_view /*bytes*/) override { throw OutputClosed("closed"); }
    void commit() override {}
  };
  Column cells;
  for (int row = 0; row < 100'000; ++row) cells.push_back(Value::of_float(row / 7.0));
  for (const Format format : {Format::kParquet, Format::kArrowFile}) {
    const auto sink = open_writer(std::make_unique<ClosedPipe>(), {format});
    sink->begin(Schema::of({"x"}, Type::mixed()));
    sink->encode({.rows = cells.size(), .columns = {cells}})();
    EXPECT_THROW(sink->commit(), OutputClosed);
  }
}

}  // namespace
}  // namespace windrow
