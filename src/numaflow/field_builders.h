#pragma once

#include <initializer_list>

#include "numaflow/manifest_fields.h"

/// The words in which the tables of fields are written.
namespace windrow::fields {

using Field = ManifestField;
using Fields = std::vector<Field>;
using enum Field::Type;

Field scalar(std::string_view name, Field::Type type, std::string_view help);
Field text(std::string_view name, std::string_view help);
Field count(std::string_view name, std::string_view help, uint64_t least = 0,
            uint64_t most = UINT64_MAX);
Field choice(std::string_view name, std::string_view help,
             std::initializer_list<const char*> choices);
Field mapping(std::string_view name, std::string_view help, std::initializer_list<Field> fields);
/// Valid for Numaflow, and not read here.
Field obstacle(std::string_view name, std::string_view why);

/// Named as the flag is, in camelCase.
Field flag(std::string_view option, Field::Type type = kText);
Field flag_as(std::string_view name, std::string_view option, Field::Type type = kText);

Field required(Field field);
Field kind(Field field);
Field list(Field field);
Field repeated(Field field);
Field with(Field field, const Fields& more);
/// With fields that matter only to Kubernetes.
Field with_unread(Field field, std::initializer_list<std::string_view> names);

// The parts of a manifest that several tables use.
Field container();
Field retry_strategy();
Field source();
Field sink();
Field filter();
Field builtin();

}  // namespace windrow::fields
