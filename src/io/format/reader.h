#pragma once

#include <functional>
#include <memory>

#include "base/saved.h"
#include "io/format/byte_stream.h"
#include "io/format/read_options.h"
#include "table/cell_types.h"
#include "table/source.h"
#include "table/type.h"

namespace windrow {

/// How many of the first rows are looked at to learn what an input holds.
constexpr size_t kSampleRows = 1000;

/// A position in a text from which reading can resume.
struct ReaderPosition {
  uint64_t offset = 0;
  bool is_in_array = false;      ///< True within a JSON array of rows.
  bool is_in_long_line = false;  ///< True if the rest of the line is still to be skipped.
  bool has_encoding = false;     ///< True if `offset` counts text converted from a given encoding.
  std::string header;  ///< The line that names the fields here, if that can change within a file.

  static void fields(const ReaderPosition& self, Saver& saver) {
    saver(
        saved(self.offset, self.is_in_array, self.is_in_long_line, self.has_encoding, self.header));
  }
  static void fields(ReaderPosition& self, Loader& outer) {
    Loader loader(outer.next<SavedBytes>());
    loader(self.offset);
    if (!loader.is_at_end()) loader(self.is_in_array);
    if (!loader.is_at_end()) loader(self.is_in_long_line);
    if (!loader.is_at_end()) loader(self.has_encoding);
    if (!loader.is_at_end()) loader(self.header);
  }
};

/// How a plain log that was given no pattern could be cut into columns.
struct PatternHint {
  std::string pattern;  ///< It is empty if the lines show no time.
  Phrase advice;        ///< The suggestion, worded for an error message.
};

/// Reads one input in one format. Its tables hold raw cells, to which Converter gives their types.
class Reader : public Source {
 public:
  /// The name shown to the user: `CSV`, `JSON Lines`.
  virtual std::string format_name() const = 0;

  /// As Inputs::fields. Empty for an input with nothing in it.
  virtual const std::vector<FieldPath>& fields() = 0;

  /// True if the format has no types, as CSV has none.
  virtual bool has_only_text() const { return false; }

  /// The type of a field, if the format states it. Text may still be read as numbers or times.
  virtual std::optional<Type> type_of(const FieldPath& /*path*/) { return std::nullopt; }

  /// True if it has no fields only because no row has come.
  virtual bool may_yet_have_fields() const { return false; }

  /// True if each row names its own fields, so that later rows may have others. A field that a
  /// row lacks is then null.
  virtual bool has_open_fields() const { return false; }

  /// True if the input suggests that the point in `1.234` might be a thousands separator.
  virtual bool doubts_points() const { return false; }

  virtual std::optional<PatternHint> pattern_hint() const { return std::nullopt; }

  /// Returns the outermost fields of all rows. It may read the input to its end to find them, and
  /// then passes all their values to `cells`.
  virtual std::vector<FieldPath> scan_columns(ScannedCells& /*cells*/) {
    return outermost(fields());
  }

  /// Selects the columns of chunks that are decoded from now on, even those already read. The paths
  /// must be distinct. Throws a UsageError for a field that cannot be there.
  virtual void select(const std::vector<FieldPath>& paths) = 0;

  /// Where the next chunk begins. Returns nothing if the reader can resume only by counting rows.
  virtual std::optional<ReaderPosition> position() const { return std::nullopt; }
  /// Must be called before the first read, with a `position` from the same bytes.
  virtual void seek(const ReaderPosition& /*position*/) {}
};

/// Converts a position that was saved without an encoding to the same place in the text decoded
/// with `encoding`. Only if that is needed is `open_bytes` called, to read the input from its
/// start.
ReaderPosition in_encoding(ReaderPosition position, const std::string& encoding,
                           const std::function<std::unique_ptr<ByteSource>()>& open_bytes);

/// Reads as far as it takes to tell the format. Text may be compressed.
std::unique_ptr<Reader> open_reader(std::unique_ptr<ByteSource> bytes, const std::string& name,
                                    const ReadOptions& options);

}  // namespace windrow
