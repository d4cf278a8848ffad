#include "format/arrow/array_slice.h"

#include <arrow/array.h>

#include "format/arrow/array_cells.h"

namespace windrow {
namespace {

class ArraySlice final : public ColumnSlice {
 public:
  ArraySlice(std::shared_ptr<arrow::Array> array, FieldPath steps, ZonelessTimes zoneless)
      : array_(std::move(array)), steps_(std::move(steps)), zoneless_(zoneless) {}

  void make_cells(std::span<Value> cells, CellMaker& maker) const override {
    ArrayCells reader(maker, zoneless_ == ZonelessTimes::kLocal);
    follow(reader, *array_, 0, steps_, cells);
  }

 private:
  using Steps = std::span<const FieldPath::value_type>;

  static void follow(ArrayCells& reader, const arrow::Array& array, int64_t first, Steps steps,
                     std::span<Value> cells) {
    if (steps.empty()) return reader.read(array, first, cells);
    if (array.type_id() == arrow::Type::STRUCT) {
      const auto& members = static_cast<const arrow::StructArray&>(array);
      follow(reader, *members.GetFieldByName(std::get<std::string>(steps[0])), first,
             steps.subspan(1), cells);
      return clear_nulls(array, first, cells);
    }
    for (size_t i = 0; i < cells.size(); ++i) {
      const int64_t row = first + static_cast<int64_t>(i);
      cells[i] = Value::null();
      if (array.IsNull(row)) continue;
      const Items items = items_of(array, row);
      if (const auto index = find_item(reader, items, steps[0])) {
        follow(reader, *items.values, *index, steps.subspan(1), cells.subspan(i, 1));
      }
    }
  }

  static std::optional<int64_t> find_item(ArrayCells& reader, const Items& items,
                                          const FieldPath::value_type& step) {
    if (const auto* position = std::get_if<size_t>(&step)) {
      if (*position >= static_cast<size_t>(items.end - items.begin)) return std::nullopt;
      return items.begin + *position;
    }
    for (int64_t index = items.begin; index < items.end; ++index) {
      if (reader.text_at(*items.keys, index) == std::get<std::string>(step)) return index;
    }
    return std::nullopt;
  }

  std::shared_ptr<arrow::Array> array_;
  FieldPath steps_;
  ZonelessTimes zoneless_;
};

}  // namespace

std::shared_ptr<const ColumnSlice> make_array_slice(std::shared_ptr<arrow::Array> array,
                                                    FieldPath steps, ZonelessTimes zoneless) {
  return std::make_shared<ArraySlice>(std::move(array), std::move(steps), zoneless);
}

}  // namespace windrow
