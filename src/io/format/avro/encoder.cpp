// Apache's Avro C 1.11.1 would leave logical types out of the schema that it writes, so times and
// decimals would become plain numbers and bytes. Copying a file takes about as long with either.

#include "io/format/avro/encoder.h"

#include <algorithm>
#include <deque>

#include "base/option_ids.h"
#include "base/text.h"
#include "base/utf8.h"
#include "io/columnar/json_items.h"
#include "io/columnar/stored_type.h"
#include "io/columnar/stored_value.h"
#include "io/format/avro/binary.h"
#include "io/format/avro/schema.h"
#include "io/format/avro/schema_text.h"
#include "table/number_text.h"
#include "table/value_text.h"

namespace windrow::avro {
namespace {

/// Appends cells as values of any type. It is not thread-safe.
class ValueWriter {
 public:
  ValueWriter(std::string& out, const ArrayStyle& style)
      : out_(out), style_(style), times_(style.times) {}

  /// Returns false if the type cannot hold the cell exactly. Some bytes may have been added then.
  bool write(const Node& node, const Value& cell) {
    using enum Node::Id;
    if (node.id == kUnion) return write_union(node, cell);
    if (cell.is_null()) return node.id == kNull;
    switch (node.id) {
      case kBoolean: return write_boolean(cell);
      case kInt:
      case kLong: return write_integer(node, cell);
      case kFloat: return write_float<float>(cell);
      case kDouble: return write_float<double>(cell);
      case kString:
      case kBytes:
      case kFixed: return write_bytes(node, cell);
      case kEnum: {
        const std::optional<size_t> symbol = node.names.find_exact(text_of(cell));
        if (symbol) append_long(out_, static_cast<int64_t>(*symbol));
        return symbol.has_value();
      }
      case kNull: return false;
      default: return write_nested(node, cell);
    }
  }

  /// Writes a field that has no column: as its default, or else as null.
  bool write_default(const Node& record, size_t field) {
    const std::optional<std::string>& bytes = record.fields[field].default_bytes;
    if (!bytes) return write(*record.children[field], Value::null());
    out_ += *bytes;
    return true;
  }

 private:
  /// True if the node is the usual one for the cell's kind.
  static bool is_natural(const Node& node, const Value& cell) {
    using enum Node::Id;
    const bool is_plain = node.logical == Node::Logical::kNone;
    switch (cell.kind()) {
      case Kind::kNull: return node.id == kNull;
      case Kind::kBool: return node.id == kBoolean;
      case Kind::kInt: return is_plain && (node.id == kInt || node.id == kLong);
      case Kind::kFloat: return node.id == kDouble;
      case Kind::kDecimal: return node.id == kDouble || node.logical == Node::Logical::kDecimal;
      case Kind::kTime: return node.unit != 0;
      case Kind::kText: return node.id == kString || node.id == kEnum;
      default: return !node.children.empty();
    }
  }

  bool write_union(const Node& node, const Value& cell) {
    if (const auto null = node.null_branch()) {
      const size_t branch = cell.is_null() ? *null : 1 - *null;
      append_long(out_, static_cast<int64_t>(branch));
      return write(*node.children[branch], cell);
    }
    const size_t size = out_.size();
    for (const bool wants_natural : {true, false}) {
      for (size_t branch = 0; branch < node.children.size(); ++branch) {
        if (is_natural(*node.children[branch], cell) != wants_natural) continue;
        append_long(out_, static_cast<int64_t>(branch));
        if (write(*node.children[branch], cell)) return true;
        out_.resize(size);
      }
    }
    return false;
  }

  bool write_boolean(const Value& cell) {
    std::optional<bool> bit;
    if (cell.kind() == Kind::kBool) bit = cell.as_bool();
    if (cell.kind() == Kind::kText) bit = parse_bool(cell.as_text());
    out_ += bit == true ? '\1' : '\0';
    return bit.has_value();
  }

  std::optional<Int256> stored(const Value& cell, const Type& type) const {
    const bool is_count = style_.times.epoch_unit &&
                          (cell.kind() == Kind::kTime ||
                           (cell.kind() == Kind::kText && parse_timestamp(cell.as_text())));
    return stored_integer(cell, type, is_count, style_);
  }

  bool write_integer(const Node& node, const Value& cell) {
    int64_t number = cell.as_int();
    if (cell.kind() == Kind::kTime && node.logical == Node::Logical::kTimestamp) {
      if (number % node.unit != 0) return false;
      number /= node.unit;
    } else if (cell.kind() != Kind::kInt) {
      const std::optional<Int256> wide = stored(cell, logical_type(node));
      if (!wide) return false;
      number = static_cast<int64_t>((*wide)[0]);
    }
    append_long(out_, number);
    return node.id == Node::Id::kLong || number == static_cast<int32_t>(number);
  }

  template <class Float>
  bool write_float(const Value& cell) {
    const std::optional<double> number = stored_float(cell, 8 * sizeof(Float));
    const auto narrow = static_cast<Float>(number.value_or(0));
    out_.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
    return number.has_value();
  }

  std::string_view text_of(const Value& cell) {
    if (cell.kind() == Kind::kText || cell.kind() == Kind::kJson) return cell.as_text();
    text_.clear();
    append_text(text_, cell, times_);
    return text_;
  }

  /// The shortest big-endian two's complement of a decimal, or one that fills a fixed.
  std::optional<std::string> decimal_bytes(const Node& node, const Value& cell) const {
    const std::optional<Int256> unscaled = stored(cell, logical_type(node));
    if (!unscaled) return std::nullopt;
    std::string bytes(reinterpret_cast<const char*>(unscaled->data()), sizeof *unscaled);
    const char sign = (bytes.back() & 0x80) != 0 ? '\xFF' : '\0';
    while (bytes.size() > 1 && bytes.back() == sign && ((bytes.end()[-2] ^ sign) & 0x80) == 0)
      bytes.pop_back();
    bytes.resize(std::max<size_t>(bytes.size(), node.size.value_or(0)), sign);
    std::ranges::reverse(bytes);
    return bytes;
  }

  bool write_bytes(const Node& node, const Value& cell) {
    std::string_view bytes = text_of(cell);
    std::optional<std::string> made;
    if (node.id == Node::Id::kString) {
      if (!is_valid_utf8(bytes)) return false;
    } else if (node.logical == Node::Logical::kDecimal) {
      if (made = decimal_bytes(node, cell); !made) return false;
    } else if (node.logical == Node::Logical::kUuid) {
      std::erase(made.emplace(bytes), '-');
      if (made = from_hex(*made); !made) return false;
    } else if (node.logical == Node::Logical::kDuration) {
      return false;
    } else if (bytes.starts_with(kHexMark)) {
      made = from_hex(bytes.substr(kHexMark.size()));
    }
    if (made) bytes = *made;
    if (!node.size) append_long(out_, std::ssize(bytes));
    out_ += bytes;
    return node.size.value_or(bytes.size()) == bytes.size();
  }

  /// A number in JSON stays text, which keeps all its digits, unless its kind must choose a branch
  /// or make it a count of time units.
  bool write_item(const Node& node, const JsonItems::Item& item) {
    if (!item.is_number) return write(node, item.value);
    const size_t size = out_.size();
    if ((node.id != Node::Id::kUnion || node.null_branch()) && write(node, item.value)) return true;
    out_.resize(size);
    return write(node, parse_number(item.value.as_text(), arena_).value_or(item.value));
  }

  bool write_nested(const Node& node, const Value& cell) {
    using enum Node::Id;
    if (cell.kind() == Kind::kList && node.id == kArray) {
      return write_items(cell.as_list(),
                         [&](const Value& item) { return write(*node.children[0], item); });
    }
    constexpr size_t kDeepest = 1024;
    if ((cell.kind() != Kind::kJson && cell.kind() != Kind::kText) || depth_ == kDeepest)
      return false;
    if (depth_ == splitters_.size()) splitters_.emplace_back();
    JsonItems& json = splitters_[depth_];
    if (!json.split(cell.as_text(), node.id != kArray)) return false;
    ++depth_;
    const bool fits = node.id == kRecord
                          ? write_fields(node, json.items())
                          : write_items(json.items(), [&](const JsonItems::Item& item) {
                              if (node.id == kMap) append_bytes(out_, item.name);
                              return write_item(*node.children[0], item);
                            });
    --depth_;
    return fits;
  }

  bool write_items(const auto& items, const auto& write_one) {
    if (!items.empty()) append_long(out_, std::ssize(items));
    if (!std::ranges::all_of(items, write_one)) return false;
    append_long(out_, 0);
    return true;
  }

  bool write_fields(const Node& record, std::span<const JsonItems::Item> members) {
    std::vector<const JsonItems::Item*> by_field(record.children.size());
    for (const JsonItems::Item& member : members) {
      std::optional<size_t> field = record.find_field(member.name);
      if (!field) field = record.find_field(field_names({std::string(member.name)})[0]);
      if (!field || std::exchange(by_field[*field], &member) != nullptr) return false;
    }
    for (size_t i = 0; i < by_field.size(); ++i) {
      if (by_field[i] == nullptr ? !write_default(record, i)
                                 : !write_item(*record.children[i], *by_field[i]))
        return false;
    }
    return true;
  }

  std::string& out_;
  const ArrayStyle& style_;
  TimeWriter times_;
  std::string text_;
  Arena arena_;
  std::deque<JsonItems> splitters_;  ///< There is one for each level of nesting.
  size_t depth_ = 0;
};

/// A union can hold values of any kind, so a mixed column stays mixed here.
Type avro_stored_type(const Type& type, const TimeStyle& times) {
  if (type.is(TypeId::kMixed)) return Type::mixed();
  Type stored = stored_type(type, times);
  for (size_t i = 0; i < type.children.size(); ++i)
    stored.children[i] = avro_stored_type(type.children[i], times);
  return stored;
}

std::string derived_schema(Schema columns, const TimeStyle& times) {
  for (Type& type : columns.types) type = avro_stored_type(type, times);
  return schema_text_of(columns, {});
}

class Encoder final : public RecordEncoder {
 public:
  Encoder(const Schema& columns, const WriteOptions& options)
      : text_(options.schema ? *options.schema : derived_schema(columns, options.times)),
        is_given_(options.schema.has_value()),
        schema_(SchemaText{text_}),
        style_{options.times, options.input_zone.value_or(options.times.zone)},
        names_(columns.names) {
    const Node& root = schema_.root();
    if (root.id != Node::Id::kRecord) throw RunError("it is no record");
    fields_.resize(root.children.size());
    const std::vector<std::string> valid = field_names(names_);
    for (size_t column = 0; column < valid.size(); ++column) {
      const std::optional<size_t> field = is_given_ ? root.find_field(valid[column]) : column;
      if (!field || fields_[*field].column) {
        throw UsageError(At{opt::kOutputSchema}, "it has no field for the column {}; {}",
                         quote(valid[column]),
                         suggest(valid[column], root.names.names(), "fields"));
      }
      fields_[*field].column = column;
    }
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (fields_[i].column || ValueWriter(fields_[i].constant, style_).write_default(root, i))
        continue;
      throw UsageError(At{opt::kOutputSchema},
                       "no column fills its field {}; add one of that name, or give it a default",
                       quote(root.names.names()[i]));
    }
  }

  const std::string& schema_text() const override { return text_; }

  EncodedRecords encode(const Table& table, std::string_view prefix) const override {
    EncodedRecords records;
    records.ends.reserve(table.rows);
    ValueWriter writer(records.bytes, style_);
    const std::vector<const Node*>& nodes = schema_.root().children;
    for (size_t row = 0; row < table.rows; ++row) {
      const size_t begin = records.bytes.size();
      records.bytes += prefix;
      for (size_t i = 0; i < fields_.size(); ++i) {
        const std::optional<size_t> column = fields_[i].column;
        if (!column) {
          records.bytes += fields_[i].constant;
        } else if (const Value& cell = table.columns[*column][row];
                   !writer.write(*nodes[i], cell)) {
          records.faults.push_back({row, why_not(*column, *nodes[i], cell)});
          records.bytes.resize(begin);
          break;
        }
      }
      records.ends.push_back(records.bytes.size());
    }
    return records;
  }

 private:
  /// Where a field's value comes from.
  struct Field {
    std::optional<size_t> column;
    std::string constant;  ///< The bytes of its default, if it has no column.
  };

  Phrase why_not(size_t column, const Node& node, const Value& cell) const {
    return Phrase(
        "{} does not fit column {}, which is {} in the Avro schema; {}",
        cell.is_null() ? "null" : quote(cell), quote(names_[column]), to_string(logical_type(node)),
        is_given_
            ? Phrase("convert it, or give the field a type that holds it")
            : Phrase("declare a type that holds it with {}, or write CSV or JSON", opt::kTypes));
  }

  std::string text_;
  bool is_given_;
  ParsedSchema schema_;
  ArrayStyle style_;
  std::vector<std::string> names_;
  std::vector<Field> fields_;
};

}  // namespace

std::unique_ptr<RecordEncoder> make_encoder(const Schema& columns, const WriteOptions& options) {
  try {
    return std::make_unique<Encoder>(columns, options);
  } catch (const RunError& error) {
    throw UsageError(At{opt::kOutputSchema}, "{}; give the Avro schema of a record", error.what());
  }
}

}  // namespace windrow::avro
