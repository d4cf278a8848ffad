#pragma once

#include "base/doorbell.h"
#include "kafka/address.h"
#include "kafka/source.h"
#include "kafka/topic_sink.h"
#include "options/arguments.h"

namespace windrow {

/// `--kafka-start` and `--kafka-stop`.
KafkaSourceOptions kafka_positions_from(const Arguments& arguments);

/// The `kafka://` inputs and outputs of a job.
class KafkaFlags {
 public:
  /// Connects to nothing. Throws a UsageError if the addresses and the options do not fit together.
  KafkaFlags(const Arguments& arguments, const std::function<bool()>& is_stopping);

  std::vector<std::unique_ptr<RecordLog>> open_input(const std::string& url, Doorbell& doorbell);
  std::unique_ptr<TopicSink> open_output(const std::string& url, const WriteOptions& writing);

  bool inputs_end() const { return source_.stop.has_value(); }
  /// For the producers of all attempts at the job. It is null without checkpoints.
  TransactionTimeout* transaction_timeout() { return timeout_ ? &*timeout_ : nullptr; }

 private:
  std::optional<TransactionTimeout> timeout_;
  std::string results_path_;
  KafkaSourceOptions source_;  ///< But for the topics.
  // By brokers.
  std::map<std::string, std::shared_ptr<KafkaCluster>> clusters_;
  std::map<std::string, std::weak_ptr<KafkaProducer>> producers_;  ///< Each run has its own.
};

}  // namespace windrow
