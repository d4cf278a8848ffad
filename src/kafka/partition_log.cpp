#include "kafka/partition_log.h"

#include <array>

#include "time/clock.h"

namespace windrow {
namespace {

/// Some messages off a queue, which are freed with it.
class TakenMessages {
 public:
  static constexpr size_t kMost = 256;

  explicit TakenMessages(rd_kafka_queue_t* queue)
      : size_(std::max<ssize_t>(rd_kafka_consume_batch_queue(queue, 0, items_.data(), kMost), 0)) {}
  ~TakenMessages() {
    for (rd_kafka_message_t* message : all()) rd_kafka_message_destroy(message);
  }
  TakenMessages(const TakenMessages&) = delete;
  TakenMessages& operator=(const TakenMessages&) = delete;

  std::span<rd_kafka_message_t* const> all() const { return {items_.data(), size_}; }

 private:
  std::array<rd_kafka_message_t*, kMost> items_;
  size_t size_;
};

std::string_view copy_bytes(Arena& arena, const void* bytes, size_t size) {
  return arena.copy({static_cast<const char*>(bytes), size});
}

/// `last` takes the place of any of its name.
std::span<const Record::Header> copy_headers(const rd_kafka_message_t& message, Record::Header last,
                                             Arena& arena) {
  rd_kafka_headers_t* headers = nullptr;
  const size_t count =
      rd_kafka_message_headers(&message, &headers) == kKafkaOk ? rd_kafka_header_cnt(headers) : 0;
  const auto copies = arena.allocate<Record::Header>(count + 1);
  size_t kept = 0;
  for (size_t i = 0; i < count; ++i) {
    const char* name = nullptr;
    const void* value = nullptr;
    size_t size = 0;
    rd_kafka_header_get_all(headers, i, &name, &value, &size);
    if (name != last.name) copies[kept++] = {arena.copy(name), copy_bytes(arena, value, size)};
  }
  copies[kept] = {arena.copy(last.name), arena.copy(last.value)};
  return copies.first(kept + 1);
}

class PartitionLog final : public RecordLog {
 public:
  PartitionLog(std::shared_ptr<KafkaConsumer> consumer, size_t index)
      : consumer_(std::move(consumer)),
        index_(index),
        partition_(consumer_->partitions()[index]),
        client_(consumer_->fetcher()),
        full_count_(client_.number_property("queued.min.messages")),
        full_bytes_(client_.number_property("queued.max.messages.kbytes") * 1000) {}

  ~PartitionLog() override { stop_fetching(); }

  std::string name() const override { return client_.cluster().name() + "/" + partition_.name(); }
  std::string identity() const override { return "kafka " + partition_.name(); }
  std::string_view number_noun() const override { return "offset"; }

  Range usual_range(bool is_new) override { return consumer_->usual_range(index_, is_new); }

  void start(Range range) override {
    position_ = range.first;
    end_ = range.end;
    if (has_ended()) return;
    const Range held = consumer_->held(index_, position_);
    if (position_ < held.first) {
      throw RunError("{}: offsets {} to {} have been removed, so their rows would be missed; {}",
                     name(), position_, held.first - 1, kCureForLostOffsets);
    }
    if (position_ > *held.end) {
      throw RunError("{}: it ends at offset {}, before {}, as if the topic was made anew; {}",
                     name(), *held.end, position_, kCureForLostOffsets);
    }
    start_fetching();
  }

  Records read(size_t bytes) override {
    Records records;
    if (!queue_) return records;
    consumer_->heartbeat().throw_failure();
    bool is_drained = false;
    size_t size = 0;
    while (size < bytes && !is_drained && !has_ended()) {
      const TakenMessages messages(queue_.get());
      is_drained = messages.all().size() < TakenMessages::kMost;
      for (const rd_kafka_message_t* message : messages.all()) {
        take(*message, records);
        size += message->len + message->key_len + 1;
      }
    }
    if (has_ended()) {
      stop_fetching();
    } else {
      keep_fetching(records.items.size(), size, is_drained);
    }
    return records;
  }

  uint64_t position() const override { return position_; }
  bool has_ended() const override { return end_ && position_ >= *end_; }

  std::optional<Moment> quiet_at() const override {
    const auto end = consumer_->heartbeat().end_of(index_);
    if (!end || end->offset > position_) return std::nullopt;
    return end->asked;
  }

  std::optional<uint64_t> backlog() const override {
    const auto end = consumer_->heartbeat().end_of(index_);
    if (!end) return std::nullopt;
    const uint64_t last = std::min(end->offset, end_.value_or(UINT64_MAX));
    return last - std::min<uint64_t>(last, position_);
  }

  void release(uint64_t /*needed*/, uint64_t done) override {
    consumer_->heartbeat().commit(index_, done);
  }

 private:
  static constexpr std::string_view kCureForLostOffsets =
      "start again with --kafka-start earliest, and a new --checkpoint folder if there is one";

  void start_fetching() {
    topic_ = client_.topic(partition_.topic);
    QueueHandle queue(rd_kafka_queue_new(client_.get()));
    rd_kafka_queue_cb_event_enable(
        queue.get(), [](rd_kafka_t*, void* bell) { static_cast<Doorbell*>(bell)->ring(); },
        &consumer_->doorbell());
    if (rd_kafka_consume_start_queue(topic_.get(), partition_.number,
                                     static_cast<int64_t>(position_), queue.get()) != 0) {
      throw RunError("{}: cannot start reading: {}", name(),
                     rd_kafka_err2str(rd_kafka_last_error()));
    }
    queue_ = std::move(queue);
  }

  void stop_fetching() {
    if (!queue_) return;
    rd_kafka_consume_stop(topic_.get(), partition_.number);
    rd_kafka_queue_cb_event_enable(queue_.get(), nullptr, nullptr);
    queue_.reset();
  }

  /// Once a queue is full, librdkafka before 2.2 sleeps for up to a second, however soon there is
  /// room. Any request wakes it, so one is sent, and not waited for, whenever half a queue is
  /// taken.
  void keep_fetching(size_t count, size_t bytes, bool is_drained) {
    taken_count_ += count;
    taken_bytes_ += bytes;
    const bool may_sleep = 2 * taken_count_ >= full_count_ || 2 * taken_bytes_ >= full_bytes_;
    if (may_sleep) {
      Offsets unused;
      ask_offsets(client_, {&partition_, 1}, RD_KAFKA_OFFSET_END, 0, unused);
    }
    if (may_sleep || is_drained) taken_count_ = taken_bytes_ = 0;
  }

  void take(const rd_kafka_message_t& message, Records& records) {
    if (has_ended()) return;
    if (message.err != kKafkaOk) {
      take_event(message);
      return;
    }
    const auto offset = static_cast<uint64_t>(message.offset);
    move_to(offset);
    if (has_ended()) return;
    ++position_;

    Record& record = records.items.emplace_back();
    record.number = offset;
    const int64_t ms = rd_kafka_message_timestamp(&message, nullptr);
    record.time = ms == -1 ? wall_clock() : clamp_to_time(WideNanos{ms} * kMillisecond);
    if (message.key != nullptr)
      record.key = copy_bytes(records.arena, message.key, message.key_len);
    record.value = copy_bytes(records.arena, message.payload, message.len);
    if (const std::optional<std::string>& topic_header = consumer_->options().topic_header) {
      record.headers = copy_headers(message, {*topic_header, partition_.topic}, records.arena);
    }
  }

  void take_event(const rd_kafka_message_t& event) {
    if (event.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      move_to(event.offset);  // past the ends of transactions, and what they aborted
    } else if (event.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
      throw RunError("offset {} has been removed, so rows would be missed; {}", event.offset,
                     kCureForLostOffsets);
    } else if (!is_passing(event.err) && event.err != RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC) {
      fail(rd_kafka_message_errstr(&event));
    }
  }

  void move_to(uint64_t offset) {
    position_ = std::clamp(offset, position_, end_.value_or(UINT64_MAX));
  }

  /// Whoever reads puts the name before it.
  [[noreturn]] void fail(std::string_view why) const {
    throw RunError("cannot read at offset {}: {}; check this user's rights and the brokers' logs",
                   position_, client_.shown(why));
  }

  std::shared_ptr<KafkaConsumer> consumer_;
  size_t index_;
  const Partition& partition_;
  KafkaClient& client_;
  TopicHandle topic_;
  QueueHandle queue_;  ///< Set while it fetches.

  uint64_t position_ = 0;
  std::optional<uint64_t> end_;

  size_t full_count_;
  size_t full_bytes_;
  // Since the queue was empty, or librdkafka was woken.
  size_t taken_count_ = 0;
  size_t taken_bytes_ = 0;
};

}  // namespace

std::unique_ptr<RecordLog> make_partition_log(std::shared_ptr<KafkaConsumer> consumer,
                                              size_t index) {
  return std::make_unique<PartitionLog>(std::move(consumer), index);
}

}  // namespace windrow
