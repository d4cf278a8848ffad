#include "format/arrow/row_spool.h"

#include <arrow/util/compression.h>

#include <cstring>

#include "base/bytes.h"
#include "format/arrow/failure.h"

namespace windrow {
namespace {

struct BlockSizes {
  int64_t packed;
  int64_t plain;
};

constexpr size_t kHeadSize = 1 + sizeof(int64_t);

size_t plain_size(const Value& value) {
  if (value.kind() == Kind::kDecimal) return kHeadSize + Value::kWideSize;
  if (!value.is_view()) return kHeadSize;
  if (value.kind() != Kind::kList) return kHeadSize + value.as_text().size();
  size_t size = kHeadSize;
  for (const Value& item : value.as_list()) size += plain_size(item);
  return size;
}

char* put_head(char* out, Kind kind, int64_t word) {
  *out = static_cast<char>(kind);
  std::memcpy(out + 1, &word, sizeof word);
  return out + kHeadSize;
}

char* put_value(char* out, const Value& value) {
  switch (value.kind()) {
    case Kind::kNull: return put_head(out, Kind::kNull, 0);
    case Kind::kBool: return put_head(out, Kind::kBool, value.as_bool() ? 1 : 0);
    case Kind::kInt: return put_head(out, Kind::kInt, value.as_int());
    case Kind::kFloat: return put_head(out, Kind::kFloat, std::bit_cast<int64_t>(value.as_float()));
    case Kind::kTime: return put_head(out, Kind::kTime, value.as_time());
    case Kind::kText:
    case Kind::kJson: {
      const std::string_view text = value.as_text();
      return std::copy(text.begin(), text.end(), put_head(out, value.kind(), std::ssize(text)));
    }
    case Kind::kDecimal: {
      const Decimal number = value.as_decimal();
      out = put_head(out, Kind::kDecimal, 2 * number.scale + (number.is_fixed ? 1 : 0));
      std::memcpy(out, &number.unscaled, Value::kWideSize);
      return out + Value::kWideSize;
    }
    case Kind::kList: break;
  }
  out = put_head(out, Kind::kList, std::ssize(value.as_list()));
  for (const Value& item : value.as_list()) out = put_value(out, item);
  return out;
}

Value take_value(const char*& at, Arena& arena) {
  const auto kind = static_cast<Kind>(*at);
  const auto word = load<int64_t>(at + 1);
  at += kHeadSize;
  const auto take_text = [&] { return std::string_view(std::exchange(at, at + word), word); };
  switch (kind) {
    case Kind::kNull: return Value::null();
    case Kind::kBool: return Value::of_bool(word != 0);
    case Kind::kInt: return Value::of_int(word);
    case Kind::kFloat: return Value::of_float(std::bit_cast<double>(word));
    case Kind::kTime: return Value::of_time(word);
    case Kind::kText: return Value::of_text(take_text());
    case Kind::kJson: return Value::of_json(take_text());
    case Kind::kDecimal: {
      const auto unscaled = load<__int128>(std::exchange(at, at + Value::kWideSize));
      return Value::of_decimal({unscaled, static_cast<int>(word / 2), word % 2 == 1}, arena);
    }
    case Kind::kList: break;
  }
  const std::span<Value> items = arena.allocate<Value>(word);
  for (Value& item : items) item = take_value(at, arena);
  return Value::of_list(items);
}

uint8_t* bytes_at(char* chars) { return reinterpret_cast<uint8_t*>(chars); }

}  // namespace

RowSpool::RowSpool() : codec_(checked(arrow::util::Codec::Create(arrow::Compression::SNAPPY))) {}
RowSpool::~RowSpool() = default;

std::string RowSpool::pack(const Table& table) const {
  BlockSizes sizes{};
  for (const Column& column : table.columns) {
    for (size_t row = 0; row < table.rows; ++row) sizes.plain += plain_size(column[row]);
  }
  if (sizes.plain == 0) return {};
  Buffer<char> plain(sizes.plain);
  char* out = plain.data();
  for (size_t row = 0; row < table.rows; ++row) {
    for (const Column& column : table.columns) out = put_value(out, column[row]);
  }

  const int64_t room = codec_->MaxCompressedLen(sizes.plain, bytes_at(plain.data()));
  Buffer<char> block(sizeof sizes + room);
  sizes.packed = checked(
      codec_->Compress(sizes.plain, bytes_at(plain.data()), room, bytes_at(&block[sizeof sizes])));
  std::memcpy(block.data(), &sizes, sizeof sizes);
  return {block.data(), sizeof sizes + sizes.packed};
}

void RowSpool::replay(size_t columns, const UseRow& use) const {
  Buffer<char> packed;
  Buffer<char> plain;
  Column row(columns);
  for (uint64_t offset = 0; offset < file_.size(); offset += sizeof(BlockSizes) + packed.size()) {
    BlockSizes sizes{};
    file_.read_at(offset, {reinterpret_cast<char*>(&sizes), sizeof sizes});
    packed.resize(sizes.packed);
    plain.resize(sizes.plain);
    file_.read_at(offset + sizeof sizes, packed);
    checked(codec_->Decompress(sizes.packed, bytes_at(packed.data()), sizes.plain,
                               bytes_at(plain.data())));
    Arena lists;
    for (const char* at = plain.data(); at < plain.data() + plain.size();) {
      const char* start = at;
      for (Value& cell : row) cell = take_value(at, lists);
      use(row, at - start);
    }
  }
}

}  // namespace windrow
