#include "front/options/arguments.h"

#include <cmath>

#include "base/error.h"
#include "base/invariant.h"
#include "base/text.h"
#include "table/field.h"
#include "table/number_text.h"

namespace windrow {

const OptionValue& Arguments::value_of(Option option) const {
  return option_info(option, command->command).value;
}

void refuse_way_of_filling(Option option, std::string_view word) {
  static constexpr std::pair<std::string_view, std::string_view> kWays[] = {
      {" previous prev last locf ffill forward pad ", "locf(mean(x))"},
      {" linear interpolate interpolation ", "interpolate(mean(x))"},
      {" 0 zero zeros value constant ", "coalesce(sum(x), 0)"},
      {" null none nan empty ", "mean(x)"}};
  for (const auto& [guesses, spelling] : kWays) {
    if (option != opt::kFill || guesses.find(" " + ascii_lower(word) + " ") == guesses.npos)
      continue;
    throw UsageError(
        "{} only adds the empty windows, and cannot be {}; say what they hold in each "
        "aggregate, as in {}",
        option, quote(word), opt::kAgg.with_quoted(spelling));
  }
}

Arguments& Arguments::set(Option option, std::optional<std::string_view> value) {
  const OptionValue& wanted = value_of(option);
  if (value) refuse_way_of_filling(option, *value);
  if (wanted.is_switch() && value)
    throw UsageError("{} takes no value; give its name alone", option);
  if (!wanted.is_switch() && !value) throw UsageError("{} needs a value: {}", option, wanted.name);
  std::vector<std::string>& values = options[option];
  if (!wanted.repeats()) values.clear();
  values.emplace_back(value.value_or("true"));
  return *this;
}

std::vector<std::string> Arguments::all(Option option) const {
  const auto found = options.find(option);
  return found == options.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::string> Arguments::text(Option option) const {
  return has(option) ? std::optional(all(option).at(0)) : std::nullopt;
}

std::optional<std::string> Arguments::text_or_default(Option option) const {
  const std::string_view fallback = value_of(option).default_text;
  return has(option) || fallback.empty() ? text(option) : std::string(fallback);
}

std::optional<Duration> Arguments::duration(Option option) const {
  const std::optional<std::string> given = text_or_default(option);
  return given ? std::optional(parse_duration(*given, option)) : std::nullopt;
}

std::optional<Nanos> Arguments::nanos(Option option) const {
  const OptionType type = value_of(option).type;
  WINDROW_ASSERT(type == OptionType::kExactDuration || type == OptionType::kPeriod,
                 "an option is read as its own type");
  const std::optional<Duration> given = duration(option);
  if (!given) return std::nullopt;
  const Nanos length = exact_length(*given, option);
  if (type == OptionType::kPeriod && length <= 0) throw UsageError("{} must be above zero", option);
  return length;
}

std::optional<uint64_t> Arguments::count(Option option) const {
  const OptionValue& wanted = value_of(option);
  WINDROW_ASSERT(wanted.type == OptionType::kCount, "an option is read as its own type");
  const std::optional<std::string> given = text_or_default(option);
  if (!given) return std::nullopt;
  const std::optional<Value> value = parse_number(*given);
  if (!value || value->kind() != Kind::kInt || std::cmp_less(value->as_int(), wanted.least) ||
      std::cmp_greater(value->as_int(), wanted.most)) {
    throw UsageError(At{option}, "{} is not a whole number from {} to {}", quote(*given),
                     wanted.least, wanted.most);
  }
  return value->as_int();
}

std::optional<uint64_t> Arguments::size(Option option) const {
  const OptionValue& wanted = value_of(option);
  WINDROW_ASSERT(wanted.type == OptionType::kSize, "an option is read as its own type");
  const std::optional<std::string> given = text_or_default(option);
  if (!given) return std::nullopt;
  const std::string lower = ascii_lower(*given);
  std::string_view amount = lower;
  if (amount.ends_with('b')) amount.remove_suffix(amount.ends_with("ib") ? 2 : 1);
  const size_t power = amount.empty() ? 0 : std::string_view("kmgt").find(amount.back()) + 1;
  if (power > 0) amount.remove_suffix(1);
  const std::optional<Value> value = parse_number(trim(amount));
  const double bytes = value ? std::ldexp(value->as_number(), 10 * static_cast<int>(power)) : 0;
  if (bytes < 1 || bytes > static_cast<double>(wanted.most)) {
    throw UsageError(At{option}, "{} is not a size from 1 byte to {}G; write one such as 500M",
                     quote(*given), wanted.most >> 30);
  }
  return static_cast<uint64_t>(bytes);
}

size_t Arguments::choice_index(Option option) const {
  WINDROW_ASSERT(value_of(option).type == OptionType::kChoice, "an option is read as its own type");
  if (!has(option)) return 0;
  const std::vector<std::string> words = value_of(option).choices();
  const std::string word = *text(option);
  if (const auto place = find_name(words, word)) return *place;
  throw UsageError("{} cannot be {}; {}", option, quote(word), suggest(word, words, "choices"));
}

bool Arguments::is(Option option, std::string_view word) const {
  const std::vector<std::string> words = value_of(option).choices();
  WINDROW_ASSERT(find_name(words, word), "the word is one of the option's choices");
  return words[choice_index(option)] == word;
}

}  // namespace windrow
