#include "connector/typed_source.h"

#include <algorithm>
#include <utility>

namespace windrow {
namespace {

class TypedChunk final : public Chunk {
 public:
  TypedChunk(std::unique_ptr<Chunk> raw, std::shared_ptr<const Selection> selection)
      : raw_(std::move(raw)), selection_(std::move(selection)) {}

  Table decode(RowFaults& faults) override {
    RowFaults raw_faults;
    Table table = raw_->decode(raw_faults);
    pass_on(std::move(raw_faults), faults);
    selection_->watch->observe(*raw_, table.rows);
    std::vector<Column> cells = std::exchange(table.columns, {});
    const auto& wanted = selection_->columns;
    for (auto column = wanted.begin(); column != wanted.end(); ++column) {
      const bool is_used_again =
          std::ranges::count(column + 1, wanted.end(), column->path, &Selection::Wanted::path) > 0;
      table.columns.push_back(is_used_again ? Column(cells[column->path])
                                            : std::move(cells[column->path]));
      column->converter.convert(table.columns.back(), table.columns.size() - 1, faults);
    }
    return table;
  }

  uint64_t line_count() const override { return raw_->line_count(); }
  uint64_t lines_before(size_t row) override { return raw_->lines_before(row); }
  std::string record(size_t row) const override { return raw_->record(row); }

 private:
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

  std::unique_ptr<Chunk> raw_;
  std::shared_ptr<const Selection> selection_;
};

class TypedSource final : public Source {
 public:
  TypedSource(std::shared_ptr<Readers::Opened> opened, std::shared_ptr<const Selection> selection)
      : opened_(std::move(opened)), selection_(std::move(selection)) {
    opened_->reader->select(selection_->paths);
    if (opened_->reader->doubts_points() && !selection_->doubts_points) {
      // This file may come from another locale than those that settled the columns' styles.
      auto own = std::make_shared<Selection>(*selection_);
      for (Selection::Wanted& column : own->columns) column.converter.doubt_marks();
      selection_ = std::move(own);
    }
  }

  std::unique_ptr<Chunk> read(Patience patience) override {
    std::unique_ptr<Chunk> raw;
    if (opened_->held.empty()) {
      raw = opened_->reader->read(patience);
    } else {
      raw = std::move(opened_->held.front());
      opened_->held.pop_front();
    }
    return raw ? std::make_unique<TypedChunk>(std::move(raw), selection_) : nullptr;
  }

  bool has_ended() const override { return opened_->held.empty() && opened_->reader->has_ended(); }
  uint64_t first_line() const override { return opened_->reader->first_line(); }
  std::string_view line_noun() const override { return opened_->reader->line_noun(); }

 private:
  std::shared_ptr<Readers::Opened> opened_;
  std::shared_ptr<const Selection> selection_;
};

}  // namespace

std::unique_ptr<Source> make_typed_source(std::shared_ptr<Readers::Opened> opened,
                                          std::shared_ptr<const Selection> selection) {
  return std::make_unique<TypedSource>(std::move(opened), std::move(selection));
}

}  // namespace windrow
