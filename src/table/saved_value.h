#pragma once

// A saved value is its Kind's number, then nothing for null, a double for a float, text for text
// and JSON, and a signed number for the rest. Lists are never saved: only results hold them.

#include "base/saved.h"
#include "table/value.h"

namespace windrow {

inline void save_value(const Value& value, Saver& saver) {
  saver(value.kind());
  if (value.kind() == Kind::kFloat) {
    saver(value.as_float());
  } else if (value.is_view()) {
    saver(value.as_text());
  } else if (!value.is_null()) {
    saver(value.as_int());
  }
}

/// Its text points into the loader's bytes.
inline Value load_value(Loader& loader) {
  switch (loader.next<Kind>()) {
    case Kind::kNull: return Value::null();
    case Kind::kBool: return Value::of_bool(loader.next<int64_t>() != 0);
    case Kind::kInt: return Value::of_int(loader.next<int64_t>());
    case Kind::kFloat: return Value::of_float(loader.next<double>());
    case Kind::kTime: return Value::of_time(loader.next<Instant>());
    case Kind::kText: return Value::of_text(loader.next<std::string_view>());
    case Kind::kJson: return Value::of_json(loader.next<std::string_view>());
    default: Loader::refuse();
  }
}

}  // namespace windrow
