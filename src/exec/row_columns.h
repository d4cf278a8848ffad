#pragma once

#include <map>
#include <set>

#include "compute/expr/program.h"
#include "exec/batch.h"
#include "exec/identity/meaning.h"
#include "exec/row_scope.h"

namespace windrow {

/// The columns that are needed of each row: fields of the input, and what is computed from them.
/// Rows are processed in stages, and a fault in a later stage's column does not affect a row that
/// never reaches that stage.
class RowColumns final : private Scope {
 public:
  using Stage = size_t;

  /// A column that the input gives.
  struct InputColumn {
    FieldRequest request;
    size_t column;
  };

  /// All of `scope` is visible to what is added. It must outlive this.
  RowColumns(const RowScope& scope, std::span<const OwnAggregate> own_aggregates)
      : scope_(scope), own_aggregates_(own_aggregates) {}

  /// Begins a stage. Columns added from now on belong to it, and their time functions use `zone`.
  Stage begin_stage(const Zone& zone);
  /// Throws a UsageError for a mistake in a definition from `first` on, even if nothing uses it.
  void check_definitions(size_t first) const;

  /// The column that will hold `expr` for the rows that reach this stage.
  size_t add(const Expr& expr, RequiredType required);
  /// Like `add`, for a column passed to a later operator, which handles cells that failed
  /// conversion.
  size_t pass_on(const FieldRequest& request);
  /// See Relation::converts.
  bool converts(FieldPath path) const;
  /// The column that will hold the event time whose parts are these fields. It is added first.
  size_t add_joined_time(const std::vector<FieldPath>& parts);

  /// Binds a definition of the event time to this column.
  void set_time_column(size_t definition, size_t column) { time_columns_[definition] = column; }
  /// The column of an event time definition. If it is used but was never bound, the caller must
  /// fill it.
  std::optional<size_t> time_column(size_t definition) const;

  /// The input fields that the added columns need.
  std::vector<InputColumn> fields() const { return {fields_.begin(), fields_.end()}; }
  /// True if the input gives the column, and has converted it.
  bool is_converted_field(size_t column) const;

  /// The type of every column, given the types of `fields()`. Throws a UsageError if a column's
  /// type does not fit its use.
  std::vector<Type> types(std::span<const Type> field_types) const;
  /// Likewise for their meanings.
  Meanings meanings(std::span<const Meaning> of_fields) const;
  /// Makes a failed conversion in this one of `fields()` a bad row, however the cell is used.
  void make_strict(size_t field);

  /// Puts the decoded columns of the batch's table in their places, and renumbers their faults.
  void arrange(Batch& batch) const;
  /// Computes a stage's columns for the batch's events. Rows become bad by the faults of those of
  /// their cells that matter at this stage, or by faults in computing.
  void compute(Stage stage, Batch& batch, RepeatedTime fallback) const;

  /// Called once no more columns are added. With thousands of columns, the index is large.
  void free_name_index() { field_places_.clear(); }

 private:
  struct Field : InputColumn {
    /// The stage from which a failed conversion makes the row bad. If unset, the expressions that
    /// read the cell decide, since a `case` may skip it.
    std::optional<Stage> strict_from;
    Stage first_stage = 0;
    bool is_converted = true;
  };
  struct Computed {
    Program program;
    size_t column;
    Stage stage;
  };

  std::optional<size_t> bind(const Expr& expr, RequiredType required) override;
  std::optional<size_t> bind_call(const Expr& call);
  size_t bind_field(const FieldPath& path, RequiredType required, bool is_used_here);
  size_t bind_definition(size_t index, RequiredType required);
  size_t bind_object(size_t point, bool is_input_object);
  size_t add_at(size_t point, const Expr& expr, RequiredType required);
  /// The position in `fields_` of a column.
  std::optional<size_t> field_in(size_t column) const;

  const RowScope& scope_;
  std::span<const OwnAggregate> own_aggregates_;
  std::vector<Field> fields_;  ///< In column order.
  /// The place in `fields_` of each path, for each way in which it is read.
  std::map<std::pair<FieldPath, RequiredType>, size_t> field_places_;
  std::vector<Computed> computed_;   ///< Each comes after those that it uses.
  std::vector<Program> plain_uses_;  ///< Uses that only check a column's type.
  std::map<size_t, size_t> time_columns_;
  /// These columns may hold text where a use needs a number or a time, so each use converts them.
  std::set<size_t> unconverted_;
  size_t column_count_ = 0;

  // These change while columns are added.
  Stage stage_ = 0;
  Zone zone_;
  bool is_shown_ = false;        ///< True while the argument of kByContent is bound.
  std::optional<size_t> point_;  ///< The scope point for name lookup. If unset, the scope's end.
  std::map<std::pair<size_t, RequiredType>, size_t> defined_columns_;
  std::map<std::pair<size_t, bool>, size_t> object_columns_;
};

/// Marks the row as bad, if it is still an event.
void reject(Batch& batch, RowFault fault);

/// The numbers of the rows that are events, from `begin` to before `end` or the batch's end.
Buffer<uint32_t> events_of(const Batch& batch, size_t begin = 0, size_t end = SIZE_MAX);
/// Makes a key of `columns` for each event. The other rows get any key.
KeyColumn make_keys_of_events(Batch& batch, std::span<const Value* const> columns);

}  // namespace windrow
