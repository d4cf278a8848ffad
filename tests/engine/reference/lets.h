#pragma once

#include <cmath>
#include <optional>

#include "engine/scenario.h"

namespace windrow::reference {

/// What a scenario with `--let` computes. Its rows hold their value in the column `raw`.
inline constexpr std::string_view kLets = "doubled=raw * 2, v=doubled + raw, is_up=v > 0";

/// True if the row is bad because the lets make an integer that does not fit 64 bits.
inline bool lets_overflow(const Row& row, const Scenario& scenario) {
  if (!scenario.has_lets || !row.value || !scenario.keeps(row)) return false;
  const int64_t* raw = std::get_if<int64_t>(&*row.value);
  return raw != nullptr && (*raw > INT64_MAX / 3 || *raw < INT64_MIN / 3);
}

/// The row's `v`, which aggregates read.
inline std::optional<Number> value_of(const Row& row, const Scenario& scenario) {
  if (!scenario.has_lets || !row.value || !scenario.keeps(row)) return row.value;
  if (const int64_t* raw = std::get_if<int64_t>(&*row.value)) return *raw * 3;
  // Decimals are multiplied and added exactly.
  return std::round(std::get<double>(*row.value) * 30) / 10;
}

/// The row's key. With lets, `is_up` is its last part.
inline Key key_of(const Row& row, const Scenario& scenario) {
  Key key = row.key;
  if (!scenario.has_lets) return key;
  const std::optional<Number> value = value_of(row, scenario);
  if (!value) {
    key.emplace_back();
    return key;
  }
  const bool is_up = std::visit([](auto number) { return number > 0; }, *value);
  key.emplace_back(is_up ? "true" : "false", KeyPart::Type::kBool);
  return key;
}

}  // namespace windrow::reference
