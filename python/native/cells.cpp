#include "cells.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace windrow::python {
namespace {

/// Python looks for Ctrl-C only between its own instructions.
void heed_signals_now_and_then(size_t step) {
  if (step % 4096 == 0 && PyErr_CheckSignals() != 0) throw nb::python_error();
}

std::string_view utf8_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<size_t>(size)};
}

std::optional<Value> plain_value(nb::handle object) {
  PyObject* raw = object.ptr();
  if (object.is_none()) return Value();
  if (PyBool_Check(raw)) return Value(raw == Py_True);
  if (PyUnicode_Check(raw)) return Value(utf8_of(object));
  if (PyFloat_Check(raw)) {
    const double number = PyFloat_AsDouble(raw);
    return std::isnan(number) ? Value() : Value(number);
  }
  if (PyLong_Check(raw)) {
    int overflow = 0;
    const int64_t number = PyLong_AsLongLongAndOverflow(raw, &overflow);
    if (overflow == 0) return Value(number);
  }
  return std::nullopt;
}

Value simplified_value(nb::handle object) {
  if (const std::optional<Value> value = plain_value(object)) return *value;
  const nb::object content = nb::cast<nb::tuple>(object)[0];
  if (nb::isinstance<nb::str>(content)) return Value::json(utf8_of(content));
  return Time(std::chrono::nanoseconds(nb::cast<int64_t>(content)));
}

nb::object str_or_bytes(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), nullptr);
  if (decoded != nullptr) return nb::steal(decoded);
  PyErr_Clear();
  return nb::bytes(text.data(), text.size());
}

nb::object object_of(const Value& value, const nb::callable& make_time) {
  switch (value.kind()) {
    case Value::Kind::kNull: break;
    case Value::Kind::kBool: return nb::bool_(value.as_bool());
    case Value::Kind::kInt: return nb::int_(value.as_int());
    case Value::Kind::kFloat: return nb::float_(value.as_float());
    case Value::Kind::kTime: return make_time(value.as_time().time_since_epoch().count());
    case Value::Kind::kText:
    case Value::Kind::kJson: return str_or_bytes(value.as_text());
    case Value::Kind::kList: {
      nb::list items;
      for (const Value& item : value.as_list()) items.append(object_of(item, make_time));
      return items;
    }
  }
  return nb::none();
}

}  // namespace

Cells::Cells(const nb::list& objects, const nb::callable& simplify) {
  values_.reserve(objects.size());
  for (const nb::handle object : objects) {
    heed_signals_now_and_then(values_.size());
    if (const std::optional<Value> value = plain_value(object)) {
      values_.push_back(*value);
    } else {
      values_.push_back(simplified_value(owners_.emplace_back(simplify(object))));
    }
  }
}

nb::list column_as_list(const Results& results, size_t column, size_t count,
                        const nb::callable& make_time) {
  nb::list cells;
  for (size_t row = 0; row < std::min(count, results.size()); ++row) {
    heed_signals_now_and_then(row);
    cells.append(object_of(results.at(row, column), make_time));
  }
  return cells;
}

nb::str lenient_str(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

}  // namespace windrow::python
