#include "time/time_pattern.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "time/cctz.h"

namespace windrow {
namespace {

struct Field {
  std::string_view name;
  std::string_view for_cctz;
};

// To cctz, %Y takes any number of digits, which would leave none for the rest of %Y%m%d.
constexpr Field kFields[] = {
    {"Y", "%E4Y"},   {"y", "%y"},         {"m", "%m"},       {"b", "%b"},       {"B", "%B"},
    {"h", "%b"},     {"d", "%d"},         {"e", " %d"},      {"a", "%a"},       {"A", "%A"},
    {"H", "%H"},     {"k", " %H"},        {"I", "%I"},       {"l", " %I"},      {"p", "%p"},
    {"M", "%M"},     {"S", "%S"},         {"f", "%E*f"},     {"N", "%E*f"},     {"L", "%E*f"},
    {".f", ".%E*f"}, {"E*S", "%E*S"},     {"z", "%Ez"},      {":z", "%Ez"},     {"Ez", "%Ez"},
    {"s", "%s"},     {"F", "%E4Y-%m-%d"}, {"D", "%m/%d/%y"}, {"T", "%H:%M:%S"}, {"R", "%H:%M"},
    {"n", " "},      {"t", " "},          {"%", "%%"},
};

bool has_field(std::string_view pattern, std::string_view field) {
  for (size_t at = pattern.find('%'); at != std::string_view::npos;
       at = pattern.find('%', at + 2)) {
    if (pattern.substr(at).starts_with(field)) return true;
  }
  return false;
}

}  // namespace

std::string to_cctz_pattern(std::string_view pattern) {
  const auto refusal = [&](std::string_view why) {
    return UsageError("--time-format: {} {}", quote(pattern), why);
  };
  std::string result;
  for (std::string_view rest = pattern; !rest.empty();) {
    const char first = rest.front();
    rest.remove_prefix(1);
    if (first != '%') {
      result += first;
      continue;
    }
    // Padding is optional anyway.
    if (rest.starts_with('-')) rest.remove_prefix(1);
    if (rest.starts_with('Z')) {
      throw refusal(
          "has %Z, but a zone's abbreviation may stand for several offsets; write the abbreviation "
          "itself in the pattern, and name its zone with --input-tz");
    }
    const auto* field = std::ranges::find_if(
        kFields, [&](const Field& known) { return rest.starts_with(known.name); });
    if (field == std::end(kFields)) {
      throw refusal(
          fmt::format("has the unknown field {}; the fields are %Y %y %m %b %d %a %H %I %p %M %S "
                      "%f %z %s %F %T",
                      quote(fmt::format("%{}", rest.substr(0, 1)))));
    }
    result += field->for_cctz;
    rest.remove_prefix(field->name.size());
  }
  if (has_field(result, "%I") != has_field(result, "%p")) {
    throw refusal("has half of a 12-hour clock; use %I together with %p, or else %H");
  }
  if (has_field(result, "%s") && has_field(result, "%E*f")) {
    throw refusal("has a fraction after %s; use --time-format s, which reads fractions");
  }
  return result;
}

bool describes_iso(std::string_view pattern) {
  const auto take = [&](std::string_view part) {
    const bool found = pattern.starts_with(part);
    if (found) pattern.remove_prefix(part.size());
    return found;
  };
  if (!take("%E4Y-%m-%d") || !(take("T") || take(" ")) || !take("%H:%M:")) return false;
  if (!take("%S.%E*f") && !take("%E*S") && !take("%S")) return false;
  return pattern.empty() || pattern == "Z" || pattern == "%Ez";
}

std::optional<PatternMatch> match_pattern(const std::string& pattern, std::string_view text) {
  // cctz would stop at a zero byte, and take what came before it.
  if (text.find('\0') != std::string_view::npos) return std::nullopt;
  // The public `parse` gives one count, which would overflow unseen outside the range of Instant.
  cctz::time_point<cctz::seconds> second;
  cctz::detail::femtoseconds fraction;
  if (!cctz::detail::parse(pattern, std::string(text), cctz::utc_time_zone(), &second, &fraction)) {
    return std::nullopt;
  }
  return PatternMatch{WideNanos{second.time_since_epoch().count()} * kSecond +
                          std::chrono::duration_cast<std::chrono::nanoseconds>(fraction).count(),
                      has_field(pattern, "%Ez") || has_field(pattern, "%s")};
}

}  // namespace windrow
