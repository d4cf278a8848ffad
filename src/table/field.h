#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace windrow {

/// The path to a value inside a row: a column name, then member names and array positions.
using FieldPath = std::vector<std::variant<std::string, size_t>>;

/// The path's name in results and messages, with no quotes: `geometry.coordinates[2]`.
std::string to_string(const FieldPath& path);

std::vector<std::string> to_strings(std::span<const FieldPath> paths);

/// Keeps only the top-level paths, which have one step.
std::vector<FieldPath> outermost(std::vector<FieldPath> paths);

/// True if the names differ at most in letter case or outer spaces.
bool same_name(std::string_view a, std::string_view b);

/// The index of the name that equals `wanted`, or else of the first that matches by `same_name`.
std::optional<size_t> find_name(std::span<const std::string> names, std::string_view wanted);

/// The type that a consumer requires of a value. For untyped text, it also decides how it is
/// parsed.
enum class RequiredType {
  kVerbatim,  ///< Unchanged: CSV cells stay text (`007`, `NA`), and JSON values keep their kinds.
  kAny,       ///< Numbers if the column holds numbers, otherwise unchanged.
  kOrdered,   ///< Values that can be put in order: all numbers, all times or all text.
  kNumber,    ///< A number or null; anything else makes a bad row.
  kBool,      ///< A boolean or null; anything else makes a bad row.
  kTime,      ///< A time or null; anything else makes a bad row.
  kWhole,     ///< An integer or null. Only a function's parameter requires this, never a source.
  kKey,       ///< Like kVerbatim, but equal keys get one form: 200 and "200", or 0.0 and -0.0.
  kDistinct,  ///< Like kAny, but text stays text where a number would lose its identity: `2.10`.
};

/// kNumber for each of the types that differ from it only in strictness, and else `required`. All
/// such uses of a field read it in one way.
inline RequiredType without_strictness(RequiredType required) {
  return required == RequiredType::kAny || required == RequiredType::kOrdered
             ? RequiredType::kNumber
             : required;
}

/// One column of the tables that a source is asked to give.
struct FieldRequest {
  FieldPath path;
  RequiredType required;
  bool is_event_time = false;
  /// The columns after `path`, if the event time is split over several, such as a date and a time.
  std::vector<FieldPath> further_parts;

  bool operator==(const FieldRequest&) const = default;
};

}  // namespace windrow
