#include "exec/column_names.h"

#include <cctype>
#include <optional>

#include "base/error.h"
#include "base/option_ids.h"
#include "base/text.h"

namespace windrow {
namespace {

/// Text with no expression syntax is meant as a name, even if no column has that name.
bool looks_plain(std::string_view text) {
  return !trim(text).empty() && text.find_first_of("(\"=[") == std::string_view::npos;
}

NamedExpr named_field(std::string_view name, const Phrase& option) {
  return {std::string(name), field_expr({std::string(name)}, option)};
}

/// Parses `text` as a name or an expression. Returns nothing if it may only be the start of one.
std::optional<NamedExpr> try_item(std::string_view text, const Phrase& option,
                                  std::span<const std::string> known, size_t max_depth) {
  if (find_name(known, text)) return named_field(trim(text), option);
  try {
    NamedExpr item = std::move(parse_named_list(text, option, max_depth).at(0));
    if (item.name.empty() && item.expr.form == Expr::Form::kLiteral) {
      return named_field(trim(text), option);
    }
    if (item.name.empty()) item.name = default_name(item.expr);
    return item;
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

}  // namespace

Expr parse_column(std::string_view text, const Phrase& option, std::span<const std::string> known,
                  size_t max_depth) {
  std::vector<NamedExpr> items = parse_columns(text, option, known, max_depth);
  if (items.size() != 1) throw UsageError("{} takes one column, but has {}", option, quote(text));
  return std::move(items[0].expr);
}

std::vector<NamedExpr> parse_columns(std::string_view text, const Phrase& option,
                                     std::span<const std::string> known, size_t max_depth) {
  if (find_name(known, text)) return {named_field(trim(text), option)};
  std::vector<NamedExpr> items;
  // Plain names do not parse as expressions, so the text up to each comma is tried in turn.
  for (size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    std::optional<NamedExpr> item;
    for (end = start;; ++end) {
      end = std::min(text.find(',', end), text.size());
      item = try_item(text.substr(start, end - start), option, known, max_depth);
      if (item || end == text.size()) break;
    }
    if (!item) {
      end = std::min(text.find(',', start), text.size());
      const std::string_view first = text.substr(start, end - start);
      if (!looks_plain(first)) parse_named_list(text.substr(start), option, max_depth);  // throws
      item = named_field(trim(first), option);
    }
    items.push_back(std::move(*item));
  }
  return items;
}

TopClause parse_top_clause(std::string_view written, std::span<const std::string> known,
                           size_t max_depth) {
  const std::string_view text = trim(written);
  size_t count = 0;
  const char* end = std::from_chars(text.begin(), text.end(), count).ptr;
  std::string_view rest = trim({end, text.end()});
  if (count == 0 || !equal_ignoring_case(rest.substr(0, 3), "by ")) {
    throw UsageError(At{opt::kTop}, "{} is not 'N by COLUMN' with N above zero; try {}",
                     quote(text), opt::kTop.with_quoted("3 by count"));
  }
  rest.remove_prefix(3);
  constexpr std::string_view kWithTies = " with ties";
  const size_t before_ties = rest.size() - std::min(rest.size(), kWithTies.size());
  const bool keeps_ties =
      equal_ignoring_case(rest.substr(before_ties), kWithTies) && !find_name(known, rest);
  if (keeps_ties) rest = rest.substr(0, before_ties);
  return {count, parse_column(rest, opt::kTop, known, max_depth), keeps_ties};
}

std::string default_name(const Expr& expr) {
  if (expr.form == Expr::Form::kField) return to_string(expr.field);
  std::string name;
  for (const char c : expr.place.text()) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || (c & 0x80) != 0 || c == '_') {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  if (equal_ignoring_case(name.substr(0, expr.function.size()), expr.function)) {
    name.replace(0, expr.function.size(), expr.function);
  }
  return name;
}

}  // namespace windrow
