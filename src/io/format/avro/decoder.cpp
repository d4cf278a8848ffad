// This takes the place of Apache's Avro C 1.11.1. On a million uncompressed records of four fields,
// that library needs 0.21 CPU seconds just to read three of them. With this decoder, the whole job
// of fixed windows over those fields takes 0.05.

#include "io/format/avro/decoder.h"

#include <algorithm>
#include <map>

#include "base/error.h"

namespace windrow::avro {

/// The state of one thread that runs a program.
struct Decoder::Run {
  Run(Table& table, const DecodeOptions& options)
      : columns(table.columns.data()), values(table.arena, options) {}

  /// The cursor is passed by value, so that it stays in registers.
  Cursor execute(const Program& program, Cursor in) {
    for (const Step& step : program) {
      if (step.null_branch != Step::kNeverNull && in.read_index(2) == step.null_branch) continue;
      switch (step.op) {
        case Op::kSkipLong: in.read_long(); break;
        case Op::kSkipBytes: in.read_bytes(); break;
        case Op::kLong: cell(step) = Value::of_int(in.read_long()); break;
        case Op::kDouble:
          cell(step) = Value::of_float(load<double>(in.take(sizeof(double)).data()));
          break;
        case Op::kString: cell(step) = values.read_string(in); break;
        case Op::kTimestamp: cell(step) = values.read_timestamp(*step.node, in); break;
        default: in = execute_rare(step, in);
      }
    }
    return in;
  }

  [[gnu::noinline]] Cursor execute_rare(const Step& step, Cursor in) {
    switch (step.op) {
      case Op::kSkipAny: values.skip(*step.node, in); break;
      case Op::kAny: cell(step) = values.read(*step.node, in); break;
      case Op::kPeek: execute(step.branches[0].program, in); break;
      case Op::kConstant: execute(step.branches[0].program, Cursor(step.node->bytes)); break;
      case Op::kUnion: {
        const size_t branch = in.read_index(step.branches.size());
        return execute(step.branches[branch].program, in);
      }
      case Op::kArray: read_items(step, in); break;
      default: read_entries(step, in);
    }
    return in;
  }

  void read_items(const Step& step, Cursor& in) {
    const Node& item = *step.node->children[0];
    auto wanted = step.branches.begin();
    uint64_t position = 0;
    while (const uint64_t count = in.read_item_count()) {
      const uint64_t end = position + count;
      for (; wanted != step.branches.end() && std::get<size_t>(wanted->key) < end; ++wanted) {
        values.skip_items(item, std::get<size_t>(wanted->key) - position, in);
        in = execute(wanted->program, in);
        position = std::get<size_t>(wanted->key) + 1;
      }
      values.skip_items(item, end - std::exchange(position, end), in);
    }
  }

  void read_entries(const Step& step, Cursor& in) {
    while (uint64_t count = in.read_item_count()) {
      for (; count > 0; --count) {
        const auto wanted = std::ranges::find(
            step.branches, in.read_bytes(),
            [](const Branch& one) { return std::string_view(std::get<std::string>(one.key)); });
        if (wanted == step.branches.end()) {
          values.skip(*step.node->children[0], in);
        } else {
          in = execute(wanted->program, in);
        }
      }
    }
  }

  Value& cell(const Step& step) const { return columns[step.column][row]; }

  Column* columns;
  ValueReader values;
  size_t row = 0;
};

Decoder::Decoder(const Node& root, std::span<const ColumnPath> columns, DecodeOptions options)
    : options_(std::move(options)) {
  std::vector<Want> wants;
  for (const ColumnPath& column : columns) {
    wants.push_back({column.column, column.path});
    found_.resize(std::max(found_.size(), column.column + 1));
  }
  compile(root, wants, program_);
}

/// Makes the step that reads a value into `column`, or else skips it.
Decoder::Step Decoder::whole_step(const Node& node, std::optional<size_t> column) {
  using enum Node::Id;
  Step step{.op = column ? Op::kAny : Op::kSkipAny, .column = column.value_or(0), .node = &node};
  if (const auto null = node.null_branch()) {
    step.null_branch = static_cast<uint8_t>(*null);
    step.node = node.children[1 - *null];
  }
  const Node::Id id = step.node->id;
  if (!column) {
    if (id == kInt || id == kLong || id == kEnum) step.op = Op::kSkipLong;
    if (id == kString || id == kBytes) step.op = Op::kSkipBytes;
    return step;
  }
  found_[*column] = true;
  const Node::Logical logical = step.node->logical;
  if ((id == kInt || id == kLong) && logical == Node::Logical::kNone) step.op = Op::kLong;
  if (id == kDouble) step.op = Op::kDouble;
  if (id == kString) step.op = Op::kString;
  if (logical == Node::Logical::kTimestamp || logical == Node::Logical::kLocalTimestamp)
    step.op = Op::kTimestamp;
  return step;
}

void Decoder::compile(const Node& node, const std::vector<Want>& wants, Program& program) {
  constexpr size_t kMostSteps = 1'000'000;
  if (++steps_ > kMostSteps)
    throw RunError("the Avro schema has too many ways to the fields in use; simplify its unions");
  if (wants.empty() && node.size == 0) return;
  std::vector<Want> members;
  for (const Want& want : wants) {
    if (!want.path.empty()) {
      members.push_back(want);
    } else if (wants.size() == 1) {
      return program.push_back(whole_step(node, want.column));
    } else {
      program.push_back({.op = Op::kPeek, .branches = {{{}, {whole_step(node, want.column)}}}});
    }
  }
  if (members.empty() || node.children.empty())
    return program.push_back(whole_step(node, std::nullopt));
  compile_members(node, members, program);
}

void Decoder::compile_members(const Node& node, const std::vector<Want>& wants, Program& program) {
  using enum Node::Id;
  Step step{.op = node.id == kUnion      ? Op::kUnion
                  : node.id == kConstant ? Op::kConstant
                  : node.id == kMap      ? Op::kMap
                                         : Op::kArray,
            .node = &node};
  if (node.id == kUnion || node.id == kConstant) {
    for (const Node* branch : node.children)
      compile(*branch, wants, step.branches.emplace_back().program);
    return program.push_back(std::move(step));
  }
  // A record's fields go by their indexes here, as an array's items do.
  std::map<FieldPath::value_type, std::vector<Want>> by_key;
  for (const Want& want : wants) {
    const auto* name = std::get_if<std::string>(want.path.data());
    if ((name == nullptr) != (node.id == kArray)) continue;
    const Want inner{want.column, want.path.subspan(1)};
    if (node.id != kRecord) {
      by_key[want.path[0]].push_back(inner);
    } else if (const auto field = node.find_field(*name)) {
      by_key[*field].push_back(inner);
    }
  }
  if (node.id == kRecord) {
    for (size_t i = 0; i < node.children.size(); ++i)
      compile(*node.children[i], by_key[i], program);
    return;
  }
  for (const auto& [key, inner] : by_key)
    compile(*node.children[0], inner, step.branches.emplace_back(Branch{key}).program);
  program.push_back(std::move(step));
}

void Decoder::decode(std::span<const EncodedRow> rows, Table& table, RowFaults& faults) const {
  Run run(table, options_);
  for (const EncodedRow& row : rows) {
    run.row = row.row;
    try {
      if (run.execute(program_, Cursor(row.bytes)).left() > 0)
        Cursor::refuse("it has bytes after its last field");
    } catch (const Malformed& error) {
      faults.push_back({row.row, fmt::format("its value cannot be read with its Avro schema: {}; "
                                             "check how it was written",
                                             error.what())});
      for (size_t column = 0; column < found_.size(); ++column) {
        if (found_[column]) table.columns[column][row.row] = Value::null();
      }
    }
  }
}

void Decoder::decode_block(std::string_view bytes, size_t first_row, size_t count,
                           Table& table) const {
  Run run(table, options_);
  Cursor in(bytes);
  for (run.row = first_row; run.row < first_row + count; ++run.row) in = run.execute(program_, in);
  if (in.left() > 0) Cursor::refuse("a block has bytes after its last record");
}

namespace {

/// The decoder of BareBytes. It puts the missing length before each record.
class BareBytesDecoder final : public RecordDecoder {
 public:
  explicit BareBytesDecoder(std::unique_ptr<RecordDecoder> sized) : sized_(std::move(sized)) {}

  void decode(std::span<const EncodedRow> rows, Table& table, RowFaults& faults) const override {
    std::vector<EncodedRow> sized_rows;
    for (const EncodedRow& row : rows) {
      std::string bytes;
      append_bytes(bytes, row.bytes);
      sized_rows.push_back({row.row, table.arena.copy(bytes)});
    }
    sized_->decode(sized_rows, table, faults);
  }
  bool has_column(size_t column) const override { return sized_->has_column(column); }

 private:
  std::unique_ptr<RecordDecoder> sized_;
};

/// The schema `bytes` in Confluent's wire format, where such a record has no length before it.
class BareBytes final : public RecordSchema {
 public:
  explicit BareBytes(const RecordSchema& sized) : sized_(sized) {}

  std::string_view format_name() const override { return sized_.format_name(); }
  const Type& type() const override { return sized_.type(); }
  std::unique_ptr<RecordDecoder> compile(std::span<const ColumnPath> columns,
                                         const DecodeOptions& options) const override {
    return std::make_unique<BareBytesDecoder>(sized_.compile(columns, options));
  }

 private:
  const RecordSchema& sized_;
};

class AvroRecordSchema final : public RecordSchema {
 public:
  AvroRecordSchema(const SchemaText& text, std::span<const SchemaText> readers)
      : schema_(text, readers), type_(logical_type(schema_.root())) {}

  std::string_view format_name() const override { return "Avro"; }
  const Type& type() const override { return type_; }
  std::unique_ptr<RecordDecoder> compile(std::span<const ColumnPath> columns,
                                         const DecodeOptions& options) const override {
    return std::make_unique<Decoder>(schema_.root(), columns, options);
  }
  const RecordSchema* take_message_index(std::string_view& /*bytes*/) const override {
    if (schema_.root().id == Node::Id::kBytes) return &bare_bytes_;
    return this;
  }

 private:
  ParsedSchema schema_;
  Type type_;
  BareBytes bare_bytes_{*this};
};

}  // namespace

std::unique_ptr<RecordSchema> parse_record_schema(const SchemaText& schema,
                                                  std::span<const SchemaText> readers) {
  return std::make_unique<AvroRecordSchema>(schema, readers);
}

}  // namespace windrow::avro
