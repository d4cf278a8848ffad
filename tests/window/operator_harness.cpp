#include "window/operator_harness.h"

#include <algorithm>
#include <cmath>

#include "compute/aggregate/holistic.h"
#include "compute/window/pausable_operator.h"

namespace windrow::testing {
namespace {

/// The needs after kTime have no column of their own.
size_t column_for(RequiredType required) {
  return static_cast<size_t>(required > RequiredType::kTime ? RequiredType::kAny : required);
}

std::string exactly(const Value& value) {
  if (value.kind() == Kind::kList) {
    std::string text = "[";
    for (const Value& item : value.as_list()) text += exactly(item) + " ";
    return text + "]";
  }
  return std::to_string(static_cast<int>(value.kind())) + ":" +
         (value.is_view() ? std::string(value.as_text()) : std::to_string(value.as_int()));
}

std::string line_of(const Results& results, size_t i) {
  const ResultHead& head = results.heads[i];
  std::string line =
      fmt::format("{} {} {} {}", head.step, head.window.start, head.window.end, head.key.bytes());
  if (!results.panes.empty()) {
    const Pane& pane = results.panes[i];
    line += fmt::format(" pane {} {} {} {} {} {} {}", pane.window.start, pane.window.end,
                        pane.index, static_cast<int>(pane.timing), pane.is_last, pane.is_partial,
                        pane.is_retraction);
  }
  for (const Column& column : results.values) line += " " + exactly(column[i]);
  return line;
}

}  // namespace

AggregateList every_aggregate() {
  AggregateList all;
  for (const AggregateFunction& function : aggregate_functions()) {
    // These need the processors of series.h around the operator.
    if (function.series != SeriesKind::kNone) continue;
    AggregateCall call{std::string(function.usage)};
    for (const RequiredType required : function.arguments)
      call.columns.push_back(column_for(required));
    call.parameter = function.parameter == AggregateFunction::Parameter::kRank ? 0.75 : 3;
    call.bounds = {Value::of_int(0), Value::of_float(2.5)};
    all.push_back(function.make(call));
  }
  all.push_back(make_collect_rows(
      {"rows", {column_for(RequiredType::kAny), column_for(RequiredType::kTime)}}));
  return all;
}

RandomStream::RandomStream(const Windowing& windowing, StreamShape shape, uint64_t seed)
    : windowing_(windowing), random_(seed), columns_(column_for(RequiredType::kTime) + 1) {
  Column key_column;
  Instant now = -10 * kSecond;
  Instant watermark = kBeforeTime;
  Instant clock = 0;
  for (size_t row = 0; row <= shape.rows; ++row) {
    if (row % shape.rows_a_tick == 0) now += kSecond * (below(25) == 0 ? 15 : below(2));
    const Instant time = now - kSecond * static_cast<Nanos>(below(below(4) == 0 ? 10 : 3));
    const Nanos gap =
        windowing.rules().gap_from_rows ? kSecond * (1 + below(6)) : windowing.length();
    const Admission admission = windowing.admit(time, gap, watermark);
    is_event_.push_back(row < shape.rows && admission <= Admission::kPartlyLate);
    times_.push_back(time);
    gaps_.push_back(gap);
    watermarks_.push_back(watermark);
    watermark = std::max(watermark, time - 3 * kSecond);
    clocks_.push_back(clock += kSecond * static_cast<Nanos>(below(2)));

    // Null, short and long keys.
    const uint64_t key = below(shape.keys);
    const std::string name = std::string(key % 3 * 7, 'k') + std::to_string(key);
    key_column.push_back(key == 0 ? Value::null() : Value::of_text(arena_.copy(name)));
    for (size_t required = 0; required < columns_.size(); ++required) {
      columns_[required].push_back(random_value(static_cast<RequiredType>(required), shape.values));
    }
  }
  watermarks_.push_back(kAfterTime);
  const Value* key_values = key_column.data();
  keys_ = make_keys({&key_values, 1}, rows(), arena_);
}

Value RandomStream::random_value(RequiredType required, uint64_t variety) {
  if (below(8) == 0) return Value::null();
  const auto pick = static_cast<int64_t>(below(variety)) - 2;
  if (required == RequiredType::kVerbatim) return Value::of_text(arena_.copy(std::to_string(pick)));
  const bool is_any = required == RequiredType::kAny;
  if (required == RequiredType::kBool || (is_any && below(10) == 0))
    return Value::of_bool(pick % 2 == 0);
  if (required == RequiredType::kTime || (is_any && below(10) == 0)) return Value::of_time(pick);
  if (required != RequiredType::kNumber && below(3) == 0) {
    const auto text = arena_.copy(std::string(pick % 2 == 0 ? 0 : 20, 'v') + std::to_string(pick));
    return is_any && below(4) == 0 ? Value::of_json(text) : Value::of_text(text);
  }
  if (below(3) == 0) return Value::of_int(pick);
  // Of unlike sizes, so that the order of additions shows.
  return Value::of_float(
      std::ldexp(static_cast<double>(pick) / 7, static_cast<int>(below(3)) * 30));
}

template <class Operator>
std::vector<Results> RandomStream::feed(Operator& windows, HashRange own, size_t begin,
                                        size_t end) const {
  std::vector<uint32_t> events;
  Instant greatest = kBeforeTime;
  for (size_t row = 0; row < end; ++row) {
    if (!is_event_[row]) continue;
    greatest = std::max(greatest, times_[row]);
    if (row >= begin && own.contains(keys_.hashes[row])) events.push_back(row - begin);
  }
  const auto by_event = [&](const auto& by_row) {
    std::decay_t<decltype(by_row)> picked;
    for (const uint32_t row : events) picked.push_back(by_row[begin + row]);
    return picked;
  };
  std::vector<Column> cells;
  std::vector<const Value*> columns;
  for (const Column& column : columns_)
    columns.push_back(cells.emplace_back(by_event(column)).data());
  const auto times = by_event(times_);
  const auto keys = by_event(keys_.keys);
  const auto hashes = by_event(keys_.hashes);
  const auto gaps = by_event(gaps_);
  const Coverage coverage{.start = times_[0]};
  const auto& trigger = windowing_.rules().trigger;
  windows.push(
      {.rows = end - begin,
       .events = events,
       .values = {columns, times.data(), begin, events.data()},
       .keys = keys.data(),
       .hashes = hashes.data(),
       .gaps = gaps.data(),
       .watermarks = &watermarks_[begin],
       .clocks = trigger && trigger->has(Trigger::Kind::kAfter) ? &clocks_[begin] : nullptr,
       .greatest_time = greatest,
       .coverage = &coverage});
  std::vector<Results> blocks;
  for (bool is_done = false; !is_done;) is_done = windows.take(blocks.emplace_back(), SIZE_MAX);
  return blocks;
}

template std::vector<Results> RandomStream::feed(PausableOperator&, HashRange, size_t,
                                                 size_t) const;

Shards::Shards(const Windowing& windowing, Aggregates aggregates, size_t count,
               const std::vector<std::string>& parts, RecordStore* store) {
  std::vector<SavedBytes> views;
  for (const std::string& part : parts) views.push_back(just_saved(part));
  for (size_t i = 0; i < count; ++i) {
    operators_.push_back(windowing.make_operator(aggregates));
    if (!parts.empty()) operators_.back()->load(views, HashRange::of_shard(i, count), store);
  }
}

std::vector<std::string> Shards::turn(const RandomStream& stream, size_t begin, size_t end) {
  std::vector<Results> blocks;
  std::vector<std::pair<ResultHead, std::string>> merged;
  for (size_t i = 0; i < operators_.size(); ++i) {
    const HashRange own = HashRange::of_shard(i, operators_.size());
    const auto earlier = static_cast<ptrdiff_t>(merged.size());
    for (Results& block : stream.feed(*operators_[i], own, begin, end)) {
      for (size_t at = 0; at < block.heads.size(); ++at) {
        merged.emplace_back(block.heads[at], line_of(block, at));
      }
      blocks.push_back(std::move(block));  // The heads point into it.
    }
    // Not a sort, which would hide an operator's results being out of order.
    std::inplace_merge(merged.begin(), merged.begin() + earlier, merged.end(),
                       [](const auto& a, const auto& b) { return a.first < b.first; });
  }
  std::vector<std::string> lines;
  for (auto& [head, line] : merged) lines.push_back(std::move(line));
  return lines;
}

std::vector<std::string> Shards::save(RecordStore* store) {
  std::vector<std::string> parts;
  for (const auto& windows : operators_) parts.push_back(windows->save(store));
  return parts;
}

size_t Shards::key_count() const {
  size_t count = 0;
  for (const auto& windows : operators_) count += windows->key_count();
  return count;
}

size_t Shards::open_windows() const {
  size_t count = 0;
  for (const auto& windows : operators_) count += windows->open_windows();
  return count;
}

}  // namespace windrow::testing
