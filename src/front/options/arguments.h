#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "front/options/options.h"
#include "time/duration.h"

namespace windrow {

/// The options that were given, each with the text of its values. A switch has the one value
/// `true`.
using Settings = std::map<Option, std::vector<std::string>>;

/// A command with its inputs and options, from any front end. The accessors read an option as the
/// type that the table gives it, and throw a UsageError if its text is invalid.
struct Arguments {
  const CommandInfo* command = &command_info(kAggregate);
  std::vector<std::string> inputs;
  Settings options;

  /// Adds a value if the option may repeat, and otherwise replaces it. A switch takes no value.
  /// Throws a UsageError if a value is missing or not wanted.
  Arguments& set(Option option, std::optional<std::string_view> value = std::nullopt);

  // These ignore defaults, and return only what the user gave.
  bool has(Option option) const { return options.contains(option); }
  std::vector<std::string> all(Option option) const;
  std::optional<std::string> text(Option option) const;

  // These fall back on the default, and return nothing if there is none.
  std::optional<std::string> text_or_default(Option option) const;
  std::optional<Duration> duration(Option option) const;
  /// Reads an exact duration or a period.
  std::optional<Nanos> nanos(Option option) const;
  std::optional<uint64_t> count(Option option) const;
  /// Reads a size in bytes, as in `500M` or `1.5GiB`. Units are powers of 1024.
  std::optional<uint64_t> size(Option option) const;

  /// Returns the value's index among the option's choices, or 0 if it was not given. `Enum` must
  /// list the choices in the same order.
  template <class Enum = size_t>
  Enum choice(Option option) const {
    return static_cast<Enum>(choice_index(option));
  }
  /// True if that choice was given, or is the default.
  bool is(Option option, std::string_view word) const;

 private:
  const OptionValue& value_of(Option option) const;
  size_t choice_index(Option option) const;
};

/// Throws a UsageError with the right spelling if `word` is how other tools say what fills a gap,
/// such as `previous`, and `option` is the one that fills.
void refuse_way_of_filling(Option option, std::string_view word);

}  // namespace windrow
