#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "compute/expr/parser.h"
#include "table/number_text.h"

namespace windrow {
namespace {

/// SQL's names for types, and the function that casts to each.
constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
    {"int", "int"},           {"integer", "int"},     {"bigint", "int"},    {"smallint", "int"},
    {"tinyint", "int"},       {"float", "float"},     {"double", "float"},  {"real", "float"},
    {"decimal", "decimal"},   {"numeric", "decimal"}, {"text", "text"},     {"varchar", "text"},
    {"string", "text"},       {"bool", "bool"},       {"boolean", "bool"},  {"time", "time"},
    {"date", "date"},         {"timestamp", "time"},  {"datetime", "time"}, {"timestamptz", "time"},
    {"timestamp_ltz", "time"}};

/// The symbol by which durations know one of SQL's units, or an empty text.
std::string_view symbol_of_unit(std::string_view word) {
  static constexpr std::pair<std::string_view, std::string_view> kUnits[] = {
      {"nanosecond", "ns"}, {"microsecond", "us"}, {"millisecond", "ms"}, {"second", "s"},
      {"sec", "s"},         {"minute", "m"},       {"min", "m"},          {"hour", "h"},
      {"day", "d"},         {"week", "w"},         {"month", "mo"},       {"year", "y"}};
  const std::string lower = ascii_lower(word);
  for (const auto& [unit, symbol] : kUnits) {
    if (lower == unit || lower == std::string(unit) + "s") return symbol;
  }
  return {};
}

/// Rewrites `1 hour 30 minutes` as `1h30m`.
std::string with_unit_symbols(std::string_view text) {
  std::string duration;
  while (!(text = trim(text)).empty()) {
    const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
    const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_letter));
    const std::string_view piece = word.empty() ? text.substr(0, 1) : word;
    text.remove_prefix(piece.size());
    duration += symbol_of_unit(word).empty() ? piece : symbol_of_unit(word);
    // Without its space, `1 2s` would be 12 seconds.
    if (is_digit(piece.back()) && text.starts_with(' ') && !trim(text).empty() &&
        !is_letter(trim(text)[0])) {
      duration += ' ';
    }
  }
  return duration;
}

}  // namespace

Parser::Tree Parser::operand() {
  const size_t begin = tokens_.peek().begin;
  if (tokens_.sees(Token::Type::kNumber)) return number(false, begin);
  if (tokens_.sees(Token::Type::kText)) return literal(tokens_.take().text, begin);
  if (tokens_.accept("true")) return literal(true, begin);
  if (tokens_.accept("false")) return literal(false, begin);
  if (tokens_.accept("null")) return literal({}, begin);
  if (std::optional<Expr> own = dialect_ != nullptr ? dialect_->own_operand() : std::nullopt)
    return {std::move(*own)};
  if (tokens_.accept("(")) {
    Tree tree = expression();
    tokens_.expect(")", "an operator or ')'");
    return tree;
  }
  // Outside SQL, `array[0]` is an item of a column.
  if (tokens_.sees("[") || (tokens_.sees("array") && tokens_.sees("[", 1) &&
                            (dialect_ != nullptr || !tokens_.sees("]", 3)))) {
    return list();
  }
  if (tokens_.sees("case") && tokens_.sees_operand(1) && tokens_.has_when_ahead()) {
    return case_expression();
  }
  if (tokens_.sees("interval") &&
      (tokens_.sees(Token::Type::kText, 1) || tokens_.sees(Token::Type::kNumber, 1))) {
    return interval();
  }
  if (tokens_.sees(Token::Type::kText, 1) &&
      (tokens_.sees("timestamp") || tokens_.sees("timestamptz") || tokens_.sees("date"))) {
    const bool is_date = tokens_.take().text.size() == std::string_view("date").size();
    return call(is_date ? "date" : "time", begin, operand());
  }
  if (tokens_.sees(Token::Type::kWord) && tokens_.sees("(", 1)) return function_call();
  if (!tokens_.sees_name()) tokens_.refuse_expecting("a column, a value or a function");
  return field();
}

Parser::Tree Parser::literal(Expr::Literal value, size_t begin) const {
  return {{.literal = std::move(value), .place = tokens_.place_from(begin)}};
}

Parser::Tree Parser::number(bool negative, size_t begin) {
  Arena arena;
  const Value value = *parse_number((negative ? "-" : "") + tokens_.take().text, arena);
  if (value.kind() == Kind::kInt) return literal(value.as_int(), begin);
  if (value.kind() == Kind::kDecimal) return literal(value.as_decimal(), begin);
  return literal(value.as_float(), begin);
}

Parser::Tree Parser::list() {
  Tree tree = call("list_value", tokens_.peek().begin);
  tokens_.accept("array");
  tokens_.take();
  for (bool has_more = !tokens_.sees("]"); has_more; has_more = tokens_.accept(","))
    add(tree, expression());
  tokens_.expect("]", "',' or ']'");
  return finished(std::move(tree));
}

Parser::Tree Parser::field() {
  const size_t begin = tokens_.peek().begin;
  FieldPath path = {tokens_.take().text};
  while (true) {
    if (tokens_.accept(".")) {
      if (!tokens_.sees_name()) tokens_.refuse_expecting("a member's name after '.'");
      path.emplace_back(tokens_.take().text);
    } else if (tokens_.accept("[")) {
      const auto position =
          tokens_.sees(Token::Type::kNumber) ? parse_number(tokens_.peek().text) : std::nullopt;
      if (position && position->kind() == Kind::kInt) {
        path.emplace_back(static_cast<size_t>(position->as_int()));
      } else if (tokens_.sees(Token::Type::kText)) {
        path.emplace_back(tokens_.peek().text);
      } else {
        tokens_.refuse_expecting("a position from 0 up, as in items[0]");
      }
      tokens_.take();
      tokens_.expect("]", "']'");
    } else {
      return {{.form = Expr::Form::kField,
               .field = std::move(path),
               .place = tokens_.place_from(begin)}};
    }
  }
}

/// Calls nest by recursion through here, so the rarer forms have stack frames of their own.
Parser::Tree Parser::function_call() {
  const Token& name = tokens_.take();
  tokens_.take();
  Tree tree = call(ascii_lower(name.text), name.begin);
  const std::string& function = tree.expr.function;
  if (function == "cast" || function == "try_cast") {
    cast_arguments(tree);
  } else if (special_start(tree)) {
    // Standard SQL writes substring(text from 2 for 3).
    do {
      add(tree, expression());
    } while (tokens_.accept(",") ||
             (function == "substring" && (tokens_.accept("from") || tokens_.accept("for"))));
  }
  return end_of_call(std::move(tree), name);
}

void Parser::cast_arguments(Tree& tree) {
  Tree subject = expression();
  tokens_.expect("as", "'as', as in cast(x as int)");
  tree =
      cast(std::move(subject), tree.expr.place.begin, tree.expr.function == "cast" ? "" : "try_");
}

bool Parser::special_start(Tree& tree) {
  std::string& function = tree.expr.function;
  if (tokens_.sees(")") || (function == "count" && tokens_.accept("*"))) return false;
  if (function == "extract" && tokens_.sees(Token::Type::kWord) && tokens_.sees("from", 1)) {
    function = ascii_lower(tokens_.take().text);
    tokens_.take();
  } else if ((function == "timestampadd" || function == "timestampdiff") &&
             tokens_.sees(Token::Type::kWord) && tokens_.sees(",", 1)) {
    add(tree, unit_word());
    tokens_.take();
  } else if ((function.starts_with("time_bucket") || function == "window_funnel") &&
             tokens_.sees(Token::Type::kText) && tokens_.sees(",", 1)) {
    add(tree, interval());
    tokens_.take();
  } else if (tokens_.sees("distinct") && tokens_.sees_operand(1)) {
    if (function != "count") tokens_.refuse("only count takes 'distinct'; leave it out");
    tokens_.take();
    function = "count_distinct";
  }
  return true;
}

Parser::Tree Parser::end_of_call(Tree tree, const Token& name) {
  if (tokens_.sees("order") && tokens_.sees("by", 1)) {
    tokens_.refuse(
        "an aggregate takes its values by event time, and has no ORDER BY; for another order, "
        "write list_join(list_sort(collect(x)), ',')");
  }
  if (tree.expr.function == "floor" && tokens_.accept("to")) {
    tree.expr.function = "date_trunc";
    add(tree, unit_word());
    std::ranges::reverse(tree.expr.arguments);
  }
  // DuckDB writes this within the parentheses, and Flink after them.
  const bool ignores_nulls = dialect_ != nullptr && tokens_.accept_all({"ignore", "nulls"});
  tokens_.expect(")", fmt::format("')' to close {}(", name.text));
  tree = finished(std::move(tree));
  if (tokens_.accept_all({"filter", "("})) tree = filtered(std::move(tree));
  if (dialect_ == nullptr) return tree;
  if (ignores_nulls || tokens_.accept_all({"ignore", "nulls"}))
    tree = call("ignore nulls", name.begin, std::move(tree));
  tokens_.accept_all({"respect", "nulls"});
  return {dialect_->after_call(std::move(tree.expr)), tree.depth + 1};
}

Parser::Tree Parser::unit_word() {
  if (!tokens_.sees(Token::Type::kWord)) tokens_.refuse_expecting("a unit, such as MINUTE");
  const Token& word = tokens_.take();
  return literal(word.text, word.begin);
}

/// Aggregates skip nulls, so a filter makes the deciding argument null in the rows that it drops.
Parser::Tree Parser::filtered(Tree aggregate) {
  const size_t begin = aggregate.expr.place.begin;
  tokens_.accept("where");
  Tree condition = expression();
  tokens_.expect(")", "an operator or ')'");
  std::vector<Expr>& arguments = aggregate.expr.arguments;
  if (arguments.empty()) {
    if (aggregate.expr.function != "count")
      aggregate.expr.place.refuse(
          "this has no argument for a filter to drop; use a condition on the rows");
    return call("count_if", begin, std::move(condition));
  }
  const std::string& function = aggregate.expr.function;
  const bool goes_by_last = function.starts_with("arg") || function.ends_with("_by");
  Expr& deciding = goes_by_last ? arguments.back() : arguments.front();
  Tree kept = call("if", deciding.place.begin, std::move(condition));
  add(kept, {std::move(deciding), aggregate.depth});
  deciding = std::move(kept.expr);
  aggregate.depth = kept.depth + 1;
  aggregate.expr.has_filter = true;
  return finished(std::move(aggregate));
}

Parser::Tree Parser::interval() {
  const size_t begin = tokens_.peek().begin;
  tokens_.accept("interval");
  const Token& amount = tokens_.take();
  std::string text = with_unit_symbols(amount.text);
  if (tokens_.sees(Token::Type::kWord) && !symbol_of_unit(tokens_.peek().text).empty() &&
      !text.empty() && is_digit(text.back())) {
    text += symbol_of_unit(tokens_.take().text);
    // Flink wants a precision for long numbers, as in INTERVAL '500' SECOND(3).
    if (tokens_.sees("(") && tokens_.sees(Token::Type::kNumber, 1) && tokens_.sees(")", 2)) {
      for (int skipped = 0; skipped < 3; ++skipped) tokens_.take();
    }
    if (tokens_.sees("to")) tokens_.refuse("write an interval in one unit, or as interval '1h30m'");
  }
  return call("interval", begin, literal(std::move(text), amount.begin));
}

Parser::Tree Parser::case_expression() {
  const size_t begin = tokens_.take().begin;
  Tree tree = tokens_.sees("when") ? call("case", begin) : call("case of", begin, expression());
  tokens_.expect("when", "'when'");
  do {
    add(tree, expression());
    tokens_.expect("then", "'then'");
    add(tree, expression());
  } while (tokens_.accept("when"));
  if (tokens_.accept("else")) add(tree, expression());
  tokens_.expect("end", "'end' to close the case");
  return finished(std::move(tree));
}

Parser::Tree Parser::cast(Tree subject, size_t begin, std::string_view prefix) {
  const auto* type =
      std::ranges::find_if(kTypes, [&](const auto& one) { return tokens_.accept(one.first); });
  if (type == std::end(kTypes))
    tokens_.refuse_expecting("a type (int, float, decimal, text, bool, time or date)");
  if (type->first == "double") tokens_.accept("precision");
  Tree tree = call(fmt::format("{}{}", prefix, type->second), begin, std::move(subject));
  // Only a decimal's size matters. Text keeps its length, and a time all its digits.
  if (tokens_.accept("(")) {
    do {
      if (!tokens_.sees(Token::Type::kNumber)) tokens_.refuse_expecting("a number of digits");
      Tree size = number(false, tokens_.peek().begin);
      if (type->second == "decimal") add(tree, std::move(size));
    } while (tokens_.accept(","));
    tokens_.expect(")", "')'");
  }
  return finished(std::move(tree));
}

}  // namespace windrow
