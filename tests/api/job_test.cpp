#include <unistd.h>

#include <thread>

#include "api/harness.h"

namespace windrow {
namespace {

TEST(Job, RefusesNamesThatMeanNothingHere) {
  const auto setting = [](const char* options) { return [=] { job_of(options); }; };
  EXPECT_THAT(setting("slidng=1m/1s"), throws<v1::UsageError>("did you mean 'sliding'?"));
  EXPECT_THAT(setting("checkpoint=state"), throws<v1::UsageError>("is for the windrow program"));
  EXPECT_THAT(setting("assign; agg=count()"), throws<v1::UsageError>("assign takes no --agg"));
  EXPECT_THAT(setting("fill=no"), throws<v1::UsageError>("--fill takes no value"));
  EXPECT_THAT(setting("--delay"), throws<v1::UsageError>("--delay needs a value"));
}

TEST(Job, IsCheckedAsTheCommandLineIs) {
  const auto checking = [](const char* options) { return [=] { job_of(options).check(); }; };
  EXPECT_THAT(checking("by=key"), throws<v1::UsageError>("name the windows"));
  EXPECT_THAT(checking("fixed=1m; global"), throws<v1::UsageError>("each name the windows"));
  EXPECT_THAT(checking("global; threads=0"), throws<v1::UsageError>("--threads: '0'"));
  EXPECT_THAT(checking("fixed=1m; max-jump=1h"), throws<v1::UsageError>("needs --delay"));
}

TEST(Job, TakesChronoDurationsAndIsCopiedWhole) {
  using namespace std::chrono_literals;
  EXPECT_EQ(v1::Duration(1.5s).text(), "1.5s");
  v1::Job job = v1::Job().sliding(1h, 1s).sliding(20s, "10s").agg("count()").agg("max(n)");
  const v1::Job copy = job;
  job.where("false");
  v1::Engine engine(copy);
  engine.push({{"ts", at(15)}, {"n", 7}});
  engine.finish();
  const v1::Results results = engine.take();
  EXPECT_THAT(lines_of(results), ElementsAre("0,20,1,7", "10,30,1,7"));
  EXPECT_EQ(results[1]["max_n"].as_float(), 7);
  EXPECT_THAT([&] { results[0]["max"]; }, throws<v1::UsageError>("have no column 'max'"));
  EXPECT_THAT([&] { results[2][0]; }, throws<v1::UsageError>("have 2 rows"));
  EXPECT_THAT([&] { results[0]["count"].as_text(); }, throws<v1::UsageError>("not text"));
}

TEST(Run, TellsOfMissingRowsOnTheCallersThread) {
  const ScratchFile file("ts,n\n1767225660,1\n1767225600,1\n1767225661,x\n");
  Texts notices;
  v1::Job job = job_of("time=ts; fixed=10s; delay=0s; on-error=skip; agg=sum(n)");
  job.keep_late_rows().keep_rejected_rows();
  job.on_notice([&, caller = std::this_thread::get_id()](const std::string& notice) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    notices.push_back(notice);
  });
  const v1::Outcome outcome = v1::run(job, {file.path()});
  EXPECT_EQ(outcome.late_rows[0]["line"].as_int(), 3);
  EXPECT_EQ(outcome.rejected_rows[0]["row"].as_text(), "1767225661,x");
  EXPECT_THAT(notices,
              testing::IsSupersetOf({HasSubstr("1 row of 3 came late"), HasSubstr("(rejected)")}));
  EXPECT_THAT([&] { v1::run(job, {"nowhere.csv"}); }, throws<v1::UsageError>("nowhere.csv"));
}

TEST(Run, CanBeStoppedWhileItsInputStaysOpen) {
  for (const std::string& text : {std::string(), Events(1200).as_csv()}) {
    int ends[2];
    ASSERT_EQ(::pipe(ends), 0);
    ASSERT_EQ(::write(ends[1], text.data(), text.size()), std::ssize(text));
    const Texts paths = {"/dev/fd/" + std::to_string(ends[0])};
    int looks = 0;
    EXPECT_THROW(v1::run(job_of("fixed=10s"), paths, [&] { return ++looks > 3; }), v1::Interrupted);
    EXPECT_THROW(v1::run(job_of("global"), paths, []() -> bool { throw std::range_error(""); }),
                 std::range_error);
    for (const int end : ends) ::close(end);
  }
}

}  // namespace
}  // namespace windrow
