#include "io/format/declared_type.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.h"
#include "base/option_ids.h"
#include "base/text.h"
#include "table/value_text.h"

namespace windrow {
namespace {

std::optional<Decimal> exact_at_scale(const Value& number, int scale) {
  const std::optional<Decimal> exact =
      number.is_exact() ? number.as_decimal() : to_decimal(number.as_float());
  return exact ? rescale(*exact, scale) : std::nullopt;
}

bool fit_integer(Value& cell, const Type& type, Arena& arena) {
  const std::optional<Decimal> whole = exact_at_scale(cell, 0);
  const __int128 end = __int128{1} << (type.is_unsigned ? type.bits : type.bits - 1);
  if (!whole || whole->unscaled >= end || whole->unscaled < (type.is_unsigned ? 0 : -end)) {
    return false;
  }
  const std::optional<int64_t> integer = to_integer(*whole);
  cell = integer ? Value::of_int(*integer) : Value::of_decimal(*whole, arena);
  return true;
}

bool fit_decimal(Value& cell, const Type& type, Arena& arena) {
  std::optional<Decimal> number = exact_at_scale(cell, type.scale);
  if (!number || !fits_precision(*number, type.precision)) return false;
  number->is_fixed = true;
  cell = Value::of_decimal(*number, arena);
  return true;
}

/// Like `all_of`, but it branches only once for many cells, since nulls are hard to predict.
bool all_in_blocks(std::span<const Value> cells, const auto& holds) {
  constexpr size_t kBlock = 64;
  for (size_t first = 0; first < cells.size(); first += kBlock) {
    int all = 1;
    for (const Value& cell : cells.subspan(first, std::min(kBlock, cells.size() - first)))
      all &= holds(cell);
    if (all == 0) return false;
  }
  return true;
}

}  // namespace

Schema parse_declared_types(std::string_view text) {
  Schema schema;
  try {
    schema = parse_schema(text);
  } catch (const UsageError& error) {
    throw UsageError(At{opt::kTypes}, "{}", error.message());
  }
  std::set<std::string_view> names;
  for (size_t column = 0; column < schema.size(); ++column) {
    const Type& type = schema.types[column];
    if (!names.insert(schema.names[column]).second) {
      throw UsageError(At{opt::kTypes}, "{} has two types; keep one", quote(schema.names[column]));
    }
    if (type.is_numeric() || type.is_temporal() || type.is(TypeId::kBoolean) ||
        type.is(TypeId::kText) || type.is(TypeId::kJson) || type.is(TypeId::kMixed)) {
      continue;
    }
    throw UsageError(
        At{opt::kTypes},
        "only Parquet and Arrow can give a column the type {}; declare {} as text, or leave it out",
        to_string(type), quote(schema.names[column]));
  }
  return schema;
}

std::optional<RequiredType> required_of_declared(const Type& declared, RequiredType use) {
  if (declared.is_temporal()) return RequiredType::kTime;
  if (declared.is(TypeId::kBoolean)) return RequiredType::kBool;
  if (use == RequiredType::kTime || use == RequiredType::kBool) return std::nullopt;
  if (declared.is_numeric()) return RequiredType::kNumber;
  if (declared.is(TypeId::kText)) return RequiredType::kVerbatim;
  return use == RequiredType::kNumber ? std::nullopt : std::optional(RequiredType::kVerbatim);
}

bool fit_plain_cells(std::span<Value> cells, const Type& declared) {
  const auto all_are = [&](Kind kind) {
    return all_in_blocks(cells, [kind](const Value& cell) {
      return static_cast<int>(cell.kind() == kind) | static_cast<int>(cell.is_null());
    });
  };
  if (declared.is(TypeId::kText)) return all_are(Kind::kText);
  if (declared == Type::instant()) return all_are(Kind::kTime);
  if (declared.is(TypeId::kInteger) && !declared.is_unsigned) {
    return all_are(Kind::kInt) &&
           (declared.bits == 64 || all_in_blocks(cells, [&](const Value& cell) {
              const int64_t high = cell.as_int() >> (declared.bits - 1);
              return static_cast<int>(high == 0) | static_cast<int>(high == -1);
            }));
  }
  return declared.is(TypeId::kFloat) && std::ranges::all_of(cells, [](Value& cell) {
           if (cell.is_exact()) cell = Value::of_float(cell.as_number());
           return cell.is_null() || (cell.kind() == Kind::kFloat && !std::isnan(cell.as_float()));
         });
}

bool fit_to_type(Value& cell, const Type& declared, const Zone& zone, Arena& arena) {
  if (cell.is_null()) return true;
  if (declared.is_numeric() && !cell.is_number()) return false;
  if (declared.is_temporal() && cell.kind() != Kind::kTime) return false;
  switch (declared.id) {
    case TypeId::kInteger: return fit_integer(cell, declared, arena);
    case TypeId::kDecimal: return fit_decimal(cell, declared, arena);
    case TypeId::kFloat: cell = Value::of_float(cell.as_number()); return true;
    case TypeId::kText:
      if (cell.kind() != Kind::kText) cell = Value::of_text(arena.copy(to_text(cell)));
      return true;
    case TypeId::kTimestamp: return declared.unit == 0 || cell.as_time() % declared.unit == 0;
    case TypeId::kDate: {
      // Where the clocks skip midnight, a day begins at the jump.
      const Zone::Period period = zone.period_at(cell.as_time());
      return (WideNanos{cell.as_time()} + period.offset) % kDay == 0 ||
             cell.as_time() == period.during.start;
    }
    default: return true;
  }
}

}  // namespace windrow
