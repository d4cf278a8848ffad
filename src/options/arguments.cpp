#include "options/arguments.h"

#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "table/field.h"
#include "table/number_text.h"

namespace windrow {

std::vector<std::string> Arguments::all(std::string_view option) const {
  const auto found = options.find(option);
  return found == options.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::string> Arguments::text(std::string_view option) const {
  return has(option) ? std::optional(all(option).at(0)) : std::nullopt;
}

std::optional<Duration> Arguments::duration(std::string_view option) const {
  return has(option) ? std::optional(parse_duration(*text(option), option)) : std::nullopt;
}

std::optional<Nanos> Arguments::exact_duration(std::string_view option) const {
  return has(option) ? std::optional(exact_length(*duration(option), option)) : std::nullopt;
}

std::optional<Nanos> Arguments::positive_duration(std::string_view option) const {
  const std::optional<Nanos> length = exact_duration(option);
  if (length && *length <= 0) throw UsageError("{} must be above zero", option);
  return length;
}

std::optional<uint64_t> Arguments::number(std::string_view option, uint64_t most) const {
  if (!has(option)) return std::nullopt;
  const std::optional<Value> value = parse_number(*text(option));
  if (!value || value->kind() != Kind::kInt || value->as_int() < 1 ||
      static_cast<uint64_t>(value->as_int()) > most) {
    throw UsageError("{}: {} is not a whole number from 1 to {}", option, quote(*text(option)),
                     most);
  }
  return value->as_int();
}

std::optional<uint64_t> Arguments::size(std::string_view option, uint64_t most) const {
  if (!has(option)) return std::nullopt;
  const std::string lower = ascii_lower(*text(option));
  std::string_view amount = lower;
  if (amount.ends_with('b')) amount.remove_suffix(amount.ends_with("ib") ? 2 : 1);
  const size_t power = amount.empty() ? 0 : std::string_view("kmgt").find(amount.back()) + 1;
  if (power > 0) amount.remove_suffix(1);
  const std::optional<Value> value = parse_number(trim(amount));
  const double bytes = value ? std::ldexp(value->as_number(), 10 * static_cast<int>(power)) : 0;
  if (bytes < 1 || bytes > static_cast<double>(most)) {
    throw UsageError("{}: {} is not a size from 1 byte to {}G; write one such as 500M", option,
                     quote(*text(option)), most >> 30);
  }
  return static_cast<uint64_t>(bytes);
}

size_t Arguments::choice(std::string_view option, const std::vector<std::string>& words) const {
  if (!has(option)) return 0;
  const std::string word = *text(option);
  if (const auto place = find_name(words, word)) return *place;
  throw UsageError("{} cannot be {}; {}", option, quote(word), suggest(word, words, "choices"));
}

}  // namespace windrow
