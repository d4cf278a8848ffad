#pragma once

#include "base/arena.h"
#include "base/saved.h"
#include "table/saved_value.h"

namespace windrow {

/// Like `save_value`, but the cell may also be a list.
inline void save_cell(const Value& cell, Saver& saver) {
  saver(cell.kind() == Kind::kList);
  if (cell.kind() != Kind::kList) return save_value(cell, saver);
  saver(cell.as_list().size());
  for (const Value& item : cell.as_list()) save_cell(item, saver);
}

/// The items of a list are put in `arena`.
inline Value load_cell(Loader& loader, Arena& arena) {
  if (!loader.next<bool>()) return load_value(loader);
  const std::span<Value> items = arena.allocate<Value>(loader.next_count());
  for (Value& item : items) item = load_cell(loader, arena);
  return Value::of_list(items);
}

}  // namespace windrow
