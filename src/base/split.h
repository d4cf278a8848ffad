#pragma once

#include <string_view>
#include <vector>

namespace windrow {

/// The pieces between the marks, empty ones too, so there is always one at least.
inline std::vector<std::string_view> split(std::string_view text, char mark) {
  std::vector<std::string_view> pieces;
  for (size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = text.find(mark, start);
    pieces.push_back(text.substr(start, end - start));
  }
  return pieces;
}

}  // namespace windrow
