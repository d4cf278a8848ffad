#pragma once

#include <string_view>

#include "table/table.h"

namespace windrow {

/// The items of a JSON array as values. Those that are objects or arrays stay JSON.
Column json_items(std::string_view array, Arena& arena);

}  // namespace windrow
