#include "table/name_index.h"

#include <algorithm>

#include "base/text.h"
#include "table/field.h"

namespace windrow {

size_t NameIndex::SameName::operator()(std::string_view name) const {
  return std::hash<std::string>()(ascii_lower(trim(name)));
}

bool NameIndex::SameName::operator()(std::string_view a, std::string_view b) const {
  return a == b || same_name(a, b);
}

NameIndex::NameIndex(std::span<const std::string> names) {
  for (const std::string& name : names) add(name);
}

void NameIndex::add(std::string name) {
  places_[name].push_back(names_.size());
  names_.push_back(std::move(name));
}

std::optional<size_t> NameIndex::find_exact(std::string_view wanted) const {
  // Comparing with a few names is quicker than hashing one.
  constexpr size_t kFewNames = 16;
  if (names_.size() <= kFewNames) {
    const size_t place = std::ranges::find(names_, wanted) - names_.begin();
    return place < names_.size() ? std::optional(place) : std::nullopt;
  }
  for (const size_t place : find_alike(wanted)) {
    if (names_[place] == wanted) return place;
  }
  return std::nullopt;
}

std::span<const size_t> NameIndex::find_alike(std::string_view wanted) const {
  const auto found = places_.find(wanted);
  if (found == places_.end()) return {};
  return found->second;
}

std::optional<size_t> NameIndex::find(std::string_view wanted) const {
  if (const auto place = find_exact(wanted)) return place;
  const std::span<const size_t> alike = find_alike(wanted);
  return alike.empty() ? std::nullopt : std::optional(alike.front());
}

size_t NameIndex::count(std::string_view wanted) const {
  return std::ranges::count_if(find_alike(wanted),
                               [&](size_t place) { return names_[place] == wanted; });
}

}  // namespace windrow
