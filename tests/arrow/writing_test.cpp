#include <arrow/io/memory.h>
#include <gmock/gmock.h>
#include <parquet/arrow/reader.h>

#include "arrow/helpers.h"
#include "io/format/arrow/failure.h"
#include "io/format/writer.h"
#include "table/time_digits.h"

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

std::string write(const Type& type, const Column& cells, const WriteOptions& options,
                  size_t table_rows = 1) {
  std::string bytes;
  const auto sink = open_writer(std::make_unique<StringSink>(bytes), options);
  sink->begin(Schema::of({"x"}, type));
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

void expect_stored(const Type& bound, const Column& cells,
                   const std::shared_ptr<arrow::DataType>& type, const std::string& json,
                   const TimeStyle& times = {}) {
  std::shared_ptr<arrow::ChunkedArray> column;
  check(open_parquet(write(bound, cells, {Format::kParquet, times}))->ReadColumn(0, &column));
  EXPECT_TRUE(column->Equals(arrow::ChunkedArray(array_of(type, json))))
      << json << " came as " << column->type()->ToString() << column->ToString();
}

TEST(Writing, TheSchemaGivesTheTypesWhateverTheValues) {
  const Value half = Value::of_float(0.5);
  expect_stored(Type::integer(8), {Value::null(), Value::of_int(-1)}, arrow::int8(), "[null, -1]");
  expect_stored(Type::number(), {Value::of_int(1)}, arrow::float64(), "[1]");
  expect_stored(Type::number(), {Value::of_short_decimal(303, 1)}, arrow::float64(), "[30.3]");
  expect_stored(Type::decimal(5, 2), {Value::of_int(1), half}, arrow::decimal128(5, 2),
                R"(["1.00", "0.50"])");
  expect_stored(Type::boolean(), {Value::null()}, arrow::boolean(), "[null]");
  expect_stored(Type::date(), {}, arrow::date32(), "[]");
  expect_stored(Type::mixed(), {half, Value::of_time(0), Value::of_text("a")}, arrow::utf8(),
                R"(["0.5", "1970-01-01T00:00:00Z", "a"])");
  const Value items[] = {Value::of_int(1), Value::null(), half};
  expect_stored(
      Type::list(Type::number()),
      {Value::of_list({}), Value::of_list({items, 2}), Value::null(), Value::of_list(items)},
      arrow::list(arrow::float64()), "[[], [1, null], null, [1, null, 0.5]]");
}

TEST(Writing, FindsEveryValueThatItsTypeCannotHold) {
  const Value half = Value::of_float(0.5);
  const std::pair<Type, Value> misfits[] = {
      {Type::integer(), half},
      {Type::integer(8), Value::of_int(128)},
      {Type::unsigned_integer(64), Value::of_int(-1)},
      {Type::number(), Value::of_int(9007199254740993)},
      {Type::number(), Value::of_text("-")},
      {Type::floating(32), Value::of_float(1e300)},
      {Type::decimal(3, 0), half},
      {Type::decimal(3, 1), Value::of_int(100)},
      {Type::boolean(), Value::of_int(1)},
      {Type::text(), Value::of_text("\xFF")},
      {Type::date(), Value::of_time(kHour)},
      {Type::instant(), Value::of_time(1)},
      {Type::list(Type::integer()), Value::of_json("[1, 0.5]")},
      {Type::structure({"a"}, {Type::text()}), Value::of_json(R"({"b": 1})")},
  };
  for (const auto& [type, misfit] : misfits) {
    SCOPED_TRACE(to_string(type));
    std::string bytes;
    const auto sink = open_writer(std::make_unique<StringSink>(bytes), {Format::kParquet});
    sink->begin(Schema::of({"x"}, type));
    const Table table{.rows = 3, .columns = {{misfit, Value::null(), misfit}}};
    const RowFaults faults = sink->find_unwritable(table);
    ASSERT_EQ(faults.size(), 2);
    EXPECT_EQ(faults[1].row, 2);
    EXPECT_THAT(faults[0].message, testing::HasSubstr("--types"));
    EXPECT_THROW(sink->write_now(table), RunError);
  }
}

TEST(Writing, TimesFollowTheirStyle) {
  const Column whole = {Value::of_time(-kSecond)};
  const Column fine = {Value::of_time(kSecond), Value::of_time(1'700'000'000'000'000'001)};
  const Type nanos = instant_with_digits(9);
  expect_stored(Type::instant(), whole, arrow::timestamp(TimeUnit::MICRO, "UTC"), "[-1000000]");
  expect_stored(nanos, fine, arrow::timestamp(TimeUnit::NANO, "UTC"),
                "[1000000000, 1700000000000000001]");
  for (const auto& [zone, stored] :
       {std::pair{"Europe/Paris", "Europe/Paris"}, {"-03:00", "-03:00"}, {"-03:30", "UTC"}}) {
    expect_stored(Type::instant(), whole, arrow::timestamp(TimeUnit::MICRO, stored), "[-1000000]",
                  {.zone = Zone::named(zone, "")});
  }
  expect_stored(Type::instant(), whole, arrow::int64(), "[-1000]", {kMillisecond});
  expect_stored(nanos, fine, arrow::decimal128(19, 9), R"(["1.000000000", "1700000000.000000001"])",
                {kSecond});
}

TEST(Writing, BytesDoNotDependOnHowRowsAreCutIntoTables) {
  Column cells;
  for (int row = 0; row < 140'000; ++row)
    cells.push_back(row % 7 == 0 ? Value::null() : Value::of_int(row));
  EXPECT_TRUE(write(Type::integer(), cells, {Format::kArrowFile}, 999) ==
              write(Type::integer(), cells, {Format::kArrowFile}, cells.size()));
  const std::string bytes = write(Type::integer(), cells, {Format::kParquet}, 999);
  EXPECT_TRUE(bytes == write(Type::integer(), cells, {Format::kParquet}, cells.size()));
  const auto file = open_parquet(bytes);
  EXPECT_EQ(file->num_row_groups(), 2);
  EXPECT_EQ(file->parquet_reader()->metadata()->num_rows(), cells.size());
}

TEST(Writing, ArrowHasAFileAndAStreamForm) {
  const Column cells = {Value::of_text("a"), Value::null()};
  const std::string file = write(Type::text(), cells, {Format::kArrowFile});
  const std::string stream = write(Type::text(), cells, {Format::kArrowStream});
  EXPECT_TRUE(file.starts_with("ARROW1"));
  EXPECT_TRUE(stream.starts_with("\xFF\xFF\xFF\xFF"));
  EXPECT_EQ(read_column(file, {"x"}), json_of(cells));
  EXPECT_EQ(read_column(stream, {"x"}), json_of(cells));
}

TEST(Writing, RowsAreWrittenBeforeTheEndAndAFailureComesThroughAsItIs) {
  struct ClosedPipe final : ByteSink {
    void write(std::string_view /*bytes*/) override { throw OutputClosed("closed"); }
    void commit() override {}
  };
  Column cells;
  for (int row = 0; row < 140'000; ++row) cells.push_back(Value::of_float(row / 7.0));
  for (const Format format : {Format::kParquet, Format::kArrowFile}) {
    const auto sink = open_writer(std::make_unique<ClosedPipe>(), {format});
    sink->begin(Schema::of({"x"}, Type::floating()));
    EXPECT_THROW(sink->write_now({.rows = cells.size(), .columns = {cells}}), OutputClosed);
  }
}

}  // namespace
}  // namespace windrow
