#include "io/columnar/memory_input.h"

namespace windrow {
namespace {

/// The selected fields, which a reader shares with its chunks.
struct MemorySelection {
  Zone zone;
  std::vector<FieldPath> paths;
  std::vector<FieldPath> steps;
};

class MemoryChunk final : public Chunk {
 public:
  MemoryChunk(std::shared_ptr<const MemoryRows> rows, size_t first, size_t size,
              std::shared_ptr<const MemorySelection> selection)
      : rows_(std::move(rows)), first_(first), size_(size), selection_(std::move(selection)) {}

  Table decode(RowFaults& faults) override {
    Table table = read(first_, size_, faults);
    table.owners = {rows_};
    return table;
  }

  uint64_t line_count() const override { return size_; }
  uint64_t lines_before(size_t row) override { return row; }

  std::string record(size_t row) const override {
    RowFaults ignored;
    return row_as_json(read(first_ + row, 1, ignored), selection_->paths, 0);
  }

 private:
  Table read(size_t first, size_t count, RowFaults& faults) const {
    const auto fill = [&](size_t column, std::span<Value> cells, CellMaker& maker) {
      rows_->read(selection_->steps[column], first, cells, maker);
    };
    return make_table(count, selection_->paths, selection_->zone, fill, faults);
  }

  std::shared_ptr<const MemoryRows> rows_;
  size_t first_;
  size_t size_;
  std::shared_ptr<const MemorySelection> selection_;
};

class MemoryReader final : public Reader {
 public:
  MemoryReader(Flow flow, std::shared_ptr<const DataType> type, RowSupply supply, std::string name,
               const Zone& zone)
      : flow_(flow), type_(std::move(type)), supply_(std::move(supply)), name_(std::move(name)) {
    selection_->zone = zone;
    if (type_) fields_ = fields_in(*type_);
  }

  std::string format_name() const override { return "Arrow"; }
  std::string_view line_noun() const override { return "row"; }
  const std::vector<FieldPath>& fields() override { return fields_; }

  /// Rows that are pushed later may have values where the first have the type null.
  std::optional<Type> type_of(const FieldPath& path) override {
    const std::optional<Type> type = type_ ? type_at(*type_, path) : std::nullopt;
    return flow_ == Flow::kStream && type == Type::null() ? std::nullopt : type;
  }

  void select(const std::vector<FieldPath>& paths) override {
    if (type_) selection_->steps = steps_in(*type_, paths);
    selection_->paths = paths;
  }

  std::unique_ptr<Chunk> read(ReadTimeout /*timeout*/) override {
    constexpr size_t kChunkRows = 8192;  // Small enough for a core's own cache.
    while (!rows_) {
      std::shared_ptr<const MemoryRows> next = has_ended_ ? nullptr : supply_();
      has_ended_ = !next && flow_ == Flow::kPipe;
      if (!next) return nullptr;
      if (next->size() > 0) begin(std::move(next));
    }
    const size_t size = std::min(kChunkRows, rows_->size() - next_row_);
    auto chunk = std::make_unique<MemoryChunk>(rows_, next_row_, size, selection_);
    next_row_ += size;
    if (next_row_ == rows_->size()) rows_.reset();
    return chunk;
  }

  bool has_ended() const override { return has_ended_; }

 private:
  std::vector<FieldPath> steps_in(const DataType& type, const std::vector<FieldPath>& paths) const {
    std::vector<FieldPath> steps;
    for (const FieldPath& path : paths) steps.push_back(steps_to(type, path, name_));
    return steps;
  }

  void begin(std::shared_ptr<const MemoryRows> rows) {
    if (rows->type() != type_) {
      selection_->steps = steps_in(*rows->type(), selection_->paths);
      type_ = rows->type();
    }
    rows_ = std::move(rows);
    next_row_ = 0;
  }

  Flow flow_;
  std::shared_ptr<const DataType> type_;
  RowSupply supply_;
  std::string name_;
  std::vector<FieldPath> fields_;
  std::shared_ptr<MemorySelection> selection_ = std::make_shared<MemorySelection>();

  std::shared_ptr<const MemoryRows> rows_;
  size_t next_row_ = 0;
  bool has_ended_ = false;
};

class MemoryInput final : public Input {
 public:
  MemoryInput(Flow flow, std::shared_ptr<const DataType> type, RowSupply supply, std::string name)
      : flow_(flow), type_(std::move(type)), supply_(std::move(supply)), name_(std::move(name)) {}

  std::string name() const override { return name_; }
  Flow flow() const override { return flow_; }
  std::string identity() const override { return name(); }
  std::string start(const InputStart& /*start*/) override { return {}; }
  std::optional<std::string> position(const Reader& /*reader*/) const override {
    return std::nullopt;
  }

  std::unique_ptr<Reader> open(const Opening& opening) override {
    return std::make_unique<MemoryReader>(flow_, type_, supply_, name_, opening.options.zone);
  }

 private:
  Flow flow_;
  std::shared_ptr<const DataType> type_;
  RowSupply supply_;
  std::string name_;
};

}  // namespace

std::shared_ptr<Input> make_memory_input(Flow flow, std::shared_ptr<const DataType> type,
                                         RowSupply supply, std::string name) {
  return std::make_shared<MemoryInput>(flow, std::move(type), std::move(supply), std::move(name));
}

}  // namespace windrow
