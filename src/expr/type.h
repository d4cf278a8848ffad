#pragma once

#include <string_view>

#include "table/field.h"
#include "table/value.h"

namespace windrow {

/// What can be said of an expression's values without rows, or what a use wants of them. Null
/// belongs to every type.
enum class ExprType {
  kUnknown,
  kBool,
  kNumber,
  kWhole,  ///< An integer. Only parameters have this type.
  kTime,
  kText,
};

/// How a field is read where `type` is wanted.
constexpr Need need_for(ExprType type) {
  switch (type) {
    case ExprType::kBool: return Need::kBool;
    case ExprType::kNumber:
    case ExprType::kWhole: return Need::kNumber;
    case ExprType::kTime: return Need::kTime;
    case ExprType::kText: return Need::kVerbatim;
    default: return Need::kAny;
  }
}

constexpr ExprType type_demanded_by(Need need) {
  switch (need) {
    case Need::kBool: return ExprType::kBool;
    case Need::kNumber: return ExprType::kNumber;
    case Need::kTime: return ExprType::kTime;
    default: return ExprType::kUnknown;
  }
}

constexpr ExprType type_of(Kind kind) {
  switch (kind) {
    case Kind::kBool: return ExprType::kBool;
    case Kind::kInt:
    case Kind::kDecimal:
    case Kind::kFloat: return ExprType::kNumber;
    case Kind::kTime: return ExprType::kTime;
    case Kind::kText: return ExprType::kText;
    default: return ExprType::kUnknown;
  }
}

constexpr std::string_view describe(ExprType type) {
  switch (type) {
    case ExprType::kBool: return "true or false";
    case ExprType::kNumber: return "a number";
    case ExprType::kWhole: return "a whole number";
    case ExprType::kTime: return "a time";
    case ExprType::kText: return "text";
    default: return "a value";
  }
}

}  // namespace windrow
