// The part of Binder that deals with the tables of a FROM clause, and with subqueries, which become
// joins too.

#include <algorithm>

#include "base/text.h"
#include "front/sql/binder.h"

namespace windrow::sql {
namespace {

/// The name by which an input goes without an alias: `orders` for `data/orders.csv.gz`.
std::string stem_of(std::string_view address) {
  address.remove_prefix(address.rfind('/') + 1);
  return std::string(address.substr(0, address.find('.')));
}

/// Resolves a condition if all its columns are known to be those of `table`.
std::optional<Expr> if_known(const Expr& condition, const BoundTable& table) {
  const auto is_foreign = [&](const Expr& part) {
    if (!is_field(part) || table.find(part)) return false;
    const auto may_have_it = [&](const BoundColumn& one) {
      return one.source != nullptr && one.source->is_open() && part.field.size() > 1 &&
             same_name(one.table, to_string({part.field[0]}));
    };
    return std::ranges::none_of(table.columns, may_have_it);
  };
  if (has_subquery(condition) || find_part(condition, is_foreign) != nullptr) return std::nullopt;
  return resolved(condition, table);
}

}  // namespace

BoundTable Binder::from_clause(const FromClause& from, std::vector<Expr>& where) {
  using enum JoinNode::Kind;
  BoundTable table = table_of(from.steps[0].table);
  for (auto step = from.steps.begin() + 1; step != from.steps.end(); ++step) {
    if (const auto* call = std::get_if<UnnestRef>(&step->table.what)) {
      unnest(table, *step, *call);
      continue;
    }
    // WHERE comes after all joins, so it may act sooner only if no later join adds rows with nulls.
    const bool takes_where = step->kind == kInner && !step->is_asof &&
                             std::none_of(step, from.steps.end(), [](const JoinStep& one) {
                               return one.kind == kRight || one.kind == kFull;
                             });
    table = joined(std::move(table), *step, takes_where ? &where : nullptr);
  }
  return table;
}

BoundTable Binder::table_of(const TableRef& parsed) {
  BoundTable table;
  std::string name;
  if (const auto* named = std::get_if<NameRef>(&parsed.what)) {
    table = named_table(name = named->name, parsed.place);
  } else if (const auto* input = std::get_if<InputRef>(&parsed.what)) {
    table = catalog_.input(input->address, parsed.place);
    name = stem_of(input->address);
  } else if (const auto* inner = std::get_if<std::shared_ptr<const Query>>(&parsed.what)) {
    table = query(**inner);
  } else if (const auto* call = std::get_if<WindowRef>(&parsed.what)) {
    table = windowed(*call, parsed.place);
    name = table.columns[0].table;
  } else if (const auto* nested = std::get_if<FromClause>(&parsed.what)) {
    std::vector<Expr> no_conditions;
    table = from_clause(*nested, no_conditions);
    if (!parsed.alias) return table;
    table.columns = table.star(std::nullopt, parsed.place);
  } else {
    parsed.place.refuse(
        "UNNEST goes after the table whose lists it opens, as in t CROSS JOIN UNNEST(t.tags)");
  }
  rename(table.columns, parsed.column_aliases);
  ++origins_;
  for (BoundColumn& column : table.columns) {
    column.table = parsed.alias ? parsed.alias->text : name;
    column.origin = origins_;
  }
  return table;
}

BoundTable Binder::windowed(const WindowRef& call, const Place& place) {
  BoundTable table = table_of(*call.data);
  assign_windows(planning_, table);
  const auto of_rows = [&](const Expr& expr) {
    refuse_all_but_row_values(expr, "a window function");
    return resolved(expr, table);
  };
  PendingWindow window{
      {shape_of(call.function, call.intervals, builder().zone(), place), of_rows(call.time)}};
  window.place = place;
  for (const Expr& key : call.keys) window.keys.push_back(of_rows(key));
  const std::string table_name = table.columns[0].table;
  for (const auto& [name, own] :
       {std::pair("window_start", &window.start), std::pair("window_end", &window.end),
        std::pair("window_time", &window.max_time)}) {
    // The bounds take the place of those of an earlier window.
    std::erase_if(table.columns, [&, wanted = name](auto& one) { return one.name == wanted; });
    for (BoundColumn& column : table.columns) {
      if (column.source != nullptr) column.hidden.emplace_back(name);
    }
    *own = builder().new_name(name);
    table.columns.push_back({name, {*own}, nullptr, table_name});
  }
  table.window = std::move(window);
  return table;
}

void Binder::unnest(BoundTable& table, const JoinStep& step, const UnnestRef& call) {
  const bool is_unconditional = !step.on || step.on->literal == Expr::Literal(true);
  if (step.kind > JoinNode::Kind::kLeft || step.is_asof || !step.using_columns.empty() ||
      (step.kind == JoinNode::Kind::kLeft && !is_unconditional)) {
    step.place.refuse("join UNNEST with CROSS JOIN, or with LEFT JOIN and ON TRUE");
  }
  refuse_all_but_row_values(call.list, "UNNEST");
  const Expr list = resolved(call.list, table);
  assign_windows(planning_, table);
  const std::vector<Name>& names = step.table.column_aliases;
  const std::string own_name = step.table.alias ? step.table.alias->text : "unnest";
  const FieldPath item = builder().let(table.rows, own_name, list);
  table.rows = builder().add(UnnestNode{to_string(item), step.kind == JoinNode::Kind::kLeft},
                             {table.rows}, step.place);
  ++origins_;
  // Several names stand for the members of items that are objects, as in Flink.
  for (const Name& name : names) {
    table.columns.push_back({name.text, item, nullptr, own_name, origins_});
    if (names.size() > 1) table.columns.back().path.emplace_back(name.text);
  }
  if (names.empty()) table.columns.push_back({own_name, item, nullptr, own_name, origins_});
  if (!is_unconditional) builder().filter(table.rows, {resolved(*step.on, table)});
}

BoundTable Binder::joined(BoundTable left, const JoinStep& step, std::vector<Expr>* where) {
  using enum JoinNode::Kind;
  if (step.as_of &&
      !is_processing_time(builder().definition_of(left.rows, resolved(*step.as_of, left)))) {
    step.as_of->place.refuse(
        "FOR SYSTEM_TIME AS OF takes processing time; for the version that held at an event time, "
        "write ASOF JOIN ... ON a.key = b.key AND a.ts >= b.ts");
  }
  Join join(planning_, std::move(left), table_of(step.table), step.place);
  std::vector<Expr> conditions;
  if (step.on) {
    refuse_all_but_row_values(*step.on, "ON");
    if (has_subquery(*step.on))
      step.on->place.refuse("a subquery cannot be in ON; put it in WHERE");
    conditions = conjuncts_of(resolved(*step.on, join.both()));
  }
  const auto both_of = [&](const Name& name) {
    const Expr field = field_at(name.place, {name.text});
    return std::vector{join.left().resolve(field), join.right().resolve(field)};
  };
  for (const Name& name : step.using_columns) {
    const bool is_time = step.is_asof && &name == &step.using_columns.back();
    conditions.push_back(call_at(name.place, is_time ? ">=" : "=", both_of(name)));
  }
  if (where != nullptr) {
    const BoundTable both = join.both();
    std::erase_if(*where, [&](const Expr& condition) {
      const std::optional<Expr> own = if_known(condition, both);
      const Sides sides = own ? join.sides_of(*own) : Sides();
      if (sides.left && sides.right) conditions.push_back(*own);
      return sides.left && sides.right;
    });
  }

  const NodeIndex rows = join.finish(step.kind, step.is_asof, std::move(conditions));
  BoundTable table = step.kind >= kSemi ? join.left() : join.both();
  table.rows = rows;
  if (step.kind >= kSemi || step.using_columns.empty()) return table;
  // The columns of USING appear once, where the left table has them.
  std::vector<BoundColumn> shared;
  for (const Name& name : step.using_columns) {
    const std::vector<Expr> values = both_of(name);
    const FieldPath path =
        step.kind == kFull
            ? builder().let(table.rows, name.text, call_at(name.place, "coalesce", values))
            : values[step.kind == kRight ? 1 : 0].field;
    shared.push_back({.name = name.text, .path = path, .origin = ++origins_});
  }
  const bool knows_columns = std::ranges::none_of(table.columns, [](const BoundColumn& one) {
    return one.source != nullptr && one.source->is_open();
  });
  if (knows_columns) table.columns = listed(table.columns, step.place);
  for (BoundColumn& column : shared) {
    const auto own =
        std::ranges::find_if(table.columns,
                             [&](const BoundColumn& one) {
                               return one.source != nullptr ||
                                      (same_name(one.name, column.name) && one.hidden.empty());
                             }) -
        table.columns.begin();
    table.hide(column.name);
    table.columns.insert(table.columns.begin() + own, std::move(column));
  }
  return table;
}

const Query& Binder::subquery_in(const Expr& call) const {
  return *script_.subqueries[std::get<int64_t>(call.arguments[0].literal)];
}

void Binder::filter_by_subquery(BoundTable& table, const Expr& condition) {
  const bool is_negated = condition.function == "not";
  const Expr& test = is_negated ? condition.arguments[0] : condition;
  const bool is_in = test.function == "in" && test.arguments.size() == 2 &&
                     test.arguments[1].function == kSubquery;
  if (is_in && is_negated) {
    condition.place.refuse(
        "NOT IN with a subquery is not supported, since one null there drops every row; write NOT "
        "EXISTS (SELECT 1 FROM ... WHERE ...)");
  }
  if (is_in || test.function == kExists)
    return semi_join(table, test, is_negated ? JoinNode::Kind::kAnti : JoinNode::Kind::kSemi);
  Expr own = condition;
  join_scalar_subqueries(table, own);
  assign_windows_for(planning_, table, own);
  builder().filter(table.rows, {std::move(own)});
}

/// `test` is EXISTS, or IN with a subject that is resolved.
void Binder::semi_join(BoundTable& table, const Expr& test, JoinNode::Kind kind) {
  const bool is_in = test.function == "in";
  const Query& inner = subquery_in(is_in ? test.arguments[1] : test);
  const auto* select =
      inner.terms.size() == 1 ? std::get_if<Select>(&inner.terms[0].what) : nullptr;
  // Only a plain SELECT may use the outer query's columns, which become the join's condition.
  const bool is_plain = select != nullptr && !inner.limit && inner.with.empty() &&
                        !has_groups(*select) && !select->qualify && !is_in;
  std::vector<Expr> where =
      is_plain && select->where ? conjuncts_of(*select->where) : std::vector<Expr>();
  BoundTable right = is_plain ? from_clause(select->from, where) : query(inner);
  Join join(planning_, std::move(table), std::move(right), test.place);
  std::vector<Expr> conditions;
  for (const Expr& condition : where) {
    refuse_all_but_row_values(condition, "WHERE");
    if (has_subquery(condition))
      condition.place.refuse("this subquery is inside that of an EXISTS; make it a view or a join");
    conditions.push_back(rewritten(condition, [&](const Expr& part) -> std::optional<Expr> {
      if (!is_field(part)) return std::nullopt;
      if (std::optional<Expr> own = join.right().find(part)) return own;
      if (std::optional<Expr> outer = join.left().find(part)) return outer;
      return join.both().resolve(part);
    }));
  }
  if (is_in) {
    const std::vector<BoundColumn> columns = listed(join.right().columns, test.place);
    if (columns.size() != 1)
      test.arguments[1].place.refuse("the subquery of IN must give one column");
    conditions.push_back(
        call_at(test.place, "=", {test.arguments[0], field_at(test.place, columns[0].path)}));
  }
  const NodeIndex rows = join.finish(kind, false, std::move(conditions));
  table = join.left();
  table.rows = rows;
}

void Binder::join_scalar_subqueries(BoundTable& table, Expr& expr) {
  expr = rewritten(expr, [&](const Expr& part) -> std::optional<Expr> {
    const bool is_in = part.function == "in" && part.arguments[1].function == kSubquery;
    if (part.function == kExists || is_in) {
      part.place.refuse(
          "EXISTS and IN with a subquery must be conditions of WHERE on their own, joined by AND");
    }
    if (part.function != kSubquery) return std::nullopt;
    if (!gives_one_row(subquery_in(part))) {
      part.place.refuse(
          "a subquery that stands for a value must be an aggregate with no GROUP BY, or have LIMIT "
          "1; write others as joins");
    }
    BoundTable value = query(subquery_in(part));
    if (!builder().ends(value.rows))
      part.place.refuse("the input never ends, so this subquery would never have its value");
    Join join(planning_, std::move(table), std::move(value), part.place);
    join.keep_sides();
    const NodeIndex rows = join.finish(JoinNode::Kind::kLeft, false, {});
    table = join.left();
    table.rows = rows;
    const std::vector<BoundColumn> columns = listed(join.right().columns, part.place);
    if (columns.size() != 1) part.place.refuse("this subquery must give one column");
    return field_at(part.place, columns[0].path);
  });
}

}  // namespace windrow::sql
