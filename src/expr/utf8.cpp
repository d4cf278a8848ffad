#include "expr/utf8.h"

#include <algorithm>
#include <clocale>
#include <cwctype>

namespace windrow {
namespace {

bool starts_character(char c) { return (c & 0xC0) != 0x80; }

/// Zero if the bytes are not one character of two to four bytes.
wint_t decode(std::string_view character) {
  const size_t size = character.size();
  const auto lead = static_cast<uint8_t>(character[0]);
  if (size < 2 || size > 4 || lead >> (7 - size) != (2 << size) - 2) return 0;
  wint_t code = lead & (0x7F >> size);
  for (const char c : character.substr(1)) code = code << 6 | (c & 0x3F);
  return code;
}

void encode(std::string& out, wint_t code) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  int following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(0xFF80 >> following | code >> (6 * following));
  while (following-- > 0) out += static_cast<char>(0x80 | (code >> (6 * following) & 0x3F));
}

/// The C library's Unicode tables, whatever the user's locale; ASCII's where it has none.
locale_t case_tables() {
  static const auto tables = [] {
    auto* unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return unicode != nullptr ? unicode : newlocale(LC_CTYPE_MASK, "C", nullptr);
  }();
  return tables;
}

}  // namespace

int64_t count_characters(std::string_view text) {
  return text.empty() ? 0 : 1 + std::count_if(text.begin() + 1, text.end(), starts_character);
}

std::string_view first_characters(std::string_view text, int64_t count) {
  size_t size = 0;
  for (; count > 0 && size < text.size(); --count) {
    ++size;
    while (size < text.size() && !starts_character(text[size])) ++size;
  }
  return text.substr(0, size);
}

std::string_view skip_characters(std::string_view text, int64_t count) {
  return text.substr(first_characters(text, count).size());
}

std::string_view last_character(std::string_view text) {
  size_t start = text.empty() ? 0 : text.size() - 1;
  while (start > 0 && !starts_character(text[start])) --start;
  return text.substr(start);
}

void append_in_case(std::string& out, std::string_view text, LetterCase letter_case) {
  const bool upper = letter_case == LetterCase::kUpper;
  const char first_to_change = upper ? 'a' : 'A';
  while (!text.empty()) {
    if (const char c = text[0]; (c & 0x80) == 0) {
      out += c >= first_to_change && c < first_to_change + 26 ? static_cast<char>(c ^ 0x20) : c;
      text.remove_prefix(1);
      continue;
    }
    const std::string_view character = first_characters(text, 1);
    const wint_t code = decode(character);
    const wint_t mapped = upper ? towupper_l(code, case_tables()) : towlower_l(code, case_tables());
    if (mapped == code) {
      out += character;
    } else {
      encode(out, mapped);
    }
    text.remove_prefix(character.size());
  }
}

}  // namespace windrow
