#include "graph/message_rows.h"

#include <utility>

#include "connector/log_input.h"
#include "graph/json_row.h"
#include "time/wall_clock.h"

namespace windrow {

class MessageRows::Log final : public RecordLog {
 public:
  explicit Log(std::string name) : name_(std::move(name)) {}

  std::string name() const override { return name_; }
  std::string identity() const override { return name_; }
  std::string_view number_noun() const override { return "message"; }
  Range usual_range(bool /*is_new*/) override { return {}; }
  void start(Range /*range*/) override {}

  Records read(size_t /*bytes*/) override { return std::exchange(waiting, {}); }
  uint64_t position() const override { return 0; }
  bool has_ended() const override { return false; }
  std::optional<Moment> quiet_at() const override { return std::nullopt; }
  std::optional<uint64_t> backlog() const override { return std::nullopt; }

  Records waiting;

 private:
  std::string name_;
};

MessageRows::MessageRows(const std::string& name, ReadOptions options)
    : log_(std::make_shared<Log>(name)),
      inputs_({make_log_input(log_, PlainValues::kAreRows)}, std::move(options)) {}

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
