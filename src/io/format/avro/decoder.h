#pragma once

#include "io/format/avro/value_reader.h"

namespace windrow::avro {

/// A program that reads some fields of a schema's records into cells, and skips the others. It is
/// thread-safe, and the schema must outlive it.
class Decoder final : public RecordDecoder {
 public:
  Decoder(const Node& root, std::span<const ColumnPath> columns, DecodeOptions options);

  void decode(std::span<const EncodedRow> rows, Table& table, RowFaults& faults) const override;
  bool has_column(size_t column) const override { return column < found_.size() && found_[column]; }

  /// Decodes `count` records that follow each other in `bytes` and fill it, as in a file's block.
  /// Throws Malformed.
  void decode_block(std::string_view bytes, size_t first_row, size_t count, Table& table) const;

 private:
  enum class Op : uint8_t {
    kSkipLong,
    kSkipBytes,
    kSkipAny,
    kLong,
    kDouble,
    kString,
    kTimestamp,
    kAny,
    kPeek,      ///< Runs its one branch, and then goes back to the start of the value.
    kConstant,  ///< Runs its one branch on the bytes of its node.
    kUnion,     ///< Has a branch for each of the union's.
    kArray,     ///< Has a branch for each position in use, in order.
    kMap,       ///< Has a branch for each key in use.
  };
  struct Step;
  using Program = std::vector<Step>;
  struct Branch {
    FieldPath::value_type key;
    Program program;
  };
  struct Step {
    static constexpr uint8_t kNeverNull = 2;

    Op op;
    uint8_t null_branch = kNeverNull;  ///< Otherwise the value is in a union with null.
    size_t column = 0;
    const Node* node = nullptr;
    std::vector<Branch> branches;
  };
  /// A column, and the rest of its path from the value at hand.
  struct Want {
    size_t column;
    std::span<const FieldPath::value_type> path;
  };
  struct Run;

  void compile(const Node& node, const std::vector<Want>& wants, Program& program);
  void compile_members(const Node& node, const std::vector<Want>& wants, Program& program);
  Step whole_step(const Node& node, std::optional<size_t> column);

  DecodeOptions options_;
  Program program_;
  std::vector<bool> found_;  ///< Indexed by column.
  size_t steps_ = 0;
};

std::unique_ptr<RecordSchema> parse_record_schema(const SchemaText& schema,
                                                  std::span<const SchemaText> readers = {});

}  // namespace windrow::avro
