#pragma once

// How a Need applies to the values of an expression. Null meets every need. A function that has a
// kVerbatim parameter is given the text of its argument.

#include <string_view>

#include "table/field.h"
#include "table/value.h"

namespace windrow {

/// How a field is read for a parameter with this need.
constexpr Need need_of_field(Need need) { return need == Need::kWhole ? Need::kNumber : need; }

/// What values must be converted to for a use. It is kAny if the use takes them as they are.
constexpr Need conversion_for(Need need) {
  return need == Need::kBool || need == Need::kNumber || need == Need::kTime ? need : Need::kAny;
}

/// The need that a cell of this kind meets as it is.
constexpr Need need_met_by(Kind kind) {
  switch (kind) {
    case Kind::kBool: return Need::kBool;
    case Kind::kInt:
    case Kind::kDecimal:
    case Kind::kFloat: return Need::kNumber;
    case Kind::kTime: return Need::kTime;
    case Kind::kText: return Need::kVerbatim;
    default: return Need::kAny;
  }
}

constexpr std::string_view describe(Need need) {
  switch (need) {
    case Need::kBool: return "true or false";
    case Need::kNumber: return "a number";
    case Need::kWhole: return "a whole number";
    case Need::kTime: return "a time";
    case Need::kVerbatim: return "text";
    default: return "a value";
  }
}

}  // namespace windrow
