#include "exec/engine.h"

#include "time/clock.h"

namespace windrow {

Engine::Engine(const Job& job, Inputs& inputs, InputPartition& partition, Sink& results,
               const Logs& logs, const Notify& notify, const Traits& settings)
    : plan_(plan_of(job)),
      uses_wall_clock_(plan_.uses_wall_clock()),
      partition_(partition),
      source_(inputs),
      options_{.notify = notify},
      dataflow_(plan_, connectors_of_job(source_, results, logs), options_,
                partition.flow != Flow::kFile),
      identity_(plan_, dataflow_.operators(), {{Job::kSource, settings}}) {
  dataflow_.bind({});
}

void Engine::start() { dataflow_.start({}); }

void Engine::load(SavedBytes bytes, const Stats& stats, Engine* earlier) {
  std::string gate;
  SavedBytes partition;
  std::string shard;
  Loader loader(bytes);
  loader(gate, partition, shard);
  Loader{partition}(partition_.watermark);
  SavedRun saved{.operators = earlier != nullptr ? earlier->identified()
                                                 : loader.next<std::vector<SavedOperator>>(),
                 .format = bytes.format()};
  Loader::require(saved.operators.size() == 3);
  saved.operators[1].stats = stats;
  saved.operators[1].parts = {std::move(gate), std::move(shard)};
  saved.operators[2].stats.results = stats.results;
  const JobChanges changes = identity_.take_over(saved);
  if (changes.misfit) refuse_engine_state(*changes.misfit);
  if (!changes.to_allow.empty()) refuse_engine_state(changes.to_allow[0].what);
  dataflow_.restore_stats(saved);
  dataflow_.start(saved);
}

std::vector<SavedOperator> Engine::identified() {
  std::vector<SavedOperator> operators;
  for (const auto& one : dataflow_.operators()) operators.push_back({one->node().id});
  identity_.add_to(operators);
  return operators;
}

std::string Engine::save() {
  const SavedRun run{.operators = dataflow_.save()};
  const std::vector<std::string>& windows = run.find(Job::kWindows)->parts;
  return saved(windows[0], saved(partition_.watermark), windows[1], identified());
}

void refuse_engine_state(const Phrase& why) {
  throw UsageError("the saved state is another job's: {}; load it with the job that saved it", why);
}

void Engine::add(std::unique_ptr<Chunk> chunk) {
  const Stats so_far = stats();
  const auto batch = std::make_shared<Batch>();
  batch->chunk = std::move(chunk);
  batch->arrival = wall_clock();
  batch->first_line = so_far.read() + so_far.markers + 1;
  dataflow_.scans()[0]->prepare_read(*batch, 0);
  run({&partition_, batch, 0, batch->size(), kAfterTime, batch->arrival});
}

void Engine::advance(Instant watermark) {
  run({.other_watermarks = watermark,
       .arrival = uses_wall_clock_ ? wall_clock() : kBeforeTime,
       .greatest_trusted = partition_.watermark.greatest_time()});
}

void Engine::catch_up() {
  InputWatermark& input = partition_.watermark;
  const Instant before = input.value();
  input.catch_up();
  if (input.value() > before && input.may_lead(true)) advance(input.value());
}

void Engine::run(RowRange range) {
  const std::lock_guard lock(dataflow_.lock().mutex);
  // The caller's rows may lack a field throughout, so the end-of-input check is skipped.
  dataflow_.start_round({std::move(range)}, false);
  while (dataflow_.work({})) {
  }
  dataflow_.tick();
  dataflow_.throw_failure();
}

}  // namespace windrow
