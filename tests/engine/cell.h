#pragma once

#include <string>
#include <variant>
#include <vector>

#include "time/instant.h"

namespace windrow {

struct TimeCell {
  Instant time;
  bool operator==(const TimeCell&) const = default;
};

/// A list, held as the text that `text_of` gives for it.
struct ListCell {
  std::string text;
  bool operator==(const ListCell&) const = default;
};

/// A decimal, held as the text that it prints as. Unlike a float, it must match to the last digit.
struct DecimalCell {
  std::string text;
  bool operator==(const DecimalCell&) const = default;
};

/// One value of a result, with its type. Values of different types never match.
using Cell = std::variant<std::monostate, bool, int64_t, double, DecimalCell, TimeCell, std::string,
                          ListCell>;

struct Cells {
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

inline Cell null_cell() { return {}; }
inline Cell bool_cell(bool value) { return value; }
inline Cell int_cell(int64_t value) { return value; }
inline Cell time_cell(Instant time) { return TimeCell{time}; }
Cell tenths_cell(int64_t tenths);
Cell list_cell(const std::vector<Cell>& items);

/// Spells a value so that its type shows: `null`, `1`, `1.0`, `1s`, `'1'`.
std::string text_of(const Cell& cell);

/// Says where two tables first differ, or gives empty text. Floats may be a little off.
std::string difference(const Cells& expected, const Cells& actual);

}  // namespace windrow
