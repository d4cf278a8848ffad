#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "table/value.h"
#include "time/time_writer.h"

namespace windrow {

/// Gathers rows into record batches. Each column's type is the one its ColumnProfile gave.
class BatchBuilder {
 public:
  BatchBuilder(std::shared_ptr<arrow::Schema> schema, const TimeStyle& times);
  ~BatchBuilder();

  void add(std::span<const Value> row);
  int64_t rows() const { return rows_; }

  /// The rows since the last call.
  std::shared_ptr<arrow::RecordBatch> take();

 private:
  /// How values get into one Arrow builder.
  struct Appender;

  std::shared_ptr<arrow::Schema> schema_;
  std::vector<std::unique_ptr<arrow::ArrayBuilder>> builders_;
  std::vector<Appender> appenders_;
  int64_t rows_ = 0;
};

}  // namespace windrow
