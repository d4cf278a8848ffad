#pragma once

#include "table/type.h"

namespace windrow {

/// The type of an open column: one of live input that has had no value yet. It is mixed, and its
/// `bits` mark it, so that a writer of Parquet or Arrow lets the first value settle it.
inline Type open_type() { return {.bits = 1}; }
inline bool is_open_type(const Type& type) { return type == open_type(); }

}  // namespace windrow
