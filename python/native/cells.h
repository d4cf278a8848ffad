#pragma once

#include <nanobind/nanobind.h>

#include <vector>

#include "windrow/windrow.h"

namespace windrow::python {

namespace nb = nanobind;

/// Python's values as the engine's, with the objects whose text they show.
class Cells {
 public:
  /// `simplify` is given what is not None, a bool, a 64-bit int, a float or a str. It returns one
  /// of those, or a tuple that holds a time as nanoseconds, or JSON as a str.
  Cells(const nb::list& objects, const nb::callable& simplify);

  std::span<const Value> values() const { return values_; }

 private:
  std::vector<Value> values_;
  std::vector<nb::object> owners_;
};

/// The first `count` cells of a column. `make_time` makes a datetime from nanoseconds.
nb::list column_as_list(const Results& results, size_t column, size_t count,
                        const nb::callable& make_time);

/// With escapes for what is not UTF-8.
nb::str lenient_str(std::string_view text);

}  // namespace windrow::python
