#pragma once

#include <string_view>

namespace windrow {

/// Loads lib/windrow/libwindrow_NAME.so from beside the program's bin folder, for good, and gives
/// the address of its `windrow_NAME_module`. The RunError, if it cannot, names the `purpose`.
const void* load_module(std::string_view name, std::string_view purpose);

}  // namespace windrow
