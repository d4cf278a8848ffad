#include "windrow/run.h"

#include <condition_variable>
#include <thread>

#include "api/boundary.h"
#include "api/results_state.h"
#include "api/sql_run.h"
#include "base/text.h"
#include "io/columnar/arrow_rows.h"
#include "io/connector/file_input.h"
#include "io/connector/typed_inputs.h"

namespace windrow::detail {
namespace {

/// Runs work on another thread, so that the caller's thread can poll `should_stop` and deliver
/// notices. An interpreter allows those callbacks on no other thread.
class Watch {
 public:
  Notify notifier() {
    return [this](const Notice& message) {
      const std::lock_guard lock(mutex_);
      notices_.push_back(message);
    };
  }

  bool is_stopping() const { return is_stopping_; }

  void over(const std::function<void()>& work, const Notify& receiver,
            const v1::ShouldStop& should_stop) {
    std::exception_ptr failure;
    {
      const std::jthread worker([&] {
        try {
          work();
        } catch (...) {
          failure = std::current_exception();
        }
        const std::lock_guard lock(mutex_);
        is_done_ = true;
        done_.notify_one();
      });
      try {
        wait(receiver, should_stop);
      } catch (...) {
        is_stopping_ = true;
        throw;
      }
    }
    if (failure) std::rethrow_exception(failure);
  }

 private:
  void wait(const Notify& receiver, const v1::ShouldStop& should_stop) {
    constexpr std::chrono::milliseconds kBetweenLooks{50};
    for (bool is_done = false; !is_done;) {
      if (should_stop && should_stop()) throw v1::Interrupted("the run was told to stop");
      std::unique_lock lock(mutex_);
      is_done = done_.wait_for(lock, kBetweenLooks, [&] { return is_done_; });
      const std::vector<Notice> notices = std::exchange(notices_, {});
      lock.unlock();
      for (const Notice& notice : notices) receiver(notice);
    }
  }

  std::mutex mutex_;
  std::condition_variable done_;
  bool is_done_ = false;
  std::vector<Notice> notices_;
  std::atomic<bool> is_stopping_ = false;
};

/// A sink that aborts the run once it is stopping. A stop through RunControl would still fire every
/// open window, whose results nobody wants.
class StoppableSink final : public Sink {
 public:
  StoppableSink(Sink& inner, const Watch& watch) : inner_(inner), watch_(watch) {}

  void begin(const Schema& schema) override { inner_.begin(schema); }
  Write encode(const Table& table) override { return inner_.encode(table); }
  void tick() override {
    if (watch_.is_stopping()) throw OutputClosed("nobody waits for the results");
  }
  void commit() override { inner_.commit(); }

 private:
  Sink& inner_;
  const Watch& watch_;
};

/// Does `work` while `watch` watches it, and gives what it has written.
v1::Outcome outcome_of(const JobState& described, Watch& watch, const v1::ShouldStop& should_stop,
                       const std::function<RunStats(Sink&, const Logs&, const RunOptions&)>& work) {
  MemoryBudget memory = memory_budget_from(
      described.arguments, described.arguments.size(opt::kMaxMemory).value_or(UINT64_MAX));
  const RunOptions options{
      .threads = thread_count(described.arguments), .notify = watch.notifier(), .memory = &memory};
  KeptTables tables(array_style_of(described));
  StoppableSink results(tables.results, watch);
  RunStats stats;
  watch.over([&] { stats = work(results, tables.logs_for(described), options); }, described.notify,
             should_stop);
  tell_of_missing_rows(stats, described);
  return {ResultsState::publish(tables.results.take(), stats.bad_results),
          ResultsState::publish(tables.late.take()), ResultsState::publish(tables.rejected.take()),
          to_public(stats)};
}

v1::Outcome run_on(const JobState& described, const std::function<InputList()>& open,
                   const v1::ShouldStop& should_stop) {
  const Job job = described.read(described.notify);
  Watch watch;
  ReadOptions reading = read_options_from(described.arguments, watch.notifier());
  reading.is_stopping = [&] { return watch.is_stopping(); };
  TypedInputs inputs(open(), std::move(reading));
  return outcome_of(described, watch, should_stop,
                    [&](Sink& results, const Logs& logs, const RunOptions& options) {
                      RunStats stats;
                      run_job(job, inputs, results, logs, options, stats);
                      return stats;
                    });
}

/// Takes over all streams before it looks at any, so that each is released whatever fails.
std::map<std::string, BatchStream> batches_of(const std::vector<v1::NamedStream>& tables) {
  std::vector<Released<ArrowArrayStream>> taken(tables.size());
  for (size_t i = 0; i < tables.size(); ++i) {
    if (tables[i].stream == nullptr) continue;
    static_cast<ArrowArrayStream&>(taken[i]) = *tables[i].stream;
    tables[i].stream->release = nullptr;
  }
  std::map<std::string, BatchStream> batches;
  for (size_t i = 0; i < tables.size(); ++i) {
    if (!batches.try_emplace(tables[i].name, &taken[i]).second)
      throw UsageError("two tables are called {}; rename one", quote(tables[i].name));
  }
  return batches;
}

}  // namespace
}  // namespace windrow::detail

namespace windrow::v1 {

uint64_t Outcome::bad_results() const { return detail::ResultsState::of(results).bad_results; }

Outcome run(const Job& job, const std::vector<std::string>& paths, const ShouldStop& should_stop) {
  if (paths.empty()) throw UsageError("name a file to read");
  const auto open = [&] { return make_file_inputs(find_input_files(paths)); };
  return detail::publicly(
      [&] { return detail::run_on(detail::JobState::of(job), open, should_stop); });
}

Outcome run(const Job& job, ArrowArrayStream* stream, const ShouldStop& should_stop) {
  return detail::publicly([&] {
    BatchStream batches(stream);
    const auto open = [&] {
      return InputList{
          make_memory_input(Flow::kPipe, batches.type(), [&] { return batches.next(); })};
    };
    return detail::run_on(detail::JobState::of(job), open, should_stop);
  });
}

Outcome run_sql(const Job& job, const std::vector<NamedStream>& tables,
                const ShouldStop& should_stop) {
  return detail::publicly([&] {
    std::map<std::string, BatchStream> batches = detail::batches_of(tables);
    const detail::JobState& described = detail::JobState::of(job);
    if (!described.script) throw UsageError("this job has no SQL; make one with Job::sql");
    detail::Watch watch;
    const auto is_stopping = [&] { return watch.is_stopping(); };
    return detail::outcome_of(
        described, watch, should_stop,
        [&](Sink& results, const Logs& logs, const RunOptions& options) {
          return detail::run_script({described, batches, results, logs, options, is_stopping});
        });
  });
}

}  // namespace windrow::v1
