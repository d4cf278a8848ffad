#include "columnar/column_block.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/utf8.h"
#include "table/value_text.h"

namespace windrow {
namespace {

using Shape = ColumnProfile::Shape;

Buffer<uint8_t> bits_where(std::span<const Value> cells, auto holds) {
  Buffer<uint8_t> bits((cells.size() + 7) / 8, 0);
  for (size_t row = 0; row < cells.size(); ++row) {
    bits[row / 8] |= static_cast<uint8_t>(holds(cells[row]) ? 1U << row % 8 : 0);
  }
  return bits;
}

Buffer<int64_t> words_of(std::span<const Value> cells, auto word_of) {
  Buffer<int64_t> words(cells.size());
  std::ranges::transform(cells, words.begin(), word_of);
  return words;
}

/// For text or lists, where a null is empty.
Buffer<int32_t> offsets_of(std::span<const Value> cells) {
  Buffer<int32_t> offsets(cells.size() + 1);
  size_t end = offsets[0] = 0;
  for (size_t row = 0; row < cells.size(); ++row) {
    end += cells[row].as_text().size();
    offsets[row + 1] = static_cast<int32_t>(end);
  }
  if (end > INT32_MAX) {
    throw RunError(
        "one batch of results holds over 2 GiB of text or lists; collect less in each window");
  }
  return offsets;
}

void lay_out_text(std::span<const Value> cells, ArrowColumn& out) {
  out.offsets = offsets_of(cells);
  out.text.resize(out.offsets.back() + 1);  // so that there is a buffer
  char* end = out.text.data();
  for (const Value& cell : cells) {
    if (!cell.is_null()) end = std::ranges::copy(cell.as_text(), end).out;
  }
}

Column as_text(std::span<const Value> cells, const Zone& zone, Arena& arena) {
  Column texts(cells.begin(), cells.end());
  TimeWriter times({.zone = zone});
  std::string text;
  for (Value& cell : texts) {
    if (cell.is_null() || cell.kind() == Kind::kText) continue;
    text.clear();
    append_text(text, cell, times);
    cell = Value::of_text(arena.copy(text));
  }
  return texts;
}

constexpr unsigned kind_bit(Kind kind) { return 1U << static_cast<unsigned>(kind); }

/// A bit for each, null too.
unsigned kinds_among(std::span<const Value> cells) {
  unsigned kinds = 0;
  for (const Value& cell : cells) kinds |= kind_bit(cell.kind());
  return kinds;
}

/// For cells of one kind, of which only a few can tell the profile anything new.
void observe_plain(std::span<const Value> cells, Kind kind, ColumnProfile& profile) {
  const auto observe_if = [&](auto is_unusual) {
    for (const Value& cell : cells) {
      if (is_unusual(cell.as_int())) [[unlikely]]
        profile.observe(cell);
    }
  };
  switch (kind) {
    case Kind::kBool: return profile.observe(Value::of_bool(false));
    case Kind::kFloat: return profile.observe(Value::of_float(0));
    case Kind::kText: return profile.observe(Value::of_text(""));
    case Kind::kInt:
      profile.observe(Value::of_int(0));
      return observe_if([](int64_t n) { return n > int64_t{1} << 53 || n < -(int64_t{1} << 53); });
    case Kind::kTime:
      profile.observe(Value::of_time(0));
      return observe_if([](Instant time) { return time % kMicrosecond != 0; });
    default: break;
  }
}

}  // namespace

ArrowColumn::ArrowColumn(std::span<const Value> cells, const ColumnProfile& profile,
                         const Zone& zone)
    : shape(profile.shape()), time_unit(profile.timestamp_unit()), size(cells.size()) {
  const unsigned kinds = kinds_among(cells);
  if ((kinds & kind_bit(Kind::kNull)) != 0) {
    nulls = std::ranges::count_if(cells, &Value::is_null);
    validity = bits_where(cells, [](const Value& cell) { return !cell.is_null(); });
  }
  switch (shape) {
    case Shape::kNull: break;
    case Shape::kBool:
      bits = bits_where(cells, [](const Value& cell) { return cell.is_true(); });
      break;
    case Shape::kInt:
      words = words_of(cells, [](const Value& cell) { return cell.as_int(); });
      break;
    case Shape::kFloat:
      words = words_of(cells,
                       [](const Value& cell) { return std::bit_cast<int64_t>(cell.as_number()); });
      break;
    case Shape::kTime:
      words = words_of(cells, [is_fine = time_unit == 1](const Value& cell) {
        return is_fine ? cell.as_time() : cell.as_time() / kMicrosecond;
      });
      break;
    case Shape::kList: {
      offsets = offsets_of(cells);
      Column all;
      for (const Value& cell : cells)
        all.insert(all.end(), cell.as_list().begin(), cell.as_list().end());
      items = std::make_unique<ArrowColumn>(all, profile.items(), zone);
      break;
    }
    default:
      if (Arena arena; (kinds & ~kind_bit(Kind::kNull)) != kind_bit(Kind::kText)) {
        lay_out_text(as_text(cells, zone, arena), *this);
      } else {
        lay_out_text(cells, *this);
      }
  }
}

Value ArrowColumn::at(size_t row) const {
  const auto bit = [row](const Buffer<uint8_t>& all) { return (all[row / 8] >> row % 8 & 1) != 0; };
  if (nulls > 0 && !bit(validity)) return Value::null();
  switch (shape) {
    case Shape::kBool: return Value::of_bool(bit(bits));
    case Shape::kInt: return Value::of_int(words[row]);
    case Shape::kFloat: return Value::of_float(std::bit_cast<double>(words[row]));
    case Shape::kTime: return Value::of_time(words[row] * time_unit);
    default: return Value::of_text({&text[offsets[row]], &text[offsets[row + 1]]});
  }
}

ColumnBlock::ColumnBlock(std::span<const Value> cells) {
  const unsigned kinds = kinds_among(cells) & ~kind_bit(Kind::kNull);
  if (kinds <= kind_bit(Kind::kText) && std::popcount(kinds) <= 1) {
    static const Zone kUnused;
    const Kind kind = kinds == 0 ? Kind::kNull : static_cast<Kind>(std::countr_zero(kinds));
    observe_plain(cells, kind, profile_);
    arrow_ = std::make_shared<ArrowColumn>(cells, profile_, kUnused);
    if (kind != Kind::kText || is_ascii({arrow_->text.data(), arrow_->text.size() - 1})) return;
  } else {
    for (const Value& cell : cells) mixed_.push_back(cell.copied_to(arena_));
  }
  for (const Value& cell : cells) profile_.observe(cell);
}

std::shared_ptr<const ArrowColumn> ColumnBlock::as_arrow(const ColumnProfile& whole) const {
  if (!arrow_ || arrow_->time_unit != whole.timestamp_unit()) return nullptr;
  // A block's text may turn out not to be UTF-8 only once it is laid out.
  const bool is_bytes = arrow_->shape == Shape::kText && whole.shape() == Shape::kBinary;
  return is_bytes || arrow_->shape == whole.shape() ? arrow_ : nullptr;
}

}  // namespace windrow
