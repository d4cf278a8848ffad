#pragma once

#include <arrow/util/utf8.h>

#include <string_view>

namespace windrow {

inline bool is_valid_utf8(std::string_view text) {
  [[maybe_unused]] static const bool has_tables = (arrow::util::InitializeUTF8(), true);
  return arrow::util::ValidateUTF8(text);
}

}  // namespace windrow
