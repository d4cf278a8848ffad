#include "io/columnar/block_table.h"

#include <algorithm>

#include "io/columnar/plain_type.h"
#include "table/saved_cell.h"
#include "table/saved_value.h"

namespace windrow {
namespace {

bool is_instant(const Type& type) { return type.is(TypeId::kTimestamp) && type.unit == 0; }

/// Returns `plain`, filled in from `bound` wherever no value has been seen.
Type completed(const Type& plain, const Type& bound) {
  if (bound.is(TypeId::kList) && (plain.is(TypeId::kList) || plain.is(TypeId::kNull)))
    return Type::list(
        completed(plain.children.empty() ? plain : plain.children[0], bound.children[0]));
  if (!plain.is(TypeId::kNull) || bound.is(TypeId::kMixed)) return plain;
  return is_instant(bound) ? Type::instant() : bound;
}

}  // namespace

bool is_open(const Type& type) {
  return is_instant(type) || type.is(TypeId::kMixed) || type.is(TypeId::kNull) ||
         type.is(TypeId::kNumber) || (type.is(TypeId::kList) && is_open(type.children[0]));
}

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

Type BlockTable::type_of(size_t column) const {
  const Type& bound = schema.types[column];
  return seen[column].fits && !is_open(bound) ? bound : completed(seen[column].plain_type, bound);
}

void BlockSink::expect(const std::vector<Expected>& columns) {
  for (size_t column = 0; column < columns.size(); ++column) {
    const auto& [type, is_plain] = columns[column];
    if (is_plain) {
      widen(table_.seen[column].plain_type, type);
      table_.schema.types[column] = Type::mixed();
      block_types_[column].reset();
    } else {
      block_types_[column] = table_.schema.types[column] = type;
      table_.seen[column].fits = true;
    }
  }
}

void BlockSink::change_columns(bool has_same_names) {
  if (table_.rows == 0) return table_.seen.clear();
  if (has_same_names) return;
  throw UsageError(
      "the saved state holds results with other columns than this job's; load it with the job that "
      "saved it, take those results, and save it again");
}

void BlockSink::begin(const Schema& schema) {
  table_.schema = schema;
  table_.seen.resize(schema.size());
  block_types_.clear();
  for (const Type& type : schema.types)
    block_types_.push_back(is_open(type) ? std::nullopt : std::optional(type));
}

Sink::Write BlockSink::encode(const Table& table) {
  if (table.rows == 0) return [] {};
  auto block = std::make_shared<BlockTable::Block>();
  block->rows = table.rows;
  block->columns.reserve(table.columns.size());
  for (size_t column = 0; column < table.columns.size(); ++column) {
    block->columns.emplace_back(std::span(table.columns[column]).first(table.rows),
                                block_types_[column], table_.style);
  }
  return [this, block] {
    for (size_t column = 0; column < block->columns.size(); ++column) {
      widen(table_.seen[column].plain_type, block->columns[column].plain_type());
      table_.seen[column].fits &= block->columns[column].fits();
    }
    block->first_row = table_.rows;
    table_.blocks.push_back(block);
    table_.rows += block->rows;
  };
}

BlockTable BlockSink::take() {
  return {table_.style, table_.schema, table_.seen, std::exchange(table_.blocks, {}),
          std::exchange(table_.rows, 0)};
}

void BlockSink::save(Saver& saver) const {
  saver(table_.schema.names, table_.seen, table_.rows);
  for (size_t column = 0; column < table_.schema.size(); ++column) {
    for (const auto& block : table_.blocks) {
      for (size_t row = 0; row < block->rows; ++row)
        save_cell(block->columns[column].at(row), saver);
    }
  }
}

void BlockSink::load(Loader& loader) {
  // The types are restored when the job is bound again.
  begin(Schema::of(loader.next<std::vector<std::string>>(), Type::mixed()));
  Loader::require(loader.next_count() == table_.schema.size());
  for (BlockTable::Seen& seen : table_.seen) {
    if (loader.format() >= 2) {
      loader(seen);
    } else {
      seen.plain_type = load_format_1_profile(loader);
      seen.fits = seen.plain_type.is(TypeId::kNull);
    }
  }
  Table table{.rows = loader.next_count()};
  table.columns.assign(table_.schema.size(), Column(table.rows, Value::null()));
  for (Column& cells : table.columns) {
    for (Value& cell : cells) cell = load_cell(loader, table.arena);
  }
  write_now(table);
}

}  // namespace windrow
