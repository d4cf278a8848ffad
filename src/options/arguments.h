#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "options/options.h"
#include "time/duration.h"

namespace windrow {

/// What was typed, and its options read as values. Each reading is nothing if the option was not
/// given, and throws a UsageError if its text will not do.
struct Arguments {
  const CommandInfo* command = nullptr;
  std::vector<std::string> inputs;
  std::map<std::string, std::vector<std::string>, std::less<>> options;

  bool has(std::string_view option) const { return options.contains(option); }
  std::vector<std::string> all(std::string_view option) const;
  std::optional<std::string> text(std::string_view option) const;

  std::optional<Duration> duration(std::string_view option) const;
  std::optional<Nanos> exact_duration(std::string_view option) const;
  std::optional<Nanos> positive_duration(std::string_view option) const;
  /// From 1 to `most`.
  std::optional<uint64_t> number(std::string_view option, uint64_t most) const;
  /// Bytes, as in `500M` or `1.5GiB`; units are powers of 1024.
  std::optional<uint64_t> size(std::string_view option, uint64_t most) const;
  /// The place of the value among `words`, or 0.
  size_t choice(std::string_view option, const std::vector<std::string>& words) const;
};

}  // namespace windrow
