#include <arrow/c/bridge.h>
#include <arrow/extension/uuid.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>

#include "api/harness.h"

namespace windrow {
namespace {

using arrow::TimeUnit;

/// Each expression of `lets`, and each column, must come out as it does from a file.
void expect_as_in_a_file(const std::shared_ptr<arrow::Array>& array, const std::string& lets = "") {
  SCOPED_TRACE(array->type()->ToString());
  v1::Job job = job_of("assign; global; processing-time; tz=Asia/Tokyo");
  if (!lets.empty()) job.set("let", lets);
  for (const int64_t offset : {0, 1}) {
    const ArrowTable table = table_of({"x"}, {array->Slice(offset)});
    const ScratchFile file(as_ipc(table, Format::kArrowFile));
    const v1::Results expected = v1::run(job, {file.path()}).results;
    ASSERT_EQ(expected.size(), table->num_rows());
    for (const int64_t batch_rows : {1, 100}) {
      ArrowArrayStream stream = stream_of(table, batch_rows);
      const v1::Results results = v1::run(job, &stream).results;
      EXPECT_EQ(lines_of(results), lines_of(expected));
      EXPECT_TRUE(
          arrow_of(results)->Equals(*arrow_of(expected), arrow::EqualOptions().nans_equal(true)))
          << arrow_of(results)->ToString() << arrow_of(expected)->ToString();
    }
  }
}

void expect_as_in_a_file(const arrow::DataTypeVector& types, const std::string& json,
                         const std::string& lets = "") {
  for (const auto& type : types) expect_as_in_a_file(array_of(type, json), lets);
}

TEST(ArrowInput, Numbers) {
  expect_as_in_a_file(arrow::SignedIntTypes(), "[1, -128, null, 127]");
  expect_as_in_a_file(arrow::UnsignedIntTypes(), "[1, 255, null]");
  expect_as_in_a_file({arrow::uint64()}, "[1, 18446744073709551615]");
  expect_as_in_a_file({arrow::float16(), arrow::float32(), arrow::float64()},
                      "[1, -0.1, 0.00001, null, NaN, Inf]");
  expect_as_in_a_file({arrow::decimal32(9, 2), arrow::decimal64(12, 2), arrow::decimal128(10, 2),
                       arrow::decimal256(70, 2)},
                      R"(["1.00", "12.30", "-0.07", null])");
  expect_as_in_a_file(
      {arrow::decimal128(38, 0)},
      R"(["5", "-9007199254740993", "-18446744073709551616", "100000000000000000001"])");
  expect_as_in_a_file(
      {arrow::decimal256(76, 20)},
      R"(["0.00000000000000000001", "-12345678901234567890123.45678901234567890123"])");
  expect_as_in_a_file({arrow::boolean()}, "[true, false, null, true]");
  expect_as_in_a_file({arrow::null()}, "[null, null]");
}

TEST(ArrowInput, Text) {
  expect_as_in_a_file(
      {arrow::utf8(), arrow::large_utf8(), arrow::utf8_view(), arrow::binary(),
       arrow::large_binary(), arrow::binary_view(), arrow::dictionary(arrow::int8(), arrow::utf8()),
       arrow::dictionary(arrow::uint32(), arrow::large_utf8())},
      R"(["a", "", null, "twelve bytes", "thirteen byte", "é", "a"])");
  const auto bytes =
      array_of(arrow::fixed_size_binary(16), R"(["0123456789abcdef", "fedcba9876543210", null])");
  expect_as_in_a_file(bytes);
  expect_as_in_a_file(arrow::ExtensionType::WrapArray(arrow::extension::uuid(), bytes));
  expect_as_in_a_file(
      array_of(arrow::int32(), "[-1, -2]")->View(arrow::fixed_size_binary(4)).ValueOrDie());
}

TEST(ArrowInput, Times) {
  for (const auto unit : {TimeUnit::SECOND, TimeUnit::MILLI, TimeUnit::MICRO, TimeUnit::NANO}) {
    expect_as_in_a_file(
        {arrow::timestamp(unit), arrow::timestamp(unit, "Europe/Berlin"), arrow::duration(unit)},
        "[0, -1, null, 1767225601]");
    expect_as_in_a_file({unit <= TimeUnit::MILLI ? arrow::time32(unit) : arrow::time64(unit)},
                        "[0, 45001, null]");
  }
  expect_as_in_a_file({arrow::date32(), arrow::month_interval()}, "[0, 20454, null]");
  expect_as_in_a_file({arrow::date64()}, "[0, 86400000, null]");
  expect_as_in_a_file({arrow::day_time_interval()}, "[[0, 0], [1, 2]]");
  expect_as_in_a_file({arrow::month_day_nano_interval()}, "[[0, 0, 0], [1, 2, 3]]");
}

TEST(ArrowInput, NestedFields) {
  const auto& item = arrow::int32();
  const auto inner = arrow::struct_({arrow::field("c", arrow::utf8())});
  expect_as_in_a_file({arrow::struct_({arrow::field("a", item), arrow::field("b", inner)})},
                      R"([[1, ["p"]], null, [2, null], [null, ["q"]]])", "a=x.a, c=x.b.c");
  expect_as_in_a_file({arrow::list(item), arrow::large_list(item), arrow::list_view(item),
                       arrow::large_list_view(item), arrow::fixed_size_list(item, 2)},
                      "[[1, 2], null, [3, null], [5, 6]]", "a=x[1], b=x[2]");
  expect_as_in_a_file({arrow::map(arrow::utf8(), item)},
                      R"([[["k", 1]], [], null, [["j", 2], ["k", 3]]])", "a=x.k");
  expect_as_in_a_file(arrow::RunEndEncodedArray::Make(5, array_of(item, "[2, 3, 5]"),
                                                      array_of(item, "[7, null, 9]"))
                          .ValueOrDie());
}

TEST(ArrowInput, RefusesATypeThatItLacksOnlyIfThatIsUsed) {
  const auto batch =
      table_of({"u"}, {array_of(arrow::int8(), "[1]")})->CombineChunksToBatch().ValueOrDie();
  ArrowArray array;
  ArrowSchema schema;
  ASSERT_TRUE(arrow::ExportRecordBatch(*batch, &array, &schema).ok());
  schema.children[0]->format = "?";
  const auto pushing = [&](const char* options) {
    return [&, options] { v1::Engine(job_of(options)).push(schema, array); };
  };
  EXPECT_NO_THROW(pushing("global")());
  EXPECT_THAT(pushing("global; by=u"), throws<v1::UsageError>("column 'u' has an Arrow type"));
  array.release(&array);
  schema.release(&schema);
}

TEST(ArrowInput, ReadsUnionsAndTellsWhatIsWrong) {
  const auto either = arrow::dense_union({arrow::field("i", arrow::int8())});
  const ArrowTable table =
      table_of({"u", "ts"}, {array_of(either, "[[0, 1]]"),
                             array_of(arrow::timestamp(TimeUnit::SECOND, "UTC"), "[99999999999]")});
  const auto running = [&](const char* options) {
    return [=] {
      ArrowArrayStream stream = stream_of(table);
      v1::run(job_of(options), &stream);
    };
  };
  EXPECT_NO_THROW(running("global")());
  ArrowArrayStream rows = stream_of(table);
  EXPECT_EQ(v1::run(job_of("global; by=u"), &rows).results.at(0, 2).as_int(), 1);
  EXPECT_THAT(running("global; by=tss"), throws<v1::UsageError>("did you mean 'ts'?"));
  EXPECT_THAT(running("fixed=1m; time=ts"), throws<v1::RunError>("row 1: column 'ts': '5138-"));

  ArrowArrayStream stream = stream_of(table);
  stream.get_next = [](ArrowArrayStream*, ArrowArray*) { return EIO; };
  EXPECT_THAT([&] { v1::run(job_of("global"), &stream); }, throws<v1::RunError>("stream failed"));
  EXPECT_THAT([&] { v1::run(job_of("global"), &stream); }, throws<v1::UsageError>("released"));
}

TEST(ArrowInput, AHugeBatchGivesWhatParquetGivesWithOneSchema) {
  std::string times = "[0";
  std::string numbers = "[0";
  for (int row = 1; row < 20'000; ++row) {
    times += "," + std::to_string(row);
    numbers += "," + std::to_string(row % 7);
  }
  const ArrowTable table =
      table_of({"ts", "n"}, {array_of(arrow::timestamp(TimeUnit::SECOND, "UTC"), times + "]"),
                             array_of(arrow::int16(), numbers + "]")});
  const v1::Job job = job_of(
      "fixed=1s; by=n; threads=3; agg=x=sum(case when ts > '1970-01-01T05:00:00Z' then 0.5 else n "
      "end)");
  ArrowArrayStream stream = stream_of(table);
  const ArrowTable results = arrow_of(v1::run(job, &stream).results);
  EXPECT_TRUE(
      results->Equals(*arrow_of(v1::run(job, {ScratchFile(as_parquet(table)).path()}).results)));
  EXPECT_EQ(results->column(3)->GetScalar(3).ValueOrDie()->ToString(), "3");
  EXPECT_EQ(results->column(3)->GetScalar(19'999).ValueOrDie()->ToString(), "0.5");

  v1::Engine engine(job);
  stream = stream_of(table, 9000);
  engine.push(&stream);
  engine.finish();
  EXPECT_TRUE(results->Equals(*arrow_of(engine.take())));
}

TEST(ArrowOutput, HasThePlainestTypesAndNeverNarrows) {
  v1::Engine engine(
      job_of("time=ts; fixed=10s; tz=Asia/Tokyo; agg=x=last(x), all=collect(x), t=max(ts), "
             "b=count() > 0"));
  int second = 0;
  const auto add = [&](const v1::Value& value, int nanos = 0) {
    engine.push({{"ts", at(second) + std::chrono::nanoseconds(nanos)}, {"x", value}});
    engine.advance(at(second += 10));
  };
  const auto expect = [&](int column, const std::shared_ptr<arrow::DataType>& type,
                          const std::string& json) {
    const auto cells = arrow_of(engine.take())->column(column);
    EXPECT_TRUE(cells->Equals(arrow::ChunkedArray(array_of(type, json)))) << cells->ToString();
  };
  add(nullptr);
  expect(2, arrow::null(), "[null]");
  add(1);
  add(nullptr);
  expect(2, arrow::int64(), "[1, null]");
  add(2);
  add(0.5);
  expect(3, arrow::list(arrow::float64()), "[[2], [0.5]]");
  add(3);
  expect(2, arrow::float64(), "[3]");
  add(4);
  add("four");
  expect(2, arrow::utf8(), R"(["4", "four"])");
  add("\xff");
  expect(5, arrow::boolean(), "[true]");
  expect(2, arrow::binary(), "[]");
  add(1);
  add(1, 1);
  expect(4, arrow::timestamp(TimeUnit::NANO, "Asia/Tokyo"), "[90000000000, 100000000001]");
  expect(0, arrow::timestamp(TimeUnit::MICRO, "Asia/Tokyo"), "[]");
}

}  // namespace
}  // namespace windrow
