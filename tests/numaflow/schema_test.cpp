// The JSON Schema is made here, from the reader's tables and the flags' help.

#include <gtest/gtest.h>

#include <fstream>
#include <iomanip>
#include <map>
#include <sstream>

#include "base/error.h"
#include "front/numaflow/manifest_fields.h"
#include "front/options/options.h"

namespace windrow {
namespace {

using Type = ManifestField::Type;
using Need = ManifestField::Need;
using Shape = ManifestField::Shape;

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
  std::string help =
      field.help.empty() ? option_info(*field.option).help() : std::string(field.help);
  if (field.option) help += fmt::format(" ({})", *field.option);
  std::string keywords = item_keywords(field, indent);
  if (field.shape != Shape::kOne) {
    const std::string item = keywords.substr(2);
    const std::string list = R"("type": "array", "items": {)" + item + "}";
    keywords = field.shape == Shape::kList ? ", " + list
                                           : R"(, "anyOf": [{)" + item + "}, {" + list + "}]";
  }
  return R"({"description": )" + json_string(help) + keywords + "}";
}

void gather_options(const ManifestField& field, std::map<std::string_view, Shape>& shapes) {
  for (const std::optional<Option>& option : {field.option, field.option_if_false}) {
    if (option) shapes[option->name()] = field.shape;
  }
  for (const ManifestField& inner : field.fields) gather_options(inner, shapes);
}

TEST(ManifestFields, AreOneForEachOptionOfAJob) {
  std::map<std::string_view, Shape> wanted;
  for (const OptionInfo& option : options_of(kAggregate | kAssign)) {
    wanted[option.id.name()] = option.value.repeats() ? Shape::kOneOrList : Shape::kOne;
  }
  // These say where a job comes from and goes to, and are no part of it.
  for (const Option id : {opt::kWindowFrom, opt::kParam, opt::kPrintPipeline, opt::kPrintSql})
    wanted.erase(id.name());
  // A change is allowed for one run, and not for good.
  wanted.erase(opt::kAllowChanges.name());
  // A pipeline has no joins.
  for (const Option id : {opt::kLookup, opt::kOn}) wanted.erase(id.name());
  std::map<std::string_view, Shape> found;
  gather_options(manifest_fields(), found);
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
