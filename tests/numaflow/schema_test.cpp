// The JSON Schema is made here, from the reader's tables and the flags' help.

#include <gtest/gtest.h>

#include <fstream>
#include <iomanip>
#include <map>
#include <sstream>

#include "base/error.h"
#include "numaflow/manifest_fields.h"
#include "options/options.h"

namespace windrow {
namespace {

using Type = ManifestField::Type;
using Need = ManifestField::Need;
using Shape = ManifestField::Shape;

/// Those of `aggregate` and `assign`.
std::map<std::string_view, OptionInfo> job_options() {
  std::map<std::string_view, OptionInfo> all;
  for (const OptionGroup& group : option_groups()) {
    for (const OptionInfo& option : group.options) {
      if ((option.commands & (kAggregate | kAssign)) != 0) all.emplace(option.name, option);
    }
  }
  return all;
}

std::string json_string(std::string_view text) {
  std::ostringstream out;
  out << std::quoted(text);
  return out.str();
}

std::string json_list(const std::vector<std::string>& items, std::string_view before = "",
                      std::string_view after = "") {
  std::string list;
  for (const std::string& item : items) {
    list += fmt::format("{}{}{}{}", list.empty() ? "" : ", ", before, json_string(item), after);
  }
  return "[" + list + "]";
}

std::string schema_of(const ManifestField& field, const std::string& indent);

std::string mapping_keywords(const ManifestField& field, const std::string& indent) {
  std::string text = R"(, "type": "object", "additionalProperties": false)";
  if (const auto names = field.names_with(Need::kRequired); !names.empty()) {
    text += R"(, "required": )" + json_list(names);
  }
  if (const auto names = field.names_with(Need::kKind); !names.empty()) {
    text += R"(, "oneOf": )" + json_list(names, R"({"required": [)", "]}");
  }
  std::string properties;
  for (const ManifestField& inner : field.fields) {
    properties += fmt::format("{}\n{}  {}: {}", properties.empty() ? "" : ",", indent,
                              json_string(inner.name), schema_of(inner, indent + "  "));
  }
  return fmt::format(R"({}, "properties": {{{}}})", text, properties);
}

/// Each after a comma.
std::string item_keywords(const ManifestField& field, const std::string& indent) {
  const auto or_variable = [](const std::string& keywords) {
    return R"(, "anyOf": [{)" + keywords + R"(}, {"$ref": "#/definitions/variable"}])";
  };
  if (!field.choices.empty()) return or_variable(R"("enum": )" + json_list(field.choices));
  switch (field.type) {
    case Type::kUnread: return "";
    case Type::kMapping: return mapping_keywords(field, indent);
    case Type::kSwitch: return or_variable(R"("type": "boolean")");
    case Type::kCount:
      return or_variable(fmt::format(R"("type": "integer", "minimum": {})", field.least));
    default: return R"(, "type": ["string", "number", "boolean"])";
  }
}

std::string schema_of(const ManifestField& field, const std::string& indent) {
  std::string help(field.help.empty() ? job_options().at(field.flag).help : field.help);
  if (!field.flag.empty()) help += fmt::format(" ({})", field.flag);
  std::string keywords = item_keywords(field, indent);
  if (field.shape != Shape::kOne) {
    const std::string item = keywords.substr(2);
    const std::string list = R"("type": "array", "items": {)" + item + "}";
    keywords = field.shape == Shape::kList ? ", " + list
                                           : R"(, "anyOf": [{)" + item + "}, {" + list + "}]";
  }
  return R"({"description": )" + json_string(help) + keywords + "}";
}

void gather_flags(const ManifestField& field, std::map<std::string_view, Shape>& shapes) {
  for (const std::string_view flag : {field.flag, field.flag_if_false}) {
    if (!flag.empty()) shapes[flag] = field.shape;
  }
  for (const ManifestField& inner : field.fields) gather_flags(inner, shapes);
}

TEST(ManifestFields, AreOneForEachOptionOfAJob) {
  std::map<std::string_view, Shape> wanted;
  for (const auto& [name, option] : job_options()) {
    wanted[name] = option.value.ends_with("...") ? Shape::kOneOrList : Shape::kOne;
  }
  // These say where a job comes from and goes to, and are no part of it.
  wanted.erase("--window-from");
  wanted.erase("--param");
  wanted.erase("--print-pipeline");
  std::map<std::string_view, Shape> found;
  gather_flags(manifest_fields(), found);
  for (const auto& [name, shape] : wanted) EXPECT_TRUE(found.contains(name)) << name;
  EXPECT_EQ(found, wanted);
}

TEST(ManifestSchema, IsCurrent) {
  const std::string made = R"({"$schema": "http://json-schema.org/draft-07/schema#",
"$comment": "Made by tests/numaflow/schema_test.cpp.",
"definitions": {"variable": {"type": "string", "pattern": "\\$\\{"}},
)" + schema_of(manifest_fields(), "").substr(1) +
                           "\n";
  std::ostringstream kept;
  kept << std::ifstream(KEPT_SCHEMA).rdbuf();
  if (kept.str() == made) return;
  std::ofstream(MADE_SCHEMA) << made;
  FAIL() << "the fields have changed; run: cp " MADE_SCHEMA " " KEPT_SCHEMA;
}

}  // namespace
}  // namespace windrow
