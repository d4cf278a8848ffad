#pragma once

#include <string>
#include <variant>
#include <vector>

#include "time/instant.h"

namespace windrow {

/// One value of a result: a float, which may be a little off, or else its exact text.
using Cell = std::variant<std::string, double>;

struct Cells {
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

Cell null_cell();
Cell bool_cell(bool value);
Cell int_cell(int64_t value);
Cell time_cell(Instant time);
Cell list_cell(const std::vector<Cell>& items);

/// A float never reads as an integer does.
std::string text_of(const Cell& cell);

/// Where two tables first differ. Empty if they do not.
std::string difference(const Cells& expected, const Cells& actual);

}  // namespace windrow
