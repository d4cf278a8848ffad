#pragma once

#include <functional>

#include "io/columnar/cell_maker.h"
#include "io/columnar/data_type.h"
#include "io/connector/input.h"

namespace windrow {

/// A batch of rows in memory. Several threads may read it at once.
class MemoryRows {
 public:
  MemoryRows(std::shared_ptr<const DataType> type, size_t size)
      : type_(std::move(type)), size_(size) {}
  virtual ~MemoryRows() = default;

  const std::shared_ptr<const DataType>& type() const { return type_; }
  size_t size() const { return size_; }

  /// Reads one field of the rows from `first` on. `steps` comes from `steps_to`.
  virtual void read(const FieldPath& steps, size_t first, std::span<Value> cells,
                    CellMaker& maker) const = 0;

 private:
  std::shared_ptr<const DataType> type_;
  size_t size_;
};

/// Returns the next rows, or null if there are none. Null ends a Flow::kPipe, but not a
/// Flow::kStream.
using RowSupply = std::function<std::shared_ptr<const MemoryRows>()>;

/// The default name of an in-memory input in error messages.
constexpr std::string_view kMemoryInputName = "the input";

/// Makes an input that splits the supplied rows into chunks for the threads. `type` is the type of
/// the first rows, or null if the inputs' layout has been loaded. Later rows may have another type,
/// but only once all earlier rows have been processed. If they lack a selected field, the read
/// drops them and throws a UsageError.
std::shared_ptr<Input> make_memory_input(Flow flow, std::shared_ptr<const DataType> type,
                                         RowSupply supply,
                                         std::string name = std::string(kMemoryInputName));

}  // namespace windrow
