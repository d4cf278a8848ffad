#include "connector/typed_source.h"

#include <algorithm>
#include <utility>

namespace windrow {
namespace {

/// The first rows of a chunk, which came before the row that settled a column's style.
struct UnsettledRows {
  size_t column;
  size_t rows;
  Converter converter;
};

class TypedChunk final : public ChunkWrapper {
 public:
  TypedChunk(Readers::Placed raw, std::shared_ptr<const Selection> selection,
             std::vector<UnsettledRows> unsettled)
      : ChunkWrapper(std::move(raw.chunk)),
        end_(std::move(raw.end)),
        selection_(std::move(selection)),
        unsettled_(std::move(unsettled)) {}

  Table decode(RowFaults& faults) override {
    RowFaults raw_faults;
    Table table = inner_->decode(raw_faults);
    pass_on(std::move(raw_faults), faults);
    selection_->watch->observe(*inner_, table.rows);
    rows_ = table.rows;
    std::vector<Column> cells = std::exchange(table.columns, {});
    const auto& wanted = selection_->columns;
    for (auto column = wanted.begin(); column != wanted.end(); ++column) {
      const bool is_used_again =
          std::ranges::count(column + 1, wanted.end(), column->path, &Selection::Wanted::path) > 0;
      table.columns.push_back(is_used_again ? Column(cells[column->path])
                                            : std::move(cells[column->path]));
      convert(table.columns.back(), table.columns.size() - 1, faults);
    }
    return table;
  }

  std::optional<std::string> position_after(size_t rows) const override {
    return end_ && rows == rows_ ? end_ : inner_->position_after(rows);
  }

 private:
  void convert(Column& cells, size_t column, RowFaults& faults) const {
    const Converter& converter = selection_->columns[column].converter;
    const auto head = std::ranges::find(unsettled_, column, &UnsettledRows::column);
    if (head == unsettled_.end()) return converter.convert(cells, column, faults);
    Column first_cells(cells.begin(), cells.begin() + static_cast<ptrdiff_t>(head->rows));
    head->converter.convert(first_cells, column, faults);
    std::fill_n(cells.begin(), head->rows, Value::null());
    converter.convert(cells, column, faults);
    std::ranges::copy(first_cells, cells.begin());
  }

  /// A reader numbers its columns by path, and a path may have several uses.
  void pass_on(RowFaults raw_faults, RowFaults& faults) const {
    const auto& wanted = selection_->columns;
    for (RowFault& fault : raw_faults) {
      for (size_t column = 0; fault.column && column < wanted.size(); ++column) {
        if (wanted[column].path == fault.column)
          faults.push_back({fault.row, fault.message, column});
      }
      if (!fault.column) faults.push_back(std::move(fault));
    }
  }

  std::optional<std::string> end_;
  size_t rows_ = 0;
  std::shared_ptr<const Selection> selection_;
  std::vector<UnsettledRows> unsettled_;
};

class TypedSource final : public Source {
 public:
  TypedSource(Readers& readers, size_t index, std::shared_ptr<const Selection> selection)
      : readers_(readers), index_(index), selection_(std::move(selection)) {
    is_open(Patience{0});
  }

  std::unique_ptr<Chunk> read(Patience patience) override {
    if (!is_open(patience)) return nullptr;
    Readers::Placed raw;
    if (opened_->held.empty()) {
      raw = opened_->read(patience);
    } else {
      raw = std::move(opened_->held.front());
      opened_->held.pop_front();
    }
    if (!raw.chunk) return nullptr;
    if (opened_->reader->doubts_points() && !selection_->doubts_points) doubt_points();
    std::vector<UnsettledRows> unsettled = settle_styles(*raw.chunk);
    return std::make_unique<TypedChunk>(std::move(raw), selection_, std::move(unsettled));
  }

  bool has_ended() const override {
    return opened_ && opened_->held.empty() && opened_->reader->has_ended();
  }
  uint64_t first_line() const override { return opened_ ? opened_->reader->first_line() : 1; }
  std::string_view line_noun() const override {
    return opened_ ? opened_->reader->line_noun() : "line";
  }

  std::optional<Moment> quiet_at() const override {
    return opened_ ? opened_->reader->quiet_at() : now();
  }
  std::optional<uint64_t> backlog() const override {
    return opened_ ? opened_->reader->backlog() : std::nullopt;
  }
  Patience poll_interval() const override {
    return opened_ ? opened_->reader->poll_interval() : Patience{0};
  }
  bool drain() override { return opened_ && (opened_->reader->drain() || !opened_->held.empty()); }

 private:
  bool is_open(Patience patience) {
    if (!opened_ && readers_.can_open(index_, patience)) {
      opened_ = readers_.take(index_);
      opened_->reader->select(selection_->paths);
    }
    return opened_ != nullptr;
  }

  /// Chunks are converted in any order, so deferred styles are settled here, where they are read.
  std::vector<UnsettledRows> settle_styles(Chunk& chunk) {
    if (std::ranges::none_of(selection_->columns, &Selection::Wanted::is_deferred)) return {};
    RowFaults ignored;
    const Table table = chunk.decode(ignored);
    auto own = std::make_shared<Selection>(*selection_);
    std::vector<UnsettledRows> unsettled;
    for (size_t column = 0; column < own->columns.size(); ++column) {
      Selection::Wanted& wanted = own->columns[column];
      if (!wanted.is_deferred) continue;
      auto settled = own->deferred_styles->settle(column, table.columns[wanted.path]);
      if (!settled) continue;
      if (has_own_doubts_) settled->converter.doubt_marks();
      unsettled.push_back({column, settled->first_row,
                           std::exchange(wanted.converter, std::move(settled->converter))});
      wanted.is_deferred = false;
    }
    selection_ = std::move(own);
    return unsettled;
  }

  /// This file may come from another locale than those that settled the columns' styles.
  void doubt_points() {
    auto own = std::make_shared<Selection>(*selection_);
    for (Selection::Wanted& column : own->columns) column.converter.doubt_marks();
    own->doubts_points = has_own_doubts_ = true;
    selection_ = std::move(own);
  }

  Readers& readers_;
  size_t index_;
  std::shared_ptr<const Selection> selection_;
  std::shared_ptr<Readers::Opened> opened_;
  bool has_own_doubts_ = false;
};

}  // namespace

std::unique_ptr<Source> make_typed_source(Readers& readers, size_t index,
                                          std::shared_ptr<const Selection> selection) {
  return std::make_unique<TypedSource>(readers, index, std::move(selection));
}

}  // namespace windrow
