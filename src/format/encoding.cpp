#include "format/encoding.h"

#include <algorithm>

#include "base/error.h"
#include "format/peeked_bytes.h"

namespace windrow {
namespace {

using namespace std::string_view_literals;

void append_utf8(std::string& out, char32_t code) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const int followers = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(0xFF80 >> followers | code >> (6 * followers));
  for (int i = followers - 1; i >= 0; --i)
    out += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

class Utf16Bytes final : public ByteSource {
 public:
  Utf16Bytes(std::unique_ptr<ByteSource> source, bool is_big_endian)
      : source_(std::move(source)), high_byte_(is_big_endian ? 0 : 1) {}

  std::optional<size_t> read(std::span<char> into, Patience patience) override {
    while (given_ == text_.size()) {
      char room[size_t{16} << 10];
      const std::optional<size_t> got = source_->read(room, patience);
      if (got == 0 && !units_.empty()) {
        throw RunError("the UTF-16 text ends within a character; was it cut short?");
      }
      if (!got || *got == 0) return got;
      units_.append(room, *got);
      convert();
    }
    const size_t size = text_.copy(into.data(), into.size(), given_);
    given_ += size;
    return size;
  }

 private:
  char32_t unit(size_t at) const {
    return static_cast<uint8_t>(units_[at + high_byte_]) << 8 |
           static_cast<uint8_t>(units_[at + 1 - high_byte_]);
  }

  /// Half of a pair that lacks the other becomes the replacement character.
  void convert() {
    text_.clear();
    given_ = 0;
    size_t at = 0;
    for (; at + 2 <= units_.size(); at += 2) {
      char32_t code = unit(at);
      if ((code & 0xFC00) == 0xD800) {
        if (at + 4 > units_.size()) break;
        if ((unit(at + 2) & 0xFC00) == 0xDC00) {
          at += 2;
          code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
        }
      }
      append_utf8(text_, code >= 0xD800 && code < 0xE000 ? U'\uFFFD' : code);
    }
    units_.erase(0, at);
  }

  std::unique_ptr<ByteSource> source_;
  size_t high_byte_;
  std::string units_;  ///< Not yet converted.
  std::string text_;
  size_t given_ = 0;  ///< Of `text_`.
};

struct Signature {
  std::string_view magic;
  std::string_view what;
  std::string_view cure;
};

constexpr Signature kSignatures[] = {
    {"PK\x03\x04", "a zip archive or an Excel workbook", "unpack it, or save the sheet as CSV"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook or another Office file", "save the sheet as CSV"},
    {"BZh91AY", "packed with bzip2", "pipe it through bzcat"},
    {"\xFD\x37zXZ", "packed with xz", "pipe it through xzcat"},
    {"\x04\x22\x4D\x18", "packed with lz4", "pipe it through lz4cat"},
    {"SQLite format 3", "an SQLite database", "export a table with sqlite3 -csv -header"},
    {"%PDF-", "a PDF document", "export its data as CSV"},
    {"\xEF\xBB\xBF\0"sv, "UTF-32 text", "convert it with iconv -f UTF-32 -t UTF-8"},
};

}  // namespace

std::unique_ptr<ByteSource> without_utf16(std::unique_ptr<ByteSource> bytes) {
  auto start = std::make_unique<PeekedBytes>(std::move(bytes));
  bool is_little_endian = start->starts_with("\xFF\xFE");
  bool is_big_endian = start->starts_with("\xFE\xFF");
  if (start->peek(2).find('\0') != std::string_view::npos && start->peek(4).size() == 4) {
    const std::string_view four = start->peek(4);
    is_little_endian = four[0] != 0 && four[1] == 0 && four[2] != 0 && four[3] == 0;
    is_big_endian = four[0] == 0 && four[1] != 0 && four[2] == 0 && four[3] != 0;
  }
  if (!is_little_endian && !is_big_endian) return start;
  return std::make_unique<Utf16Bytes>(std::move(start), is_big_endian);
}

std::string from_windows_1252(std::string_view text) {
  static constexpr std::u16string_view kFrom0x80 =
      u"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ";
  static_assert(kFrom0x80.size() == 0x20);
  std::string out;
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    append_utf8(out, byte >= 0x80 && byte < 0xA0 ? kFrom0x80[byte - 0x80] : byte);
  }
  return out;
}

void refuse_binary(std::string_view head) {
  for (const auto& [magic, what, cure] : kSignatures) {
    if (head.starts_with(magic)) throw RunError("this is {}; {}", what, cure);
  }
  // Rows may be padded with zeros, but a header is not. One random byte in ten is a control.
  const std::string_view start = head.substr(0, 1024);
  const auto controls = static_cast<size_t>(std::ranges::count_if(start, [](char c) {
    return c > 0 && c < ' ' && "\t\n\f\r\x1A\x1B"sv.find(c) == std::string_view::npos;
  }));
  if (start.find('\0') < start.find_first_of("\r\n") || controls > 2 + start.size() / 25) {
    throw RunError(
        "this is binary data, not CSV or JSON; check the name, or insist with --input-format");
  }
}

}  // namespace windrow
