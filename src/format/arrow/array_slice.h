#pragma once

#include <arrow/type_fwd.h>

#include "format/arrow/column_slice.h"
#include "table/field.h"

namespace windrow {

/// What a timestamp type without a zone means.
enum class ZonelessTimes { kLocal, kUtc };

/// The values that `steps` lead to from each element of `array`, which must be valid. They are null
/// where the way ends early, and JSON text where they are nested themselves.
std::shared_ptr<const ColumnSlice> make_array_slice(std::shared_ptr<arrow::Array> array,
                                                    FieldPath steps, ZonelessTimes zoneless);

}  // namespace windrow
