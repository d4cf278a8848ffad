#include "io/connector/record_chunk.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/option_ids.h"
#include "base/saved.h"
#include "base/text.h"
#include "io/format/other_fields.h"
#include "table/value_text.h"

namespace windrow {
namespace {

using RowsBySchema = std::map<const RecordSchema*, std::vector<EncodedRow>>;

void append_record_line(Buffer<char>& text, std::string_view json) {
  text.resize(text.size() + json.size() + 1);
  char* line = &text.back() - json.size();
  json.copy(line, json.size());
  if (json.find('\n') != std::string_view::npos) std::replace(line, &text.back(), '\n', ' ');
  text.back() = '\n';
}

RowsBySchema rows_by_schema(std::span<const Payload> payloads, size_t max_bytes) {
  RowsBySchema groups;
  RowsBySchema::value_type* last = nullptr;
  for (size_t row = 0; row < payloads.size(); ++row) {
    const Payload& payload = payloads[row];
    if (payload.kind != Payload::Kind::kEncoded || payload.bytes.size() > max_bytes) continue;
    if (last == nullptr || last->first != payload.schema) {
      last = &*groups.try_emplace(payload.schema).first;
      if (groups.size() == 1) last->second.reserve(payloads.size());
    }
    last->second.push_back({row, payload.bytes});
  }
  return groups;
}

class RecordChunk final : public Chunk, public HasOtherFields {
 public:
  RecordChunk(Records records, Payloads payloads, RecordLog::Range rest,
              std::shared_ptr<const RecordColumns> columns)
      : records_(std::move(records)),
        payloads_(std::move(payloads)),
        rest_(std::move(rest)),
        columns_(std::move(columns)) {}

  Table decode(RowFaults& faults) override {
    const FieldTree& selected = columns_->selected();
    for (size_t row = 0; row < records_.items.size(); ++row) {
      const size_t size = records_.items[row].value.size();
      if (size <= columns_->max_bytes()) continue;
      faults.push_back(
          {row, Phrase("its value has {}, and at most {} are allowed; raise {}",
                       count_of(size, "byte"), columns_->max_bytes(), opt::kMaxRecordSize)});
    }
    faults.insert(faults.end(), payloads_.faults.begin(), payloads_.faults.end());
    has_column_.assign(selected.size(), false);
    Table table = decode_values(faults);
    bool uses_key = false;
    for (size_t column = 0; column < selected.size(); ++column) {
      const std::string_view field = record_field(selected[column]);
      if (field.empty()) continue;
      has_column_[column] = selected[column].size() == 1;
      uses_key |= field == kRecordKey;
      for (size_t row = 0; row < table.rows; ++row) {
        table.columns[column][row] =
            has_column_[column] ? metadata(field, row, table.arena) : Value::null();
      }
    }
    if (uses_key) decode_keys(table);
    table.owners.push_back(columns_);
    return table;
  }

  const Records& records() const { return records_; }

  std::optional<uint64_t> first_line() const override { return 0; }
  uint64_t line_count() const override { return rest_.first; }
  uint64_t lines_before(size_t row) override { return records_.items[row].number; }

  /// A binary value gives JSON. If it cannot be decoded, it gives its bytes in hexadecimal.
  std::string record(size_t row) const override {
    const std::string_view value = records_.items[row].value;
    const Payload payload = payloads_.values.empty() ? Payload{value} : payloads_.values[row];
    if (payload.kind == Payload::Kind::kEncoded) {
      Table whole{.rows = 1, .columns = {Column(1, Value::null())}};
      RowFaults faults;
      const EncodedRow only{0, payload.bytes};
      columns_->decoder(*payload.schema, RecordColumns::Part::kWholeValue)
          .decode({&only, 1}, whole, faults);
      if (faults.empty()) return as_object(whole.columns[0][0], payload.schema->type());
    } else if (payload.kind != Payload::Kind::kBad && (!is_json() || !why_binary(payload.bytes))) {
      return std::string(payload.bytes);
    }
    const auto* first = reinterpret_cast<const unsigned char*>(value.data());
    return fmt::format("\\x{:02x}", fmt::join(first, first + value.size(), ""));
  }

  bool is_json() const override { return columns_->plain() == PlainValues::kAreBad; }
  bool has_column(size_t column) const override { return has_column_[column]; }

  void add_other_fields(const NameIndex& known, Arena& arena, RowFields& fields) const override {
    if (!is_json()) return;
    if (values_) add_other_fields_of(*values_, known, arena, fields);
    const auto is_known = [&](const std::string& name) { return known.find(name).has_value(); };
    for (const auto& [schema, rows] : rows_by_schema(payloads_.values, columns_->max_bytes())) {
      if (std::ranges::all_of(schema->type().member_names, is_known)) continue;
      JsonRecord parser(columns_->json()->max_nesting);
      for (const EncodedRow& row : rows)
        add_json_fields(parser, PaddedText(record(row.row)).view(), row.row, known, arena, fields);
    }
  }

  std::optional<std::string> position_after(size_t rows) const override {
    if (rows == records_.items.size()) return saved(rest_);
    RecordLog::Range rest = rest_;
    rest.first = records_.items[rows].number;
    if (rest.proof.witness)
      rest.proof.witness = Witness::of(records_.items[rows - (rows > 0 ? 1 : 0)]);
    return saved(rest);
  }

 private:
  static std::string as_object(const Value& whole, const Type& type) {
    if (type.is(TypeId::kStruct)) return whole.is_null() ? "{}" : to_text(whole);
    std::string json = fmt::format(R"({{"{}":)", kPlainField);
    TimeWriter times({});
    append_json(json, whole, times);
    return json + '}';
  }

  Table decode_values(RowFaults& faults) {
    const FieldTree& selected = columns_->selected();
    const RowsBySchema encoded = rows_by_schema(payloads_.values, columns_->max_bytes());
    size_t json_rows = records_.items.size();
    for (const auto& [schema, rows] : encoded) json_rows -= rows.size();
    const auto is_in_value = [](const FieldPath& path) { return record_field(path).empty(); };

    Table table{.rows = records_.items.size()};
    if (json_rows > 0 && (is_json() || std::ranges::any_of(selected, is_in_value)))
      table = decode_json(faults);
    while (table.columns.size() < selected.size())
      table.columns.emplace_back(table.rows, Value::null());
    for (const auto& [schema, rows] : encoded)
      run(columns_->decoder(*schema, RecordColumns::Part::kValue), rows, table, faults);
    return table;
  }

  Table decode_json(RowFaults& faults) {
    if (!values_)
      values_ = make_json_lines_chunk(columns_->lines_of(records_, payloads_), columns_->json());
    const size_t earlier_faults = faults.size();
    Table table = values_->decode(faults);
    for (RowFault& fault : std::span(faults).subspan(earlier_faults)) {
      const bool is_plain =
          payloads_.values.empty() || payloads_.values[fault.row].kind == Payload::Kind::kPlain;
      if (auto why = is_plain ? why_binary(records_.items[fault.row].value) : std::nullopt)
        fault.message = std::move(*why);
    }
    for (size_t column = 0; column < has_column_.size(); ++column)
      has_column_[column] = values_->has_column(column);
    return table;
  }

  void run(const RecordDecoder& decoder, std::span<const EncodedRow> rows, Table& table,
           RowFaults& faults) {
    decoder.decode(rows, table, faults);
    for (size_t column = 0; column < has_column_.size(); ++column) {
      if (decoder.has_column(column)) has_column_[column] = true;
    }
  }

  Value metadata(std::string_view field, size_t row, Arena& arena) const {
    const Record& item = records_.items[row];
    if (field == kRecordTime) return Value::of_time(item.time);
    if (field == kRecordNumber) return Value::of_int(static_cast<int64_t>(item.number));
    if (field == kRecordKey) return item.key ? Value::of_text(*item.key) : Value::null();
    return Value::of_text(payloads_.values.empty() ? item.value : arena.copy(record(row)));
  }

  /// Replaces the text of the keys that have a schema, and fills in the fields of keys. A key that
  /// only looks as if it had a schema, as a number of eight bytes may, keeps its text.
  void decode_keys(Table& table) {
    const FieldTree& selected = columns_->selected();
    decode_json_keys(table);
    for (const auto& [schema, rows] : rows_by_schema(payloads_.keys, columns_->max_bytes())) {
      const RecordDecoder& decoder = columns_->decoder(*schema, RecordColumns::Part::kKey);
      const auto whole = std::ranges::find(selected, FieldPath{std::string(kRecordKey)});
      const auto set_whole = [&](size_t row, const Value& cell) {
        if (whole != selected.end()) table.columns[whole - selected.begin()][row] = cell;
      };
      for (const EncodedRow& row : rows) set_whole(row.row, Value::null());
      RowFaults faults;
      run(decoder, rows, table, faults);
      for (const RowFault& fault : faults)
        set_whole(fault.row, metadata(kRecordKey, fault.row, table.arena));
    }
  }

  void decode_json_keys(Table& table) {
    const FieldTree& selected = columns_->selected();
    const auto has_json_schema = [&](size_t row) {
      return !payloads_.keys.empty() && payloads_.keys[row].kind == Payload::Kind::kJson;
    };
    const auto is_key_field = [](const FieldPath& path) {
      return path.size() > 1 && record_field(path) == kRecordKey;
    };
    if (std::ranges::none_of(selected, is_key_field) &&
        std::ranges::count(payloads_.keys, Payload::Kind::kJson, &Payload::kind) == 0)
      return;
    Buffer<char> lines;
    for (size_t row = 0; row < table.rows; ++row) {
      const std::string_view key =
          has_json_schema(row) ? payloads_.keys[row].bytes : records_.items[row].key.value_or("");
      append_record_line(lines, has_json_schema(row) || starts_as_object(key)
                                    ? fmt::format(R"({{"{}":{}}})", kRecordKey, key)
                                    : "{}");
    }
    const auto keys = make_json_lines_chunk(PaddedText(std::move(lines)), columns_->json());
    RowFaults ignored;
    const Table read = keys->decode(ignored);
    for (size_t column = 0; column < selected.size(); ++column) {
      if (record_field(selected[column]) != kRecordKey || !keys->has_column(column)) continue;
      has_column_[column] = true;
      for (size_t row = 0; row < table.rows; ++row) {
        if (selected[column].size() > 1 || has_json_schema(row))
          table.columns[column][row] = read.columns[column][row].copied_to(table.arena);
      }
    }
  }

  Records records_;
  Payloads payloads_;
  RecordLog::Range rest_;
  std::shared_ptr<const RecordColumns> columns_;
  std::unique_ptr<Chunk> values_;  ///< The values that are JSON, as lines.
  std::vector<bool> has_column_;
};

}  // namespace

std::string_view record_field(const FieldPath& path) {
  const auto* name = std::get_if<std::string>(path.data());
  for (const std::string_view field : kRecordFields) {
    if (name != nullptr && *name == field && (path.size() == 1 || field == kRecordKey))
      return field;
  }
  return {};
}

std::optional<Phrase> why_binary(std::string_view value) {
  if (has_schema_id(value)) {
    return Phrase(
        "its value begins with the id of a schema, in Confluent's wire format; give {} "
        "URL, or {} FILE",
        opt::kSchemaRegistry, opt::kSchema);
  }
  const auto is_control = [](char c) {
    return (c & 0xE0) == 0 && c != '\t' && c != '\n' && c != '\r';
  };
  if (starts_as_object(value) || std::ranges::none_of(value, is_control)) return std::nullopt;
  return Phrase("its value is binary, and no JSON; if it is Avro or Protobuf, give {} FILE",
                opt::kSchema);
}

RecordColumns::RecordColumns(PlainValues plain, std::shared_ptr<RecordFormat> format,
                             const ReadOptions& options)
    : plain_(plain),
      format_(std::move(format)),
      options_{options.zone, options.max_nesting, options.max_record_bytes} {
  json_->max_nesting = options.max_nesting;
}

void RecordColumns::select(const std::vector<FieldPath>& paths) {
  json_->selected = paths;
  decoders_.clear();
}

const RecordDecoder& RecordColumns::decoder(const RecordSchema& schema, Part part) const {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<RecordDecoder>& known = decoders_[{&schema, part}];
  if (known) return *known;
  std::vector<ColumnPath> columns;
  if (part == Part::kWholeValue) columns.push_back({0, {}});
  for (size_t column = 0; part != Part::kWholeValue && column < selected().size(); ++column) {
    const FieldPath& path = selected()[column];
    if (record_field(path) != (part == Part::kKey ? kRecordKey : "")) continue;
    if (part == Part::kValue && schema.type().is(TypeId::kStruct)) {
      columns.push_back({column, path});
    } else if (part == Part::kKey || same_name(to_string({path[0]}), kPlainField)) {
      columns.push_back({column, {path.begin() + 1, path.end()}});
    }
  }
  return *(known = schema.compile(columns, options_));
}

/// A blank or oversized record must still yield a row, so that it is counted as a bad one. A binary
/// one gives a row of nulls, which its own decoder then fills.
PaddedText RecordColumns::lines_of(const Records& records, const Payloads& payloads) const {
  size_t size = 0;
  for (const Record& record : records.items) size += std::min(record.value.size(), max_bytes()) + 1;
  std::string room;
  Buffer<char> text;
  text.reserve(size + PaddedText::kPadding);
  for (size_t row = 0; row < records.items.size(); ++row) {
    std::string_view value = records.items[row].value;
    if (!payloads.values.empty())
      value = payloads.values[row].kind <= Payload::Kind::kJson ? payloads.values[row].bytes : "{}";
    if (value.size() > max_bytes()) {
      value = "null";
    } else if (!starts_as_object(value)) {
      value = plain_ == PlainValues::kAreRows ? plain_as_object(value, room)
              : trim(value).empty()           ? "null"
                                              : value;
    }
    append_record_line(text, value);
  }
  return PaddedText(std::move(text));
}

std::unique_ptr<Chunk> make_record_chunk(Records records, Payloads payloads, RecordLog::Range rest,
                                         std::shared_ptr<const RecordColumns> columns) {
  return std::make_unique<RecordChunk>(std::move(records), std::move(payloads), std::move(rest),
                                       std::move(columns));
}

const Records& records_of(const Chunk& chunk) {
  return dynamic_cast<const RecordChunk&>(chunk).records();
}

}  // namespace windrow
