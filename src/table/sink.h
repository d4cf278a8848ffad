#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.h"
#include "table/table.h"
#include "table/type.h"

namespace windrow {

/// Thrown when the reader closes the output, as `head` does. The run ends without failing.
class OutputClosed : public Error {
  using Error::Error;
};

/// The columns that identify a result, so that a later result with the same values replaces it.
struct ResultKey {
  std::vector<size_t> columns;  ///< If this is empty, no result replaces another.
  /// True if the key ends with the bounds of a session, which also replaces the sessions within it.
  bool sessions_grow = false;
  /// True if the bounds of two windows may be as close as the times of two rows.
  bool follows_row_times = false;
};

/// A destination for tables. If a sink is destroyed before `commit`, its output never looks
/// complete.
class Sink {
 public:
  /// Writes one encoded table. Writes run one at a time, in the order of the tables.
  using Write = std::function<void()>;

  virtual ~Sink() = default;

  /// True if the output goes on from a checkpoint in one file whose rows must all have the same
  /// columns, as a CSV file's must.
  virtual bool has_fixed_columns() const { return false; }
  /// Called before the output resumes, if the job now computes other columns than it did up to the
  /// checkpoint. It changes nothing yet.
  virtual void change_columns(bool /*has_same_names*/) {}

  /// Called before `begin`, with a role for each column.
  virtual void set_roles(const std::vector<Role>& /*roles*/) {}
  /// Called before `begin`, unless the rows come as messages.
  virtual void set_key(const ResultKey& /*key*/) {}
  /// Called once, before any table.
  virtual void begin(const Schema& schema) = 0;

  /// Finds the rows that the sink cannot write. Any thread may call it.
  virtual RowFaults find_unwritable(const Table& /*table*/) const { return {}; }

  /// Encodes a table, the costly part of writing, on any thread. The result does not refer to
  /// `table`.
  virtual Write encode(const Table& table) = 0;
  /// Encodes a table and writes it, in the place of one Write.
  virtual void write_now(const Table& table) { encode(table)(); }

  /// Called periodically between writes, for work that is due by the wall clock.
  virtual void tick() {}

  virtual void commit() = 0;
};

}  // namespace windrow
