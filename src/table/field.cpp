#include "table/field.h"

#include <algorithm>

#include "base/text.h"

namespace windrow {

std::string to_string(const FieldPath& path) {
  std::string text;
  for (const auto& step : path) {
    if (const auto* name = std::get_if<std::string>(&step)) {
      text += (&step == path.data() ? "" : ".") + *name;
    } else {
      text += "[" + std::to_string(std::get<size_t>(step)) + "]";
    }
  }
  return text;
}

std::optional<size_t> find_name(std::span<const std::string> names, std::string_view wanted) {
  auto found = std::ranges::find(names, wanted);
  if (found == names.end()) {
    found = std::ranges::find_if(names, [&](const std::string& name) {
      return equal_ignoring_case(trim(name), trim(wanted));
    });
  }
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

}  // namespace windrow
