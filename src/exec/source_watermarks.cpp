#include "exec/source_watermarks.h"

#include "time/clock.h"

namespace windrow {

std::vector<RowRange> SourceWatermarks::split(RowRange next) {
  std::vector<RowRange> ranges;
  if (inputs_.source_count() == 1 && !inputs_.watermark_of(0).idle_steps) {
    ranges.push_back(std::move(next));
    return ranges;
  }
  Instant of_rows = kAfterTime;
  if (next.partition != nullptr) {
    const InputWatermark& input = next.partition->watermark;
    const bool leads =
        input.may_lead(next.others_are_in_future) && !next.partition->rules.is_read_first;
    of_rows = leads ? input.value() : kBeforeTime;
  }
  if (!next.is_last())
    busy_watermark_ = std::max(busy_watermark_, std::min(of_rows, next.other_watermarks));

  for (size_t source = 0; source < inputs_.source_count(); ++source) {
    const WatermarkNode& rules = inputs_.watermark_of(source);
    if (rules.idle_steps) step_idle_partitions(source);
    if (next.partition != nullptr && inputs_.place_of(next.partition->index).source == source) {
      ranges.emplace_back(next).other_watermarks = least_watermark(source, next.partition);
      continue;
    }
    const Instant least = least_watermark(source, nullptr);
    ranges.push_back(
        {.other_watermarks =
             least == kAfterTime ? least : std::min(least, input_scheduler_.furthest_watermark()),
         // Processing time stands still while a lookup table is only partly read.
         .arrival = next.partition != nullptr && next.partition->rules.is_read_first ? kBeforeTime
                                                                                     : next.arrival,
         .pause_time = rules.has_pauses() ? next.pause_time : kBeforeTime,
         .greatest_trusted = least == kAfterTime ? greatest_time(source) : kBeforeTime});
  }
  return ranges;
}

Instant SourceWatermarks::least_watermark(size_t source, const InputPartition* but) const {
  Instant least = kAfterTime;
  for (size_t index = 0; index < input_scheduler_.partition_count(); ++index) {
    const InputPartition& partition = input_scheduler_.partition(index);
    if (&partition == but || partition.has_ended || inputs_.place_of(index).source != source)
      continue;
    const bool goes_along =
        !inputs_.watermark_of(source).idle_steps && Idleness::is_idle(partition);
    // A finder only keeps the stream from ending.
    least =
        std::min(least, partition.is_finder ? kAfterTime - 1
                                            : std::max(partition.watermark.value(),
                                                       goes_along ? busy_watermark_ : kBeforeTime));
  }
  return least;
}

Instant SourceWatermarks::greatest_time(size_t source) const {
  Instant greatest = kBeforeTime;
  for (size_t index = 0; index < input_scheduler_.partition_count(); ++index) {
    if (inputs_.place_of(index).source == source)
      greatest = std::max(greatest, input_scheduler_.partition(index).watermark.greatest_time());
  }
  return greatest;
}

void SourceWatermarks::step_idle_partitions(size_t source) {
  using std::chrono::nanoseconds;
  const WatermarkNode& rules = inputs_.watermark_of(source);
  const auto [increment, step, first_delay] = *rules.idle_steps;
  const Instant limit = shift(wall_clock(), -rules.delay.value_or(0));
  stepped_at_.resize(input_scheduler_.partition_count());
  std::vector<InputPartition*> partitions;
  Instant foremost = kBeforeTime;
  for (size_t index = 0; index < input_scheduler_.partition_count(); ++index) {
    if (inputs_.place_of(index).source != source) continue;
    foremost = std::max(
        foremost, partitions.emplace_back(&input_scheduler_.partition(index))->watermark.value());
  }
  for (InputPartition* partition : partitions) {
    Moment& stepped_at = stepped_at_[partition->index];
    if (partition->is_finder || !Idleness::is_idle(*partition) ||
        partition->quiet_until < stepped_at + nanoseconds(step))
      continue;
    stepped_at = partition->quiet_until;
    const Instant own = partition->watermark.value();
    if (foremost != kBeforeTime) {
      partition->watermark.move_to(
          std::min(shift(own == kBeforeTime ? foremost : own, increment), limit));
    } else if (first_delay &&
               partition->quiet_until - *partition->quiet_since >= nanoseconds(*first_delay)) {
      partition->watermark.move_to(limit);
    }
  }
}

}  // namespace windrow
