#include "format/arrow/array_cells.h"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/scalar.h>
#include <arrow/util/float16.h>

#include "format/arrow/failure.h"
#include "table/value_text.h"
#include "time/epoch_text.h"

namespace windrow {
namespace {

template <class Typed>
const Typed& as(const auto& general) {
  return static_cast<const Typed&>(general);
}

template <class Lists>
Items items_in(const arrow::Array& array, int64_t row) {
  const auto& lists = as<Lists>(array);
  const int64_t begin = lists.value_offset(row);
  return {lists.values().get(), begin, begin + lists.value_length(row)};
}

bool has_items(const arrow::Array& array) {
  return arrow::is_list_like(array.type_id()) || arrow::is_list_view(array.type_id());
}

/// Arrow numbers its units as `kEpochUnits` lists them.
Nanos length_of(arrow::TimeUnit::type unit) { return kEpochUnits[unit].length; }

/// The elements of an array from one on, and the cells that they are to fill.
struct Stretch {
  const arrow::Array& array;
  int64_t first;
  std::span<Value> cells;

  /// `make` never sees a null's value, which may be anything.
  template <class Typed>
  void fill(auto make) const {
    const auto& typed = as<Typed>(array);
    int64_t row = first;
    if (array.null_count() == 0) {
      for (Value& cell : cells) cell = make(typed.GetView(row++));
      return;
    }
    for (Value& cell : cells) {
      cell = array.IsNull(row) ? Value::null() : make(typed.GetView(row));
      ++row;
    }
  }
};

/// Gives `cells.fill` its type, if that is one of the integers.
bool fill_from_integers(const Stretch& cells, auto make) {
  switch (cells.array.type_id()) {
    case arrow::Type::INT8: cells.fill<arrow::Int8Array>(make); return true;
    case arrow::Type::INT16: cells.fill<arrow::Int16Array>(make); return true;
    case arrow::Type::INT32: cells.fill<arrow::Int32Array>(make); return true;
    case arrow::Type::INT64: cells.fill<arrow::Int64Array>(make); return true;
    case arrow::Type::UINT8: cells.fill<arrow::UInt8Array>(make); return true;
    case arrow::Type::UINT16: cells.fill<arrow::UInt16Array>(make); return true;
    case arrow::Type::UINT32: cells.fill<arrow::UInt32Array>(make); return true;
    case arrow::Type::UINT64: cells.fill<arrow::UInt64Array>(make); return true;
    default: return false;
  }
}

}  // namespace

Items items_of(const arrow::Array& lists, int64_t row) {
  switch (lists.type_id()) {
    case arrow::Type::LIST: return items_in<arrow::ListArray>(lists, row);
    case arrow::Type::LARGE_LIST: return items_in<arrow::LargeListArray>(lists, row);
    case arrow::Type::LIST_VIEW: return items_in<arrow::ListViewArray>(lists, row);
    case arrow::Type::LARGE_LIST_VIEW: return items_in<arrow::LargeListViewArray>(lists, row);
    case arrow::Type::FIXED_SIZE_LIST: return items_in<arrow::FixedSizeListArray>(lists, row);
    default: {
      const Items entries = items_in<arrow::MapArray>(lists, row);
      const auto& pairs = as<arrow::StructArray>(*entries.values);
      return {pairs.field(1).get(), entries.begin, entries.end, pairs.field(0).get()};
    }
  }
}

void clear_nulls(const arrow::Array& array, int64_t first, std::span<Value> cells) {
  if (array.null_count() == 0) return;
  for (Value& cell : cells) {
    if (array.IsNull(first++)) cell = Value::null();
  }
}

void ArrayCells::read(const arrow::Array& array, int64_t first, std::span<Value> cells) {
  const Stretch stretch{array, first, cells};
  const auto text = [](std::string_view bytes) { return Value::of_text(bytes); };
  const auto binary = [&](std::string_view bytes) { return maker_.of_binary(bytes); };
  const auto times = [&](Nanos unit, bool is_local) {
    return [&maker = maker_, unit, is_local](int64_t count) {
      return maker.of_time(count, unit, is_local);
    };
  };
  switch (array.type_id()) {
    case arrow::Type::BOOL: return stretch.fill<arrow::BooleanArray>(Value::of_bool);
    case arrow::Type::UINT64:
      return stretch.fill<arrow::UInt64Array>([&](uint64_t n) { return maker_.of_unsigned(n); });
    case arrow::Type::FLOAT: return stretch.fill<arrow::FloatArray>(CellMaker::of_single);
    case arrow::Type::DOUBLE:
      return stretch.fill<arrow::DoubleArray>([](double n) { return CellMaker::of_double(n); });
    case arrow::Type::STRING: return stretch.fill<arrow::StringArray>(text);
    case arrow::Type::LARGE_STRING: return stretch.fill<arrow::LargeStringArray>(text);
    case arrow::Type::STRING_VIEW: return stretch.fill<arrow::StringViewArray>(text);
    case arrow::Type::BINARY: return stretch.fill<arrow::BinaryArray>(binary);
    case arrow::Type::LARGE_BINARY: return stretch.fill<arrow::LargeBinaryArray>(binary);
    case arrow::Type::BINARY_VIEW: return stretch.fill<arrow::BinaryViewArray>(binary);
    case arrow::Type::FIXED_SIZE_BINARY: return stretch.fill<arrow::FixedSizeBinaryArray>(binary);
    case arrow::Type::DATE32: return stretch.fill<arrow::Date32Array>(times(kDay, true));
    case arrow::Type::DATE64: return stretch.fill<arrow::Date64Array>(times(kMillisecond, true));
    case arrow::Type::TIMESTAMP: {
      const auto& type = as<arrow::TimestampType>(*array.type());
      return stretch.fill<arrow::TimestampArray>(
          times(length_of(type.unit()), zoneless_is_local_ && type.timezone().empty()));
    }
    case arrow::Type::DICTIONARY: {
      const auto& encoded = as<arrow::DictionaryArray>(array);
      const arrow::Array& words = *encoded.dictionary();
      const Stretch indices{*encoded.indices(), first, cells};
      if (static_cast<size_t>(words.length()) > cells.size()) {
        fill_from_integers(indices, [&](int64_t index) { return cell_at(words, index); });
      } else {
        Column known(words.length());
        read(words, 0, known);
        fill_from_integers(indices, [&](int64_t index) { return known[index]; });
      }
      return;
    }
    default:
      if (fill_from_integers(stretch, [](int64_t n) { return Value::of_int(n); })) return;
      for (Value& cell : cells) {
        cell = array.IsNull(first) ? Value::null() : rare_cell_at(array, first);
        ++first;
      }
  }
}

Value ArrayCells::cell_at(const arrow::Array& array, int64_t row) {
  Value cell = Value::null();
  read(array, row, {&cell, 1});
  return cell;
}

std::string ArrayCells::text_at(const arrow::Array& array, int64_t row) {
  std::string text;
  append_text(text, cell_at(array, row), times_);
  return text;
}

Value ArrayCells::rare_cell_at(const arrow::Array& array, int64_t row) {
  switch (array.type_id()) {
    case arrow::Type::HALF_FLOAT:
      return CellMaker::of_double(
          arrow::util::Float16::FromBits(as<arrow::HalfFloatArray>(array).Value(row)).ToDouble());
    case arrow::Type::DECIMAL32:
      return maker_.of_decimal(as<arrow::Decimal32Array>(array).FormatValue(row));
    case arrow::Type::DECIMAL64:
      return maker_.of_decimal(as<arrow::Decimal64Array>(array).FormatValue(row));
    case arrow::Type::DECIMAL128:
      return maker_.of_decimal(as<arrow::Decimal128Array>(array).FormatValue(row));
    case arrow::Type::DECIMAL256:
      return maker_.of_decimal(as<arrow::Decimal256Array>(array).FormatValue(row));
    case arrow::Type::DURATION:
      return CellMaker::of_duration(as<arrow::DurationArray>(array).Value(row),
                                    length_of(as<arrow::DurationType>(*array.type()).unit()));
    case arrow::Type::RUN_END_ENCODED: {
      const auto run = array.Slice(row, 1);
      return cell_at(*as<arrow::RunEndEncodedArray>(array).values(),
                     as<arrow::RunEndEncodedArray>(*run).FindPhysicalOffset());
    }
    case arrow::Type::EXTENSION: {
      const arrow::Array& stored = *as<arrow::ExtensionArray>(array).storage();
      if (as<arrow::ExtensionType>(*array.type()).extension_name() != "arrow.uuid") {
        return cell_at(stored, row);
      }
      return maker_.of_uuid(as<arrow::FixedSizeBinaryArray>(stored).GetView(row));
    }
    default: break;
  }
  if (array.type_id() != arrow::Type::STRUCT && !has_items(array)) {
    return Value::of_text(maker_.arena().copy(checked(array.GetScalar(row))->ToString()));
  }
  std::string json;
  append_nested(json, array, row);
  return Value::of_json(maker_.arena().copy(json));
}

void ArrayCells::append_nested(std::string& json, const arrow::Array& array, int64_t row) {
  const auto append_name = [&](std::string_view name) {
    append_json_string(json, name);
    json += ':';
  };
  if (array.type_id() == arrow::Type::STRUCT) {
    json += '{';
    for (int i = 0; i < array.num_fields(); ++i) {
      if (i > 0) json += ',';
      append_name(array.type()->field(i)->name());
      append_json(json, cell_at(*as<arrow::StructArray>(array).field(i), row), times_);
    }
    json += '}';
    return;
  }
  const Items items = items_of(array, row);
  json += items.keys != nullptr ? '{' : '[';
  for (int64_t i = items.begin; i < items.end; ++i) {
    if (i > items.begin) json += ',';
    if (items.keys != nullptr) append_name(text_at(*items.keys, i));
    append_json(json, cell_at(*items.values, i), times_);
  }
  json += items.keys != nullptr ? '}' : ']';
}

}  // namespace windrow
