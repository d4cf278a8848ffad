#include "exec/input_partition.h"

#include "time/clock.h"

namespace windrow {

InputPartition::Reading InputPartition::read(InputSet& inputs, ReadTimeout timeout, bool drains) {
  Reading reading{std::make_shared<Batch>(), now(), true};
  Batch& batch = *reading.batch;
  keep_error(batch, [&] {
    if (drains && flow == Flow::kFile) return;
    if (!source) {
      source = inputs.open(index);
      reading.line_noun = std::string(source->line_noun());
    }
    batch.source_first_line = source->first_line();
    if (drains && !source->drain()) return;
    batch.chunk = source->read(timeout);
    batch.source_first_line = source->first_line();
    reading.backlog = source->backlog();
    if (!batch.chunk) {
      reading.quiet_at = source->quiet_at();
      reading.poll_interval = source->poll_interval();
    }
    reading.has_ended = source->has_ended();
  });
  batch.arrival = wall_clock();
  batch.read_at = now();
  if (reading.has_ended) source.reset();
  if (!batch.chunk && !batch.error) reading.batch = nullptr;
  return reading;
}

InputPartition::Pending* InputPartition::note(const Reading& reading) {
  is_being_read = false;
  is_read = reading.has_ended;
  looked_at = reading.began;
  found_nothing = !reading.batch;
  backlog = reading.backlog;
  poll_interval = reading.poll_interval;
  if (reading.line_noun) line_noun = *reading.line_noun;
  if (!reading.quiet_at) {
    quiet_since.reset();
  } else {
    quiet_since = quiet_since.value_or(*reading.quiet_at);
    quiet_until = *reading.quiet_at;
  }
  return reading.batch ? &pending.emplace_back(Pending{reading.batch}) : nullptr;
}

void InputPartition::advance(size_t rows) {
  Batch& batch = *pending.front().batch;
  const bool is_whole = batch.chunk && !batch.error;
  if (next_row == 0) {
    const auto own = is_whole ? batch.chunk->first_line() : std::nullopt;
    batch.first_line = own.value_or(next_line.value_or(batch.source_first_line));
    if (is_whole) next_line = batch.first_line + batch.chunk->line_count();
  }
  next_row += rows;
  place.rows += rows;
  if (keeps_place && is_whole) {
    if (auto position = batch.chunk->position_after(next_row))
      place = {std::move(*position), next_line};
  }
  if (next_row == batch.size()) {
    pending.pop_front();
    next_row = 0;
  }
}

std::string place_of(const InputPartition& partition, uint64_t line) {
  return fmt::format("{}, {} {}", partition.name, partition.line_noun, line);
}

void throw_if_unread(const RowRange& range) {
  if (!range.batch || !range.batch->error) return;
  try {
    std::rethrow_exception(range.batch->error);
  } catch (const Restart&) {
    throw;
  } catch (const RunError& error) {
    if (range.batch->first_line == 0) throw;  // The error from opening already names the input.
    if (range.partition->flow == Flow::kStream)
      throw RunError(At{range.partition->name}, "{}", error.message());
    throw RunError(At{place_of(*range.partition, range.batch->first_line)}, "{}", error.message());
  }
}

}  // namespace windrow
