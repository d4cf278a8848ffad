#include "io/format/avro/value_reader.h"

#include <fmt/core.h>

#include "base/option_ids.h"
#include "base/utf8.h"
#include "io/columnar/stored_text.h"

namespace windrow::avro {

void ValueReader::check_depth(size_t depth) const {
  if (depth >= options_.max_nesting) {
    throw Malformed(Phrase("it is nested more than {} deep, which is the limit of {}",
                           options_.max_nesting, opt::kMaxNesting)
                        .text());
  }
}

void ValueReader::skip_items(const Node& item, uint64_t count, Cursor& in, size_t depth) const {
  if (item.size == 0) return;
  if (count > in.left()) Cursor::cut_short();
  if (item.size) {
    in.take(count * *item.size);
    return;
  }
  for (; count > 0; --count) skip(item, in, depth);
}

void ValueReader::skip(const Node& node, Cursor& in, size_t depth) const {
  if (node.size) {
    in.take(*node.size);
    return;
  }
  switch (node.id) {
    using enum Node::Id;
    case kBytes:
    case kString: in.read_bytes(); return;
    case kUnion: return skip(*node.children[in.read_index(node.children.size())], in, depth);
    case kRecord:
      check_depth(depth);
      for (const Node* field : node.children) skip(*field, in, depth + 1);
      return;
    case kArray:
      check_depth(depth);
      while (const uint64_t count = in.read_item_count())
        skip_items(*node.children[0], count, in, depth + 1);
      return;
    case kMap:
      check_depth(depth);
      while (uint64_t count = in.read_item_count()) {
        for (; count > 0; --count) {
          in.read_bytes();
          skip(*node.children[0], in, depth + 1);
        }
      }
      return;
    default: in.read_long();
  }
}

Value ValueReader::checked_string(std::string_view text) {
  return is_valid_utf8(text) ? Value::of_text(text) : maker_.of_binary(text);
}

Value ValueReader::read(const Node& node, Cursor& in) {
  if (node.logical != Node::Logical::kNone) return read_logical(node, in);
  switch (node.id) {
    using enum Node::Id;
    case kNull: return Value::null();
    case kBoolean: return Value::of_bool(in.take(1)[0] != 0);
    case kInt:
    case kLong: return Value::of_int(in.read_long());
    case kFloat: return CellMaker::of_single(load<float>(in.take(sizeof(float)).data()));
    case kDouble: return Value::of_float(load<double>(in.take(sizeof(double)).data()));
    case kBytes: return maker_.of_binary(in.read_bytes());
    case kFixed: return maker_.of_binary(in.take(*node.size));
    case kString: return read_string(in);
    case kEnum: return Value::of_text(node.names.names()[in.read_index(node.names.names().size())]);
    case kUnion: return read(*node.children[in.read_index(node.children.size())], in);
    case kConstant: {
      Cursor constant(node.bytes);
      return read(*node.children[0], constant);
    }
    default:
      json_.clear();
      json_source_ = &in;
      json_start_ = in.at();
      append_as_json(node, in, 0);
      json_source_ = nullptr;
      return Value::of_json(maker_.arena().copy(json_));
  }
}

Value ValueReader::read_logical(const Node& node, Cursor& in) {
  switch (node.logical) {
    using enum Node::Logical;
    case kDecimal: return decimal_of(node.size ? in.take(*node.size) : in.read_bytes(), node.scale);
    case kUuid: return maker_.of_uuid(in.take(*node.size));
    case kDate: return maker_.of_date(static_cast<int32_t>(in.read_long()));
    case kTimeOfDay: return maker_.of_text(time_of_day_text(in.read_long(), node.unit));
    case kDuration: {
      const char* parts = in.take(*node.size).data();
      return maker_.of_text(fmt::format("{}M{}d{}ms", load<uint32_t>(parts),
                                        load<uint32_t>(parts + 4), load<uint32_t>(parts + 8)));
    }
    default: return read_timestamp(node, in);
  }
}

Value ValueReader::decimal_of(std::string_view big_endian, int scale) {
  const std::optional<Int256> unscaled = from_big_endian(big_endian);
  if (!unscaled) Cursor::refuse("a decimal has more than 76 digits");
  return maker_.of_unscaled(*unscaled, scale);
}

void ValueReader::append_name(std::string_view name) {
  append_member(json_, checked_string(name), times_);
  json_ += ':';
}

void ValueReader::check_json_size() const {
  // Items may take no bytes at all, so each of many short records could stand for a huge value.
  constexpr size_t kFreeBytes = size_t{64} << 10;
  constexpr size_t kHighestRatio = 1024;
  if (json_.size() > kFreeBytes + kHighestRatio * (json_source_->at() - json_start_))
    Cursor::refuse("a field is over a thousand times as large as JSON as it is in Avro");
  if (json_.size() > options_.max_bytes) {
    throw Malformed(Phrase("a field has more than {} bytes as JSON, which is the limit of {}",
                           options_.max_bytes, opt::kMaxRecordSize)
                        .text());
  }
}

void ValueReader::append_as_json(const Node& node, Cursor& in, size_t depth) {
  using enum Node::Id;
  check_json_size();
  const auto separate = [&] {
    if (json_.back() != '{' && json_.back() != '[') json_ += ',';
  };
  if (node.id == kUnion) {
    append_as_json(*node.children[in.read_index(node.children.size())], in, depth);
  } else if (node.id == kConstant) {
    Cursor constant(node.bytes);
    append_as_json(*node.children[0], constant, depth);
  } else if (node.id == kRecord) {
    check_depth(depth);
    json_ += '{';
    for (size_t i = 0; i < node.children.size(); ++i) {
      separate();
      append_name(node.names.names()[i]);
      append_as_json(*node.children[i], in, depth + 1);
    }
    json_ += '}';
  } else if (node.id == kArray || node.id == kMap) {
    check_depth(depth);
    json_ += node.id == kMap ? '{' : '[';
    while (uint64_t count = in.read_item_count()) {
      for (; count > 0; --count) {
        separate();
        if (node.id == kMap) append_name(in.read_bytes());
        append_as_json(*node.children[0], in, depth + 1);
      }
    }
    json_ += node.id == kMap ? '}' : ']';
  } else if (node.logical == Node::Logical::kDate) {
    append_member(json_, Value::of_text(date_text(static_cast<int32_t>(in.read_long()))), times_);
  } else if (node.logical == Node::Logical::kLocalTimestamp) {
    const std::string text = timestamp_text(WideNanos{in.read_long()} * node.unit, true);
    append_member(json_, Value::of_text(text), times_);
  } else {
    append_member(json_, read(node, in), times_);
  }
}

}  // namespace windrow::avro
