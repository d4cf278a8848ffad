#include "api/harness.h"
#include "api/job_state.h"
#include "api/sealed_state.h"
#include "exec/run.h"
#include "io/connector/file_input.h"
#include "io/connector/typed_inputs.h"
#include "table/value_text.h"

namespace windrow {
namespace {

/// Writes what `lines_of` does, with none of the library's code.
struct LineSink final : Sink {
  void begin(const Schema& /*schema*/) override {}
  Write encode(const Table& table) override {
    for (size_t row = 0; row < table.rows; ++row) {
      std::string& line = lines.emplace_back();
      for (const Column& column : table.columns) {
        const Value cell = column[row];
        if (&column != table.columns.data()) line += ',';
        line +=
            to_text(cell.kind() == Kind::kTime ? Value::of_int(cell.as_time() / kSecond) : cell);
      }
    }
    return [] {};
  }
  void commit() override {}

  Texts lines;
};

Texts lines_of_run_job(const v1::Job& job, const std::string& path) {
  TypedInputs inputs(make_file_inputs(find_input_files({&path, 1})), {});
  LineSink sink;
  RunStats stats;
  run_job(detail::JobState::of(job).read({}), inputs, sink, {}, {}, stats);
  return sink.lines;
}

TEST(Engine, SkipsBadResultsAndAmbiguousFirstRowsAcrossAReload) {
  v1::Job job = job_of("fixed=10s;time=t;by=k;agg=l=ln(sum(v));on-error=skip");
  job.keep_rejected_rows();
  v1::Engine engine(job);
  engine.push({{"t", 5}, {"k", "a"}, {"v", 1}});
  engine = v1::Engine::load(job, engine.save());
  engine.push({{"t", 1'700'000'000}, {"k", "a"}, {"v", 0}});
  engine.push({{"t", 1'700'000'000}, {"k", "b"}, {"v", 1}});
  engine.finish();
  engine = v1::Engine::load(job, engine.save());
  EXPECT_THAT(lines_of(engine.take()), ElementsAre("1700000000,1700000010,b,0.0"));
  EXPECT_THAT(lines_of(engine.take_rejected_rows()),
              ElementsAre(HasSubstr("--time-format"), HasSubstr("of key 'a': 'ln(sum(v))'")));
  EXPECT_EQ(engine.stats().rejected, 1);
  EXPECT_EQ(engine.bad_results(), 1);

  const ScratchFile file("t,k,v\n1700000000,a,0\n1700000000,b,1\n");
  EXPECT_EQ(v1::run(job, {file.path()}).bad_results(), 1);
}

TEST(Engine, GivesWhatRunJobGivesHoweverItIsFed) {
  const Events events(60);
  const ScratchFile file(events.as_csv());
  for (const std::string& options : window_jobs()) {
    SCOPED_TRACE(options);
    v1::Job job = job_of(options);
    const Texts expected = lines_of_run_job(job, file.path());
    ASSERT_GT(expected.size(), 1);
    const v1::Outcome outcome = v1::run(job.set("threads", "3"), {file.path()});
    EXPECT_EQ(lines_of(outcome.results), expected);
    EXPECT_EQ(lines_with_reloads(job, events), expected);
    for (const size_t step : {1, 6, 60}) {
      v1::Engine engine(job);
      for (size_t row = 0; row < events.size(); row += step) events.push(engine, row, step);
      engine.finish();
      EXPECT_EQ(lines_of(engine.take()), expected);
      EXPECT_EQ(engine.stats(), outcome.stats);
    }
  }
}

/// One column of short keys is encoded by a shortcut, and two columns never are.
TEST(Engine, IntegerKeysOfEveryLengthGroupAndSortAlike) {
  const auto keys_by = [](const char* options) {
    v1::Engine engine(job_of(options));
    for (int64_t power = 1'000'000'000'000'000'000; power > 0; power /= 10) {
      for (const int64_t key : {power, -power, power - 1, power}) engine.push({{"k", key}});
    }
    engine.finish();
    std::vector<std::pair<int64_t, int64_t>> counts;
    for (const auto row : engine.take())
      counts.emplace_back(row["k"].as_int(), row["count"].as_int());
    return counts;
  };
  const auto counts = keys_by("global; by=k");
  EXPECT_EQ(counts.size(), 3 * 19);
  EXPECT_EQ(counts, keys_by("global; by=k, other=1"));
}

TEST(Engine, TheCallerMovesTheWatermark) {
  Texts notices;
  v1::Engine engine(job_of("fixed=10s").keep_late_rows().on_notice([&](const std::string& notice) {
    notices.push_back(notice);
  }));
  EXPECT_EQ(engine.watermark(), v1::Time::min());
  engine.advance(at(10));
  for (const int second : {3, 12, 25}) engine.push({{"ts", at(second)}});
  EXPECT_TRUE(engine.take().empty());
  engine.advance(at(20));
  engine.advance(at(5));
  EXPECT_EQ(engine.watermark(), at(20));
  EXPECT_THAT(lines_of(engine.take()), ElementsAre("10,20,1"));
  EXPECT_THAT(lines_of(engine.take_late_rows()),
              ElementsAre(R"(the input,1,late,3,10,{"ts":"1970-01-01T00:00:03Z"})"));
  engine.finish();
  EXPECT_THAT(lines_of(engine.take()), ElementsAre("20,30,1"));
  EXPECT_THAT(notices, ElementsAre(HasSubstr("the input, row 1: the row at"),
                                   HasSubstr("1 row of 3 came late")));
  EXPECT_THAT([&] { engine.push({{"ts", at(99)}}); }, throws<v1::UsageError>("has finished"));
}

TEST(Engine, AMistakenPushChangesNothing) {
  v1::Engine engine(job_of("time=ts; fixed=10s; agg=sum(n)"));
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT([&] { engine.push({{"ts", at(1)}, {"m", 1}}); },
                throws<v1::UsageError>("the input has no column 'n'"));
    engine.push({{"n", 2}, {"other", nullptr}, {"ts", at(1)}});
  }
  const Events events(1);
  EXPECT_THAT([&] { engine.push(Texts{"ts", "n"}, events.cells); },
              throws<v1::UsageError>("3 cells cannot fill rows of 2 columns"));
  engine.push({{"ts", "1970-01-01T00:00:02Z"}, {"n", "0.5"}});
  engine.finish();
  EXPECT_THAT(lines_of(engine.take()), ElementsAre("0,10,4.5"));
}

TEST(Engine, ABadRowStopsItOrIsRejected) {
  v1::Job job = job_of("fixed=10s; agg=sum(n)");
  v1::Engine strict(job);
  strict.push({{"ts", at(1)}, {"n", 1}});
  EXPECT_THAT([&] { strict.push({{"ts", at(2)}, {"n", "x"}}); },
              throws<v1::RunError>("the input, row 2: column 'n': 'x' is not a number"));
  EXPECT_THAT([&] { strict.save(); }, throws<v1::UsageError>("stopped at an error"));

  v1::Engine lenient(job.set("on_error", "skip").keep_rejected_rows());
  lenient.push({{"ts", at(2)}, {"n", "x"}});
  lenient.push({{"ts", std::chrono::sys_days(std::chrono::days(200'000))}, {"n", 1}});
  lenient = v1::Engine::load(job, lenient.save());
  EXPECT_EQ(lenient.stats().rejected, 2);
  EXPECT_THAT(lines_of(lenient.take_rejected_rows()),
              ElementsAre(HasSubstr("is not a number"), HasSubstr("outside the range of times")));
}

TEST(Engine, KnowsTheTimeBeforeAReload) {
  const auto starts = [](const std::string& options, const char* first, const char* second) {
    const v1::Job job = job_of("fixed=1m;time=t;" + options);
    v1::Engine engine(job);
    engine.push({{"t", first}});
    engine = v1::Engine::load(job, engine.save());
    engine.push({{"t", second}});
    engine.finish();
    return lines_of(engine.take());
  };
  EXPECT_THAT(starts("year=2023", "Dec 31 23:59:00", "Jan  1 00:00:00"),
              ElementsAre("1704067140,1704067200,1", "1704067200,1704067260,1"));
  EXPECT_THAT(starts("input-tz=America/New_York", "2024-11-03 00:59", "2024-11-03 01:00"),
              ElementsAre("1730609940,1730610000,1", "1730610000,1730610060,1"));
}

TEST(Engine, LoadsStateInAnotherSpelling) {
  const auto job = [](const char* aggregates, const char* where) {
    return job_of("global").set("agg", aggregates).set("where", where);
  };
  v1::Engine engine(job("count(), sum(v)", "v>=0"));
  engine.push({{"v", 5}});
  const std::string bytes = engine.save();
  v1::Engine other = v1::Engine::load(job("total=sum( v ), count()", "v >= 0"), bytes);
  other.push({{"v", 2}});
  other.finish();
  EXPECT_THAT(lines_of(other.take()), ElementsAre(",,7,2"));
  EXPECT_THAT([&] { v1::Engine::load(job("count(), sum(v)", "v>=1"), bytes); },
              throws<v1::UsageError>("it had the condition v>=0"));
  EXPECT_THAT([&] { v1::Engine::load(job("count()", "v>=0"), bytes); },
              throws<v1::UsageError>("it had --agg 'sum(v)'"));
}

TEST(Engine, RefusesStateThatIsNotItsOwn) {
  const v1::Job job = job_of("fixed=10s");
  v1::Engine engine(job);
  Events(9).push(engine, 0, 9);
  const std::string bytes = engine.save();
  EXPECT_THAT([&] { v1::Engine::load(job_of("fixed=20s"), bytes); },
              throws<v1::UsageError>("it had --fixed '10s', and this has --fixed '20s'"));
  for (size_t place = 0; place < bytes.size(); ++place) {
    std::string damaged = bytes;
    damaged[place] ^= 1;
    EXPECT_THROW(v1::Engine::load(job, damaged), v1::RunError);
    EXPECT_THROW(v1::Engine::load(job, bytes.substr(0, place)), v1::RunError);
  }
  EXPECT_THAT([&] { v1::Engine::load(job, bytes + "x"); }, throws<v1::RunError>("damaged"));
  EXPECT_THAT([&] { v1::Engine::load(job, detail::sealed("", UINT32_MAX)); },
              throws<v1::RunError>("is in format 4294967295"));
}

}  // namespace
}  // namespace windrow
