#pragma once

#include "exec/result_columns.h"
#include "table/name_index.h"
#include "table/sink.h"

namespace windrow {

/// Decides which results are output, and with which columns.
class ResultPlan {
 public:
  /// The output rows for some of a piece's results.
  struct Projected {
    Table table;                    ///< The named columns, and then those from `add_row_column`.
    std::vector<uint32_t> results;  ///< For each row, the index of its result in the entries.
    RowFaults bad;                  ///< Bad results by that index, in order. None is in `table`.
  };
  /// The results of a piece that pass the job's conditions, and how far they have been projected.
  struct Chosen {
    Buffer<Piece::Entry> entries;
    Table table;                    ///< The columns of all `entries`.
    RowFaults faults;               ///< The faults in `table`.
    std::vector<uint32_t> results;  ///< The rows of `table` that are output.
    bool is_given_whole = false;    ///< True if one table must hold all its rows.
    size_t next_result = 0;         ///< An index into `results`.
    size_t next_cell = 0;           ///< An index into that result's list of rows.
    bool is_done = false;
  };

  /// Adds the arguments of the aggregates to `rows`.
  ResultPlan(const WindowNode& node, const JobRules& rules, const Windowing& windowing,
             WindowRows& rows);

  /// For a node that gives rows: keeps one more column of each row. Returns its index among the
  /// projected columns.
  size_t add_row_column(size_t column);
  /// Call this after any `add_row_column`, and before the other methods.
  void finish();

  const std::vector<std::string>& names() const { return names_.names(); }
  std::optional<size_t> find_column(std::string_view name) const { return names_.find(name); }
  /// The number of leading columns that come from the input row.
  size_t row_width() const { return row_width_; }
  /// The types of the projected columns, given the types of the rows' columns. Throws as
  /// `ResultColumns::types` does.
  std::vector<Type> types(std::span<const Type> row_types) const;
  const std::vector<Role>& roles() const { return roles_; }
  Aggregates aggregates() const { return columns_.aggregates(); }
  SeriesPlan series() const { return columns_.series(); }
  std::string describe(const ResultHead& head) const { return columns_.describe(head); }

  /// Adds the aggregates and the conditions. Returns the meanings of the projected columns.
  Meanings identify(Identification& out) const;
  std::optional<StateConversion> take_over(const OperatorIdentity& saved, OperatorIdentity& own) {
    return columns_.take_over(saved, own);
  }

  /// A result's window and key, for a message and for the log of rejects.
  RowSite site_of(const Piece::Entry& entry) const;

  // Any thread may call the methods below. If the job stops at a bad result, only the results
  // before the first bad one are projected.

  /// Projects a piece in steps, which keeps each table small. Call `project_next` until `is_done`.
  /// A table is valid only while `chosen` is.
  Chosen choose_from(const Piece& piece) const;
  Projected project_next(Chosen& chosen) const;
  /// Projects a piece at once. `bad` gets each result that cannot be computed.
  Table project(const Piece& piece,
                const std::function<void(const RowSite&, const Phrase& cause)>& bad) const;

 private:
  struct Top {
    size_t count;
    size_t column;
    bool keeps_ties;
  };
  /// For a job that gives rows: a list with every row's cells, and the columns that those are from.
  struct RowList {
    size_t column;
    std::vector<size_t> sources;
  };

  void show(const std::string& name, size_t column, Role role);
  void show(const std::string& name, ResultColumns::Fact fact, Role role = Role::kOther);
  void show_name(const std::string& name, Role role);
  void show_window();
  void show_aggregates(const std::string& list, Role role = Role::kAggregate);
  void show_rows(WindowRows& rows);
  void show_panes();
  Top parse_top();

  std::vector<uint32_t> choose(const Table& table, std::span<const Piece::Entry> entries,
                               RowFaults& faults) const;
  bool is_filtered_out(const Table& table, std::span<const RowFault> faults) const;
  void keep_top(const Table& table, std::span<const Piece::Entry> entries,
                std::vector<uint32_t>& chosen) const;
  std::vector<Column> unpack_rows(Chosen& chosen, std::vector<uint32_t>& results) const;

  const WindowNode& node_;
  const JobRules& rules_;
  const WindowRows& rows_;
  ResultColumns columns_;
  NameIndex names_;
  std::vector<Role> roles_;
  std::vector<size_t> shown_;  ///< The column for each of `names_` after those of `row_list_`.
  std::optional<RowList> row_list_;
  size_t row_width_ = 0;

  std::vector<size_t> conditions_;
  std::optional<size_t> dropped_if_;
  std::optional<Top> top_;
};

}  // namespace windrow
