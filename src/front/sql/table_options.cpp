#include "front/sql/table_options.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"

namespace windrow::sql {
namespace {

std::string plain_key(std::string_view key) {
  static constexpr std::pair<std::string_view, std::string_view> kPrefixes[] = {
      {"connector.type", "connector"},
      {"connector.startup-mode", "scan.startup.mode"},
      {"connector.", ""},
      {"format.type", "format"},
      {"format.", "csv."},
      {"value.format", "format"},
      {"value.avro", "avro"},
      {"value.json.", "json."},
      {"value.protobuf.", "protobuf."}};
  for (const auto& [prefix, plain] : kPrefixes) {
    if (key.starts_with(prefix)) return std::string(plain).append(key.substr(prefix.size()));
  }
  return std::string(key);
}

/// The same place, in a script of which all else is blank.
Place in_isolation(const Place& place) {
  const std::string_view before = std::string_view(*place.source).substr(0, place.begin);
  std::string blanks(std::ranges::count(before, '\n'), '\n');
  blanks.append(count_characters(before.substr(before.rfind('\n') + 1)), ' ');
  Place alone = place.part(blanks.size(), blanks.size() + place.text().size());
  alone.source = std::make_shared<const std::string>(blanks.append(place.text()));
  return alone;
}

}  // namespace

TableOptions::TableOptions(const TableDefinition& table)
    : place_(table.place), properties_(table.properties) {
  for (Property& property : properties_) property.key = plain_key(property.key);
}

void TableOptions::refuse(const Property& property, const Phrase& message) {
  in_isolation(property.place).refuse(message);
}

const TableOptions::Property* TableOptions::find(std::string_view key) {
  known_.emplace_back(key);
  const auto found = std::ranges::find(properties_, key, &Property::key);
  return found == properties_.end() ? nullptr : &*found;
}

const TableOptions::Property& TableOptions::require(std::string_view key,
                                                    std::string_view example) {
  if (const Property* property = find(key)) return *property;
  const std::string wanted[] = {std::string(key)};
  for (const Property& property : properties_) {
    if (std::ranges::count(known_, property.key) > 0 || !nearest(property.key, wanted)) continue;
    refuse(property, fmt::format("this option is unknown; did you mean '{}'?", key));
  }
  in_isolation(place_).refuse(
      fmt::format("this table lacks an option; add '{}' = '{}' to its WITH (...)", key, example));
}

std::string TableOptions::choice(std::string_view key, Keys words) {
  const Property* property = find(key);
  const std::vector<std::string> choices(words.begin(), words.end());
  if (property == nullptr) return choices.front();
  if (const auto index = find_name(choices, property->value)) return choices[*index];
  refuse(*property, fmt::format("{} cannot be {}; {}", quote(key), quote(property->value),
                                suggest(property->value, choices, "supported values")));
}

std::optional<std::string> TableOptions::duration(std::string_view key) {
  static constexpr std::pair<std::string_view, std::string_view> kUnits[] = {
      {"", "ms"},   {"ms", "ms"},    {"milli", "ms"}, {"millisecond", "ms"}, {"s", "s"},
      {"sec", "s"}, {"second", "s"}, {"m", "m"},      {"min", "m"},          {"minute", "m"},
      {"h", "h"},   {"hour", "h"},   {"d", "d"},      {"day", "d"}};
  const Property* property = find(key);
  if (property == nullptr) return std::nullopt;
  const std::string_view text = trim(property->value);
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  const std::string unit = ascii_lower(trim(text.substr(digits.size())));
  for (const auto& [label, symbol] : kUnits) {
    const bool is_plural = label.size() > 2 && unit == std::string(label) + "s";
    if (const auto count = number_in<uint32_t>(digits); count && (unit == label || is_plural))
      return *count == 0 ? std::nullopt : std::optional(fmt::format("{}{}", *count, symbol));
  }
  refuse(*property, fmt::format("{} is no duration; write one such as '30 s'", quote(text)));
}

std::string TableOptions::connector() {
  require("connector", "filesystem");
  return choice("connector", {"filesystem", "kafka", "jdbc", "http", "print", "blackhole"});
}

std::string TableOptions::format() {
  require("format", "json");
  if (connector() == "http") return choice("format", {"json"});
  return connector() == "kafka" ? choice("format", {"json", "avro", "avro-confluent", "protobuf"})
                                : choice("format", {"json", "csv", "parquet", "avro"});
}

void TableOptions::ignore(Keys keys) { known_.insert(known_.end(), keys.begin(), keys.end()); }

void TableOptions::refuse_unless(std::string_view key, std::optional<std::string_view> harmless,
                                 std::string_view cure) {
  const Property* property = find(key);
  if (property == nullptr || (harmless && equal_ignoring_case(property->value, *harmless))) return;
  refuse(*property, fmt::format("this would change the results, and is not supported; {}", cure));
}

void TableOptions::refuse_the_rest() const {
  for (const Property& property : properties_) {
    const auto covers = [&](const std::string& key) {
      return key.ends_with('.') ? property.key.starts_with(key) : property.key == key;
    };
    if (std::ranges::any_of(known_, covers)) continue;
    const std::optional<std::string> close = nearest(property.key, known_);
    refuse(property,
           fmt::format("this option is not supported here; {}",
                       close ? fmt::format("did you mean '{}'?", *close) : "leave it out"));
  }
}

std::optional<std::string> local_path(std::string address) {
  if (address.starts_with("file:")) address.erase(0, address.starts_with("file://") ? 7 : 5);
  if (address.empty() || address.find("://") != address.npos || address.find('\0') != address.npos)
    return std::nullopt;
  return address;
}

}  // namespace windrow::sql
