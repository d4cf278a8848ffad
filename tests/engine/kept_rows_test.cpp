// Joins, OVER and sorts must give the same bytes whether their rows stay in memory, go to disk, or
// pass through checkpoints. WINDROW_SEEDS=N runs N times as many seeds.

#include <cstdlib>
#include <deque>
#include <fstream>

#include "engine/dice.h"
#include "engine/job_on_disk.h"
#include "engine/seeds.h"
#include "exec/table_source.h"
#include "front/options/job_options.h"
#include "front/sql/tables.h"
#include "io/connector/file_input.h"
#include "string_sink.h"

namespace windrow {
namespace {

struct Tables {
  int64_t rows = 60;
  int64_t keys = 6;
  int64_t rows_per_second = 2;
  std::optional<std::string> delay;
  uint64_t seed = 1;
  bool names_time = false;  ///< With this and a delay, a sort by `t` follows the watermark.
};

/// A query over the tables `l` and `r`, whose rows are up to 4 s out of order. They have ties, null
/// keys, long keys, and pauses in which all frames empty.
class Query final : public JobOnDisk {
 public:
  Query(const std::string& text, const Tables& tables) {
    if (mkdtemp(folder_.data()) == nullptr) throw Error("cannot make the folder {}", folder_);
    Dice dice(tables.seed);
    for (const char* name : {"l", "r"}) write_table(name, tables, dice);
    if (tables.delay) arguments_.set(opt::kDelay, *tables.delay);
    if (tables.names_time) arguments_.set(opt::kTime, "t");
    SqlScript script{text, {}, arguments_, {"l", "r"}};
    script.facts_of = [&](const std::string& name, const TableAddress& /*address*/) {
      return facts_of_files(files_of(name), arguments_);
    };
    planned_ = plan_of(script);
  }
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query() override {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  const Plan& plan() const { return planned_.plan; }

  /// The outputs of one run on an empty disk, which is left empty.
  Contents outputs_of(const Attempt& attempt) {
    run(attempt);
    Contents written = outputs();
    disk = std::make_unique<FaultyFileSystem>();
    return written;
  }

  /// The results of a run with no checkpoints and no logs, in which they may be deferred.
  std::string plain_results(const Attempt& attempt) {
    std::string text;
    MemoryBudget memory(attempt.state_bytes, "temporary", *disk);
    const auto results = open_writer(std::make_unique<StringSink>(text), {});
    run_into(*results, {}, {.threads = attempt.threads, .memory = &memory}, attempt.rows_per_batch);
    spilled_bytes += memory.spilled_bytes();
    return text;
  }

 private:
  static constexpr size_t kRowBytes = 48;

  void write_table(const std::string& name, const Tables& tables, Dice& dice) const {
    std::ofstream file(fmt::format("{}/{}.csv", folder_, name));
    file << "id,t,k,v,x\n";
    for (int64_t row = 0; row < tables.rows; ++row) {
      const int64_t second = row / tables.rows_per_second;
      const int64_t time = second + second / 25 * 15 + dice.between(0, 4);
      const int64_t key = dice.between(0, tables.keys);
      const int64_t thousandths = dice.between(1, 999'999);
      file << fmt::format(
          "{},2026-01-01T{:02}:{:02}:{:02}Z,{},{},{}e-3\n", row, time / 3600, time / 60 % 60,
          time % 60,
          key == 0 ? "" : fmt::format("{}{}", key % 3 == 0 ? "a key of many bytes " : "k", key),
          row > 0 && dice.one_in(6) ? "" : std::to_string(dice.between(0, 5)), thousandths);
    }
  }

  std::vector<InputFile> files_of(const std::string& table) const {
    return find_input_files(std::vector{fmt::format("{}/{}.csv", folder_, table)});
  }

  Ending run_into(Sink& results, const Logs& logs, const RunOptions& options,
                  size_t rows_per_batch) override {
    ReadOptions reading = read_options_from(arguments_, options.notify);
    reading.chunk_bytes = rows_per_batch * kRowBytes;
    Connectors connectors{.logs = logs};
    std::deque<TypedInputs> inputs;
    std::deque<TableSource> sources;
    for (const SqlPlan::End& table : planned_.sources) {
      inputs.emplace_back(make_file_inputs(files_of(table.name)), reading);
      const std::string& id = planned_.plan.nodes[table.node].id;
      connectors.scans[id] = {&sources.emplace_back(inputs.back()), id};
    }
    connectors.sinks[planned_.plan.nodes[planned_.sinks.at(0).node].id] = &results;
    return run_plan(planned_.plan, connectors, options, stats);
  }

  std::string folder_ = std::filesystem::temp_directory_path() / "windrow-XXXXXX";
  Arguments arguments_{&command_info(kSql)};
  SqlPlan planned_;
};

constexpr const char* kNear = "r.t between l.t - interval '2' second and l.t + interval '9' second";

std::string join(std::string_view kind, std::string_view condition) {
  if (kind.ends_with("exists"))
    return fmt::format("select id from l where {} (select * from r where {})", kind, condition);
  return fmt::format("select l.id as a, r.id as b, r.k from l {} join r on {}", kind, condition);
}

std::string random_join_of(const char* kind, Dice& dice) {
  const std::string times =
      dice.pick({"true", kNear, kNear, "r.t > l.t and r.t < l.t + interval '20' second"});
  return join(kind, fmt::format("l.k = r.k{}{}", times == "true" ? "" : " and " + times,
                                dice.one_in(2) ? " and l.v < r.v" : ""));
}

std::string random_join(Dice& dice) {
  return random_join_of(dice.pick({"inner", "left", "right", "full", "exists", "not exists"}),
                        dice);
}

std::string random_as_of_join(Dice& dice) {
  const char* kind = dice.pick({"asof", "asof left"});
  const char* sign = dice.pick({">", ">="});
  const char* right = dice.pick({"r", "r", "l"});
  return fmt::format("select a.id as one, b.id as other, b.k from l a {} join {} b on {}a.t {} b.t",
                     kind, right, dice.one_in(6) ? "" : "a.k = b.k and ", sign);
}

std::string random_over_in_time_order(Dice& dice) {
  const bool has_ties_ordered = dice.one_in(4);
  const auto frame = [&]() -> std::string {
    if (has_ties_ordered || dice.one_in(3))
      return dice.pick({"", "rows 3 preceding", "rows between 1 preceding and 2 following"});
    return fmt::format("range between interval '6' second preceding and {}",
                       dice.pick({"current row", "interval '3' second following"}));
  };
  const std::string window = fmt::format("{} order by t{}", dice.one_in(6) ? "" : "partition by k",
                                         has_ties_ordered ? ", v desc" : "");
  std::string calls;
  for (int64_t left = dice.between(1, 3); left > 0; --left) {
    const char* call = dice.pick({"count(*)", "sum(x)", "median(v)", "max(k)", "stddev(x)",
                                  "first_value(id)", "last_value(v ignore nulls)"});
    calls += fmt::format(", {} over ({} {}) as c{}", call, window, frame(), left);
  }
  if (dice.one_in(2)) {
    calls += fmt::format(", {} over ({}) as other",
                         dice.pick({"lag(id, 2)", "lead(id)", "lead(v ignore nulls)"}), window);
  }
  const std::string rows = fmt::format("select id, t{} from l", calls);
  // A later window shows where the watermark was held back.
  return dice.one_in(4) ? fmt::format(
                              "select time_bucket(interval '5' second, t) as start, count(c1), "
                              "collect(id) from ({}) group by start",
                              rows)
                        : rows;
}

std::string random_sort(Dice& dice) {
  const char* order = dice.pick({"v", "k desc, v nulls first", "t", "t, v desc"});
  if (dice.one_in(3))
    return fmt::format("select * from l order by {}{}", order, dice.one_in(3) ? " limit 9" : "");
  const char* call = dice.pick({"rank()", "row_number()", "dense_rank()"});
  const char* keys = dice.pick({"k", "time_bucket(interval '20' second, t), k"});
  return fmt::format("select id, {} over (partition by {} order by {}) as place from l{}", call,
                     keys, order, dice.one_in(2) ? " qualify place <= 2" : "");
}

std::string random_sort_by_time(Dice& dice) {
  return fmt::format("select * from l order by t{}{}",
                     dice.pick({"", ", v desc", ", k nulls first, x"}),
                     dice.one_in(4) ? " limit 33" : "");
}

/// With a budget of 0, all that can spill does so before each batch.
void check(std::string (*random_query)(Dice&), uint64_t seeds, bool names_time = false) {
  seeds = seed_count(seeds);
  uint64_t spilling = 0;
  for (uint64_t seed = 1; seed <= seeds; ++seed) {
    Dice dice(seed);
    const std::string text = random_query(dice);
    const Tables tables{.rows = dice.pick({40, 150}),
                        .keys = dice.pick({3, 12, 40}),
                        .delay = dice.pick<std::optional<std::string>>({{}, "2s", "4s", "30s"}),
                        .seed = seed,
                        .names_time = names_time};
    SCOPED_TRACE(fmt::format("seed {}, delay {}: {}", seed, tables.delay.value_or("none"), text));
    Query query(text, tables);
    for (const SortNode* sort : query.plan().all<SortNode>())
      ASSERT_EQ(sort->ordering == TimeOrdering::kAscending, names_time && tables.delay);
    const Contents expected = query.outputs_of({.rows_per_batch = 1000});
    ASSERT_EQ(query.spilled_bytes, 0);
    const auto attempt = [&](std::initializer_list<size_t> budgets) {
      return Attempt{.rows_per_batch = dice.pick<size_t>({3, 7, 20}),
                     .threads = dice.pick<size_t>({1, 1, 3}),
                     .limits = dice.one_in(3) ? RecordStore::Limits() : kNothingInline,
                     .state_bytes = dice.pick(budgets)};
    };
    ASSERT_EQ(query.outputs_of(attempt({0})), expected);
    spilling += query.spilled_bytes > 0 ? 1 : 0;
    ASSERT_EQ(query.outputs_of(attempt({6 << 10, 12 << 10, 24 << 10})), expected);
    for (Ending ending = Ending::kPaused; ending == Ending::kPaused;) {
      Attempt stopped = attempt({SIZE_MAX, 0, 12 << 10});
      stopped.stops_after = dice.between(2, 6);
      ending = query.run(stopped);
    }
    ASSERT_EQ(query.outputs(), expected);
  }
  EXPECT_GT(spilling, seeds / 2);
}

TEST(SpillingAndResuming, Joins) { check(random_join, 16); }
TEST(SpillingAndResuming, AsOfJoins) { check(random_as_of_join, 24); }
TEST(SpillingAndResuming, OverInTimeOrder) { check(random_over_in_time_order, 32); }
TEST(SpillingAndResuming, Sorts) { check(random_sort, 20); }
TEST(SpillingAndResuming, SortsByTime) { check(random_sort_by_time, 16, true); }

TEST(Deferring, LeavesInnerJoinsTheirResults) {
  for (uint64_t seed = 1; seed <= seed_count(60); ++seed) {
    Dice dice(seed);
    std::string text = random_join_of("inner", dice);
    if (dice.one_in(4))
      text = fmt::format("select a, b, rank() over (partition by k order by b) from ({})", text);
    const Tables tables{.rows = dice.pick({40, 150, 400}),
                        .keys = dice.pick({3, 12, 200}),
                        .delay = dice.pick<std::optional<std::string>>({{}, "0s", "2s", "30s"}),
                        .seed = seed};
    SCOPED_TRACE(fmt::format("seed {}, delay {}: {}", seed, tables.delay.value_or("none"), text));
    Query query(text, tables);
    const std::string expected = query.plain_results({.rows_per_batch = 1000});
    const std::string counts = saved(static_cast<const Stats&>(query.stats));
    for (const size_t budget : {size_t{0}, dice.pick<size_t>({6 << 10, 24 << 10, 96 << 10})}) {
      ASSERT_EQ(query.plain_results({.rows_per_batch = dice.pick<size_t>({3, 7, 20}),
                                     .threads = dice.pick<size_t>({1, 1, 3}),
                                     .state_bytes = budget}),
                expected);
      ASSERT_EQ(saved(static_cast<const Stats&>(query.stats)), counts);
    }
    EXPECT_GT(query.spilled_bytes, 0);
  }
}

TEST(Deferring, StopsAtAFailingDisk) {
  Query query(join("inner", fmt::format("l.k = r.k and {}", kNear)), {.rows = 40, .delay = "5s"});
  for (const size_t threads : {1, 3}) {
    const Attempt attempt{.rows_per_batch = 6, .threads = threads, .state_bytes = 0};
    query.disk->mend();
    const std::string expected = query.plain_results(attempt);
    size_t call = 1;
    // The stride grows, since the late calls are many and much alike.
    for (;; call += call / 16 + 1) {
      SCOPED_TRACE(fmt::format("call {}, {} threads", call, threads));
      query.disk->fail_call(call, false);
      try {
        ASSERT_EQ(query.plain_results(attempt), expected);
        ASSERT_FALSE(query.disk->has_failed()) << "a failure went unnoticed";
        break;
      } catch (const RunError& error) {
        ASSERT_THAT(error.what(), ::testing::HasSubstr("the disk failed"));
      }
    }
    EXPECT_GT(call, 100);
  }
}

struct NamedQuery {
  const char* name;
  std::string text;
};
void PrintTo(const NamedQuery& query, std::ostream* out) { *out << query.name; }

class KeptRows : public ::testing::TestWithParam<NamedQuery> {
 protected:
  static size_t bytes_of_runs(const Query& query) {
    size_t bytes = 0;
    for (const std::string& name : run_files_of(query)) bytes += *query.disk->size("state/" + name);
    return bytes;
  }
};

// Each fault has its own stride, so that they strike different calls. More seeds shorten it.
TEST_P(KeptRows, SurviveAFailingDisk) {
  Query query(GetParam().text, {.rows = 30, .keys = 4, .delay = "5s"});
  const Attempt attempt{
      .rows_per_batch = 6, .stops_after = 1000, .limits = kNothingInline, .state_bytes = 0};
  const std::pair<Fault, size_t> faults[] = {{Fault::kOneError, 11},
                                             {Fault::kDeath, 59},
                                             {Fault::kPowerLoss, 47},
                                             {Fault::kPatchyPowerLoss, 37}};
  for (const auto& [fault, stride] : faults)
    EXPECT_GT(fail_calls(query, attempt, fault, (stride * 4 - 1) / seed_count(4) + 1), 100);
  EXPECT_GT(query.spilled_bytes, 0);
}

// No row expires here. Writing all rows in each of 30 checkpoints would take 15 times the state.
TEST_P(KeptRows, AreWrittenToCheckpointsOnce) {
  Query query(GetParam().text, {.rows = 600, .keys = 300, .rows_per_second = 200, .delay = "1h"});
  for (const size_t budget : {SIZE_MAX, size_t{24} << 10}) {
    query.disk = std::make_unique<FaultyFileSystem>();
    const size_t batches = GetParam().text.find(" join ") == std::string::npos ? 1 : 2;
    Attempt attempt{.rows_per_batch = 16 * batches,
                    .stops_after = 30,
                    .limits = {.inline_bytes = 0},
                    .state_bytes = budget};
    ASSERT_EQ(query.run(attempt), Ending::kPaused);
    const size_t written = query.disk->bytes_written_to("state/keys-");
    // The first checkpoint after a resume writes the whole state.
    attempt.stops_after = 1;
    attempt.state_bytes = SIZE_MAX;
    ASSERT_EQ(query.run(attempt), Ending::kPaused);
    const size_t state = query.disk->bytes_written_to("state/keys-") - written;
    EXPECT_GT(state, 2000);
    EXPECT_LT(written, 7 * state) << "with a budget of " << budget;
  }
}

TEST_P(KeptRows, LeaveNoOldFilesBehind) {
  Query query(GetParam().text, {.rows = 600, .keys = 5, .delay = "10s"});
  const Contents expected = query.outputs_of({.rows_per_batch = 1000});
  for (const size_t budget : {SIZE_MAX, size_t{0}}) {
    query.disk = std::make_unique<FaultyFileSystem>();
    const Attempt attempt{.rows_per_batch = 12,
                          .stops_after = 15,
                          .limits = {.inline_bytes = 0},
                          .state_bytes = budget};
    size_t most_bytes = 0;
    while (query.run(attempt) == Ending::kPaused) {
      most_bytes = std::max(most_bytes, bytes_of_runs(query));
      ASSERT_LT(run_files_of(query).size(), 50);
    }
    EXPECT_GT(most_bytes, 0);
    EXPECT_LT(most_bytes, query.disk->bytes_written_to("state/keys-") / 2);
    EXPECT_EQ(query.outputs(), expected);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Each, KeptRows,
    ::testing::Values(
        NamedQuery{"IntervalJoin", join("full", fmt::format("l.k = r.k and {}", kNear))},
        NamedQuery{"AsOfJoin", join("asof left", "l.k = r.k and l.t >= r.t")},
        NamedQuery{"OverInTimeOrder",
                   "select id, lead(id) over w, sum(x) over (w rows 2 preceding) from l "
                   "window w as (partition by k order by t)"},
        NamedQuery{"SortOfWindows",
                   "select id, rank() over (partition by time_bucket(interval '20' second, t), k "
                   "order by v) from l"}),
    ::testing::PrintToStringParamName());

}  // namespace
}  // namespace windrow
