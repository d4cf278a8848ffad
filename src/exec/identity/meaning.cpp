#include "exec/identity/meaning.h"

#include <algorithm>

#include "compute/expr/inference.h"
#include "table/value_text.h"

namespace windrow {
namespace {

Meaning meaning_of_part(const Expr& expr, const BoundColumns& bound,
                        std::span<const Meaning> columns, std::string_view zone) {
  if (const auto column = bound.find(&expr); column != bound.end()) return columns[column->second];
  Meaning meaning{.text = std::string(expr.place.source ? expr.place.text() : "")};
  Saver parts;
  parts(expr.form, expr.function, expr.field, expr.literal.index());
  if (expr.literal.index() > 0) parts(to_text(value_of(expr.literal)));
  if (expr.form == Expr::Form::kCall) parts(zone);
  for (const Expr& argument : expr.arguments) {
    const Meaning own = meaning_of_part(argument, bound, columns, zone);
    parts(own.digest);
    if (expr.function == "and") own.add_as_conditions(meaning.conjuncts);
  }
  meaning.digest = digest_of_bytes(parts.view());
  return meaning;
}

bool names_a_field(const Expr& expr) {
  return expr.form == Expr::Form::kField || std::ranges::any_of(expr.arguments, names_a_field);
}

}  // namespace

void Meaning::add_as_conditions(Traits& conditions) const {
  for (const Trait& one : conjuncts.empty() ? Traits{as_trait("the condition")} : conjuncts) {
    if (std::ranges::count(conditions, one.digest, &Trait::digest) == 0) conditions.push_back(one);
  }
}

Meaning meaning_of(const Program& program, std::span<const Meaning> columns) {
  return meaning_of_part(program.expr(), program.bound_columns(), columns, program.zone().name());
}

Digest digest_of_constants(const Expr& call) {
  std::vector<Digest> parts;
  for (const Expr& argument : call.arguments)
    parts.push_back(names_a_field(argument) ? 0 : meaning_of_part(argument, {}, {}, {}).digest);
  return make_digest(parts);
}

void Identification::add_rows(size_t input, std::span<const size_t> stored) {
  Traits& cells = own.rows.emplace_back();
  for (const size_t column : stored) cells.push_back(columns[input][column].as_cell());
}

SavedCells::SavedCells(const Traits& then, const Traits& now) : width(then.size()) {
  for (const std::optional<size_t> place : places_in(then, now)) {
    if (!place) missing = now[places.size()].phrase();
    places.push_back(place.value_or(0));
  }
}

}  // namespace windrow
