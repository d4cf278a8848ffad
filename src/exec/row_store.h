#pragma once

#include <atomic>
#include <deque>

#include "base/saved.h"
#include "exec/identity/meaning.h"
#include "exec/output_queue.h"

namespace windrow {

/// The cells of a stored row. They and their text stay in place until the row is released.
using StoredRow = const Value*;

/// Keeps copies of rows for an operator that gives them later. A row and its text are one piece of
/// memory, which a later row of about that size takes over. Only ordered tasks use the store, but
/// any thread may read the rows that a lease covers.
class RowStore {
 public:
  /// Keeps rows readable after their release. A table that points into them has it as an owner.
  struct Lease {
    std::shared_ptr<const void> owner;
    size_t width = 0;
    bool has_faults = false;  ///< False if no stored cell has failed its conversion.

    /// Adds a column to `out`, which is that cell of each row, and forwards its faults. A null
    /// pointer among `rows` gives null.
    void gather(std::span<const StoredRow> rows, size_t cell, OutputRows& out) const;
    /// Where a row came from if it has a faulty cell. Otherwise, its cells under the name `place`.
    RowSite site_of(StoredRow row, std::string_view place) const;
  };

  /// What lies before a row's cells. An operator may mark a row, and number one that it never
  /// holds.
  struct Header {
    uint64_t size_class : 9;
    uint64_t is_marked : 1;
    uint64_t is_held : 1;
    uint64_t is_saved : 1;  ///< For an operator to note that a checkpoint has the row as it is.
    uint64_t number : 52;   ///< For a row that is held, this counts its further owners.
  };
  static Header& header_of(StoredRow row) {
    return reinterpret_cast<Header*>(const_cast<Value*>(row))[-1];
  }

  /// A stored row has one cell for each of these columns of the batches.
  explicit RowStore(std::vector<size_t> columns) : columns_(std::move(columns)) {}

  size_t width() const { return columns_.size(); }

  /// Copies `rows` of the batch, which ascend, and puts the copies in `stored`. `log` is asked for
  /// the site of a row only if a cell failed its conversion. Only `gather` can read such a cell.
  void add(const Batch& batch, std::span<const uint32_t> rows, StoredRow* stored, ReportLog& log);
  /// Copies the cells of a row that this store held before.
  StoredRow add(StoredRow cells);
  /// Gives a row one more owner, so that it is kept until it has been released once more.
  static void hold(StoredRow row);
  void release(StoredRow row) { released_.push_back(row); }

  /// Releases all rows at once. Their memory goes back to the heap when their leases have ended.
  void clear();

  /// Covers every row that is stored, or that was released since the last call. Call it at the end
  /// of each ordered task, even one that gives nothing, since only this frees memory.
  Lease lease();

  size_t bytes() const { return arena_->bytes(); }

  void save(StoredRow row, Saver& saver) const;
  StoredRow load(Loader& loader);
  /// While this is set, `load` reads rows that were saved with other cells. It throws a RunError if
  /// they lack one.
  std::optional<SavedCells> saved_cells;

 private:
  /// The rows that were released before a lease was made.
  struct Retired {
    std::shared_ptr<std::atomic<bool>> is_unread;
    std::vector<StoredRow> rows;
  };

  StoredRow copy(const auto& cell_at);
  Value* allocate(size_t bytes);

  std::vector<size_t> columns_;
  std::shared_ptr<Arena> arena_ = std::make_shared<Arena>();
  std::vector<std::vector<Value*>> free_;  ///< The unused pieces of each size class.
  std::vector<StoredRow> released_;
  std::deque<Retired> retired_;
  bool has_faults_ = false;
};

}  // namespace windrow
