#include "exec/row_store.h"

#include "table/saved_cell.h"
#include "table/saved_value.h"
#include "table/value_text.h"

namespace windrow {
namespace {

/// Memory is prefetched this many rows before its use.
constexpr size_t kAhead = 12;

/// A cell that failed its conversion is stored as JSON that begins with a zero byte, as no JSON
/// does. The saved form of this follows it.
struct FaultyCell {
  std::string message;
  RowSite site;
  std::string cell;  ///< The saved cell, which some uses can still read, as `-` reads a time.

  static void fields(auto& self, auto& archive) {
    archive(self.message, self.site.place, self.site.input, self.site.line, self.site.record,
            self.site.scan, self.cell);
  }
  static bool is(const Value& cell) {
    return cell.kind() == Kind::kJson && cell.as_text().starts_with('\0');
  }
  static FaultyCell of(const Value& cell) {
    return Loader(just_saved(cell.as_text().substr(1))).next<FaultyCell>();
  }
};

/// The bytes that a view points at. Those of a list leave room to align its items.
size_t viewed_bytes(const Value& view) {
  if (view.kind() != Kind::kList) return view.as_text().size();
  size_t bytes = alignof(Value) + view.as_list().size_bytes();
  for (const Value& item : view.as_list()) bytes += item.is_view() ? viewed_bytes(item) : 0;
  return bytes;
}

Value copy_viewed(const Value& view, char*& room) {
  if (view.kind() != Kind::kList) {
    const std::string_view text = view.as_text();
    return view.moved_to(std::exchange(room, std::ranges::copy(text, room).out));
  }
  room += -reinterpret_cast<uintptr_t>(room) % alignof(Value);
  auto* items = reinterpret_cast<Value*>(std::exchange(room, room + view.as_list().size_bytes()));
  for (Value* copy = items; const Value& item : view.as_list())
    *copy++ = item.is_view() ? copy_viewed(item, room) : item;
  return view.moved_to(items);
}

}  // namespace

void RowStore::Lease::gather(std::span<const StoredRow> rows, size_t cell, OutputRows& out) const {
  Column& cells = out.table.columns.emplace_back(rows.size());
  for (size_t at = 0; at < rows.size(); ++at)
    cells[at] = rows[at] != nullptr ? rows[at][cell] : Value::null();
  for (size_t at = 0; has_faults && at < rows.size(); ++at) {
    if (!FaultyCell::is(cells[at])) continue;
    const FaultyCell faulty = FaultyCell::of(cells[at]);
    out.cell_faults.push_back({at, faulty.message, out.table.columns.size() - 1});
    Loader loader(just_saved(faulty.cell));
    cells[at] = load_cell(loader, out.table.arena).copied_to(out.table.arena);
  }
}

RowSite RowStore::Lease::site_of(StoredRow row, std::string_view place) const {
  RowSite site;
  for (size_t cell = 0; row != nullptr && cell < width; ++cell) {
    if (FaultyCell::is(row[cell])) return FaultyCell::of(row[cell]).site;
    site.record += (cell > 0 ? "," : "") + to_text(row[cell]);
  }
  site.place = fmt::format("{} {}", place, quote(Value::of_text(site.record)));
  return site;
}

/// Size classes are 16 bytes apart at first, and then eight for each doubling.
Value* RowStore::allocate(size_t bytes) {
  const size_t units = (bytes + 15) / 16;
  const int coarseness = std::max(static_cast<int>(std::bit_width(units)) - 4, 0);
  const size_t steps = (units + (size_t{1} << coarseness) - 1) >> coarseness;
  const size_t size_class = static_cast<size_t>(coarseness) * 8 + steps;
  Value* row = nullptr;
  if (size_class < free_.size() && !free_[size_class].empty()) {
    std::vector<Value*>& pieces = free_[size_class];
    row = pieces.back();
    if (pieces.size() > kAhead) __builtin_prefetch(pieces[pieces.size() - 1 - kAhead], 1);
    pieces.pop_back();
  } else {
    Header* piece = arena_->allocate<Header>(1 + 2 * (steps << coarseness)).data();
    row = reinterpret_cast<Value*>(piece + 1);
  }
  header_of(row) = {.size_class = size_class};
  return row;
}

void RowStore::hold(StoredRow row) {
  header_of(row).is_held = 1;
  ++header_of(row).number;
}

StoredRow RowStore::copy(const auto& cell_at) {
  const size_t cells = width();
  size_t bytes = cells * sizeof(Value);
  for (size_t at = 0; at < cells; ++at)
    bytes += cell_at(at).is_view() ? viewed_bytes(cell_at(at)) : 0;
  Value* row = allocate(bytes);
  char* room = reinterpret_cast<char*>(row + cells);
  for (size_t at = 0; at < cells; ++at)
    row[at] = cell_at(at).is_view() ? copy_viewed(cell_at(at), room) : cell_at(at);
  return row;
}

void RowStore::add(const Batch& batch, std::span<const uint32_t> rows, StoredRow* stored,
                   ReportLog& log) {
  std::vector<const Value*> columns;
  columns.reserve(width());
  for (const size_t column : columns_) columns.push_back(batch.columns[column]);
  // The text has often left the cache since it was read, or lies in that of another core.
  std::vector<const Value*> texts;
  std::ranges::copy_if(columns, std::back_inserter(texts), [&](const Value* cells) {
    return !rows.empty() && cells[rows[0]].is_view();
  });
  for (size_t at = 0; at < rows.size(); ++at) {
    const uint32_t later = rows[std::min(at + kAhead, rows.size() - 1)];
    for (const Value* cells : texts) __builtin_prefetch(cells[later].as_text().data());
    stored[at] =
        copy([&, row = rows[at]](size_t cell) -> const Value& { return columns[cell][row]; });
  }

  for (const RowFault& fault : batch.cell_faults) {
    const auto found = std::ranges::lower_bound(rows, fault.row);
    if (found == rows.end() || *found != fault.row) continue;
    StoredRow& row = stored[found - rows.begin()];
    if (std::ranges::count(columns_, fault.column) == 0) continue;
    Saver as_it_was;
    save_cell(batch.columns[*fault.column][fault.row], as_it_was);
    const std::string text =
        '\0' + saved(FaultyCell{fault.message, log.site_of(batch, fault.row), as_it_was.take()});
    release(row);
    row = copy([&](size_t cell) {
      return columns_[cell] == fault.column ? Value::of_json(text) : row[cell];
    });
    has_faults_ = true;
  }
}

StoredRow RowStore::add(StoredRow cells) {
  return copy([&](size_t cell) -> const Value& { return cells[cell]; });
}

void RowStore::clear() {
  arena_ = std::make_shared<Arena>();
  free_.clear();
  released_ = {};
  retired_.clear();
}

RowStore::Lease RowStore::lease() {
  for (; !retired_.empty() && *retired_.front().is_unread; retired_.pop_front()) {
    for (const StoredRow row : retired_.front().rows) {
      Header& header = header_of(row);
      if (header.is_held != 0 && header.number-- > 0) continue;
      const size_t size_class = header.size_class;
      if (size_class >= free_.size()) free_.resize(size_class + 1);
      free_[size_class].push_back(const_cast<Value*>(row));
    }
  }
  const auto is_unread = std::make_shared<std::atomic<bool>>(false);
  retired_.push_back({is_unread, std::exchange(released_, {})});
  const auto end = [is_unread, arena = arena_](const void* /*memory*/) { *is_unread = true; };
  return {{arena_.get(), end}, width(), has_faults_};
}

void RowStore::save(StoredRow row, Saver& saver) const {
  for (const Value& cell : std::span(row, width())) save_cell(cell, saver);
}

StoredRow RowStore::load(Loader& loader) {
  Arena lists;
  if (saved_cells && saved_cells->missing) {
    throw RunError(
        "the checkpoint is of another job: this needs {} of rows that were kept without it; run "
        "that job, or name another folder",
        *saved_cells->missing);
  }
  Column cells(saved_cells ? saved_cells->width : width());
  for (Value& cell : cells) {
    cell = load_cell(loader, lists);
    has_faults_ |= FaultyCell::is(cell);
  }
  return copy([&](size_t cell) -> const Value& {
    return cells[saved_cells ? saved_cells->places[cell] : cell];
  });
}

}  // namespace windrow
