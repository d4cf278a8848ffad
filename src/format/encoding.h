#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "format/byte_stream.h"

namespace windrow {

/// Turns UTF-16 into UTF-8, and leaves other bytes alone. UTF-16 shows by its byte order mark, or
/// else by the zero bytes in its first two characters.
std::unique_ptr<ByteSource> without_utf16(std::unique_ptr<ByteSource> bytes);

/// In UTF-8. Latin-1 is Windows-1252 as far as it can be printed.
std::string from_windows_1252(std::string_view text);

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Throws a RunError if `head`, the start of an input, is not text.
void refuse_binary(std::string_view head);

}  // namespace windrow
