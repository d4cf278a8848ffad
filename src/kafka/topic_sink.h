#pragma once

#include "kafka/producer.h"
#include "table/sink.h"
#include "time/time_writer.h"

namespace windrow {

/// Writes each row as a record whose value is a JSON object.
class TopicSink final : public Sink {
 public:
  /// Adds the topic to `producer`.
  TopicSink(std::shared_ptr<KafkaProducer> producer, std::string topic, TimeStyle times);

  /// The key columns make a record's key: the text of one, or a JSON array of several.
  void set_roles(const std::vector<Role>& roles);

  KafkaProducer& producer() const { return *producer_; }

  void begin(const std::vector<std::string>& column_names) override;
  Write encode(const Table& table) override;
  void tick() override { producer_->poll(); }
  void commit() override { producer_->flush(); }

 private:
  struct Keys;
  class Lines;

  Keys keys_of(const Table& table) const;
  void send_lines(std::string_view lines);

  std::shared_ptr<KafkaProducer> producer_;
  std::string topic_;
  TimeStyle times_;
  std::vector<size_t> key_columns_;
  std::unique_ptr<Sink> json_;        ///< Writes JSON Lines to `send_lines`.
  std::span<OutgoingRecord> unsent_;  ///< Those of the write under way, which await their values.
};

}  // namespace windrow
