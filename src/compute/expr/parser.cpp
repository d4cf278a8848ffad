#include "compute/expr/parser.h"

#include <fmt/core.h>

#include "base/option_ids.h"
#include "base/text.h"

namespace windrow {

Parser::Parser(TokenCursor tokens, size_t max_depth, Dialect* dialect)
    : tokens_(std::move(tokens)),
      max_depth_(std::min(max_depth, kHighestMaxExpressionDepth)),
      dialect_(dialect) {}

Expr Parser::whole_expression() {
  Tree tree = expression();
  if (tokens_.sees(","))
    tokens_.refuse("only one expression fits here; join conditions with 'and'");
  if (!tokens_.sees(Token::Type::kEnd)) tokens_.refuse_expecting("an operator");
  return std::move(tree.expr);
}

std::vector<NamedExpr> Parser::whole_list() {
  std::vector<NamedExpr> list;
  do {
    const auto take_name = [&] {
      if (!tokens_.sees_name()) tokens_.refuse_expecting("a name");
      if (tokens_.peek().text.empty())
        tokens_.refuse("this name is empty; write one or leave it out");
      return tokens_.take().text;
    };
    std::string name;
    if (tokens_.sees_name() && tokens_.sees("=", 1)) {
      name = take_name();
      tokens_.take();
    }
    Expr expr = next_expression();
    if (tokens_.sees("as") && !name.empty()) tokens_.refuse("this has a name already; keep one");
    list.push_back({tokens_.accept("as") ? take_name() : std::move(name), std::move(expr)});
  } while (tokens_.accept(","));
  if (!tokens_.sees(Token::Type::kEnd)) tokens_.refuse_expecting("an operator or a comma");
  return list;
}

Parser::Tree Parser::expression(Level loosest) {
  if (++nesting_ > max_depth_) tokens_.refuse(too_deep());
  const size_t begin = tokens_.peek().begin;
  Tree tree = prefixed();
  for (auto level = next_operator(); level && *level >= loosest; level = next_operator()) {
    tree = infix(std::move(tree), *level, begin);
  }
  if (tokens_.sees("at") && tokens_.sees("time", 1) && tokens_.sees("zone", 2))
    tokens_.refuse(
        "a time has no zone of its own; give one to a time function, as in hour(t, zone)");
  --nesting_;
  return tree;
}

std::optional<Parser::Level> Parser::next_operator() const {
  static constexpr std::pair<std::string_view, Level> kOperators[] = {
      {"or", Level::kOr},           {"and", Level::kAnd},          {"is", Level::kIs},
      {"=", Level::kComparison},    {"==", Level::kComparison},    {"!=", Level::kComparison},
      {"<>", Level::kComparison},   {"<", Level::kComparison},     {"<=", Level::kComparison},
      {">", Level::kComparison},    {">=", Level::kComparison},    {"in", Level::kComparison},
      {"like", Level::kComparison}, {"ilike", Level::kComparison}, {"between", Level::kComparison},
      {"not", Level::kComparison},  {"||", Level::kJoin},          {"+", Level::kSum},
      {"-", Level::kSum},           {"*", Level::kProduct},        {"/", Level::kProduct},
      {"%", Level::kProduct}};
  for (const auto& [spelling, level] : kOperators) {
    if (tokens_.sees(spelling)) return level;
  }
  return std::nullopt;
}

Parser::Tree Parser::prefixed() {
  const size_t begin = tokens_.peek().begin;
  if (tokens_.sees("not") && tokens_.sees_operand(1)) {
    tokens_.take();
    return call("not", begin, expression(Level::kNot));
  }
  // The sign is parsed with the number, since the least integer has no positive counterpart.
  const bool negative = tokens_.sees("-") && tokens_.sees(Token::Type::kNumber, 1);
  if (!negative && (tokens_.sees("-") || tokens_.sees("+"))) {
    const std::string function = "unary " + tokens_.take().text;
    return call(function, begin, expression(Level::kSign));
  }
  Tree tree = tokens_.accept("-") ? number(true, begin) : operand();
  while (tokens_.accept("::")) tree = cast(std::move(tree), begin);
  return tree;
}

Parser::Tree Parser::infix(Tree left, Level level, size_t begin) {
  if (level == Level::kComparison) {
    Tree tree = comparison(std::move(left), begin);
    if (next_operator() == Level::kComparison) {
      tokens_.refuse("comparisons do not chain; join them with 'and', or use 'between'");
    }
    return tree;
  }
  const std::string function = ascii_lower(tokens_.take().text);
  if (level == Level::kIs) {
    const bool negated = tokens_.accept("not");
    Tree tree = is_test(std::move(left), begin);
    if (negated) return call("not", begin, std::move(tree));
    return tree;
  }
  Tree tree = call(function, begin, std::move(left));
  do {
    add(tree, expression(static_cast<Level>(static_cast<int>(level) + 1)));
  } while (level <= Level::kAnd && tokens_.accept(function));
  return tree;
}

Parser::Tree Parser::is_test(Tree subject, size_t begin) {
  if (tokens_.accept_all({"distinct", "from"})) {
    Tree tree = call("is distinct from", begin, std::move(subject));
    add(tree, expression(Level::kJoin));
    return tree;
  }
  if (tokens_.sees("true") || tokens_.sees("false")) {
    if (tokens_.take().text.size() == std::string_view("false").size())
      subject = call("not", begin, std::move(subject));
    Tree tree = call("if", begin, std::move(subject));
    add(tree, literal(true, begin));
    add(tree, literal(false, begin));
    return tree;
  }
  tokens_.expect("null", "'null' (other values are compared with = and !=)");
  return call("is null", begin, std::move(subject));
}

Parser::Tree Parser::comparison(Tree left, size_t begin) {
  const bool negated = tokens_.accept("not");
  if (negated && !tokens_.sees("in") && !tokens_.sees("between") && !tokens_.sees("like") &&
      !tokens_.sees("ilike")) {
    tokens_.refuse_expecting("'in', 'between', 'like' or 'ilike' after 'not'");
  }
  std::string function = ascii_lower(tokens_.take().text);
  if (function == "==") function = "=";
  if (function == "<>") function = "!=";

  Tree tree = call(function, begin, std::move(left));
  if (function == "in") {
    tokens_.expect("(", "a list in parentheses, as in x in (1, 2)");
    do {
      add(tree, expression());
    } while (tokens_.accept(","));
    tokens_.expect(")", "a comma or ')'");
    tree = finished(std::move(tree));
  } else {
    add(tree, expression(Level::kJoin));
  }
  if (function == "between") {
    tokens_.expect("and", "'and', as in x between 1 and 5");
    add(tree, expression(Level::kJoin));
  }
  if (function.ends_with("like") && tokens_.accept("escape")) add(tree, expression(Level::kJoin));
  if (negated) return call("not", begin, std::move(tree));
  return tree;
}

Parser::Tree Parser::call(std::string function, size_t begin) const {
  return {{.form = Expr::Form::kCall,
           .function = std::move(function),
           .place = tokens_.place_from(begin)}};
}

Parser::Tree Parser::call(std::string function, size_t begin, Tree first) const {
  Tree tree = call(std::move(function), begin);
  add(tree, std::move(first));
  return tree;
}

void Parser::add(Tree& call, Tree argument) const {
  call.depth = std::max(call.depth, argument.depth + 1);
  if (call.depth > max_depth_) tokens_.refuse(too_deep());
  call.expr.arguments.push_back(std::move(argument.expr));
  call.expr.place = tokens_.place_from(call.expr.place.begin);
}

Parser::Tree Parser::finished(Tree call) const {
  call.expr.place = tokens_.place_from(call.expr.place.begin);
  return call;
}

Phrase Parser::too_deep() const {
  return Phrase(
      "the expression is more than {} deep; {}", count_of(max_depth_, "level"),
      max_depth_ < kHighestMaxExpressionDepth
          ? Phrase("split it with {}, or raise {}", opt::kLet, opt::kMaxExpressionDepth)
          : Phrase("{} goes no higher, so split it with {}", opt::kMaxExpressionDepth, opt::kLet));
}

}  // namespace windrow
