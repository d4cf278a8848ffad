#include "cli/kafka_flags.h"

#include <algorithm>
#include <fstream>
#include <set>

#include "base/text.h"
#include "cli/console.h"
#include "cli/settings.h"
#include "io/connector/log_input.h"
#include "storage/descriptor.h"

namespace windrow {
namespace {

KafkaProperties kafka_properties_from(const Arguments& arguments) {
  KafkaProperties properties;
  if (const auto path = arguments.text(opt::kKafkaConfig)) {
    std::ifstream file(*path);
    std::string text;
    std::getline(file, text, '\0');
    if (!file.is_open() || file.bad()) {
      // The path is not shown, in case a property was typed there.
      throw UsageError("--kafka-config: cannot read the file: {}; name a file of NAME=VALUE lines",
                       last_error());
    }
    properties.add_lines(text, printable(*path));
  }
  for (const std::string& text : arguments.all(opt::kKafkaOption)) {
    properties.add_assignment(text, opt::kKafkaOption);
  }
  return properties;
}

/// Parses `text`, which is none of the option's `words`, as a time or a list of offsets.
KafkaPosition time_or_offsets(const Arguments& arguments, Option option, const std::string& text,
                              std::string_view words) {
  if (text.find('=') != std::string::npos) {
    return {.kind = KafkaPosition::Kind::kOffsets, .offsets = parse_kafka_offsets(text, option)};
  }
  if (std::ranges::none_of(text, is_digit)) {
    throw UsageError("{}: {} is no position; give {}, a time, or offsets like orders:0=120", option,
                     quote(text), words);
  }
  return {KafkaPosition::Kind::kTime, parse_instant(text, option, {}, zone_from(arguments))};
}

void check_listed_topics(const KafkaPosition& position, Option option,
                         const std::vector<std::string>& topics) {
  for (const auto& [partition, offset] : position.offsets) {
    if (std::ranges::find(topics, partition.first) != topics.end()) continue;
    throw UsageError("{}: no input is the topic {}; {}", option, quote(partition.first),
                     suggest(partition.first, topics, "topics"));
  }
}

std::vector<KafkaAddress> kafka_inputs_of(const Arguments& arguments) {
  std::vector<KafkaAddress> inputs;
  for (const std::string& input : arguments.inputs) {
    if (is_kafka_address(input)) inputs.push_back(parse_kafka_address(input));
  }
  for (const Option option : {opt::kKafkaStart, opt::kKafkaStop}) {
    if (inputs.empty() && arguments.has(option)) {
      throw UsageError("{} is for a kafka:// input, and there is none; leave it out", option);
    }
  }
  return inputs;
}

std::vector<KafkaAddress> kafka_outputs_of(const Arguments& arguments) {
  for (const Option option : {opt::kStats, opt::kPlot, opt::kCheckpoint}) {
    if (is_kafka_address(arguments.text(option).value_or(""))) {
      throw UsageError("{} cannot go to Kafka; give a path", option);
    }
  }
  if (is_kafka_address(output_path(arguments))) {
    if (arguments.has(opt::kRollSize) || arguments.has(opt::kRollEvery)) {
      throw UsageError(
          "--roll-size and --roll-every are for files, and not for topics; leave them out");
    }
    if (arguments.has(opt::kCompress)) {
      throw UsageError("--compress is for files; give --kafka-option compression.type=zstd");
    }
    const std::string format = ascii_lower(arguments.text(opt::kFormat).value_or("json"));
    if (!format.starts_with("json") && format != "avro") {
      throw UsageError(
          "--format: records for Kafka can only be JSON objects or Avro; leave it out");
    }
  }
  std::vector<KafkaAddress> outputs;
  for (const Option option : {opt::kOutput, opt::kLate, opt::kRejects}) {
    const std::string url = arguments.text(option).value_or("");
    if (!is_kafka_address(url)) continue;
    if (outputs.emplace_back(parse_kafka_address(url)).topics.size() > 1) {
      throw UsageError("{} writes to one topic; name only that", option);
    }
  }
  return outputs;
}

void refuse_repeated_topics(const std::vector<KafkaAddress>& addresses) {
  std::set<std::string> seen;
  for (const KafkaAddress& address : addresses) {
    for (const std::string& topic : address.topics) {
      const std::string url = fmt::format("kafka://{}/{}", address.brokers, topic);
      if (seen.insert(url).second) continue;
      throw UsageError("{} is named twice; give each input and output its own topic", url);
    }
  }
}

}  // namespace

KafkaSourceOptions kafka_positions_from(const Arguments& arguments) {
  using enum KafkaPosition::Kind;
  KafkaSourceOptions options;
  const std::string start = *arguments.text_or_default(opt::kKafkaStart);
  if (start == "latest") {
    options.start = {.kind = kLatest};
  } else if (start == "committed" || start == "committed-or-latest") {
    options.start = {.kind = start == "committed" ? kEarliest : kLatest, .prefers_committed = true};
  } else if (start != "earliest") {
    options.start = time_or_offsets(arguments, opt::kKafkaStart, start,
                                    "earliest, latest, committed, committed-or-latest");
  }
  const std::string stop = *arguments.text_or_default(opt::kKafkaStop);
  if (stop == "latest") {
    options.stop = {.kind = kLatest};
  } else if (stop != "never") {
    options.stop = time_or_offsets(arguments, opt::kKafkaStop, stop, "never, latest");
  }
  return options;
}

KafkaFlags::KafkaFlags(const Arguments& arguments, const std::function<bool()>& is_stopping)
    : shared_(std::make_shared<Shared>()) {
  shared_->is_stopping = is_stopping;
  if (arguments.has(opt::kCheckpoint))
    shared_->timeout.emplace(checkpoint_interval_from(arguments).count());
  read(arguments);
}

KafkaFlags::KafkaFlags(const Arguments& arguments, const KafkaFlags& run) : shared_(run.shared_) {
  read(arguments);
}

void KafkaFlags::read(const Arguments& arguments) {
  results_path_ = arguments.text(opt::kOutput).value_or("");
  source_ = kafka_positions_from(arguments);
  source_.has_checkpoints = shared_->timeout.has_value();
  std::vector<KafkaAddress> addresses = kafka_inputs_of(arguments);
  std::vector<std::string> input_topics;
  for (const KafkaAddress& input : addresses) {
    input_topics.insert(input_topics.end(), input.topics.begin(), input.topics.end());
  }
  check_listed_topics(source_.start, opt::kKafkaStart, input_topics);
  if (source_.stop) check_listed_topics(*source_.stop, opt::kKafkaStop, input_topics);

  const std::vector<KafkaAddress> outputs = kafka_outputs_of(arguments);
  for (const KafkaAddress& output : outputs) {
    if (shared_->timeout && output.brokers != outputs.front().brokers) {
      throw UsageError(
          "--checkpoint commits all Kafka outputs in one transaction; give them the same brokers");
    }
    addresses.push_back(output);
  }
  refuse_repeated_topics(addresses);

  for (const Option option :
       {opt::kKafkaOption, opt::kKafkaConfig, opt::kSchemaRegistry, opt::kSchemaRegistryCa}) {
    if (addresses.empty() && arguments.has(option)) {
      throw UsageError("{} is for a kafka:// input or output, and there is none; leave it out",
                       option);
    }
  }
  const KafkaProperties properties = kafka_properties_from(arguments);
  schemas_.emplace(arguments, SchemaRegistry::Options{.properties = properties,
                                                      .notify = tell,
                                                      .is_stopping = shared_->is_stopping});
  for (const KafkaAddress& address : addresses) {
    clusters_[address.brokers] = std::make_shared<KafkaCluster>(
        KafkaCluster::Options{address.brokers, properties, tell, shared_->is_stopping});
  }
}

InputList KafkaFlags::open_input(const std::string& url, Notifier& notifier) {
  const KafkaAddress address = parse_kafka_address(url);
  KafkaSourceOptions options = source_;
  options.topics = address.topics;
  const std::shared_ptr<RecordFormat> format = schemas_->input_format(address.topics);
  InputList inputs;
  for (auto& log : open_kafka_logs(clusters_.at(address.brokers), std::move(options), notifier))
    inputs.push_back(make_log_input(std::move(log), PlainValues::kAreBad, format));
  return inputs;
}

std::shared_ptr<KafkaProducer> KafkaFlags::producer_for(
    const std::shared_ptr<KafkaCluster>& cluster) {
  std::weak_ptr<KafkaProducer>& known =
      shared_->producers[{cluster->options().brokers, cluster->options().properties.all()}];
  std::shared_ptr<KafkaProducer> producer = known.lock();
  if (producer) return producer;
  producer =
      std::make_shared<KafkaProducer>(cluster, shared_->timeout ? &*shared_->timeout : nullptr);
  known = producer;
  return producer;
}

std::unique_ptr<TopicSink> KafkaFlags::open_output(const std::string& url,
                                                   const WriteOptions& writing) {
  const KafkaAddress address = parse_kafka_address(url);
  const bool is_results = url == results_path_;
  return std::make_unique<TopicSink>(
      producer_for(clusters_.at(address.brokers)), address.topics.front(), writing,
      is_results ? TopicSink::Content::kResults : TopicSink::Content::kReports,
      is_results ? schemas_->output_header(address.topics.front()) : nullptr);
}

}  // namespace windrow
