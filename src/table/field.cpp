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

std::vector<std::string> to_strings(std::span<const FieldPath> paths) {
  std::vector<std::string> texts;
  for (const FieldPath& path : paths) texts.push_back(to_string(path));
  return texts;
}

std::vector<FieldPath> outermost(std::vector<FieldPath> paths) {
  std::erase_if(paths, [](const FieldPath& path) { return path.size() > 1; });
  return paths;
}

bool same_name(std::string_view a, std::string_view b) {
  return equal_ignoring_case(trim(a), trim(b));
}

std::optional<size_t> find_name(std::span<const std::string> names, std::string_view wanted) {
  auto found = std::ranges::find(names, wanted);
  if (found == names.end()) {
    found = std::ranges::find_if(names, [&](const auto& name) { return same_name(name, wanted); });
  }
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

}  // namespace windrow
