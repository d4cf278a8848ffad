#pragma once

#include <string_view>

#include "table/field.h"
#include "table/value.h"

namespace windrow {

/// What can be said of an expression's values without rows, or what a use wants of them. Null
/// belongs to every type.
enum class Type {
  kUnknown,
  kBool,
  kNumber,
  kWhole,  ///< An integer. Only parameters have this type.
  kTime,
  kText,
};

/// How a field is read where `type` is wanted.
constexpr Need need_for(Type type) {
  switch (type) {
    case Type::kBool: return Need::kBool;
    case Type::kNumber:
    case Type::kWhole: return Need::kNumber;
    case Type::kTime: return Need::kTime;
    case Type::kText: return Need::kVerbatim;
    default: return Need::kAny;
  }
}

constexpr Type type_demanded_by(Need need) {
  switch (need) {
    case Need::kBool: return Type::kBool;
    case Need::kNumber: return Type::kNumber;
    case Need::kTime: return Type::kTime;
    default: return Type::kUnknown;
  }
}

constexpr Type type_of(Kind kind) {
  switch (kind) {
    case Kind::kBool: return Type::kBool;
    case Kind::kInt:
    case Kind::kFloat: return Type::kNumber;
    case Kind::kTime: return Type::kTime;
    case Kind::kText: return Type::kText;
    default: return Type::kUnknown;
  }
}

constexpr std::string_view describe(Type type) {
  switch (type) {
    case Type::kBool: return "true or false";
    case Type::kNumber: return "a number";
    case Type::kWhole: return "a whole number";
    case Type::kTime: return "a time";
    case Type::kText: return "text";
    default: return "a value";
  }
}

}  // namespace windrow
