#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "compute/expr/program.h"

namespace windrow {

/// A table of named columns, for expressions to run over. Results are shown as their literals
/// would be written, with times as RFC 3339 in UTC, separated by spaces.
class Harness : public Scope {
 public:
  using Columns = std::initializer_list<std::pair<const char*, const char*>>;

  /// Each column is a name and a list of constant expressions, such as `1, 'a', null`.
  explicit Harness(Columns columns = {}, std::string_view zone_name = "UTC");

  /// Binds fields, and calls whose text is a column's name.
  std::optional<size_t> bind(const Expr& expr, RequiredType required) override;
  std::vector<std::string> function_names() const override { return {"median"}; }

  Program compile(std::string_view text, RequiredType required = RequiredType::kAny);
  /// A row that faulted shows as `fault`.
  std::string run(std::string_view text, RequiredType required = RequiredType::kAny);
  /// The first fault's message.
  std::string fault(std::string_view text, RequiredType required = RequiredType::kAny);
  /// The UsageError's message.
  std::string refusal(std::string_view text, RequiredType required = RequiredType::kAny);
  /// What was asked of each field, in order: `a:number b:time`.
  std::string requirements(std::string_view text, RequiredType required = RequiredType::kAny);

  Table table{.rows = 1};

 private:
  Zone zone_;
  std::vector<std::string> names_;
  std::string needs_;
};

std::string show(const Column& column, const RowFaults& faults);

// For expressions with no fields.
std::string run(std::string_view text, std::string_view zone_name = "UTC");
std::string refusal(std::string_view text);

/// Expressions, each with its value or with a part of its refusal.
using Cases = std::initializer_list<std::pair<const char*, const char*>>;
void expect_values(Cases cases, std::string_view zone = "UTC");
void expect_refusals(Cases cases);

}  // namespace windrow
