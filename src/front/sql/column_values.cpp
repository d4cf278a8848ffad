// Converts values to the types that a CREATE TABLE statement declares for its columns.

#include "base/text.h"
#include "front/sql/expressions.h"
#include "front/sql/record_formats.h"
#include "front/sql/table_options.h"

namespace windrow {
namespace {

/// A time as text, in the form that Flink's CSV and JSON formats read.
Expr flink_time_text(Expr time, const Type& type, bool is_iso) {
  std::string mask = "yyyy-MM-dd";
  if (type.is(TypeId::kTimestamp)) {
    mask += is_iso ? "'T'HH:mm:ss" : " HH:mm:ss";
    if (type.unit < kSecond) mask += '.';
    for (Nanos unit = type.unit; unit < kSecond; unit *= 10) mask += 'S';
  }
  if (!type.zone) return call_expr("date_format", {std::move(time), literal_expr(mask)});
  return call_expr("date_format",
                   {std::move(time), literal_expr(mask + "'Z'"), literal_expr(*type.zone)});
}

/// Drops the digits of a time that its declared type lacks, as Flink's cast does.
Expr cut_to_precision(Expr time, const Type& type) {
  if (!type.is(TypeId::kTimestamp) || type.unit == 1) return time;
  const std::string unit = type.unit == kSecond        ? "second"
                           : type.unit == kMillisecond ? "millisecond"
                                                       : "microsecond";
  return call_expr("date_trunc", {literal_expr(unit), std::move(time)});
}

Expr cast_to_declared(Expr value, const Type& type) {
  switch (type.id) {
    case TypeId::kBoolean: return call_expr("bool", {std::move(value)});
    // Where `/` and `avg` give a fraction, Flink's give its whole part.
    case TypeId::kInteger: return call_expr("whole part", {std::move(value)});
    case TypeId::kFloat: return call_expr("float", {std::move(value)});
    case TypeId::kText: return call_expr("text", {std::move(value)});
    case TypeId::kDate: return call_expr("date", {std::move(value)});
    case TypeId::kTimestamp: return call_expr("time", {std::move(value)});
    case TypeId::kDecimal:
      return call_expr("decimal", {std::move(value), literal_expr(int64_t{type.precision}),
                                   literal_expr(int64_t{type.scale})});
    default: return value;
  }
}

}  // namespace

Expr stored_value(const TableDefinition& table, const TableDefinition::Column& column, Expr value) {
  const Type type = column.type.value_or(Type::mixed());
  value = cast_to_declared(std::move(value), type);
  sql::TableOptions options(table);
  if (!type.is_temporal() || options.find("format") == nullptr || options.format() == "parquet")
    return value;
  if (options.format().starts_with("avro")) return cut_to_precision(std::move(value), type);
  const std::string standard =
      options.choice("json.timestamp-format.standard", {"sql", "iso-8601"});
  return flink_time_text(std::move(value), type, standard != "sql");
}

std::optional<Expr> key_value(const TableDefinition& table, const TableDefinition::Column& column) {
  std::optional<FieldPath> path = sql::path_in_key(table, column.name);
  if (!path) return std::nullopt;
  return cast_to_declared(sql::field_at(column.place, std::move(*path)),
                          column.type.value_or(Type::mixed()));
}

Expr metadata_value(const TableDefinition& table, const TableDefinition::Column& column,
                    const std::string& key) {
  sql::TableOptions options(table);
  if (options.connector() != "kafka" || (key != "timestamp" && key != "offset")) {
    column.place.refuse(fmt::format(
        "there is no metadata {}; only a Kafka table has any, namely 'timestamp' and 'offset'",
        quote(key)));
  }
  const Type type = column.type.value_or(Type::mixed());
  Expr value = sql::field_at(column.place, {"_" + key});
  if (key == "timestamp" && type.is_numeric()) value = call_expr("epoch_ms", {std::move(value)});
  return cast_to_declared(std::move(value), type);
}

}  // namespace windrow
