// What Engine::save gives: a line that says what it is, the format of checkpoints as 4 bytes, the
// content, and a checksum of all that as 8 bytes.

#pragma once

#include <string>
#include <string_view>

namespace windrow::detail {

std::string sealed(std::string_view content);

/// The content. Throws a RunError if the bytes are something else, damaged, or too new.
std::string_view unsealed(std::string_view bytes);

}  // namespace windrow::detail
