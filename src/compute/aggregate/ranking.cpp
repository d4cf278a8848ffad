#include "compute/aggregate/ranking.h"

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <queue>
#include <string>

#include "table/number_text.h"
#include "table/value_text.h"

namespace windrow {
namespace {

/// The first eight bytes of the value's text, as an integer that sorts the same way.
uint64_t text_start(const ValueKey& key) {
  const auto start_of = [](std::string_view text) {
    const std::string_view head = text.substr(0, 8);
    return __builtin_bswap64(load_up_to_8(head.data(), head.size()));
  };
  if (const std::optional<uint64_t> word = key.short_text_word()) return __builtin_bswap64(*word);
  const Value value = key.value();
  char room[kNumberRoom];
  switch (value.kind()) {
    case Kind::kInt: return start_of({room, write_int(room, value.as_int())});
    case Kind::kFloat: return start_of({room, write_float(room, value.as_float())});
    case Kind::kText: return start_of(value.as_text());
    default: return start_of(to_text(value));
  }
}

/// Orders values by text, and then by kind, which separates the number 1 from the text `1`.
bool spelled_before(const Value& a, const Value& b) {
  const bool are_text = a.kind() == Kind::kText && b.kind() == Kind::kText;
  const auto order = are_text ? a.as_text() <=> b.as_text() : to_text(a) <=> to_text(b);
  return order != 0 ? order < 0 : a.kind() < b.kind();
}

/// Each of `a` and `b` has `times` and a `text_start`. Those settle nearly every comparison.
bool outranks_by(const auto& a, const auto& b, const auto& key_of) {
  if (a.times != b.times) return a.times > b.times;
  if (a.text_start != b.text_start) return a.text_start < b.text_start;
  return spelled_before(key_of(a).value(), key_of(b).value());
}

}  // namespace

Value scan_for_top(const ValueCounts& counts, size_t count, Arena& arena) {
  struct Candidate {
    int64_t times;
    uint64_t text_start;
    const ValueKey* key;
  };
  if (counts.size() == 0) return Value::null();
  boost::container::small_vector<Candidate, 128> all(counts.size(), boost::container::default_init);
  Candidate* next = all.data();
  counts.for_each([&](const ValueKey& key, int64_t times) { *next++ = {times, 0, &key}; });
  const std::span<Value> list = arena.allocate<Value>(std::min(count, counts.size()));
  // Only the values that are frequent enough to be listed need their text.
  std::partial_sort(all.data(), all.data() + list.size(), next,
                    [](const Candidate& a, const Candidate& b) { return a.times > b.times; });
  next = std::remove_if(all.data() + list.size(), next,
                        [least = all[list.size() - 1].times](const Candidate& candidate) {
                          return candidate.times < least;
                        });
  for (Candidate& one : std::span(all.data(), next)) one.text_start = text_start(*one.key);
  std::partial_sort(all.data(), all.data() + list.size(), next, [](const auto& a, const auto& b) {
    return outranks_by(a, b, [](const Candidate& one) -> const ValueKey& { return *one.key; });
  });
  for (size_t i = 0; i < list.size(); ++i) list[i] = all[i].key->value().copied_to(arena);
  return Value::of_list(list);
}

bool Leaders::Leader::operator<(const Leader& other) const {
  return outranks_by(*this, other, [](const Leader& one) -> const ValueKey& { return one.key; });
}

void Leaders::offer(const ValueKey& key, int64_t times) {
  const bool is_full = heap_.size() == count_;
  if (is_full && times < heap_.front().times) return;
  Leader leader{times, text_start(key), key};
  if (is_full) {
    if (!(leader < heap_.front())) return;
    std::pop_heap(heap_.begin(), heap_.end());
    heap_.pop_back();
  }
  heap_.push_back(std::move(leader));
  std::push_heap(heap_.begin(), heap_.end());
}

Value Leaders::take(Arena& arena) {
  if (heap_.empty()) return Value::null();
  std::sort_heap(heap_.begin(), heap_.end());
  const std::span<Value> list = arena.allocate<Value>(heap_.size());
  for (size_t i = 0; i < list.size(); ++i) list[i] = heap_[i].key.value().copied_to(arena);
  return Value::of_list(list);
}

void Ranking::add(const ValueKey& key, int64_t times) {
  const auto [found, is_new] = ids_.try_emplace(key);
  if (is_new) found->second = admit(key);
  const size_t place = entries_[found->second].place;
  Node node = heap_[place];
  node.times += times;
  if (node.times == 0) {
    ids_.erase(found);
    free_ids_.push_back(node.id);
    node = heap_.back();
    heap_.pop_back();
    if (place == heap_.size()) return;
  }
  sift(place, node);
}

Value Ranking::top(size_t count, Arena& arena) const {
  if (heap_.empty()) return Value::null();
  const auto ranks_lower = [&](size_t a, size_t b) { return outranks(heap_[b], heap_[a]); };
  std::priority_queue<size_t, boost::container::small_vector<size_t, 32>, decltype(ranks_lower)>
      candidates(ranks_lower);
  candidates.push(0);
  const std::span<Value> list = arena.allocate<Value>(std::min(count, heap_.size()));
  for (Value& item : list) {
    const size_t place = candidates.top();
    candidates.pop();
    item = entries_[heap_[place].id].key.value().copied_to(arena);
    for (const size_t child : {2 * place + 1, 2 * place + 2}) {
      if (child < heap_.size()) candidates.push(child);
    }
  }
  return Value::of_list(list);
}

Ranking::Id Ranking::admit(const ValueKey& key) {
  Entry entry{key, heap_.size()};
  auto id = static_cast<Id>(entries_.size());
  if (free_ids_.empty()) {
    entries_.push_back(std::move(entry));
  } else {
    id = free_ids_.back();
    free_ids_.pop_back();
    entries_[id] = std::move(entry);
  }
  heap_.push_back({0, text_start(key), id});
  return id;
}

bool Ranking::outranks(const Node& a, const Node& b) const {
  return outranks_by(a, b,
                     [&](const Node& one) -> const ValueKey& { return entries_[one.id].key; });
}

/// Puts `node` at `place`, and sifts it up or down to restore the heap.
void Ranking::sift(size_t place, Node node) {
  for (; place > 0 && outranks(node, heap_[(place - 1) / 2]); place = (place - 1) / 2) {
    put(place, heap_[(place - 1) / 2]);
  }
  for (size_t child = 2 * place + 1; child < heap_.size(); child = 2 * place + 1) {
    if (child + 1 < heap_.size() && outranks(heap_[child + 1], heap_[child])) ++child;
    if (!outranks(heap_[child], node)) break;
    put(std::exchange(place, child), heap_[child]);
  }
  put(place, node);
}

void Ranking::put(size_t place, const Node& node) {
  heap_[place] = node;
  entries_[node.id].place = place;
}

}  // namespace windrow
