#include "kafka/producer.h"

#include <random>

#include "base/saved.h"
#include "kafka/sender.h"

namespace windrow {
namespace {

/// While there are no results, the marker is committed again this often, lest it expire.
constexpr std::chrono::minutes kMarkerRenewal{10};

std::string random_run_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

std::optional<Marker> read_marker(const std::shared_ptr<KafkaCluster>& cluster,
                                  const std::string& group, const Partition& place) {
  KafkaClient reader(cluster, {.fixed = group_properties(group)});
  count_partitions(reader, place.topic);  // which connects it sooner than the group would
  const PartitionList committed = find_committed(reader, {&place, 1});
  const rd_kafka_topic_partition_t& found = committed[place];
  if (found.offset < 0) return std::nullopt;
  const std::string_view run(static_cast<const char*>(found.metadata), found.metadata_size);
  return Marker{static_cast<uint64_t>(found.offset), std::string(run)};
}

}  // namespace

KafkaProducer::KafkaProducer(std::shared_ptr<KafkaCluster> cluster,
                             std::optional<Nanos> checkpoint_every)
    : cluster_(std::move(cluster)),
      checkpoint_every_(checkpoint_every),
      run_(random_run_name()),
      sender_(std::make_unique<KafkaSender>(cluster_, std::nullopt)) {}

KafkaProducer::~KafkaProducer() = default;

void KafkaProducer::add_topic(const std::string& topic) {
  const std::lock_guard lock(mutex_);
  sender_->open_topic(topic);
  topics_.push_back(topic);
}

void KafkaProducer::send(const std::string& topic, std::span<const OutgoingRecord> records) {
  const std::lock_guard lock(mutex_);
  has_sent_ = has_sent_ || !records.empty();
  sender_->send(topic, records);
}

void KafkaProducer::poll() {
  const std::lock_guard lock(mutex_);
  sender_->poll();
}

void KafkaProducer::flush() {
  const std::lock_guard lock(mutex_);
  sender_->flush();
}

bool KafkaProducer::has_published(CheckpointId id, SavedBytes saved) {
  const std::lock_guard lock(mutex_);
  const Prepared prepared = load(saved);
  return take_over(id).has_published(id.number, prepared);
}

void KafkaProducer::check(CheckpointId id, SavedBytes saved) {
  const std::lock_guard lock(mutex_);
  const Prepared prepared = load(saved);
  take_over(id).check(id.number, prepared);
}

void KafkaProducer::resume(CheckpointId id, SavedBytes saved) {
  const std::lock_guard lock(mutex_);
  take_over(id);
  marker_ = load(saved).after(id.number);
  commit_marker();
}

std::string KafkaProducer::prepare() {
  const std::lock_guard lock(mutex_);
  sender_->flush();
  return saved(Prepared{topics_.front(), marker_, has_sent_ ? run_ : ""});
}

void KafkaProducer::publish(CheckpointId id) {
  const std::lock_guard lock(mutex_);
  if (has_sent_) marker_ = {id.number, run_};
  if (has_sent_ || now() - marker_committed_ > kMarkerRenewal) commit_marker();
}

Prepared KafkaProducer::load(SavedBytes saved) const {
  Prepared prepared{.topic = topics_.front()};
  if (!saved.empty()) {
    Loader loader(saved);
    loader(prepared);
  }
  if (prepared.topic != topics_.front()) {
    throw RunError(
        "{}/{}: the checkpoint is of a run that wrote to the topic {}; name that, or start again "
        "with a new --checkpoint folder",
        cluster_->name(), topics_.front(), prepared.topic);
  }
  return prepared;
}

const FoundMarker& KafkaProducer::take_over(CheckpointId id) {
  if (found_) return *found_;
  const std::string name = fmt::format("windrow-{:016x}", id.lineage);
  sender_ = std::make_unique<KafkaSender>(
      cluster_, KafkaSender::Transactions{name, checkpoint_every_.value()});
  for (const std::string& topic : topics_) sender_->open_topic(topic);
  found_ = {cluster_->name() + "/" + topics_.front(), name,
            read_marker(cluster_, name, {topics_.front(), 0})};
  return *found_;
}

void KafkaProducer::commit_marker() {
  sender_->commit(marker_, {topics_.front(), 0});
  marker_committed_ = now();
  has_sent_ = false;
}

}  // namespace windrow
