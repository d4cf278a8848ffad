#include "exec/over/row_order.h"

#include <cmath>

#include "base/bucket_sort.h"
#include "base/bytes.h"

namespace windrow {
namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63;
constexpr size_t kPrefixBytes = 7;  ///< A prefix holds this many bytes of a text.

/// Bits that, read as an unsigned number, rise with the values of one kind.
uint64_t ordered_bits(const Value& value, size_t skipped) {
  if (value.is_number()) {
    const double number = value.as_number() + 0.0;  // Adding zero turns -0.0 into 0.0.
    const auto bits = std::bit_cast<uint64_t>(number);
    return std::isnan(number) ? UINT64_MAX : number < 0 ? ~bits : bits | kSignBit;
  }
  if (!value.is_view()) return static_cast<uint64_t>(value.as_int()) ^ kSignBit;
  if (value.kind() == Kind::kList || value.as_text().size() <= skipped) return 0;
  const std::string_view text = value.as_text().substr(skipped, kPrefixBytes);
  return __builtin_bswap64(load_up_to_8(text.data(), text.size()));
}

}  // namespace

int64_t RowOrder::Key::prefix_of(const Value& value, size_t skipped) const {
  if (value.is_null()) return nulls_first ? INT64_MIN : INT64_MAX;
  if (is_time) return is_descending ? ~value.as_time() : value.as_time();
  const auto kind = static_cast<uint64_t>(value.is_number() ? Kind::kInt : value.kind());
  const auto prefix = static_cast<int64_t>(kind << 60 | ordered_bits(value, skipped) >> 4);
  // Kinds lie from 1 to 7, so no prefix comes up to those of null.
  return is_descending ? ~prefix : prefix;
}

void RowOrder::sort_from(std::span<OrderedRow> rows, size_t key, size_t skipped) const {
  if (keys.empty()) return;
  if (rows.size() <= kFewToSort)
    return insertion_sort(rows, [&](const auto& a, const auto& b) { return compare(a, b) < 0; });
  if (!std::ranges::is_sorted(rows, {}, &OrderedRow::position)) {
    const Buffer<OrderedRow> unsorted(rows.begin(), rows.end());
    bucket_sort<&OrderedRow::position>(std::span(unsorted), rows.data());
  }
  for (size_t begin = 0, end = 1; begin < rows.size(); begin = end++) {
    while (end < rows.size() && rows[end].position == rows[begin].position) ++end;
    if (end - begin > 1) sort_ties(rows.subspan(begin, end - begin), key, skipped);
  }
}

/// Sorts rows whose prefixes are equal, by the prefix of the next key or of the rest of their text.
void RowOrder::sort_ties(std::span<OrderedRow> rows, size_t key, size_t skipped) const {
  if (rows.size() <= kFewToSort) return sort_from(rows, key, skipped);
  constexpr size_t kMostSkipped = 256;
  const auto [prefix, first] = rows[0];
  const size_t cell = keys[key].cell;
  if (std::ranges::all_of(rows, [&, model = first[cell]](const OrderedRow& one) {
        return windrow::compare(one.row[cell], model) == 0;
      })) {
    if (++key == keys.size()) return;
    skipped = 0;
  } else if (first[cell].kind() == Kind::kText && skipped < kMostSkipped) {
    skipped += kPrefixBytes;
  } else {
    return std::stable_sort(rows.begin(), rows.end(),
                            [&](const auto& a, const auto& b) { return compare(a, b) < 0; });
  }
  for (OrderedRow& one : rows) one.position = keys[key].prefix_of(one.row[keys[key].cell], skipped);
  sort_from(rows, key, skipped);
  for (OrderedRow& one : rows) one.position = prefix;
}

void RowOrder::number_peers(std::span<OrderedRow> rows) const {
  OrderedRow last = rows[0];
  int64_t peers = 0;
  for (OrderedRow& one : rows) {
    if (one.row != last.row && compare(last, one) != 0) ++peers;
    last = one;
    one.position = peers;
  }
}

}  // namespace windrow
