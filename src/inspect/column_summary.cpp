#include "inspect/column_summary.h"

#include "aggregate/value_key.h"
#include "base/utf8.h"
#include "table/value_text.h"

namespace windrow {
namespace {

uint64_t hash_of(const Value& cell) {
  if (cell.is_null()) return 0;
  if (cell.kind() == Kind::kList) return ValueKey(Value::of_json(to_text(cell))).hash();
  return ValueKey(cell).hash();
}

bool is_below(const Value& a, const Value& b) {
  if (a.form() != b.form() || a.is_view()) return compare(a, b) < 0;
  return a.kind() == Kind::kFloat ? a.as_float() < b.as_float() : a.as_int() < b.as_int();
}

}  // namespace

std::string_view name_of(ColumnType type) {
  constexpr std::string_view kNames[] = {"empty", "boolean", "integer", "float",
                                         "time",  "text",    "json",    "mixed"};
  return kNames[static_cast<size_t>(type)];
}

void ColumnSummary::observe(std::span<const Value> cells, std::span<const uint8_t> steps_back) {
  rows_ += cells.size();
  for (size_t row = 0; row < cells.size(); ++row) {
    const Value& cell = cells[row];
    ++kinds_[static_cast<size_t>(cell.kind())];
    const uint64_t hash = hash_of(cell);
    if (hash == last_hash_) {
      steps_back_in_a_run_ |= steps_back[row] != 0;
      continue;
    }
    last_hash_ = hash;
    ++runs_;
    if (!cell.is_null()) observe_new(cell, hash);
  }
}

void ColumnSummary::observe_new(const Value& cell, uint64_t hash) {
  distinct_.add(hash);
  if (!example_) {
    constexpr int64_t kLongest = 40;
    const std::string text = to_text(cell);
    example_ = first_characters(text, kLongest);
    if (example_->size() < text.size()) *example_ += "...";
  }
  const bool has_order =
      cell.kind() == Kind::kTime || (cell.is_number() && !std::isnan(cell.as_number()));
  if (!has_order) return;
  if (least_->is_null() || is_below(cell, *least_)) least_ = OwnedValue(cell);
  if (greatest_->is_null() || is_below(*greatest_, cell)) greatest_ = OwnedValue(cell);
}

ColumnType ColumnSummary::type() const {
  using enum ColumnType;
  const uint64_t values = rows_ - count(Kind::kNull);
  if (values == 0) return kEmpty;
  if (values == count(Kind::kBool)) return kBoolean;
  if (values == count(Kind::kInt)) return kInteger;
  if (values == count(Kind::kInt) + count(Kind::kFloat) + count(Kind::kDecimal)) return kFloat;
  if (values == count(Kind::kText)) return kText;
  if (values == count(Kind::kJson) + count(Kind::kList)) return kJson;
  return values == count(Kind::kTime) ? kTime : kMixed;
}

ColumnFacts ColumnSummary::facts(const Zone& zone) const {
  ColumnFacts facts{.type = type(), .nulls = count(Kind::kNull)};
  facts.distinct = std::min<uint64_t>(distinct_.count(), rows_ - facts.nulls);
  facts.distinct_is_exact = distinct_.is_exact();
  facts.example = example_.value_or("");
  TimeWriter times({.zone = zone});
  append_text(facts.least, *least_, times);
  append_text(facts.greatest, *greatest_, times);
  return facts;
}

bool ColumnSummary::groups_ordered_rows(size_t inputs) const {
  const uint64_t values = distinct_.count() + (count(Kind::kNull) > 0 ? 1 : 0);
  const uint64_t estimate_error = distinct_.is_exact() ? 0 : values / 25;
  // A column whose values hardly repeat would pass for any order of rows.
  return !steps_back_in_a_run_ && runs_ <= (values + estimate_error) * inputs && 2 * runs_ <= rows_;
}

}  // namespace windrow
