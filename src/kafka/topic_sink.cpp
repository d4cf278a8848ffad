#include "kafka/topic_sink.h"

#include "format/writer.h"
#include "table/value_text.h"

namespace windrow {

/// A table's records, with only their keys so far.
struct TopicSink::Keys {
  std::vector<OutgoingRecord> records;
  Arena arena;
};

class TopicSink::Lines final : public ByteSink {
 public:
  explicit Lines(TopicSink& sink) : sink_(sink) {}

  void write(std::string_view lines) override { sink_.send_lines(lines); }
  void commit() override {}

 private:
  TopicSink& sink_;
};

TopicSink::TopicSink(std::shared_ptr<KafkaProducer> producer, std::string topic, TimeStyle times)
    : producer_(std::move(producer)),
      topic_(std::move(topic)),
      times_(std::move(times)),
      json_(make_json_writer(std::make_unique<Lines>(*this),
                             {.format = Format::kJsonLines, .times = times_})) {
  producer_->add_topic(topic_);
}

void TopicSink::set_roles(const std::vector<Role>& roles) {
  key_columns_.clear();
  for (size_t column = 0; column < roles.size(); ++column) {
    if (roles[column] == Role::kKey) key_columns_.push_back(column);
  }
}

void TopicSink::begin(const std::vector<std::string>& column_names) { json_->begin(column_names); }

Sink::Write TopicSink::encode(const Table& table) {
  return [this, keys = std::make_shared<Keys>(keys_of(table)), write = json_->encode(table)] {
    unsent_ = keys->records;
    write();
  };
}

TopicSink::Keys TopicSink::keys_of(const Table& table) const {
  Keys keys{.records = std::vector<OutgoingRecord>(table.rows)};
  if (key_columns_.empty()) return keys;
  TimeWriter times(times_);
  std::string text;
  std::vector<Value> parts;
  for (size_t row = 0; row < table.rows; ++row) {
    parts.clear();
    for (const size_t column : key_columns_) parts.push_back(table.columns[column][row]);
    const Value key = parts.size() == 1 ? parts.front() : Value::of_list(parts);
    if (key.is_null()) continue;
    text.clear();
    append_text(text, key, times);
    keys.records[row].key = keys.arena.copy(text);
  }
  return keys;
}

void TopicSink::send_lines(std::string_view lines) {
  for (OutgoingRecord& record : unsent_) {
    record.value = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(record.value.size() + 1);
  }
  producer_->send(topic_, unsent_);
}

}  // namespace windrow
