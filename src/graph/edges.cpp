#include "graph/edges.h"

#include <utility>

namespace windrow {

bool TagCondition::passes(const Message& message) const {
  const auto has = [&](std::string_view tag) {
    return std::ranges::find(message.tags, tag) != message.tags.end();
  };
  if (has(kDropTag)) return false;
  if (how == Operator::kAnd) return std::ranges::all_of(tags, has);
  return tags.empty() || std::ranges::any_of(tags, has) == (how == Operator::kOr);
}

size_t scatter(Traffic traffic, std::span<Edge* const> edges) {
  size_t dropped = 0;
  std::vector<Edge*> taken;
  for (Message& message : traffic.messages) {
    taken.clear();
    std::ranges::copy_if(edges, std::back_inserter(taken),
                         [&](const Edge* edge) { return edge->condition.passes(message); });
    dropped += taken.empty() ? 1 : 0;
    message.tags.clear();
    for (size_t i = 1; i < taken.size(); ++i) taken[i]->traffic.messages.push_back(message);
    if (!taken.empty()) taken[0]->traffic.messages.push_back(std::move(message));
  }
  for (Edge* edge : edges) {
    edge->traffic.marks = traffic.marks;
    edge->traffic.pause_time = traffic.pause_time;
  }
  return dropped;
}

Traffic gather(std::span<Edge* const> edges) {
  const auto least = [&] {
    return (*std::ranges::min_element(edges, {}, &Edge::watermark))->watermark;
  };
  Traffic all{.pause_time = kAfterTime};
  std::vector<std::pair<Mark, Edge*>> marks;
  for (Edge* edge : edges) {
    Traffic own = std::exchange(edge->traffic, {});
    if (edge->watermark != kAfterTime) all.pause_time = std::min(all.pause_time, own.pause_time);
    if (all.messages.empty()) std::swap(all.messages, own.messages);
    std::ranges::move(own.messages, std::back_inserter(all.messages));
    for (const Mark& mark : own.marks) marks.emplace_back(mark, edge);
  }
  if (all.pause_time == kAfterTime) all.pause_time = kBeforeTime;
  if (!std::ranges::is_sorted(all.messages, {}, &Message::step)) {
    std::ranges::stable_sort(all.messages, {}, &Message::step);
  }
  if (edges.size() > 1)
    std::ranges::stable_sort(marks, {}, [](const auto& mark) { return mark.first.step; });

  Instant watermark = least();
  auto message = all.messages.begin();
  for (const auto& [mark, edge] : marks) {
    for (; message != all.messages.end() && message->step <= mark.step; ++message)
      message->watermark = watermark;
    edge->watermark = mark.watermark;
    if (least() > watermark) all.mark(mark.step, watermark = least());
  }
  for (; message != all.messages.end(); ++message) message->watermark = watermark;
  return all;
}

}  // namespace windrow
