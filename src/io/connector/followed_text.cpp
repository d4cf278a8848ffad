#include "io/connector/followed_text.h"

#include <algorithm>
#include <cctype>
#include <functional>

#include "base/text.h"
#include "io/format/encoding.h"

namespace windrow {
namespace {

constexpr size_t kLogBlockBytes = size_t{64} << 10;

/// Reads a followed file up to its current end.
class PresentBytes final : public ByteSource {
 public:
  PresentBytes(FollowedFile& file, uint64_t offset) : file_(file), offset_(offset) {}

  std::optional<size_t> read(std::span<char> into, ReadTimeout /*timeout*/) override {
    const size_t count = file_.read_at(offset_, into).value_or(0);
    offset_ += count;
    return count;
  }

 private:
  FollowedFile& file_;
  uint64_t offset_;
};

/// Passes the first `size` bytes of the file's text, as UTF-8, to `show` in pieces.
void scan_text(FollowedFile& file, const std::string& encoding, uint64_t size,
               const std::function<void(std::string_view)>& show) {
  const auto text =
      as_utf8(std::make_unique<PresentBytes>(file, hole_in(file, encoding)), encoding);
  std::string block(kLogBlockBytes, '\0');
  for (size_t got = 1; got > 0 && size > 0; size -= got) {
    got = text->read({block.data(), std::min<uint64_t>(size, block.size())}, ReadTimeout{0})
              .value_or(0);
    show({block.data(), got});
  }
}

}  // namespace

uint64_t hole_in(FollowedFile& file, const std::string& encoding) {
  constexpr uint64_t kShortestHole = 4;
  for (uint64_t offset = 0, size = 1;; offset += size, size = kLogBlockBytes) {
    const std::string text = file.text_at(offset, size);
    const size_t zeros = std::min(text.find_first_not_of('\0'), text.size());
    if (zeros == size) continue;
    // In UTF-16 and UTF-32, the first character may itself begin with zeros.
    const uint64_t hole = offset + zeros;
    return hole < kShortestHole ? 0 : hole - hole % code_unit_size(encoding);
  }
}

uint64_t line_ends_before(uint64_t end, FollowedFile& file, const std::string& encoding) {
  uint64_t count = 0;
  scan_text(file, encoding, end, [&](auto piece) { count += std::ranges::count(piece, '\n'); });
  return count;
}

bool names_most_of(const std::vector<std::string>& columns, FollowedFile& file,
                   const std::string& encoding) {
  std::string top;
  scan_text(file, encoding, kLogBlockBytes, [&](auto piece) { top += ascii_lower(piece); });
  const auto is_edge = [&](size_t at) {
    return at >= top.size() || std::isalnum(static_cast<uint8_t>(top[at])) == 0;
  };
  const auto is_named = [&](const std::string& column) {
    const std::string name = ascii_lower(column);
    for (size_t at = top.find(name); at != std::string::npos; at = top.find(name, at + 1)) {
      if (is_edge(at - 1) && is_edge(at + name.size())) return true;
    }
    return false;
  };
  return 2 * static_cast<size_t>(std::ranges::count_if(columns, is_named)) > columns.size();
}

}  // namespace windrow
