#include "front/sql/query_parser.h"

#include <algorithm>

#include "base/text.h"
#include "front/sql/expressions.h"
#include "table/number_text.h"

namespace windrow::sql {
namespace {

/// These words end an expression or a table, so none is taken as an alias without AS.
constexpr std::string_view kClauseWords[] = {
    "anti",      "as",          "asof",  "cross",  "end",        "except",          "fetch",
    "for",       "from",        "full",  "group",  "having",     "inner",           "insert",
    "intersect", "into",        "join",  "left",   "limit",      "match_recognize", "natural",
    "offset",    "on",          "order", "outer",  "positional", "qualify",         "right",
    "select",    "semi",        "union", "using",  "where",      "window",          "with",
    "create",    "tablesample", "pivot", "unpivot"};

/// These begin a clause wherever they stand, so a column of such a name needs quotes.
constexpr std::string_view kReservedWords[] = {"from",  "where",   "having",
                                               "union", "qualify", "join"};

bool sees_any(const TokenCursor& tokens, std::span<const std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return tokens.sees(word); });
}

}  // namespace

void QueryParser::enter() {
  if (++nesting_ <= kMostNesting) return;
  tokens_.refuse(
      fmt::format("queries are nested more than {} deep; write fewer levels", kMostNesting));
}

Name QueryParser::name(std::string_view wanted) {
  if (!tokens_.sees_name() || tokens_.peek().text.empty()) tokens_.refuse_expecting(wanted);
  const Place place = tokens_.next_place();
  return {tokens_.take().text, place};
}

std::optional<Name> QueryParser::alias() {
  if (tokens_.accept("as") || (tokens_.sees_name() && !sees_any(tokens_, kClauseWords)))
    return name("a name");
  return std::nullopt;
}

std::vector<Name> QueryParser::column_names() {
  std::vector<Name> names;
  if (tokens_.sees("select", 1) || tokens_.sees("with", 1) || !tokens_.accept("(")) return names;
  do {
    names.push_back(name("a column's name"));
  } while (tokens_.accept(","));
  tokens_.expect(")", "a comma or ')'");
  return names;
}

bool QueryParser::sees_query() const {
  return tokens_.sees("select") || tokens_.sees("with") || tokens_.sees("from");
}

NamedQuery QueryParser::named_query() {
  NamedQuery named{name("a name")};
  named.columns = column_names();
  tokens_.expect("as", "AS and a query");
  named.query = query();
  return named;
}

std::shared_ptr<const Query> QueryParser::query() {
  enter();
  auto parsed = std::make_shared<Query>();
  if (tokens_.accept("with")) {
    if (tokens_.sees("recursive")) tokens_.refuse("recursive queries are not supported");
    do {
      NamedQuery& named = parsed->with.emplace_back(NamedQuery{name("a name")});
      named.columns = column_names();
      tokens_.expect("as", "AS and a query in parentheses");
      tokens_.accept_all({"not", "materialized"}) || tokens_.accept("materialized");
      tokens_.expect("(", "a query in parentheses");
      named.query = query();
      tokens_.expect(")", "')' to close the query");
    } while (tokens_.accept(","));
  }
  parsed->terms.push_back(term());
  while (tokens_.accept("union")) {
    const bool keeps_duplicates = tokens_.accept("all");
    if (!keeps_duplicates) tokens_.accept("distinct");
    if (tokens_.sees("by"))
      tokens_.refuse("BY NAME is not supported; list the columns in one order");
    parsed->terms.emplace_back(term()).removes_duplicates = !keeps_duplicates;
  }
  if (tokens_.sees("intersect") || tokens_.sees("except"))
    tokens_.refuse("INTERSECT and EXCEPT are not supported; use EXISTS or NOT EXISTS");
  if (tokens_.sees("order")) parsed->order = order_by();
  parsed->limit = limit();
  --nesting_;
  return parsed;
}

Query::Term QueryParser::term() {
  const Place place = tokens_.next_place();
  if (!tokens_.accept("(")) return {select(), place};
  Query::Term inner{query(), place};
  tokens_.expect(")", "')' to close the query");
  return inner;
}

Select QueryParser::select() {
  Select parsed{tokens_.next_place()};
  // DuckDB lets FROM come first, and then the select list may be left out.
  const bool begins_with_from = tokens_.accept("from");
  if (begins_with_from) parsed.from = from_clause();
  if (begins_with_from && !tokens_.sees("select")) {
    parsed.items.push_back({SelectItem::Star(), std::nullopt, parsed.place});
  } else {
    tokens_.expect("select", "SELECT");
    parsed.is_distinct = tokens_.accept("distinct");
    if (parsed.is_distinct && tokens_.sees("on"))
      tokens_.refuse("DISTINCT ON is not supported; use QUALIFY row_number() OVER (...) = 1");
    if (!parsed.is_distinct && tokens_.sees_operand(1)) tokens_.accept("all");
    do {
      parsed.items.push_back(select_item());
    } while (tokens_.accept(",") && !tokens_.sees("from"));
  }
  if (!begins_with_from) {
    tokens_.expect("from", "a comma, or FROM and a table");
    parsed.from = from_clause();
  }
  if (tokens_.accept("where")) parsed.where = parser_.next_expression();
  if (tokens_.sees("group")) group_by(parsed);
  if (tokens_.sees("fill") && tokens_.sees("(", 1)) {
    tokens_.refuse(
        "to fill gaps, group by time_bucket_gapfill('1 minute', ts), and select locf(avg(x)) or "
        "interpolate(avg(x))");
  }
  if (tokens_.accept("having")) parsed.having = parser_.next_expression();
  if (tokens_.accept("window")) {
    do {
      if (parsed.windows.size() == kMostWindows)
        tokens_.refuse(fmt::format("a query may name at most {} windows", kMostWindows));
      Name window = name("a window's name");
      tokens_.expect("as", "AS and a window in parentheses");
      parsed.windows.emplace_back(std::move(window), window_spec());
    } while (tokens_.accept(","));
  }
  if (tokens_.accept("qualify")) parsed.qualify = parser_.next_expression();
  return parsed;
}

SelectItem QueryParser::select_item() {
  const Place place = tokens_.next_place();
  SelectItem::Star star;
  if (tokens_.sees_name() && tokens_.sees(".", 1) && tokens_.sees("*", 2)) {
    star.table = tokens_.take().text;
    tokens_.take();
  }
  if (tokens_.accept("*")) {
    if (tokens_.accept("exclude"))
      star.excluded = tokens_.sees("(") ? column_names() : std::vector{name("a column's name")};
    return {std::move(star), std::nullopt, place};
  }
  Expr expr = parser_.next_expression();
  const std::optional<Name> own = alias();
  return {std::move(expr), own ? std::optional(own->text) : std::nullopt, place};
}

void QueryParser::group_by(Select& select) {
  select.group_place = tokens_.next_place();
  tokens_.take();
  tokens_.expect("by", "BY");
  select.groups_by_all = tokens_.accept("all");
  if (select.groups_by_all || tokens_.accept_all({"(", ")"})) return;
  do {
    const bool has_sets = tokens_.sees("grouping") && tokens_.sees("sets", 1);
    if (has_sets || ((tokens_.sees("rollup") || tokens_.sees("cube")) && tokens_.sees("(", 1)))
      tokens_.refuse("grouping sets are not supported; join one query for each with UNION ALL");
    select.group_by.push_back(parser_.next_expression());
  } while (tokens_.accept(","));
}

OrderBy QueryParser::order_by() {
  OrderBy order{tokens_.next_place()};
  tokens_.take();
  tokens_.expect("by", "BY");
  if (tokens_.accept("all")) {
    order.all = direction(literal_expr());
    return order;
  }
  do {
    order.keys.push_back(direction(parser_.next_expression()));
  } while (tokens_.accept(","));
  return order;
}

SortKey QueryParser::direction(Expr expr) {
  SortKey key{std::move(expr), tokens_.accept("desc")};
  if (!key.is_descending) tokens_.accept("asc");
  if (!tokens_.accept("nulls")) return key;
  key.nulls_first = tokens_.accept("first");
  if (!key.nulls_first) tokens_.expect("last", "FIRST or LAST");
  return key;
}

uint64_t QueryParser::count() {
  const auto number =
      tokens_.sees(Token::Type::kNumber) ? parse_number(tokens_.peek().text) : std::nullopt;
  if (!number || number->kind() != Kind::kInt) tokens_.refuse_expecting("a whole number");
  tokens_.take();
  return number->as_int();
}

std::optional<LimitNode> QueryParser::limit() {
  std::optional<uint64_t> most;
  std::optional<uint64_t> offset;
  const auto take_rows = [&] { return tokens_.accept("rows") || tokens_.accept("row"); };
  if (tokens_.accept("limit")) most = count();
  if (tokens_.accept("offset")) {
    offset = count();
    take_rows();
  }
  if (!most && tokens_.accept("limit")) most = count();
  if (!most && (tokens_.accept_all({"fetch", "first"}) || tokens_.accept_all({"fetch", "next"}))) {
    most = tokens_.sees(Token::Type::kNumber) ? count() : 1;
    if (!take_rows() || !tokens_.accept("only")) tokens_.refuse_expecting("ROWS ONLY");
  }
  if (!most && !offset) return std::nullopt;
  return LimitNode{most.value_or(INT64_MAX), offset.value_or(0)};
}

std::optional<Expr> QueryParser::own_operand() {
  const size_t begin = tokens_.peek().begin;
  if (tokens_.accept_all({"exists", "("})) {
    Expr exists = subquery(kExists, begin);
    tokens_.expect(")", "')' to close the query");
    return exists;
  }
  if (tokens_.sees("select")) return subquery(kSubquery, begin);
  if (sees_any(tokens_, kReservedWords)) {
    tokens_.refuse(fmt::format(
        "expected a column, a value or a function, but found {}; a column of that name goes in "
        "\"double quotes\"",
        quote(tokens_.peek().text)));
  }
  return std::nullopt;
}

Expr QueryParser::subquery(std::string_view function, size_t begin) {
  std::shared_ptr<const Query> parsed = query();
  script_.subqueries.push_back(std::move(parsed));
  return call_at(tokens_.place_from(begin), function,
                 {literal_expr(std::ssize(script_.subqueries) - 1)});
}

Expr QueryParser::after_call(Expr call) {
  if (tokens_.sees("within") && tokens_.sees("group", 1))
    tokens_.refuse("WITHIN GROUP is not supported; for a percentile, write quantile(x, 0.9)");
  if (!tokens_.accept("over")) return call;
  WindowSpec spec{tokens_.next_place()};
  if (tokens_.sees("(")) {
    spec = window_spec();
  } else {
    spec.base = name("a window's name, or one in parentheses");
  }
  script_.windows.push_back(std::move(spec));
  const Place place = tokens_.place_from(call.place.begin);
  return call_at(place, kOver, {std::move(call), literal_expr(std::ssize(script_.windows) - 1)});
}

std::vector<Expr> QueryParser::expression_list() {
  std::vector<Expr> list;
  do {
    list.push_back(parser_.next_expression());
  } while (tokens_.accept(","));
  return list;
}

WindowSpec QueryParser::window_spec() {
  WindowSpec spec{tokens_.next_place()};
  tokens_.expect("(", "a window in parentheses");
  const auto sees_frame = [&] {
    return tokens_.sees("rows") || tokens_.sees("range") || tokens_.sees("groups");
  };
  if (tokens_.sees_name() && !tokens_.sees("by", 1) && !sees_frame()) spec.base = name("a name");
  if (tokens_.accept_all({"partition", "by"})) spec.keys = expression_list();
  if (tokens_.sees("order")) {
    OrderBy order = order_by();
    if (order.all) order.place.refuse("a window cannot be ordered by ALL; name the columns");
    spec.order = std::move(order.keys);
  }
  if (sees_frame()) spec.frame = frame();
  tokens_.expect(")", "PARTITION BY, ORDER BY, a frame or ')'");
  return spec;
}

OverNode::Frame QueryParser::frame() {
  const Place place = tokens_.next_place();
  if (tokens_.sees("groups")) tokens_.refuse("GROUPS frames are not supported; use ROWS or RANGE");
  OverNode::Frame parsed{tokens_.sees("rows")};
  tokens_.take();
  const bool has_end = tokens_.accept("between");
  parsed.start = frame_bound(parsed.counts_rows, true);
  if (has_end) {
    tokens_.expect("and", "AND and the frame's end");
    parsed.end = frame_bound(parsed.counts_rows, false);
  }
  if (tokens_.sees("exclude")) tokens_.refuse("EXCLUDE is not supported; end the frame earlier");
  if (parsed.start && parsed.end && *parsed.start > *parsed.end)
    place.refuse("this frame ends before it starts; swap its bounds");
  return parsed;
}

std::optional<int64_t> QueryParser::frame_bound(bool counts_rows, bool is_start) {
  if (tokens_.accept_all({"current", "row"})) return 0;
  if (tokens_.accept("unbounded")) {
    tokens_.expect(is_start ? "preceding" : "following", is_start ? "PRECEDING" : "FOLLOWING");
    return std::nullopt;
  }
  int64_t distance = 0;
  if (counts_rows) {
    distance = static_cast<int64_t>(count());
  } else {
    const Expr length = parser_.next_expression();
    const std::optional<Nanos> nanos = exact_interval(length);
    if (!nanos || *nanos < 0)
      length.place.refuse("a RANGE goes by time, so write an interval, as in INTERVAL '5' MINUTE");
    distance = *nanos;
  }
  if (tokens_.accept("following")) return distance;
  tokens_.expect("preceding", "PRECEDING or FOLLOWING");
  return -distance;
}

}  // namespace windrow::sql
