#include "exec/operator.h"

namespace windrow {

Operator::Operator(OperatorContext context)
    : context_(std::move(context)),
      counters_(context_.log, 2 * context_.index),
      output_(*this, RowCounters(context_.log, 2 * context_.index + 1),
              2 * context_.options.threads) {}

bool Operator::work(Worker worker) {
  return output_.work(worker.index) || (!is_busy_ && !failure_ && take_input(worker)) ||
         work_on_own(worker);
}

bool Operator::take_next_packet(Worker worker) {
  if (inputs_.empty() || inputs_[0].queue.empty()) return false;
  std::deque<Packet>& queue = inputs_[0].queue;
  if (worker.keeps_to_own && queue.front().batch && queue.front().batch->worker != worker.index)
    return false;
  Packet packet = std::move(queue.front());
  queue.pop_front();
  const StreamPosition end = packet.end();
  counters_.set_round(packet.round);
  run_ordered([&] {
    take(packet);
    packet.batch.reset();  // Freeing it takes too long to do under the lock.
  });
  if (!failure_) progress_ = end;
  return true;
}

void Operator::run_ordered(const std::function<void()>& task) {
  is_busy_ = true;
  timed_as_serial([&] { attempt(task); });
  is_busy_ = false;
  counted_ = counters_.stats;
  for (OutputQueue::Task& one : given_) output_.push(std::move(one));
  given_.clear();
  if (new_failure_) fail(*std::exchange(new_failure_, std::nullopt));
}

bool Operator::attempt(const std::function<void()>& task) {
  try {
    at_place(node().place, task);
    return true;
  } catch (const Error&) {
    if (!new_failure_) new_failure_ = {counters_.position(), std::current_exception()};
    return false;
  }
}

void Operator::fail(Failure failure) {
  if (!failure_ || failure.position <= failure_->position) failure_ = std::move(failure);
}

bool Operator::try_tick() {
  if (is_busy_) return false;
  if (!failure_) run_ordered([&] { tick(); });
  return true;
}

Buffer<uint32_t> Operator::count_rows(Packet& packet) {
  Buffer<uint32_t> events;
  events.reserve(packet.rows);
  size_t row = packet.begin;
  const bool is_whole = attempt([&] {
    for (; row < packet.end_row(); ++row) {
      if (packet.batch->fates[row] == Fate::kEvent) {
        events.push_back(row);
      } else {
        counters_.set_step(packet.step_at(row));
        counters_.count_other(*packet.batch, row);
      }
    }
  });
  counters_.stats.used += events.size();
  if (!is_whole) {
    static_cast<RoundPart&>(packet) = packet.take_until(packet.step_at(row));
    packet.rows = row - packet.begin;
  }
  return events;
}

bool Operator::has_room(size_t input) const {
  constexpr size_t kMostWaiting = 2;
  return inputs_[input].queue.size() < kMostWaiting;
}

bool Operator::is_at_rest() const {
  return !is_busy_ && output_.is_empty() &&
         std::ranges::all_of(inputs_, [](const Input& input) { return input.queue.empty(); });
}

Instant Operator::watermark() const {
  Instant least = inputs_.empty() ? kBeforeTime : kAfterTime;
  for (const Input& input : inputs_) least = std::min(least, input.producer->watermark());
  return least;
}

std::vector<std::string> Operator::step_names() const {
  std::vector<std::string> names;
  const auto add = [&](const PlanNode& step) {
    if (std::ranges::count(names, step.name) == 0) names.push_back(step.name);
  };
  for (const Input& input : inputs_) {
    for (const NodeIndex index : input.nodes) {
      // The last nodes of the step before only finish its rows, so that step is not listed again.
      if (context_.plan.nodes[index].name != input.producer->node().name)
        add(context_.plan.nodes[index]);
    }
  }
  add(node());
  return names;
}

Stats Operator::stats() const {
  Stats all = counted_;
  all.results += output_.stats().results;
  all.bad_results += output_.stats().bad_results;
  return all;
}

void Operator::restore_stats(const Stats& stats) { counted_ = counters_.stats = stats; }

}  // namespace windrow
