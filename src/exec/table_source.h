#pragma once

#include "exec/relation.h"

namespace windrow {

/// What a Scan node reads: a set of inputs, and how their chunks become tables. This base class
/// gives the inputs' own fields.
class TableSource : public Relation {
 public:
  /// `rows` must outlive the source.
  explicit TableSource(Inputs& rows) : inputs_(rows) {}

  Inputs& input_set() const { return inputs_; }

  virtual std::unique_ptr<Source> open(size_t index) { return inputs_.open(index); }
  /// Gives the requested columns of a chunk of the input `index`. Any thread may call it.
  virtual Table decode(Chunk& chunk, size_t index, RowFaults& faults) const;
  /// Called when all is read. Throws a UsageError if a field was in no row.
  virtual void finish() { inputs_.finish(); }

  std::vector<FieldPath> fields() override { return inputs_.fields(); }
  std::vector<FieldRequest> columns() override {
    std::vector<FieldRequest> all = verbatim(inputs_.all_columns());
    for (FieldRequest& column : all) column.required = inputs_.passed_as();
    return all;
  }
  /// A JSON row is passed on unchanged, including fields that the first rows did not have.
  Expr object() override;
  bool is_closed() override { return false; }
  bool converts(const FieldPath& /*path*/) override { return true; }
  Inputs* inputs() override { return &inputs_; }
  std::vector<FieldType> types() override;

 private:
  Inputs& inputs_;
  std::optional<size_t> record_column_;  ///< The column that holds the records of JSON input.
};

}  // namespace windrow
