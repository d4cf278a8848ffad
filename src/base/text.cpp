#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/utf8.h"

namespace windrow {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// True for the C1 controls, the separators of lines and paragraphs, and the characters that change
/// the direction in which the rest of a line is shown.
bool steers_display(int32_t code) {
  return (code >= 0x80 && code < 0xA0) || code == 0x061C || code == 0x200E || code == 0x200F ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

/// Insertions, deletions, replacements and swaps of neighbours each count as one edit.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1), previous(b.size() + 1), current(b.size() + 1);
  std::iota(current.begin(), current.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(current);
    current[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, replaced});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        current[j] = std::min(current[j], older[j - 2] + 1);
      }
    }
  }
  return current.back();
}

}  // namespace

bool is_made_of(std::string_view text, std::string_view marks) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return (lower(c) >= 'a' && lower(c) <= 'z') || is_digit(c) || marks.find(c) != marks.npos;
  });
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
    text.remove_suffix(text.size() - (text.find_last_not_of(kBlanks) + 1));
    if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
    if (text.ends_with(kNoBreakSpace)) text.remove_suffix(kNoBreakSpace.size());
  }
  return text;
}

std::string ascii_lower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [bytes, code] = first_character(text);
    text.remove_prefix(bytes.size());
    const auto byte = static_cast<uint8_t>(bytes[0]);
    if (byte == '\n') {
      result += "\\n";
    } else if (byte == '\r') {
      result += "\\r";
    } else if (byte == '\t') {
      result += "\\t";
    } else if (byte < 0x20 || byte == 0x7F || code < 0) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += steers_display(code) ? fmt::format("\\u{:04x}", code) : std::string(bytes);
    }
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr size_t kLongest = 80;
  if (text.size() <= kLongest) return "'" + printable(text) + "'";
  return "'" + printable(text.substr(0, character_start(text, kLongest))) + "...'";
}

std::string join_words(std::span<const std::string> words, std::string_view last) {
  std::string result;
  for (size_t i = 0; i < words.size(); ++i) {
    if (i > 0) result += i + 1 == words.size() ? fmt::format(" {} ", last) : ", ";
    result += words[i];
  }
  return result;
}

std::string with_commas(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

std::string count_of(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::optional<std::string> nearest(std::string_view name, std::span<const std::string> known) {
  const std::string wanted = ascii_lower(name);
  std::optional<std::string> best;
  size_t best_distance = (wanted.size() + 1) / 3 + 1;
  for (const std::string& candidate : known) {
    const std::string folded = ascii_lower(candidate);
    const size_t distance = folded.ends_with("." + wanted) ? 0 : edit_distance(wanted, folded);
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string suggest(std::string_view name, std::span<const std::string> known,
                    std::string_view plural) {
  if (const auto near = nearest(name, known)) return fmt::format("did you mean {}?", quote(*near));
  if (known.empty()) return fmt::format("there are no {}", plural);

  constexpr size_t kMostListed = 30;
  std::vector<std::string> listed;
  for (const std::string& candidate : known.first(std::min(known.size(), kMostListed))) {
    listed.push_back(quote(candidate));
  }
  if (known.size() > kMostListed)
    listed.push_back(fmt::format("{} more", known.size() - kMostListed));
  return fmt::format("the {} are {}", plural, join_words(listed));
}

std::string point_at(std::string_view text, size_t position) {
  constexpr size_t kReach = 60;
  position = std::min(position, text.size());
  const size_t from = character_start(text, position - std::min(position, kReach));
  const size_t until = character_start(text, std::min(text.size(), position + kReach));
  const std::string before =
      (from > 0 ? "..." : "") + printable(text.substr(from, position - from));
  const auto width = static_cast<size_t>(count_characters(before));
  return fmt::format("\n  {}{}{}\n  {}^", before,
                     printable(text.substr(position, std::max(until, position) - position)),
                     until < text.size() ? "..." : "", std::string(width, ' '));
}

}  // namespace windrow
