#include "graph/message_rows.h"

#include <utility>

#include "connector/handed_records.h"
#include "connector/log_input.h"
#include "graph/json_row.h"
#include "time/clock.h"

namespace windrow {
namespace {

/// `--max-record-size` bounds what sources read, and not what vertices make of it.
ReadOptions of_any_size(ReadOptions options) {
  options.max_record_bytes = SIZE_MAX;
  return options;
}

}  // namespace

MessageRows::MessageRows(const std::string& name, ReadOptions options)
    : log_(std::make_shared<HandedRecords>(name)),
      inputs_({make_log_input(log_, PlainValues::kAreRows)}, of_any_size(std::move(options))) {}

void MessageRows::add(std::span<const Message> messages, uint64_t first_number) {
  Records& records = log_->waiting;
  records.items.reserve(messages.size());
  for (const Message& message : messages) {
    Record& record = records.items.emplace_back(
        Record{first_number++, message.time, {}, records.arena.copy(message.value)});
    if (const auto key = JsonRows::join(message.keys)) record.key = records.arena.copy(*key);
  }
}

std::shared_ptr<Batch> MessageRows::take() {
  if (!source_) source_ = inputs_.open(0);
  auto batch = std::make_shared<Batch>();
  batch->chunk = source_->read(Patience{0});
  batch->arrival = wall_clock();
  return batch;
}

}  // namespace windrow
