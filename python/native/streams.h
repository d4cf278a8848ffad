// Arrow streams as Python passes them, by the Arrow PyCapsule Interface.

#pragma once

#include <nanobind/nanobind.h>

#include "windrow/windrow.h"

namespace windrow::python {

namespace nb = nanobind;

/// The stream in what `__arrow_c_stream__` returned, which still owns it.
ArrowArrayStream* stream_in(nb::handle capsule);
/// Takes that stream out. The caller must release it.
ArrowArrayStream take_stream(nb::handle capsule);

/// What `__arrow_c_stream__` must return.
nb::capsule stream_capsule(const Results& results);

/// Pushes the batches in slices, and calls `between` after each, which may throw. It takes the
/// stream over, and needs no GIL.
void push_in_slices(Engine& engine, ArrowArrayStream stream, const std::function<void()>& between);

}  // namespace windrow::python
