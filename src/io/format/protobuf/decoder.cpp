#include "io/format/protobuf/decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "base/option_ids.h"
#include "base/utf8.h"
#include "io/columnar/cell_maker.h"
#include "table/value_text.h"

namespace windrow::protobuf {
namespace {

using Field = pb::FieldDescriptor;

/// One step of a path: to a message's field, or else to a map's key or a list's position.
struct Step {
  const Field* field;
  FieldPath::value_type key;
};

/// A value within a message.
struct Place {
  const pb::Message* owner;
  const Field* field = nullptr;  ///< If it is null, the value is the owner itself.
  int index = -1;                ///< If it is negative, the value is all of a repeated field.

  const pb::Reflection& reflection() const { return *owner->GetReflection(); }
  bool is_collection() const { return field != nullptr && field->is_repeated() && index < 0; }
  int size() const { return reflection().FieldSize(*owner, field); }
  Place item(int position) const { return {owner, field, position}; }

  /// A field that does not track presence has its default when it is not on the wire.
  bool is_null() const {
    return field != nullptr && !field->is_repeated() && field->has_presence() &&
           !reflection().HasField(*owner, field);
  }

  /// Null unless the value is one message.
  const pb::Message* message() const {
    if (field == nullptr) return owner;
    if (field->message_type() == nullptr || is_collection() || is_null()) return nullptr;
    return index < 0 ? &reflection().GetMessage(*owner, field)
                     : &reflection().GetRepeatedMessage(*owner, field, index);
  }

  /// The field at `position` of the message that this value is.
  Place member(int position) const {
    const pb::Message* inner = message();
    return {inner, inner->GetDescriptor()->field(position)};
  }
};

/// Goes through the messages that only wrap a value. Returns nothing if the value is null.
std::optional<Place> unwrapped(Place place) {
  while (const pb::Message* message = place.message()) {
    const Special special = special_of(*message->GetDescriptor());
    if (special == Special::kWrapper || special == Special::kJsonNest) return place.member(0);
    if (special != Special::kJsonValue) break;
    place = {message, message->GetReflection()->GetOneofFieldDescriptor(
                          *message, message->GetDescriptor()->oneof_decl(0))};
    if (place.field == nullptr || place.field->enum_type() != nullptr) return std::nullopt;
  }
  return place.is_null() ? std::nullopt : std::optional(place);
}

/// Thrown for a nested value whose JSON would exceed the reader's limit.
class JsonTooLarge : public std::exception {};

/// Makes cells of the values in parsed messages. It is not thread-safe.
class CellReader {
 public:
  CellReader(Arena& arena, const DecodeOptions& options)
      : maker_(arena, options.zone), times_({}), max_bytes_(options.max_bytes) {}

  /// Throws JsonTooLarge.
  Value at(Place place, std::span<const Step> steps) {
    for (const Step& step : steps) {
      const std::optional<Place> next = follow(place, step);
      if (!next) return Value::null();
      place = *next;
    }
    const std::optional<Place> value = unwrapped(place);
    if (!value) return Value::null();
    if (!is_nested(*value)) return plain_cell(*value);
    json_.clear();
    append_as_json(*value);
    return Value::of_json(maker_.arena().copy(json_));
  }

 private:
  std::optional<Place> follow(const Place& place, const Step& step) {
    if (step.field != nullptr) {
      const pb::Message* message = place.message();
      return message != nullptr ? std::optional(Place{message, step.field}) : std::nullopt;
    }
    const std::optional<Place> items = unwrapped(place);
    const auto* key = std::get_if<std::string>(&step.key);
    if (!items || !items->is_collection() || items->field->is_map() != (key != nullptr)) return {};
    if (key == nullptr) {
      const size_t position = std::get<size_t>(step.key);
      if (std::cmp_less(position, items->size())) return items->item(static_cast<int>(position));
      return std::nullopt;
    }
    for (int i = items->size(); i-- > 0;) {  // Of equal keys, the last counts.
      if (key_of(items->item(i)) == *key) return items->item(i).member(1);
    }
    return std::nullopt;
  }

  std::string key_of(const Place& entry) { return to_text(plain_cell(entry.member(0))); }

  static bool is_nested(const Place& place) {
    const pb::Message* message = place.message();
    return place.is_collection() ||
           (message != nullptr && special_of(*message->GetDescriptor()) == Special::kNone);
  }

  Value plain_cell(const Place& place) {
    if (const pb::Message* message = place.message()) return special_cell(*message);
    const auto get = [&](auto single, auto repeated) {
      return place.index < 0
                 ? (place.reflection().*single)(*place.owner, place.field)
                 : (place.reflection().*repeated)(*place.owner, place.field, place.index);
    };
    using R = pb::Reflection;
    switch (place.field->cpp_type()) {
      case Field::CPPTYPE_BOOL: return Value::of_bool(get(&R::GetBool, &R::GetRepeatedBool));
      case Field::CPPTYPE_INT32: return Value::of_int(get(&R::GetInt32, &R::GetRepeatedInt32));
      case Field::CPPTYPE_INT64: return Value::of_int(get(&R::GetInt64, &R::GetRepeatedInt64));
      case Field::CPPTYPE_UINT32: return Value::of_int(get(&R::GetUInt32, &R::GetRepeatedUInt32));
      case Field::CPPTYPE_UINT64:
        return maker_.of_decimal({get(&R::GetUInt64, &R::GetRepeatedUInt64), 0, true});
      case Field::CPPTYPE_FLOAT:
        return CellMaker::of_single(get(&R::GetFloat, &R::GetRepeatedFloat));
      case Field::CPPTYPE_DOUBLE: return Value::of_float(get(&R::GetDouble, &R::GetRepeatedDouble));
      case Field::CPPTYPE_ENUM: {
        const int number = get(&R::GetEnumValue, &R::GetRepeatedEnumValue);
        const pb::EnumValueDescriptor* symbol = place.field->enum_type()->FindValueByNumber(number);
        return symbol != nullptr ? Value::of_text(symbol->name())
                                 : maker_.of_text(std::to_string(number));
      }
      default: return text_cell(place);
    }
  }

  Value text_cell(const Place& place) {
    const pb::Reflection& fields = place.reflection();
    const std::string_view bytes = maker_.arena().copy(
        place.index < 0
            ? fields.GetStringReference(*place.owner, place.field, &scratch_)
            : fields.GetRepeatedStringReference(*place.owner, place.field, place.index, &scratch_));
    const bool is_text = place.field->type() == Field::TYPE_STRING && is_valid_utf8(bytes);
    return is_text ? Value::of_text(bytes) : maker_.of_binary(bytes);
  }

  Value special_cell(const pb::Message& message) {
    const pb::Reflection& fields = *message.GetReflection();
    const pb::Descriptor& type = *message.GetDescriptor();
    const Special special = special_of(type);
    if (special == Special::kDecimal) {
      const std::string bytes = fields.GetString(message, type.field(0));
      const int scale = fields.GetInt32(message, type.field(2));
      const std::optional<Int256> unscaled = from_big_endian(bytes);
      if (unscaled && scale >= -kMaxWidePrecision && scale <= kMaxWidePrecision)
        return maker_.of_unscaled(*unscaled, scale);
      return maker_.of_text(std::string(kHexMark) + to_hex(bytes));
    }
    const WideNanos nanos = WideNanos{fields.GetInt64(message, type.field(0))} * kSecond +
                            fields.GetInt32(message, type.field(1));
    if (special == Special::kTimestamp) return maker_.of_reading(nanos, false);
    Decimal seconds{nanos, fraction_digits(1)};
    for (; seconds.scale > 0 && seconds.unscaled % 10 == 0; --seconds.scale) seconds.unscaled /= 10;
    return maker_.of_decimal(seconds);
  }

  /// The parser has already limited how deep this can go.
  void append_as_json(const Place& wrapped) {
    if (json_.size() > max_bytes_) throw JsonTooLarge();
    const std::optional<Place> place = unwrapped(wrapped);
    if (!place || !is_nested(*place))
      return append_member(json_, place ? plain_cell(*place) : Value::null(), times_);
    const pb::Message* message = place->message();
    const bool is_object = message != nullptr || place->field->is_map();
    json_ += is_object ? '{' : '[';
    const int count = message != nullptr ? message->GetDescriptor()->field_count() : place->size();
    for (int i = 0; i < count; ++i) {
      if (i > 0) json_ += ',';
      Place inner = message != nullptr ? place->member(i) : place->item(i);
      if (is_object) {
        append_json_string(json_, message != nullptr ? inner.field->name() : key_of(inner));
        json_ += ':';
        if (message == nullptr) inner = inner.member(1);
      }
      append_as_json(inner);
    }
    json_ += is_object ? '}' : ']';
  }

  CellMaker maker_;
  TimeWriter times_;
  size_t max_bytes_;
  std::string json_;
  std::string scratch_;
};

/// Returns nothing if no message of the type can have a value at `path`.
std::optional<std::vector<Step>> steps_to(const pb::Descriptor* message, const FieldPath& path) {
  std::vector<Step> steps;
  const Field* collection = nullptr;
  for (const FieldPath::value_type& key : path) {
    const auto* name = std::get_if<std::string>(&key);
    if (collection != nullptr) {
      if (collection->is_map() != (name != nullptr)) return std::nullopt;
      if (name != nullptr) message = message->map_value()->message_type();
      collection = nullptr;
    } else if (message == nullptr) {
      return std::nullopt;
    } else if (special_of(*message) < Special::kJsonNest) {
      std::vector<std::string> names;
      for (int i = 0; i < message->field_count(); ++i) names.push_back(message->field(i)->name());
      const std::optional<size_t> index = name != nullptr ? find_name(names, *name) : std::nullopt;
      if (!index) return std::nullopt;
      const Field* field = steps.emplace_back(Step{message->field(static_cast<int>(*index))}).field;
      message = field->message_type();
      if (field->is_repeated()) collection = field;
      continue;
    }
    steps.push_back({nullptr, key});
  }
  return steps;
}

class Decoder final : public RecordDecoder {
 public:
  Decoder(const pb::Message& prototype, std::span<const ColumnPath> columns, DecodeOptions options)
      : prototype_(prototype), options_(std::move(options)) {
    for (const ColumnPath& column : columns) {
      if (auto steps = steps_to(prototype.GetDescriptor(), column.path))
        columns_.emplace_back(column.column, std::move(*steps));
    }
  }

  void decode(std::span<const EncodedRow> rows, Table& table, RowFaults& faults) const override {
    const pb::LogSilencer silencer;
    const std::unique_ptr<pb::Message> message(prototype_.New());
    CellReader cells(table.arena, options_);
    for (const EncodedRow& row : rows) {
      if (!message->ParsePartialFromArray(row.bytes.data(), static_cast<int>(row.bytes.size()))) {
        faults.push_back(
            {row.row, fmt::format("its value is no Protobuf message {}; check how it was written",
                                  prototype_.GetDescriptor()->full_name())});
        continue;
      }
      try {
        for (const auto& [column, steps] : columns_)
          table.columns[column][row.row] = cells.at({message.get()}, steps);
      } catch (const JsonTooLarge&) {
        // An empty message takes two bytes, and its JSON has all its fields.
        faults.push_back(
            {row.row, Phrase("a field of its value has more than {} bytes as JSON; raise {}",
                             options_.max_bytes, opt::kMaxRecordSize)});
        for (const auto& [column, steps] : columns_) table.columns[column][row.row] = Value::null();
      }
    }
  }

  bool has_column(size_t column) const override {
    return std::ranges::any_of(columns_, [&](const auto& one) { return one.first == column; });
  }

 private:
  const pb::Message& prototype_;
  DecodeOptions options_;
  std::vector<std::pair<size_t, std::vector<Step>>> columns_;
};

}  // namespace

std::unique_ptr<RecordDecoder> make_decoder(const pb::Message& prototype,
                                            std::span<const ColumnPath> columns,
                                            const DecodeOptions& options) {
  return std::make_unique<Decoder>(prototype, columns, options);
}

}  // namespace windrow::protobuf
