#pragma once

#include "exec/operator.h"

namespace windrow {

/// An operator that passes on rows of its inputs, with the columns that later operators request.
class ForwardingOperator : public Operator, public Relation {
 public:
  using Operator::Operator;

  Relation* relation() override { return this; }

  std::vector<FieldPath> fields() override;
  std::vector<FieldRequest> columns() override;
  Expr object() override;
  bool is_closed() override;
  bool has_later_fields() override;
  bool converts(const FieldPath& path) override;
  bool computes(const FieldPath& column) override { return own_index(column).has_value(); }
  void pass_on_requests() override;
  std::vector<FieldType> types() override;
  void identify(Identification& out) const override;

 protected:
  /// The rows to pass on, in order.
  struct Selection {
    std::vector<std::shared_ptr<Batch>> batches;  ///< One for each input, or null.
    Buffer<uint32_t> inputs;  ///< Each row's input. May be empty if there is only one.
    Buffer<uint32_t> rows;
    Buffer<Step> steps;
    Column own;  ///< The cells of the operator's own column, if it has one.

    /// Rows of one packet.
    static Selection of(const Packet& packet, Buffer<uint32_t> rows);
  };

  /// Where an input has a requested column.
  struct Origin {
    enum class Kind { kColumn, kTimes, kOwn, kMissing };

    Kind kind;
    size_t column = 0;  ///< For kOwn, an index into `own_columns`.
  };

  /// The columns that the operator makes itself.
  virtual std::vector<FieldPath> own_columns() const { return {}; }
  /// The type of one of them, as that request gets it.
  virtual Type own_type(size_t /*request*/) const { return {}; }

  void give_rows(RoundPart part, Selection selection);

  std::vector<std::vector<Origin>> origins_;  ///< Indexed by request, then by input.

 private:
  std::optional<size_t> own_index(const FieldPath& column) const;
  OutputRows gather(const std::shared_ptr<const Selection>& selection, size_t begin,
                    size_t end) const;
  void forward_cell_faults(const Selection& selection, size_t begin, size_t end,
                           RowFaults& faults) const;
};

/// Runs a Union node. With one input, it lets several operators take the rows of a chain.
std::unique_ptr<Operator> make_union_operator(const OperatorContext& context);
/// Moves a source's watermark, where its rows do not go straight to a window.
std::unique_ptr<Operator> make_watermark_operator(const OperatorContext& context);
std::unique_ptr<Operator> make_unnest_operator(const OperatorContext& context);
std::unique_ptr<Operator> make_limit_operator(const OperatorContext& context);
std::unique_ptr<Operator> make_row_number_operator(const OperatorContext& context);

}  // namespace windrow
