#pragma once

#include "exec/input_partition.h"
#include "exec/operator.h"
#include "exec/table_source.h"

namespace windrow {

/// Feeds a source's rows into the plan. The caller reads them, since only it knows which input is
/// next. A scan has one consumer.
class ScanOperator final : public Operator {
 public:
  ScanOperator(OperatorContext context, TableSource& source)
      : Operator(std::move(context)), source_(source) {}

  std::string_view kind() const override { return "scan"; }
  Relation* relation() override { return &source_; }
  Binding binding() const override { return Binding::kAtStart; }
  std::vector<std::string> save() override { return {source_.input_set().save_layout()}; }

  TableSource& source() const { return source_; }

  /// Decodes and prepares a batch that was read from one of the source's inputs. Any thread may
  /// call it, unlocked.
  void prepare_read(Batch& batch, size_t input);
  bool can_start_round();
  /// Passes on the row range, which may be empty. With `is_whole`, the end of input is final, so
  /// the source's last checks run. A read error in the range becomes the operator's failure.
  void start_round(uint64_t round, RowRange range, bool is_whole);

 private:
  void take(Packet& /*packet*/) override {}

  TableSource& source_;
  RowRange range_;
  bool has_ended_ = false;
};

/// Decodes a batch's chunk with `decode`, and gives the batch its table.
void decode_batch(Batch& batch, const TableSource& source, size_t input);

/// Sets the `sites` of the range's batch, which give each row's place in its input.
void add_sites(const RowRange& range, std::string_view scan = {});

}  // namespace windrow
