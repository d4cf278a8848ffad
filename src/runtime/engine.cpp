#include "runtime/engine.h"

#include "time/clock.h"

namespace windrow {

Engine::Engine(const Plan& plan, Lane& lane, const Outputs& outputs, const Notify& notify,
               Stats& stats)
    : plan_(plan),
      lane_(lane),
      stats_(stats),
      sequencer_(plan, outputs, notify, stats),
      rejects_(plan.job, outputs, notify, lane.flow != Flow::kFile, lane.name),
      shard_(plan, 0, 1, at_most_once_a_minute(notify)) {}

void Engine::add(const std::shared_ptr<Batch>& batch, size_t begin, size_t rows, const Take& take) {
  run({&lane_, batch, begin, rows, kAfterTime, batch->arrival}, take);
}

void Engine::advance(Instant watermark, const Take& take) {
  run({.other_watermarks = watermark,
       .arrival = plan_.uses_wall_clock() ? wall_clock() : kBeforeTime,
       .greatest_trusted = lane_.watermark.greatest_time()},
      take);
}

void Engine::pause(Instant time, const Take& take) { run({.pause_time = time}, take); }

void Engine::catch_up(const Take& take) {
  InputWatermark& input = lane_.watermark;
  const Instant before = input.value();
  input.catch_up();
  if (input.value() > before && input.may_lead(true)) advance(input.value(), take);
}

void Engine::run(const Portion& portion, const Take& take) {
  Turn turn;
  sequencer_.sequence(portion, turn);
  if (turn.lead_in) work(*turn.lead_in, take);
  if (turn.rows > 0) work(turn, take);
}

void Engine::work(Turn& turn, const Take& take) {
  constexpr size_t kResultsPerBlock = 4096;
  turn.deal(1, plan_.rows.arguments(), [](size_t) { return nullptr; });
  rejects_.expect(std::move(turn.bad_rows));
  for (bool is_done = false; !is_done;) {
    const ResultMerger::Block block = shard_.work(turn, kResultsPerBlock);
    is_done = block.ends_turn;
    if (block.results->heads.empty()) continue;
    std::vector<const ResultHead*> heads;
    const auto [table, bad] = plan_.results.present(
        {{{block.results, 0, block.results->heads.size()}}, block.coverage}, {}, &heads);
    stats_.results += table.rows;
    take(table, heads);
    for (const BadResult& result : bad) rejects_.add(result);
    stats_.bad_results += bad.size();
  }
  rejects_.end_turn();
  rejects_.flush();
}

void Engine::tick() {
  sequencer_.tick();
  rejects_.tick();
}

std::string Engine::save() {
  return saved(sequencer_.save(), saved(lane_.watermark), shard_.save());
}

void Engine::load(SavedBytes bytes) {
  Loader loader(bytes);
  sequencer_.load(loader.next<SavedBytes>());
  Loader{loader.next<SavedBytes>()}(lane_.watermark);
  const auto shard = loader.next<SavedBytes>();
  shard_.load({&shard, 1});
}

}  // namespace windrow
