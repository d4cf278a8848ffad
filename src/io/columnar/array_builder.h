#pragma once

#include <span>

#include "io/columnar/arrow_column.h"
#include "io/columnar/json_items.h"
#include "io/columnar/stored_value.h"

namespace windrow {

/// Builds Arrow arrays of one type from cells, both for files and for in-memory results. It is not
/// thread-safe.
class ArrayBuilder {
 public:
  /// The arrays have the `stored_type` of `type`. `style` must outlive the builder.
  ArrayBuilder(const Type& type, const ArrayStyle& style);

  /// Returns how many cells were added before the first one that the type cannot hold. After such a
  /// cell, the builder can still test more cells, but its array is invalid.
  size_t add(std::span<const Value> cells);

  /// Returns an array of the cells that were added since the last call.
  std::shared_ptr<const ArrowColumn> take();

 private:
  template <class Stored>
  size_t add_fixed(std::span<const Value> cells, auto plain);
  size_t add_each(std::span<const Value> cells, auto add_value);
  bool store_fixed(const Value& cell, char* out, size_t width);

  bool add_bit(const Value& cell);
  bool add_ascii(std::span<const Value> cells);
  bool add_bytes(const Value& cell);
  bool add_list(const Value& cell);
  bool add_struct(const Value& cell);
  bool add_map(const Value& cell);
  /// Adds a value that was parsed out of JSON text.
  bool add_item(const Value& item);
  /// Splits a JSON array or object into `json_`. Returns false if the cell is not of that kind.
  bool split(const Value& cell, bool is_object);
  bool end_at(size_t offset);
  void mark_null();
  void begin_array();

  Type type_;
  bool is_time_;  ///< True if the cells are times, even if the stored type is a number.
  const ArrayStyle& style_;
  std::vector<ArrayBuilder> children_;
  ArrowColumn array_;
  std::unique_ptr<JsonItems> json_;  ///< Only a list, a struct or a map has this.
  TimeWriter times_;
  std::string text_;
};

}  // namespace windrow
