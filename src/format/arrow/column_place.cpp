#include "format/arrow/column_place.h"

#include <arrow/type.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace windrow {
namespace {

void add_fields(const arrow::FieldVector& members, FieldPath& path, std::vector<FieldPath>& out) {
  for (const auto& member : members) {
    path.emplace_back(member->name());
    out.push_back(path);
    if (member->type()->id() == arrow::Type::STRUCT)
      add_fields(member->type()->fields(), path, out);
    path.pop_back();
  }
}

}  // namespace

std::vector<FieldPath> fields_of(const arrow::Schema& schema) {
  std::vector<FieldPath> fields;
  FieldPath path;
  add_fields(schema.fields(), path, fields);
  return fields;
}

ColumnPlace find_place(const arrow::Schema& schema, const FieldPath& path,
                       const std::string& input) {
  ColumnPlace place{to_string(path)};
  const auto missing = [&] {
    return UsageError("{} has no column {}; {}", input, quote(place.name),
                      suggest(place.name, to_strings(fields_of(schema)), "columns"));
  };
  const auto find_member = [&](const arrow::FieldVector& members, const std::string* wanted) {
    std::vector<std::string> names;
    for (const auto& member : members) names.push_back(member->name());
    const auto index = wanted != nullptr ? find_name(names, *wanted) : std::nullopt;
    if (!index) throw missing();
    if (std::ranges::count(names, names[*index]) > 1) {
      throw UsageError("{} has more than one column {}; give each its own name", input,
                       quote(place.name));
    }
    return static_cast<int>(*index);
  };

  place.column = find_member(schema.fields(), std::get_if<std::string>(path.data()));
  place.column_name = schema.field(place.column)->name();
  const arrow::DataType* type = schema.field(place.column)->type().get();
  for (auto step : std::span(path).subspan(1)) {
    const auto* name = std::get_if<std::string>(&step);
    if (type->id() == arrow::Type::STRUCT) {
      const auto& member = type->field(find_member(type->fields(), name));
      step = member->name();
      type = member->type().get();
    } else if (type->id() == arrow::Type::MAP) {
      if (name == nullptr) throw missing();
      type = static_cast<const arrow::MapType*>(type)->item_type().get();
    } else if (name == nullptr && dynamic_cast<const arrow::BaseListType*>(type) != nullptr) {
      type = type->field(0)->type().get();
    } else {
      throw missing();
    }
    place.steps.push_back(std::move(step));
  }
  return place;
}

}  // namespace windrow
