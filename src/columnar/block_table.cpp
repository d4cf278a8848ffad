#include "columnar/block_table.h"

#include <algorithm>

#include "table/saved_value.h"

namespace windrow {
namespace {

void save_cell(const Value& cell, Saver& saver) {
  saver(cell.kind() == Kind::kList);
  if (cell.kind() != Kind::kList) return save_value(cell, saver);
  saver(cell.as_list().size());
  for (const Value& item : cell.as_list()) save_cell(item, saver);
}

Value load_cell(Loader& loader, Arena& arena) {
  if (!loader.next<bool>()) return load_value(loader);
  const std::span<Value> items = arena.allocate<Value>(loader.next_count());
  for (Value& item : items) item = load_cell(loader, arena);
  return Value::of_list(items);
}

}  // namespace

Table BlockTable::Block::cells() const {
  Table table{.rows = rows};
  for (const ColumnBlock& column : columns) {
    Column& values = table.columns.emplace_back(rows);
    for (size_t row = 0; row < rows; ++row) values[row] = column.at(row);
  }
  return table;
}

Value BlockTable::at(size_t row, size_t column) const {
  const auto first_row = [](const auto& block) { return block->first_row; };
  const Block& block = **(std::ranges::upper_bound(blocks, row, {}, first_row) - 1);
  return block.columns[column].at(row - block.first_row);
}

void BlockSink::set_roles(const std::vector<Role>& roles) {
  table_.profiles.resize(roles.size());
  for (size_t column = 0; column < roles.size(); ++column) {
    if (roles[column] != Role::kStart && roles[column] != Role::kEnd) continue;
    table_.profiles[column].observe(Value::of_time(0));
  }
}

void BlockSink::expect(const std::vector<ColumnProfile>& profiles) {
  table_.profiles.resize(profiles.size());
  for (size_t column = 0; column < profiles.size(); ++column)
    table_.profiles[column].merge(profiles[column]);
}

void BlockSink::begin(const Schema& schema) {
  table_.names = schema.names;
  table_.profiles.resize(schema.names.size());
}

Sink::Write BlockSink::encode(const Table& table) {
  if (table.rows == 0) return [] {};
  auto block = std::make_shared<BlockTable::Block>();
  block->rows = table.rows;
  block->columns.reserve(table.columns.size());
  for (const Column& cells : table.columns)
    block->columns.emplace_back(std::span(cells).first(table.rows));
  return [this, block] {
    for (size_t column = 0; column < block->columns.size(); ++column) {
      table_.profiles[column].merge(block->columns[column].profile());
    }
    block->first_row = table_.rows;
    table_.blocks.push_back(block);
    table_.rows += block->rows;
  };
}

BlockTable BlockSink::take() {
  return {table_.zone, table_.names, table_.profiles, std::exchange(table_.blocks, {}),
          std::exchange(table_.rows, 0)};
}

void BlockSink::save(Saver& saver) const {
  saver(table_.names, table_.profiles, table_.rows);
  for (size_t column = 0; column < table_.names.size(); ++column) {
    for (const auto& block : table_.blocks) {
      for (size_t row = 0; row < block->rows; ++row)
        save_cell(block->columns[column].at(row), saver);
    }
  }
}

void BlockSink::load(Loader& loader) {
  loader(table_.names, table_.profiles);
  Loader::require(table_.names.size() == table_.profiles.size());
  Table table{.rows = loader.next_count()};
  table.columns.assign(table_.names.size(), Column(table.rows, Value::null()));
  for (Column& cells : table.columns) {
    for (Value& cell : cells) cell = load_cell(loader, table.arena);
  }
  encode(table)();
}

}  // namespace windrow
