// The part of QueryParser that reads the FROM clause.

#include <algorithm>

#include "base/text.h"
#include "front/sql/query_parser.h"

namespace windrow::sql {
namespace {

/// The parameters of a window function that are intervals, in order. The last may be left out.
std::vector<std::string_view> interval_parameters(std::string_view function) {
  if (function == "tumble") return {"size", "offset"};
  if (function == "hop") return {"slide", "size", "offset"};
  if (function == "cumulate") return {"step", "size", "offset"};
  return function == "session" ? std::vector<std::string_view>{"gap", ""}
                               : std::vector<std::string_view>();
}

bool reads_files(std::string_view function) {
  static constexpr std::string_view kFunctions[] = {
      "read_csv", "read_csv_auto", "read_json", "read_json_auto", "read_ndjson", "read_parquet"};
  return std::ranges::count(kFunctions, function) > 0;
}

}  // namespace

FromClause QueryParser::from_clause() {
  FromClause from;
  join_table(from.steps.emplace_back(JoinStep{.place = tokens_.next_place()}));
  while (std::optional<JoinStep> step = join_type()) {
    if (from.steps.size() > kMostJoins)
      step->place.refuse(fmt::format("a script may have at most {} joins", kMostJoins));
    const bool is_cross =
        step->place.text() == "," || equal_ignoring_case(step->place.text(), "cross");
    join_table(*step);
    if (!is_cross && tokens_.accept("on")) {
      step->on = parser_.next_expression();
    } else if (!is_cross) {
      tokens_.expect("using", "ON or USING");
      step->using_columns = column_names();
      if (step->using_columns.empty()) tokens_.refuse_expecting("columns in parentheses");
    }
    from.steps.push_back(std::move(*step));
  }
  return from;
}

std::optional<JoinStep> QueryParser::join_type() {
  using enum JoinNode::Kind;
  JoinStep step{.place = tokens_.next_place()};
  if (tokens_.accept(",") || tokens_.accept_all({"cross", "join"})) return step;
  if (tokens_.sees("natural") || tokens_.sees("positional"))
    tokens_.refuse("this kind of join is not supported; name its columns with USING (...)");
  step.is_asof = tokens_.accept("asof");
  static constexpr std::pair<std::string_view, JoinNode::Kind> kKinds[] = {
      {"inner", kInner}, {"left", kLeft}, {"right", kRight},
      {"full", kFull},   {"semi", kSemi}, {"anti", kAnti}};
  const auto* kind =
      std::ranges::find_if(kKinds, [&](const auto& one) { return tokens_.accept(one.first); });
  if (kind == std::end(kKinds) && !step.is_asof && !tokens_.sees("join")) return std::nullopt;
  if (kind != std::end(kKinds)) step.kind = kind->second;
  tokens_.accept("outer");
  tokens_.expect("join", "JOIN");
  if (step.is_asof && step.kind > kLeft) step.place.refuse("an ASOF join is inner or LEFT");
  return step;
}

void QueryParser::join_table(JoinStep& step) {
  step.table = table();
  if (tokens_.accept_all({"for", "system_time", "as", "of"}))
    step.as_of = parser_.next_expression();
  take_alias(step.table);
  if (tokens_.sees("match_recognize") || tokens_.sees("tablesample") || tokens_.sees("pivot") ||
      tokens_.sees("unpivot")) {
    tokens_.refuse(fmt::format("{} is not supported", tokens_.peek().text));
  }
}

void QueryParser::take_alias(TableRef& table) {
  table.alias = alias();
  if (table.alias) table.column_aliases = column_names();
}

TableRef QueryParser::plain_table() {
  const Place place = tokens_.next_place();
  if (tokens_.sees(Token::Type::kText)) return {InputRef{tokens_.take().text}, place};
  std::string text = name("a table's name, or an input in 'single quotes'").text;
  if (tokens_.sees(".") || tokens_.sees("/"))
    place.refuse("an input goes in 'single quotes', and a table's name has one part");
  return {NameRef{std::move(text)}, place};
}

TableRef QueryParser::table() {
  const Place place = tokens_.next_place();
  if (tokens_.sees("lateral") && tokens_.sees("unnest", 1)) tokens_.take();
  if (tokens_.sees("lateral") && tokens_.sees_operand(1))
    tokens_.refuse("LATERAL is supported only for UNNEST");
  if (tokens_.accept_all({"table", "("})) {
    TableRef function = table_function();
    tokens_.expect(")", "')' to close TABLE(");
    return function;
  }
  if (tokens_.sees(Token::Type::kWord) && tokens_.sees("(", 1)) return table_function();
  if (!tokens_.sees("(")) return plain_table();

  // Parentheses hold a query or a join, and the word after them all tells which.
  size_t ahead = 1;
  while (tokens_.sees("(", ahead) && ahead <= kMostNesting) ++ahead;
  tokens_.take();
  if (tokens_.sees("values")) tokens_.refuse("VALUES is not supported; put the rows in a file");
  TableRef inner{.place = place};
  if (tokens_.sees("select", ahead - 1) || tokens_.sees("with", ahead - 1) ||
      tokens_.sees("from", ahead - 1)) {
    inner.what = query();
  } else {
    enter();
    inner.what = from_clause();
    --nesting_;
  }
  tokens_.expect(")", "')' to close the query");
  return inner;
}

TableRef QueryParser::table_function() {
  Name function = name("a table function, such as TUMBLE");
  function.text = ascii_lower(function.text);
  tokens_.expect("(", "'('");
  TableRef call{.place = function.place};
  if (function.text == "unnest") {
    call.what = UnnestRef{parser_.next_expression()};
  } else if (reads_files(function.text)) {
    if (!tokens_.sees(Token::Type::kText)) tokens_.refuse_expecting("an input in 'single quotes'");
    call = plain_table();
    if (tokens_.sees(",")) tokens_.refuse("give settings as options, or in a CREATE TABLE");
  } else if (!interval_parameters(function.text).empty()) {
    call.what = window_function(function);
  } else {
    const std::vector<std::string> known = {"tumble", "hop", "cumulate", "session", "unnest"};
    function.place.refuse(fmt::format("there is no table function {}; {}", quote(function.text),
                                      suggest(function.text, known, "table functions")));
  }
  tokens_.expect(")", fmt::format("')' to close {}(", function.text));
  return call;
}

void QueryParser::window_data(WindowRef& window) {
  tokens_.accept("table");
  enter();
  window.data = std::make_shared<TableRef>(table());
  --nesting_;
  if (!tokens_.accept_all({"partition", "by"})) return;
  if (window.function != "session") tokens_.refuse("only SESSION takes PARTITION BY");
  if (tokens_.accept("(")) {
    window.keys = expression_list();
    return tokens_.expect(")", "a comma or ')'");
  }
  // The commas between the keys are also those between the arguments.
  do {
    window.keys.push_back(parser_.next_expression());
  } while (!tokens_.sees("descriptor", 1) && !tokens_.sees("=>", 2) && tokens_.accept(","));
}

WindowRef QueryParser::window_function(const Name& function) {
  WindowRef window{function.text};
  std::vector<std::string_view> parameters = interval_parameters(function.text);
  parameters.insert(parameters.begin(), {"data", "timecol"});
  std::vector<std::optional<Expr>> given(parameters.size());
  size_t index = 0;
  do {
    if (tokens_.sees("=>", 1)) {
      index = std::ranges::find(parameters, ascii_lower(tokens_.peek().text)) - parameters.begin();
      if (index == parameters.size())
        tokens_.refuse(fmt::format("{} has no parameter of this name", function.text));
      tokens_.take();
      tokens_.take();
    }
    if (index >= parameters.size() || parameters[index].empty() || given[index])
      tokens_.refuse(fmt::format("{} takes no further argument here", function.text));
    if (index == 0) {
      window_data(window);
      given[0].emplace();
    } else {
      Expr argument = parser_.next_expression();
      const bool is_wrapped = argument.function == "descriptor" && argument.arguments.size() == 1;
      given[index] = is_wrapped ? std::move(argument.arguments[0]) : std::move(argument);
    }
    ++index;
  } while (tokens_.accept(","));
  for (index = 0; index + 1 < parameters.size(); ++index) {
    if (!given[index])
      tokens_.refuse_expecting(fmt::format("the {} of {}", parameters[index], function.text));
  }
  window.time = std::move(*given[1]);
  for (std::optional<Expr>& interval : std::span(given).subspan(2)) {
    if (interval) window.intervals.push_back(std::move(*interval));
  }
  return window;
}

}  // namespace windrow::sql
