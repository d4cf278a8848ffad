#pragma once

#include <string_view>

namespace windrow {

bool is_ascii(std::string_view text);
bool is_valid_utf8(std::string_view text);

}  // namespace windrow
