// What crosses between the public interface, windrow::v1, and the layers inside. Several names are
// in both, so code here never includes windrow/windrow.h, which would make them ambiguous.

#pragma once

#include "base/error.h"
#include "table/value.h"
#include "windrow/error.h"
#include "windrow/value.h"

namespace windrow::detail {

/// Does `task`, and throws its errors as their public namesakes.
template <class Task>
decltype(auto) publicly(Task task) {
  try {
    return task();
  } catch (const UsageError& error) {
    throw v1::UsageError(error.what());
  } catch (const Error& error) {
    throw v1::RunError(error.what());
  }
}

// The items of a list are put in `arena`. Text is not copied.
v1::Value to_public(const Value& value, Arena& arena);
Value to_inner(const v1::Value& value, Arena& arena);

}  // namespace windrow::detail
