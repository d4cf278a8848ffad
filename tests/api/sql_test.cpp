#include "api/harness.h"
#include "windrow/c.h"

namespace windrow {
namespace {

class Sql : public testing::Test {
 protected:
  static constexpr const char* kJoin =
      "SELECT sensor, max(celsius) - most AS excess FROM '" EXAMPLES
      "/sensors.csv' JOIN limits USING (sensor) GROUP BY sensor, most";

  ArrowTable limits =
      table_of({"sensor", "most"}, {array_of(arrow::utf8(), R"(["attic", "cellar"])"),
                                    array_of(arrow::float64(), "[20.5, 9.5]")});
  ArrowArrayStream stream = stream_of(limits);
};

TEST_F(Sql, JoinsAFileWithAStream) {
  const v1::Outcome outcome =
      run_sql(v1::Job::sql(kJoin).set("threads", "2"), {{"limits", &stream}});
  EXPECT_THAT(lines_of(outcome.results), ElementsAre("attic,2.5", "cellar,0.5"));
  EXPECT_EQ(outcome.stats.read, 10);
}

TEST_F(Sql, ExplainsInRows) {
  const v1::Job job = v1::Job::sql("EXPLAIN SELECT most FROM limits LIMIT 1");
  const v1::Results plan = run_sql(job, {{"limits", &stream}}).results;
  EXPECT_THAT(plan.columns(), ElementsAre("plan"));
  EXPECT_THAT(lines_of(plan), testing::Contains("  2. limit of 1: 1 row"));
}

TEST_F(Sql, RefusesWhatIsForOtherJobsOrForTheProgram) {
  v1::Job job = v1::Job::sql(kJoin);
  EXPECT_THAT([&] { job.by("sensor"); }, throws<v1::UsageError>("GROUP BY"));
  EXPECT_THAT([&] { const v1::Engine engine(job); }, throws<v1::UsageError>("run_sql"));
  EXPECT_THAT([] { v1::Job::sql("SELECT\n1 +").check(); }, throws<v1::UsageError>("line 2"));
  EXPECT_THAT([] { run_sql(v1::Job().global()); }, throws<v1::UsageError>("Job::sql"));
  job = v1::Job::sql(
      "CREATE TABLE sink (most DOUBLE) WITH ('connector' = 'print');"
      "INSERT INTO sink SELECT most FROM limits");
  const std::vector<v1::NamedStream> tables = {{"limits", &stream}};
  EXPECT_THAT([&] { run_sql(job, tables); }, throws<v1::UsageError>("cannot insert into 'sink'"));
}

TEST_F(Sql, RefusesAScriptThatAsksForCheckpoints) {
  const v1::Job job =
      v1::Job::sql("SET 'execution.checkpointing.interval' = '1s'; SELECT most FROM limits");
  const std::vector<v1::NamedStream> tables = {{"limits", &stream}};
  EXPECT_THAT([&] { run_sql(job, tables); }, throws<v1::UsageError>("takes no checkpoints"));
}

TEST_F(Sql, ReleasesEveryStreamWhenItFails) {
  ArrowArrayStream other = stream_of(limits);
  const std::vector<v1::NamedStream> tables = {{"a", &stream}, {"b", nullptr}, {"c", &other}};
  EXPECT_THROW(run_sql(v1::Job::sql(kJoin), tables), v1::UsageError);
  EXPECT_EQ(stream.release, nullptr);
  EXPECT_EQ(other.release, nullptr);
}

TEST_F(Sql, RunsFromC) {
  windrow_job* job = nullptr;
  windrow_outcome* outcome = nullptr;
  const char* name = "limits";
  ArrowArrayStream* table = &stream;
  uint64_t results = 0;
  ASSERT_EQ(windrow_job_new_sql(kJoin, &job), nullptr);
  ASSERT_EQ(windrow_run_sql(job, &name, &table, 1, nullptr, nullptr, &outcome), nullptr);
  EXPECT_EQ(windrow_outcome_stat(outcome, "results", &results), nullptr);
  EXPECT_EQ(results, 2);
  windrow_outcome_free(outcome);

  windrow_error* error = windrow_run_sql(job, nullptr, nullptr, 0, nullptr, nullptr, &outcome);
  EXPECT_EQ(windrow_error_code(error), WINDROW_USAGE_ERROR);
  EXPECT_THAT(windrow_error_message(error), HasSubstr("'limits'"));
  windrow_error_free(error);
  windrow_job_free(job);
}

}  // namespace
}  // namespace windrow
