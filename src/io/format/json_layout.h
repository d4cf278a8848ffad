#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "table/table.h"

namespace windrow {

/// The shape of a line of JSON: everything in it but its scalar values.
///
/// Programs write line after line in one shape. A line that repeats a valid line's text between its
/// values is valid if those values are, so it can be checked and read in one pass with no parser.
class JsonLayout {
 public:
  /// `line` is valid JSON with its line end. `scalars[c]` is which of its scalar values, counted
  /// from 0, is column c, or nothing if it lacks that column. No two columns have the same one.
  JsonLayout(std::string_view line, std::span<const std::optional<size_t>> scalars);

  struct Line {
    uint32_t row;
    uint32_t start;  ///< Its offset in the text.
  };

  /// Reads the lines of `text` that have this shape into their rows of `columns`. `lines` keeps the
  /// others, among them some valid ones of this shape, and their rows may be half
  /// written. Reads up to 16 bytes past a line's end.
  ///
  /// It takes one value of all lines at a time. Each value's place follows from the one before it,
  /// so only different lines give the processor work to do at once.
  void read(const char* text, Buffer<Line>& lines, std::span<Column> columns) const;

 private:
  /// Text that must match exactly.
  struct Literal {
    explicit Literal(std::string_view source);

    std::string text;
    std::array<char, 16> head{};  ///< The first bytes of `text`.
  };
  struct Step {
    Literal before;
    std::optional<size_t> column;
  };

  std::vector<Step> steps_;
  Literal ending_{""};
  std::vector<size_t> absent_columns_;
};

}  // namespace windrow
