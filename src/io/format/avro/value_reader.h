#pragma once

#include "io/columnar/cell_maker.h"
#include "io/format/avro/binary.h"
#include "io/format/avro/schema.h"
#include "time/time_writer.h"

namespace windrow::avro {

/// Reads or skips values of any type, and throws Malformed. It is not thread-safe.
class ValueReader {
 public:
  /// New cells keep their data in `arena`. `options` must outlive the reader.
  ValueReader(Arena& arena, const DecodeOptions& options)
      : maker_(arena, options.zone), options_(options), times_({}) {}

  /// A record, an array or a map gives JSON.
  Value read(const Node& node, Cursor& in);
  void skip(const Node& node, Cursor& in) const { skip(node, in, 0); }

  Value read_string(Cursor& in) {
    const std::string_view text = in.read_bytes();
    const bool is_short_ascii =
        text.size() <= 8 && (load_up_to_8(text.data(), text.size()) & repeat_byte(0x80)) == 0;
    return is_short_ascii ? Value::of_text(text) : checked_string(text);
  }
  Value read_timestamp(const Node& node, Cursor& in) {
    return maker_.of_time(in.read_long(), node.unit,
                          node.logical == Node::Logical::kLocalTimestamp);
  }

  /// Skips `count` items of an array.
  void skip_items(const Node& item, uint64_t count, Cursor& in, size_t depth = 0) const;

 private:
  void skip(const Node& node, Cursor& in, size_t depth) const;
  Value checked_string(std::string_view text);
  Value read_logical(const Node& node, Cursor& in);
  Value decimal_of(std::string_view big_endian, int scale);
  void append_as_json(const Node& node, Cursor& in, size_t depth);
  void append_name(std::string_view name);
  void check_depth(size_t depth) const;
  void check_json_size() const;

  CellMaker maker_;
  const DecodeOptions& options_;
  TimeWriter times_;
  std::string json_;
  /// The value that is being turned into JSON begins at `json_start_` and is read by this cursor.
  const Cursor* json_source_ = nullptr;
  const char* json_start_ = nullptr;
};

}  // namespace windrow::avro
