#include "expr/harness.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "base/error.h"
#include "table/value_text.h"

namespace windrow {

Harness::Harness(Columns columns, std::string_view zone_name)
    : zone_(Zone::named(zone_name, "--tz")) {
  for (const auto& [name, cells] : columns) {
    Column column;
    for (const NamedExpr& cell : parse_named_list(cells, "cells")) {
      RowFaults faults;
      column.push_back(
          Program(cell.expr, RequiredType::kAny, *this, zone_).evaluate(table, faults)[0]);
    }
    names_.emplace_back(name);
    table.rows = column.size();
    table.columns.push_back(std::move(column));
  }
}

std::optional<size_t> Harness::bind(const Expr& expr, RequiredType required) {
  static constexpr const char* kNeeds[] = {"verbatim", "any",   "ordered", "number",  "bool",
                                           "time",     "whole", "key",     "distinct"};
  const auto column = find_name(names_, expr.place.text());
  if (column) {
    needs_ +=
        (needs_.empty() ? "" : " ") + names_[*column] + ":" + kNeeds[static_cast<int>(required)];
  }
  return column;
}

Program Harness::compile(std::string_view text, RequiredType required) {
  return {parse_expression(text, "--let"), required, *this, zone_};
}

std::string Harness::run(std::string_view text, RequiredType required) {
  RowFaults faults;
  const Column column = compile(text, required).evaluate(table, faults);
  return show(column, faults);
}

std::string Harness::fault(std::string_view text, RequiredType required) {
  RowFaults faults;
  compile(text, required).evaluate(table, faults);
  return faults.empty() ? "no fault" : faults[0].message;
}

std::string Harness::refusal(std::string_view text, RequiredType required) {
  try {
    compile(text, required);
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

std::string Harness::requirements(std::string_view text, RequiredType required) {
  needs_.clear();
  compile(text, required);
  return needs_;
}

std::string show(const Column& column, const RowFaults& faults) {
  TimeWriter times({});
  std::string text;
  for (size_t row = 0; row < column.size(); ++row) {
    if (row > 0) text += ' ';
    if (std::ranges::find(faults, row, &RowFault::row) != faults.end()) {
      text += "fault";
    } else if (column[row].is_null()) {
      text += "null";
    } else if (column[row].kind() == Kind::kText) {
      text += "'" + std::string(column[row].as_text()) + "'";
    } else {
      append_text(text, column[row], times);
    }
  }
  return text;
}

std::string run(std::string_view text, std::string_view zone_name) {
  return Harness({}, zone_name).run(text);
}

std::string refusal(std::string_view text) { return Harness().refusal(text); }

void expect_values(Cases cases, std::string_view zone) {
  for (const auto& [text, value] : cases) EXPECT_EQ(run(text, zone), value) << text;
}

void expect_refusals(Cases cases) {
  for (const auto& [text, cause] : cases)
    EXPECT_THAT(refusal(text), testing::HasSubstr(cause)) << text;
}

}  // namespace windrow
