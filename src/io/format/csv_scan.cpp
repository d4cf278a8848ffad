#include "io/format/csv_scan.h"

#include <bit>

#include "base/bytes.h"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/format/csv_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace windrow::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kBlock = 64;
/// A byte of a vector can count the line ends in this many blocks, if vectors have 16 bytes or
/// more.
constexpr size_t kBlocksAtOnce = 32;

/// One bit for each byte of a block.
struct Bits {
  uint64_t delimiters = 0;
  uint64_t line_ends = 0;
  uint64_t quotes = 0;
  uint64_t non_ascii = 0;
};

using Bytes = hn::CappedTag<int8_t, kBlock>;

HWY_INLINE uint64_t to_bits(hn::Mask<Bytes> mask) {
  uint8_t room[8];
  const size_t size = hn::StoreMaskBits(Bytes(), mask, room);
  // A load wider than the store would stall on it, and keep the value out of a register.
  if (size == 2) return load<uint16_t>(reinterpret_cast<const char*>(room));
  if (size == 4) return load<uint32_t>(reinterpret_cast<const char*>(room));
  return load_up_to_8(reinterpret_cast<const char*>(room), size);
}

HWY_INLINE Bits classify(std::string_view text, size_t start, CsvMarks marks) {
  const Bytes tag;
  Bits bits;
  for (size_t at = 0; at < kBlock; at += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const int8_t*>(text.data() + start + at));
    bits.delimiters |= to_bits(hn::Eq(bytes, hn::Set(tag, marks.delimiter))) << at;
    bits.line_ends |= to_bits(hn::Eq(bytes, hn::Set(tag, marks.line_end))) << at;
    bits.quotes |= to_bits(hn::Eq(bytes, hn::Set(tag, marks.quote))) << at;
    bits.non_ascii |= to_bits(hn::Lt(bytes, hn::Zero(tag))) << at;
  }
  if (text.size() - start < kBlock) {
    const uint64_t in_text = (uint64_t{1} << (text.size() - start)) - 1;
    bits = {bits.delimiters & in_text, bits.line_ends & in_text, bits.quotes & in_text,
            bits.non_ascii & in_text};
  }
  return bits;
}

/// True if only spaces lie between the start of a cell and the byte at `place`.
HWY_NOINLINE bool follows_padding(std::string_view text, size_t place, CsvMarks marks) {
  const size_t before = text.substr(0, place).find_last_not_of(' ');
  return before == std::string_view::npos || text[before] == marks.delimiter ||
         text[before] == marks.line_end;
}

/// Leaves out the quotes that are escaped, or all of them if there is no quoting.
HWY_NOINLINE uint64_t quotes_that_count(uint64_t quotes, std::string_view text, size_t start,
                                        CsvMarks marks) {
  if (marks.quote == CsvMarks::kNone) return 0;
  for (uint64_t rest = quotes; rest != 0; rest &= rest - 1) {
    const size_t place = start + std::countr_zero(rest);
    const size_t escapes = place - (text.substr(0, place).find_last_not_of(marks.escape) + 1);
    if (escapes % 2 != 0) quotes ^= rest & -rest;
  }
  return quotes;
}

/// Follows quoted cells from block to block.
template <bool kIsStandard>
struct QuoteTracker {
  uint64_t in_quotes = 0;    ///< All ones or all zeros.
  uint64_t after_cell = 1;   ///< 1 if the byte before the block ended a cell.
  uint64_t after_quote = 0;  ///< 1 if that byte was a quote that counts.
  bool has_quotes = false;
  bool has_inner_quotes = false;

  /// The bytes of the block that are in quotes.
  HWY_INLINE uint64_t quoted_bytes(const Bits& bits, std::string_view text, size_t start,
                                   CsvMarks marks) {
    const uint64_t cell_ends = bits.delimiters | bits.line_ends;
    uint64_t quotes =
        kIsStandard ? bits.quotes : quotes_that_count(bits.quotes, text, start, marks);
    uint64_t quoted = in_quotes;
    while (quotes != 0) {
      has_quotes = true;
      quoted = quotes;
      for (int by = 1; by < 64; by *= 2) quoted ^= quoted << by;
      quoted ^= in_quotes;
      const uint64_t inner = quotes & quoted & ~(cell_ends << 1 | after_cell);
      has_inner_quotes |= inner != 0;
      uint64_t stray = inner & ~(quotes << 1 | after_quote);
      while (stray != 0 && follows_padding(text, start + std::countr_zero(stray), marks)) {
        stray &= stray - 1;
      }
      if (stray == 0) break;
      quotes ^= stray & -stray;  // This quote is literal, so recompute the mask without it.
      quoted = in_quotes;
    }
    in_quotes = -(quoted >> 63);
    after_cell = cell_ends >> 63;
    after_quote = quotes >> 63;
    return quoted;
  }
};

/// The position of the lowest set bit, or anything if there is none.
HWY_INLINE uint32_t lowest_bit(uint64_t bits) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  return _tzcnt_u64(bits);
#else
  return std::countr_zero(bits | uint64_t{1} << 63);
#endif
}

/// Writes the positions of the set bits. It writes several at once, even if there are fewer, since
/// a loop over each bit would end in a branch misprediction in every block.
template <int kAtOnce = 8>
HWY_INLINE uint32_t* write_places(uint32_t* out, uint64_t bits, uint32_t start) {
  uint32_t* end = out + std::popcount(bits);
  do {
    // Unless the stores are volatile, GCC gathers them in a vector, which takes twice as long.
    volatile uint32_t* places = out;
#pragma GCC unroll 8
    for (int i = 0; i < kAtOnce; ++i, bits &= bits - 1) places[i] = start + lowest_bit(bits);
    out += kAtOnce;
  } while (out < end);
  return end;
}

/// Makes room for the places of some blocks after the first `count`, and returns that room.
HWY_INLINE uint32_t* room_for_places(Buffer<uint32_t>& places, size_t count, size_t text_size) {
  if (count + kBlocksAtOnce * kBlock + 8 > places.size())
    places.resize(2 * count + text_size / 8 + 2 * kBlocksAtOnce * kBlock);
  return places.data() + count;
}

/// The fast path of `scan_with`. It takes `kBlocksAtOnce` whole blocks, and fails unless they are
/// ASCII and have no quotes.
HWY_NOINLINE bool scan_plain(const char* text, uint32_t start, CsvMarks marks,
                             uint32_t*& next_place, size_t& line_count) {
  const Bytes tag;
  const auto delimiter = hn::Set(tag, marks.delimiter);
  const auto line_end = hn::Set(tag, marks.line_end);
  const auto quote = hn::Set(tag, marks.quote);
  auto unusual = hn::Zero(tag);  // Its top bits are set by quotes and by bytes beyond ASCII.
  auto line_ends = hn::Zero(tag);
  uint32_t* places = next_place;
  for (const uint32_t end = start + kBlocksAtOnce * kBlock; start != end; start += kBlock) {
    uint64_t cell_ends = 0;
    for (size_t at = 0; at < kBlock; at += hn::Lanes(tag)) {
      const auto bytes = hn::LoadU(tag, reinterpret_cast<const int8_t*>(text + start + at));
      const auto ends_line = hn::Eq(bytes, line_end);
      cell_ends |= to_bits(hn::Or(ends_line, hn::Eq(bytes, delimiter))) << at;
      line_ends = hn::Sub(line_ends, hn::VecFromMask(tag, ends_line));
      unusual = hn::Or(unusual, hn::Or(bytes, hn::VecFromMask(tag, hn::Eq(bytes, quote))));
    }
    places = write_places(places, cell_ends, start);
  }
  if (!hn::AllFalse(tag, hn::Lt(unusual, hn::Zero(tag)))) return false;
  const hn::RebindToUnsigned<Bytes> counts;
  const hn::Repartition<uint64_t, Bytes> sums;
  line_count += hn::GetLane(hn::SumOfLanes(sums, hn::SumsOf8(hn::BitCast(counts, line_ends))));
  next_place = places;
  return true;
}

template <bool kIsStandard>
void scan_with(std::string_view text, CsvMarks marks, CsvScan& scan) {
  constexpr size_t kStride = kBlocksAtOnce * kBlock;
  QuoteTracker<kIsStandard> quotes;
  uint64_t non_ascii = 0;
  size_t cells = 0;
  size_t quoted_lines = 0;
  size_t lines = 0;
  for (size_t first = 0; first < text.size(); first += kStride) {
    uint32_t* places = room_for_places(scan.cell_ends, cells, text.size());
    const bool may_be_plain = HWY_TARGET != HWY_SCALAR && !quotes.has_quotes && non_ascii == 0;
    if (may_be_plain && first + kStride <= text.size() &&
        scan_plain(text.data(), first, marks, places, lines)) {
      const char last = text[first + kStride - 1];
      quotes.after_cell = last == marks.delimiter || last == marks.line_end ? 1 : 0;
    } else {
      for (size_t start = first; start < std::min(first + kStride, text.size()); start += kBlock) {
        const Bits bits = classify(text, start, marks);
        const uint64_t quoted = quotes.quoted_bytes(bits, text, start, marks);
        places = write_places(places, (bits.delimiters | bits.line_ends) & ~quoted, start);
        quoted_lines += std::popcount(bits.line_ends & quoted);
        lines += std::popcount(bits.line_ends);
        non_ascii |= bits.non_ascii;
      }
    }
    cells = places - scan.cell_ends.data();
  }
  scan.cell_ends.resize(cells);
  scan.record_count = lines - quoted_lines;
  scan.line_count = lines;
  scan.has_quotes = quotes.has_quotes;
  scan.has_inner_quotes = quotes.has_inner_quotes;
  scan.ends_in_quotes = quotes.in_quotes != 0;
  scan.is_ascii = non_ascii == 0;
}

template <bool kIsStandard>
size_t whole_records_with(std::string_view text, CsvMarks marks) {
  QuoteTracker<kIsStandard> quotes;
  size_t end = 0;
  for (size_t start = 0; start < text.size(); start += kBlock) {
    const Bits bits = classify(text, start, marks);
    const uint64_t record_ends = bits.line_ends & ~quotes.quoted_bytes(bits, text, start, marks);
    end = record_ends != 0 ? start + std::bit_width(record_ends) : end;
  }
  return end;
}

template <bool kIsStandard>
size_t whole_lines_with(std::string_view text, CsvMarks marks) {
  QuoteTracker<kIsStandard> quotes;
  for (size_t start = 0; start < text.size(); start += kBlock) {
    const Bits bits = classify(text, start, marks);
    const uint64_t quoted_ends = bits.line_ends & quotes.quoted_bytes(bits, text, start, marks);
    if (quoted_ends == 0) continue;
    return text.substr(0, start + std::countr_zero(quoted_ends)).rfind(marks.line_end) + 1;
  }
  return text.rfind(marks.line_end) + 1;
}

template <bool kWithDigits>
void line_starts_with(std::string_view text, char line_end, Buffer<uint32_t>& starts) {
  const Bytes tag;
  const auto* bytes = reinterpret_cast<const int8_t*>(text.data());
  size_t count = 1;
  starts.assign(1, 0);
  for (size_t start = 1; start < text.size();) {
    uint32_t* places = room_for_places(starts, count, kWithDigits ? text.size() / 4 : 0);
    for (const size_t end = std::min(start + kBlocksAtOnce * kBlock, text.size()); start < end;
         start += kBlock) {
      uint64_t bits = 0;
      for (size_t at = start; at < start + kBlock; at += hn::Lanes(tag)) {
        auto is_first = hn::Eq(hn::LoadU(tag, bytes + at - 1), hn::Set(tag, line_end));
        if constexpr (!kWithDigits) {
          // This moves the digits to the ten lowest values.
          const auto moved = hn::Add(hn::LoadU(tag, bytes + at), hn::Set(tag, 0x80 - '0'));
          is_first = hn::And(is_first, hn::Gt(moved, hn::Set(tag, INT8_MIN + 9)));
        }
        bits |= to_bits(is_first) << (at - start);
      }
      if (kWithDigits || bits != 0) places = write_places<2>(places, bits, start);
    }
    count = places - starts.data();
  }
  while (count > 0 && starts[count - 1] >= text.size()) --count;
  starts.resize(count);
}

/// True for the quoting of RFC 4180, whose loops are compiled separately to keep them short.
bool is_standard(CsvMarks marks) {
  return marks.quote != CsvMarks::kNone && marks.escape == CsvMarks::kNone;
}

}  // namespace

void scan(std::string_view text, CsvMarks marks, CsvScan& found) {
  (is_standard(marks) ? scan_with<true> : scan_with<false>)(text, marks, found);
}

size_t whole_records(std::string_view text, CsvMarks marks) {
  return (is_standard(marks) ? whole_records_with<true> : whole_records_with<false>)(text, marks);
}

size_t whole_lines(std::string_view text, CsvMarks marks) {
  return (is_standard(marks) ? whole_lines_with<true> : whole_lines_with<false>)(text, marks);
}

void line_starts(std::string_view text, char line_end, bool with_digits, Buffer<uint32_t>& starts) {
  (with_digits ? line_starts_with<true> : line_starts_with<false>)(text, line_end, starts);
}

}  // namespace windrow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace windrow {

HWY_EXPORT(scan);
HWY_EXPORT(whole_records);
HWY_EXPORT(whole_lines);
HWY_EXPORT(line_starts);

CsvScan scan_csv(std::string_view text, CsvMarks marks) {
  CsvScan found;
  HWY_DYNAMIC_DISPATCH(scan)(text, marks, found);
  return found;
}

size_t whole_csv_records(std::string_view text, CsvMarks marks) {
  if (text.find(marks.quote) == std::string_view::npos) return text.rfind(marks.line_end) + 1;
  return HWY_DYNAMIC_DISPATCH(whole_records)(text, marks);
}

size_t whole_csv_lines(std::string_view text, CsvMarks marks) {
  if (text.find(marks.quote) == std::string_view::npos) return text.rfind(marks.line_end) + 1;
  return HWY_DYNAMIC_DISPATCH(whole_lines)(text, marks);
}

Buffer<uint32_t> find_line_starts(std::string_view text, char line_end, bool with_digits) {
  Buffer<uint32_t> starts;
  HWY_DYNAMIC_DISPATCH(line_starts)(text, line_end, with_digits, starts);
  return starts;
}

}  // namespace windrow
#endif
