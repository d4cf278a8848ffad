#include "base/utf8.h"

#include <simdjson.h>
#include <utf8proc.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <cwctype>
#include <memory>
#include <span>

namespace windrow {
namespace {

constexpr size_t kLongestCharacter = 4;

/// The C library's Unicode case tables, whatever the user's locale, or ASCII tables if it has none.
/// Saved keys depend on these: utf8proc's tables differ, for example in the upper case of ß.
locale_t case_tables() {
  static const auto tables = [] {
    auto* unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return unicode != nullptr ? unicode : newlocale(LC_CTYPE_MASK, "C", nullptr);
  }();
  return tables;
}

}  // namespace

bool is_ascii(std::string_view text) {
  unsigned char all = 0;
  for (const unsigned char byte : text) all |= byte;
  return all < 0x80;
}

bool is_valid_utf8(std::string_view text) {
  return is_ascii(text) || simdjson::validate_utf8(text.data(), text.size());
}

Utf8Character first_character(std::string_view text) {
  if (is_ascii({text.data(), 1})) return {{text.data(), 1}, text[0]};
  int32_t code = -1;
  const ptrdiff_t size =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
  return {text.substr(0, std::max<ptrdiff_t>(size, 1)), code};
}

size_t character_start(std::string_view text, size_t position) {
  for (size_t back = 1; back < kLongestCharacter && back <= position; ++back) {
    if (first_character(text.substr(position - back)).bytes.size() > back) return position - back;
  }
  return position;
}

int64_t count_characters(std::string_view text) {
  if (is_ascii(text)) return std::ssize(text);
  int64_t count = 0;
  for (; !text.empty(); ++count) text.remove_prefix(first_character(text).bytes.size());
  return count;
}

std::string_view first_characters(std::string_view text, int64_t count) {
  return text.substr(0, text.size() - skip_characters(text, count).size());
}

std::string_view skip_characters(std::string_view text, int64_t count) {
  for (; count > 0 && !text.empty(); --count)
    text.remove_prefix(first_character(text).bytes.size());
  return text;
}

std::string_view last_character(std::string_view text) {
  return text.empty() ? text : text.substr(character_start(text, text.size() - 1));
}

std::string nfc_normalized(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  uint8_t* bytes = nullptr;
  const ptrdiff_t size =
      utf8proc_map(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(bytes, std::free);
  return size < 0 ? std::string(text) : std::string(bytes, bytes + size);
}

void append_in_case(std::string& out, std::string_view text, LetterCase letter_case) {
  const bool upper = letter_case == LetterCase::kUpper;
  const char first_to_change = upper ? 'a' : 'A';
  while (!text.empty()) {
    if ((text[0] & 0x80) == 0) {
      const auto is_ascii = [](char c) { return (c & 0x80) == 0; };
      const size_t size = std::ranges::find_if_not(text, is_ascii) - text.begin();
      out.append(text.data(), size);
      for (char& c : std::span(out).last(size))
        c = static_cast<char>(c ^ (static_cast<uint8_t>(c - first_to_change) < 26 ? 0x20 : 0));
      text.remove_prefix(size);
      continue;
    }
    const auto [bytes, code] = first_character(text);
    text.remove_prefix(bytes.size());
    if (bytes.size() == 1) {
      out += bytes;
      continue;
    }
    const wint_t mapped = upper ? towupper_l(code, case_tables()) : towlower_l(code, case_tables());
    uint8_t encoded[kLongestCharacter];
    out.append(encoded, encoded + utf8proc_encode_char(static_cast<int32_t>(mapped), encoded));
  }
}

}  // namespace windrow
