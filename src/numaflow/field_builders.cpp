#include "numaflow/field_builders.h"

#include <cctype>

namespace windrow::fields {

Field scalar(std::string_view name, Field::Type type, std::string_view help) {
  return {std::string(name), type, help};
}

Field text(std::string_view name, std::string_view help) { return scalar(name, kText, help); }

Field count(std::string_view name, std::string_view help, uint64_t least, uint64_t most) {
  Field field = scalar(name, kCount, help);
  field.least = least;
  field.most = most;
  return field;
}

Field choice(std::string_view name, std::string_view help,
             std::initializer_list<const char*> choices) {
  Field field = text(name, help);
  field.choices.assign(choices.begin(), choices.end());
  return field;
}

Field mapping(std::string_view name, std::string_view help, std::initializer_list<Field> fields) {
  return with(scalar(name, kMapping, help), fields);
}

Field obstacle(std::string_view name, std::string_view why) {
  Field field = scalar(name, kUnread, "Valid for Numaflow, but windrow cannot run it");
  field.obstacle = why;
  return field;
}

Field flag(std::string_view option, Field::Type type) {
  std::string name;
  for (size_t at = 2; at < option.size(); ++at) {
    name += option[at] == '-' ? static_cast<char>(std::toupper(option[++at])) : option[at];
  }
  return flag_as(name, option, type);
}

Field flag_as(std::string_view name, std::string_view option, Field::Type type) {
  Field field = scalar(name, type, "");
  field.flag = option;
  if (type == kCount) field.least = 1;
  return field;
}

Field required(Field field) {
  field.need = Field::Need::kRequired;
  return field;
}

Field kind(Field field) {
  field.need = Field::Need::kKind;
  return field;
}

Field list(Field field) {
  field.shape = Field::Shape::kList;
  return field;
}

Field repeated(Field field) {
  field.shape = Field::Shape::kOneOrList;
  return field;
}

Field with(Field field, const Fields& more) {
  field.fields.insert(field.fields.end(), more.begin(), more.end());
  return field;
}

Field with_unread(Field field, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    field.fields.push_back(scalar(name, kUnread, "For a cluster; windrow does not read it"));
  }
  return field;
}

}  // namespace windrow::fields
