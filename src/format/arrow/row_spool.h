#pragma once

#include <arrow/util/type_fwd.h>

#include <functional>
#include <memory>
#include <string>

#include "format/arrow/temporary_file.h"
#include "table/table.h"

namespace windrow {

/// Keeps rows in a temporary file, each value with its own kind.
///
/// The file is a series of blocks: two 8-byte sizes, packed and plain, then the packed bytes.
/// Plain, a block is values row by row: a byte for the kind, 8 bytes for the number or size, then
/// any text or items.
class RowSpool {
 public:
  RowSpool();
  ~RowSpool();

  /// Any thread may do this.
  std::string pack(const Table& table) const;
  void append(const std::string& block) { file_.append(block); }

  /// `use` also gets the row's plain size. The row lasts only for the call.
  using UseRow = std::function<void(std::span<const Value> row, size_t bytes)>;
  void replay(size_t columns, const UseRow& use) const;

 private:
  TemporaryFile file_;
  std::unique_ptr<arrow::util::Codec> codec_;
};

}  // namespace windrow
