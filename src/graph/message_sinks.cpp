#include "graph/message_sinks.h"

#include "base/utf8.h"
#include "graph/json_row.h"
#include "time/time_parser.h"

namespace windrow {
namespace {

/// Writes messages as a table with fixed columns.
class TableSink : public MessageSink {
 public:
  TableSink(std::shared_ptr<Sink> sink, std::vector<std::string> columns)
      : columns_(std::move(columns)), sink_(std::move(sink)) {}

  void begin(SavedBytes /*saved*/) override { sink_->begin(columns_); }

  void write(std::span<const Message> messages) override {
    Table table{.rows = messages.size()};
    table.columns.resize(columns_.size(), Column(messages.size(), Value::null()));
    for (size_t row = 0; row < messages.size(); ++row) fill(table, row, messages[row]);
    sink_->encode(table)();
  }

  void tick() override { sink_->tick(); }
  void commit() override { sink_->commit(); }

 protected:
  virtual void fill(Table& table, size_t row, const Message& message) = 0;

  std::vector<std::string> columns_;

 private:
  std::shared_ptr<Sink> sink_;
};

class LineSink final : public TableSink {
 public:
  LineSink(std::shared_ptr<Sink> sink, std::string first_line,
           std::function<std::string(const Message&)> line_of)
      : TableSink(std::move(sink), {std::move(first_line)}), line_of_(std::move(line_of)) {}

 private:
  void fill(Table& table, size_t row, const Message& message) override {
    table.columns[0][row] = Value::of_text(table.arena.copy(line_of_(message)));
  }

  std::function<std::string(const Message&)> line_of_;
};

class ReplaySink final : public TableSink {
 public:
  explicit ReplaySink(std::shared_ptr<Sink> sink)
      : TableSink(std::move(sink), {"event_time", "keys", "value"}) {}

  std::optional<std::string> why_bad(const Message& message) const override {
    if (is_valid_utf8(message.value) && std::ranges::all_of(message.keys, is_valid_utf8)) return {};
    return fmt::format(
        "the message {} is not UTF-8, so JSON cannot hold it; write it with a file sink of lines",
        quote(message.value));
  }

 private:
  void fill(Table& table, size_t row, const Message& message) override {
    const std::span<Value> keys = table.arena.allocate<Value>(message.keys.size());
    std::ranges::transform(message.keys, keys.begin(), Value::of_text);
    table.columns[0][row] = Value::of_int(floor_div(message.time, kMillisecond));
    table.columns[1][row] = Value::of_list(keys);
    table.columns[2][row] = Value::of_text(message.value);
  }
};

class RowSink final : public TableSink {
 public:
  RowSink(std::shared_ptr<Sink> sink, const WriteOptions& writing, size_t max_nesting,
          Account& account)
      : TableSink(std::move(sink), {}),
        format_(writing.format),
        restores_times_(needs_real_times(writing)),
        json_(max_nesting),
        account_(account) {}

  void begin(SavedBytes saved) override {
    if (!saved.empty()) Loader{saved}(columns_, time_columns_);
    if (!columns_.empty()) TableSink::begin({});
  }
  std::string save() const override { return saved(columns_, time_columns_); }

  void write(std::span<const Message> messages) override {
    if (columns_.empty()) learn_columns(messages.front().value);
    TableSink::write(messages);
  }

  void tick() override {
    if (!columns_.empty()) TableSink::tick();
  }
  void commit() override {
    if (columns_.empty()) begin_unused();
    TableSink::commit();
  }

 private:
  /// With no message there are no columns. Only text can say that.
  void begin_unused() {
    if (format_ != Format::kCsv && format_ != Format::kTsv) columns_ = {"value"};
    TableSink::begin({});
  }

  std::optional<Instant> time_in(const Value& cell) {
    constexpr size_t kDateSize = 10;
    Instant time = 0;
    const bool is_time = cell.kind() == Kind::kText && cell.as_text().find('T') == kDateSize &&
                         parser_.parse(cell.as_text(), time);
    return is_time ? std::optional(time) : std::nullopt;
  }

  void learn_columns(std::string_view value) {
    Arena arena;
    for (const auto& [name, cell] : json_.members_of(value, arena)) {
      if (restores_times_ && time_in(cell)) time_columns_.push_back(columns_.size());
      columns_.emplace_back(name);
    }
    if (columns_.empty()) columns_ = {"value"};
    TableSink::begin({});
  }

  void fill(Table& table, size_t row, const Message& message) override {
    for (const auto& [name, cell] : json_.members_of(message.value, table.arena)) {
      const size_t column = std::ranges::find(columns_, name) - columns_.begin();
      if (column < columns_.size()) {
        table.columns[column][row] = cell;
      } else {
        account_.lost_field(name);
      }
    }
    for (const size_t column : time_columns_) {
      if (const auto time = time_in(table.columns[column][row]))
        table.columns[column][row] = Value::of_time(*time);
    }
  }

  Format format_;
  bool restores_times_;
  JsonRows json_;
  Account& account_;
  std::vector<size_t> time_columns_;
  const TimeSpelling spelling_;
  const Zone zone_;
  TimeParser parser_{spelling_, zone_};
};

class Blackhole final : public MessageSink {
  void write(std::span<const Message> /*messages*/) override {}
};

}  // namespace

std::unique_ptr<MessageSink> make_line_sink(std::shared_ptr<Sink> lines, std::string first_line,
                                            std::function<std::string(const Message&)> line_of) {
  return std::make_unique<LineSink>(std::move(lines), std::move(first_line), std::move(line_of));
}

std::unique_ptr<MessageSink> make_replay_sink(std::shared_ptr<Sink> json_lines) {
  return std::make_unique<ReplaySink>(std::move(json_lines));
}

std::unique_ptr<MessageSink> make_row_sink(std::shared_ptr<Sink> table, const WriteOptions& writing,
                                           size_t max_nesting, Account& account) {
  return std::make_unique<RowSink>(std::move(table), writing, max_nesting, account);
}

std::unique_ptr<MessageSink> make_blackhole() { return std::make_unique<Blackhole>(); }

}  // namespace windrow
