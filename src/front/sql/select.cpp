// Binds one SELECT: its names, and the order of its clauses.

#include <algorithm>

#include "base/text.h"
#include "exec/column_names.h"
#include "front/sql/binder.h"

namespace windrow::sql {
namespace {

/// The first aggregate in `expr`, as it was parsed, that sums up a group and not an OVER window.
const Expr* find_group_aggregate(const Expr& expr) {
  if (is_aggregate(expr)) return &expr;
  const Expr* call = expr.function == kOver ? expr.arguments.data() : &expr;
  if (call->function == "ignore nulls") call = call->arguments.data();
  for (const Expr& argument : call->arguments) {
    if (const Expr* found = find_group_aggregate(argument)) return found;
  }
  return nullptr;
}

/// Other dialects count days where a date meets a number or a date, and here that would be seconds.
void refuse_sum_of_days(const Expr& expr) {
  if ((expr.function != "+" && expr.function != "-") || expr.arguments.size() != 2) return;
  const auto is_date = [](const Expr& one) {
    return one.function == "date" || one.function == "try_date" || one.function == "to_date";
  };
  const auto is_number = [](const Expr& one) {
    return std::holds_alternative<int64_t>(one.literal);
  };
  if (std::ranges::all_of(expr.arguments, is_date))
    expr.place.refuse("this would count seconds; for days, write date_diff('day', from, to)");
  if (std::ranges::any_of(expr.arguments, is_date) &&
      std::ranges::any_of(expr.arguments, is_number))
    expr.place.refuse("this would count seconds; name the unit, as in INTERVAL 7 DAY");
}

bool is_over(const Expr& expr) { return expr.function == kOver; }

std::string name_of(const Expr& expr) {
  if (is_field(expr)) {
    const auto* last = std::get_if<std::string>(&expr.field.back());
    if (last != nullptr) return *last;
  }
  const std::string name = default_name(is_over(expr) ? expr.arguments[0] : expr);
  return name.empty() ? "column" : name;
}

/// The column that a number in GROUP BY or ORDER BY stands for, if `key` is one.
std::optional<Expr> by_position(const Expr& key,
                                const std::function<std::vector<Expr>()>& columns) {
  const auto* position = std::get_if<int64_t>(&key.literal);
  if (position == nullptr) return std::nullopt;
  const std::vector<Expr> all = columns();
  if (*position < 1 || *position > std::ssize(all))
    key.place.refuse(fmt::format("write a position from 1 to {}", all.size()));
  return all[*position - 1];
}

}  // namespace

Expr resolved(const Expr& expr, const BoundTable& table) {
  return rewritten(expr, [&](const Expr& part) {
    return is_field(part) ? std::optional(table.resolve(part)) : std::nullopt;
  });
}

void refuse_all_but_row_values(const Expr& expr, std::string_view clause) {
  if (const Expr* over = find_part(expr, is_over))
    over->place.refuse(fmt::format("OVER cannot be in {}; use QUALIFY, or a subquery", clause));
  if (const Expr* aggregate = find_part(expr, is_aggregate))
    aggregate->place.refuse(
        fmt::format("an aggregate cannot be in {}; use HAVING, or a subquery", clause));
}

std::vector<SortKey> sort_keys(const OrderBy& order,
                               const std::function<std::vector<Expr>()>& columns,
                               const std::function<Expr(const Expr&)>& resolve) {
  std::vector<SortKey> keys = order.keys;
  for (SortKey& key : keys) {
    std::optional<Expr> column = by_position(key.expr, columns);
    key.expr = column ? std::move(*column) : resolve(key.expr);
  }
  if (!order.all) return keys;
  for (Expr& column : columns())
    keys.push_back({std::move(column), order.all->is_descending, order.all->nulls_first});
  return keys;
}

bool has_groups(const Select& select) {
  return select.group_place || select.having ||
         std::ranges::any_of(select.items, [](const SelectItem& item) {
           const auto* expr = std::get_if<Expr>(&item.what);
           return expr != nullptr && find_group_aggregate(*expr) != nullptr;
         });
}

bool gives_one_row(const Query& query) {
  const auto* select =
      query.terms.size() == 1 ? std::get_if<Select>(&query.terms[0].what) : nullptr;
  return (query.limit && query.limit->count <= 1) ||
         (select != nullptr && !select->group_place && has_groups(*select));
}

class Binder::SelectBinder {
 public:
  SelectBinder(Binder& binder, const Select& parsed)
      : binder_(binder),
        planning_(binder.planning_),
        parsed_(parsed),
        overs_(binder.script_, parsed) {}

  BoundTable bind(const OrderBy* order) {
    std::vector<Expr> where = parsed_.where ? conjuncts_of(*parsed_.where) : std::vector<Expr>();
    const std::vector<Expr> all_of_where = where;
    table_ = binder_.from_clause(parsed_.from, where);
    for (const SelectItem& item : parsed_.items) add_item(item);
    // The conditions that the joins took must not be ambiguous among all the tables either.
    for (const Expr& condition : all_of_where)
      refuse_all_but_row_values(resolve(condition), "WHERE");
    apply_where(where);

    std::vector<Expr> keys = group_keys();
    std::optional<Expr> having = resolve_late(parsed_.having, keys);
    std::optional<Expr> qualify = resolve_late(parsed_.qualify, keys);
    std::vector<SortKey> sort_by;
    if (order != nullptr) {
      sort_by = sort_keys(
          *order, [&] { return listed_values(); },
          [&](const Expr& key) {
            const Item* item = is_field(key) ? item_named(key) : nullptr;
            return item != nullptr ? item->value : *resolve_late(key, keys);
          });
    }
    const bool is_grouped =
        has_groups(parsed_) || (qualify && find_part(*qualify, is_aggregate)) ||
        std::ranges::any_of(items_,
                            [](auto& item) { return find_part(item.value, is_aggregate); }) ||
        std::ranges::any_of(sort_by, [](auto& key) { return find_part(key.expr, is_aggregate); });
    if (is_grouped || parsed_.is_distinct) listed_values();
    std::vector<Expr*> outputs;
    for (Item& item : items_) {
      if (!item.all) outputs.push_back(&item.value);
    }
    for (SortKey& key : sort_by) outputs.push_back(&key.expr);
    if (qualify) outputs.push_back(&*qualify);

    if (is_grouped) apply_grouping(std::move(keys), having, outputs);
    for (Expr* output : outputs) {
      binder_.join_scalar_subqueries(table_, *output);
      if (!is_field(*output)) assign_windows_for(planning_, table_, *output);
    }
    overs_.compute(planning_, table_, outputs);
    if (qualify) apply(std::move(*qualify));
    apply_unnest(outputs);
    BoundTable result = projected();
    if (parsed_.is_distinct) apply_distinct(result, sort_by);
    if (order != nullptr) sort(planning_, result, std::move(sort_by), order->place);
    return result;
  }

 private:
  struct Item {
    std::string name;
    Expr value;
    const Expr* aliased = nullptr;   ///< The item as it was written, if it has an alias.
    std::optional<BoundColumn> all;  ///< If set, it stands for all columns of a table.
  };

  void add_item(const SelectItem& item) {
    if (const auto* expr = std::get_if<Expr>(&item.what)) {
      Expr value = resolve(*expr);
      items_.push_back(
          {item.alias.value_or(name_of(*expr)), std::move(value), item.alias ? expr : nullptr});
      return;
    }
    const auto& star = std::get<SelectItem::Star>(item.what);
    std::vector<BoundColumn> columns = table_.star(star.table, item.place);
    if (!star.excluded.empty()) columns = listed(columns, item.place);
    for (const Name& name : star.excluded) {
      table_.resolve(field_at(
          name.place, star.table ? FieldPath{*star.table, name.text} : FieldPath{name.text}));
      std::erase_if(columns,
                    [&](const BoundColumn& one) { return same_name(one.name, name.text); });
    }
    for (const BoundColumn& column : columns) {
      items_.push_back({column.name, field_at(item.place, column.path)});
      if (column.source != nullptr) items_.back().all = column;
    }
    if (items_.empty() && &item == &parsed_.items.back()) item.place.refuse("no column is left");
  }

  /// Replaces each `*` with its columns, and returns the values of all items.
  std::vector<Expr> listed_values() {
    std::vector<Expr> values;
    for (Item& item : std::exchange(items_, {})) {
      if (!item.all) {
        items_.push_back(std::move(item));
        continue;
      }
      for (const BoundColumn& column : listed({&*item.all, 1}, item.value.place))
        items_.push_back({column.name, field_at(item.value.place, column.path)});
    }
    for (const Item& item : items_) values.push_back(item.value);
    return values;
  }

  const Item* item_named(const Expr& field) const {
    const auto item = std::ranges::find_if(items_, [&](const Item& one) {
      return !one.all && field.field.size() == 1 && same_name(one.name, to_string(field.field));
    });
    return item == items_.end() ? nullptr : &*item;
  }

  /// A name is a column if the table is known to have it, and otherwise an earlier item's alias.
  Expr resolve_field(const Expr& field) {
    if (std::optional<Expr> column = table_.find(field)) return *column;
    if (find_name(columns_from_options(binder_.given_.options), to_string(field.field)))
      return field;
    const Item* item = item_named(field);
    const auto is_itself = [&](const Expr& part) {
      return planning_.builder.means_same(part, field);
    };
    if (item != nullptr && item->aliased != nullptr && !find_part(*item->aliased, is_itself))
      return copy_of(*item, field.place);
    std::vector<std::string> aliases;
    for (const Item& one : items_) {
      if (one.aliased != nullptr) aliases.push_back(one.name);
    }
    return table_.resolve(field, aliases);
  }

  Expr copy_of(const Item& item, const Place& place) {
    constexpr size_t kMostParts = 1000;
    constexpr size_t kMostCopiedParts = 100'000;
    const size_t size = size_of(item.value);
    copied_parts_ += size;
    if (size > kMostParts || copied_parts_ > kMostCopiedParts)
      place.refuse("this alias stands for too long an expression; compute it in a subquery");
    return item.value;
  }

  Expr resolve(const Expr& expr) {
    return rewritten(overs_.flattened(expr), [&](const Expr& part) {
      refuse_sum_of_days(part);
      return is_field(part) ? std::optional(resolve_field(part)) : std::nullopt;
    });
  }

  /// For the clauses after GROUP BY, where an alias goes before a column that is not a key.
  std::optional<Expr> resolve_late(const std::optional<Expr>& expr, std::span<const Expr> keys) {
    if (!expr) return std::nullopt;
    if (!has_groups(parsed_)) return resolve(*expr);
    return rewritten(overs_.flattened(*expr), [&](const Expr& part) -> std::optional<Expr> {
      // An expression that is a key is read as in GROUP BY.
      const bool is_of_rows = !is_field(part) && !find_part(part, is_over);
      if (is_of_rows && (is_aggregate(part) || is_key_as_written(part))) return resolve(part);
      if (!is_field(part)) return std::nullopt;
      const Item* item = item_named(part);
      const std::optional<Expr> column = item != nullptr ? table_.find(part) : std::nullopt;
      const bool is_key = column && planning_.builder.find_same(keys, *column) != nullptr;
      return item != nullptr && !is_key ? copy_of(*item, part.place) : resolve_field(part);
    });
  }

  bool is_key_as_written(const Expr& expr) const {
    return planning_.builder.find_same(parsed_.group_by, expr) != nullptr ||
           std::ranges::any_of(items_, [&](const Item& item) {
             return item.aliased != nullptr && planning_.builder.means_same(*item.aliased, expr);
           });
  }

  void apply(Expr condition) {
    assign_windows_for(planning_, table_, condition);
    planning_.builder.filter(table_.rows, {std::move(condition)});
  }

  void apply_where(std::span<const Expr> parsed_conditions) {
    std::vector<Expr> plain;
    std::vector<Expr> with_subqueries;
    for (const Expr& parsed : parsed_conditions) {
      Expr condition = resolve(parsed);
      std::optional<PendingWindow>& window = table_.window;
      const auto is_of_row = [&](const Expr& part) {
        return is_field(part) && !window->is_bound(part);
      };
      if (has_subquery(condition)) {
        with_subqueries.push_back(std::move(condition));
      } else if (window && window->is_used_by(condition) && !find_part(condition, is_of_row)) {
        window->conditions.push_back(std::move(condition));
      } else {
        plain.push_back(std::move(condition));
      }
    }
    // Rows that a condition drops have had their part in forming sessions.
    if (!plain.empty() && table_.window &&
        table_.window->windows.shape.kind == WindowKind::kSession)
      assign_windows(planning_, table_);
    if (!plain.empty()) apply(conjunction_of(std::move(plain)));
    for (const Expr& condition : with_subqueries) binder_.filter_by_subquery(table_, condition);
  }

  std::vector<Expr> group_keys() {
    std::vector<Expr> keys;
    if (parsed_.groups_by_all) {
      for (Expr& value : listed_values()) {
        if (!find_part(value, is_aggregate) && !find_part(value, is_over) && uses_row(value))
          keys.push_back(std::move(value));
      }
    }
    for (const Expr& key : parsed_.group_by) {
      const std::optional<Expr> column = by_position(key, [&] { return listed_values(); });
      keys.push_back(column ? *column : resolve(key));
      refuse_all_but_row_values(keys.back(), "GROUP BY");
    }
    for (const Expr& key : keys) {
      if (has_subquery(key)) key.place.refuse("a key cannot have a subquery; compute it in FROM");
    }
    return keys;
  }

  void apply_grouping(std::vector<Expr> keys, std::optional<Expr>& having,
                      std::vector<Expr*> outputs) {
    if (having) {
      if (const Expr* over = find_part(*having, is_over))
        over->place.refuse("OVER cannot be in HAVING; use QUALIFY");
      outputs.push_back(&*having);
    }
    for (Expr* output : outputs) {
      *output = rewritten(*output, [&](const Expr& part) -> std::optional<Expr> {
        if (!is_aggregate(part)) return std::nullopt;
        Expr aggregate = part;
        binder_.join_scalar_subqueries(table_, aggregate);
        return aggregate;
      });
    }
    for (Expr& key : keys) outputs.push_back(&key);
    const std::span<Expr* const> with_keys = outputs;
    apply_unnest(with_keys, with_keys.last(keys.size()));
    outputs.resize(outputs.size() - keys.size());
    group(planning_, table_, std::move(keys), outputs, parsed_.group_place.value_or(parsed_.place));
    if (!having) return;
    binder_.join_scalar_subqueries(table_, *having);
    apply(std::move(*having));
  }

  /// Gives a row for each item of the list that `unnest` opens, if one of `looked_at` has that
  /// call.
  void apply_unnest(std::span<Expr* const> outputs,
                    std::optional<std::span<Expr* const>> looked_at = {}) {
    const auto is_unnest = [](const Expr& part) { return part.function == "unnest"; };
    const Expr* found = nullptr;
    for (const Expr* output : looked_at.value_or(outputs)) {
      if (found == nullptr) found = find_part(*output, is_unnest);
    }
    if (found == nullptr) return;
    const Expr call = *found;
    if (call.arguments.size() != 1) call.place.refuse("unnest takes one list");
    assign_windows(planning_, table_);
    const FieldPath item = planning_.builder.let(table_.rows, "unnest", call.arguments[0]);
    table_.rows =
        planning_.builder.add(UnnestNode{to_string(item), false}, {table_.rows}, call.place);
    for (Expr* output : outputs) {
      *output = rewritten(*output, [&](const Expr& part) -> std::optional<Expr> {
        if (!is_unnest(part)) return std::nullopt;
        if (!planning_.builder.means_same(part, call))
          part.place.refuse("a SELECT can open one list; open the other with CROSS JOIN UNNEST");
        return field_at(part.place, item);
      });
    }
  }

  void apply_distinct(BoundTable& result, std::vector<SortKey>& sort_by) {
    remove_duplicates(planning_, result, parsed_.place);
    for (SortKey& key : sort_by) {
      const auto item = std::ranges::find_if(items_, [&](const Item& one) {
        return planning_.builder.means_same(one.value, key.expr);
      });
      if (item == items_.end())
        key.expr.place.refuse("with DISTINCT, ORDER BY can use only what is selected");
      key.expr = field_at(key.expr.place, result.columns[item - items_.begin()].path);
    }
  }

  BoundTable projected() {
    BoundTable result{.window = table_.window};
    for (Item& item : items_) {
      if (item.all) {
        result.columns.push_back(*item.all);
      } else if (is_field(item.value)) {
        result.columns.push_back({item.name, item.value.field});
      } else {
        result.columns.push_back(
            {item.name, planning_.builder.let(table_.rows, item.name, item.value)});
      }
      result.columns.back().origin = 0;
    }
    result.rows = table_.rows;
    return result;
  }

  Binder& binder_;
  Planning& planning_;
  const Select& parsed_;
  OverCalls overs_;
  BoundTable table_;
  std::vector<Item> items_;
  size_t copied_parts_ = 0;
};

BoundTable Binder::select(const Select& parsed, const OrderBy* order) {
  return SelectBinder(*this, parsed).bind(order);
}

}  // namespace windrow::sql
