#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Text that is not valid UTF-8 passes through these unharmed.

namespace windrow {

int64_t count_characters(std::string_view text);

/// The first `count` characters: none if it is below one, all if there are fewer.
std::string_view first_characters(std::string_view text, int64_t count);
/// What `first_characters` leaves.
std::string_view skip_characters(std::string_view text, int64_t count);
std::string_view last_character(std::string_view text);

enum class LetterCase { kLower, kUpper };

/// Maps one character to one, the same in every language.
void append_in_case(std::string& out, std::string_view text, LetterCase letter_case);

}  // namespace windrow
