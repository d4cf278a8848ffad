#include <algorithm>
#include <utility>

#include "base/option_ids.h"
#include "base/text.h"
#include "io/format/avro/codecs.h"
#include "io/format/avro/decoder.h"
#include "io/format/avro/files.h"
#include "table/nested_type.h"
#include "table/value_text.h"

namespace windrow::avro {
namespace {

/// A block may be this many times as large as a record. Some writers make only one.
constexpr size_t kRecordsPerLargestBlock = 16;

[[noreturn]] void refuse_file(std::string_view cause) {
  throw RunError("the Avro file cannot be read: {}; if it is damaged, write or copy it again",
                 cause);
}

/// What a reader shares with its chunks.
struct OpenFile {
  std::optional<ParsedSchema> schema;
  const Codec* codec = &codec_for(Compression::kNone);
  DecodeOptions options;
  std::shared_ptr<const Decoder> decoder;
  size_t width = 0;  ///< The number of selected columns.

  size_t max_block_bytes() const { return kRecordsPerLargestBlock * options.max_bytes; }
  [[noreturn]] void refuse_large_block() const {
    throw RunError("an Avro block has more than {}; if the file is sound, raise {}",
                   count_of(max_block_bytes(), "byte"), opt::kMaxRecordSize);
  }
};

/// Whole records that follow each other, as they lie in the file or decompressed.
struct Block {
  std::shared_ptr<const Buffer<char>> owner;
  std::string_view bytes;
  uint64_t rows = 0;
  bool is_packed = false;

  void unpack(const OpenFile& file) {
    if (!is_packed) return;
    auto plain = std::make_shared<Buffer<char>>();
    if (!file.codec->unpack(bytes, file.max_block_bytes(), *plain)) file.refuse_large_block();
    *this = {plain, {plain->data(), plain->size()}, rows};
  }

  /// Splits off the first `count` records of a block that is not packed.
  Block take_front(uint64_t count, const OpenFile& file) {
    Arena unused;
    Cursor in(bytes);
    ValueReader(unused, file.options).skip_items(file.schema->root(), count, in);
    const Block front{owner, {bytes.data(), in.at()}, count};
    bytes.remove_prefix(front.bytes.size());
    rows -= count;
    return front;
  }
};

class BlocksChunk final : public Chunk {
 public:
  BlocksChunk(std::vector<Block> blocks, size_t rows, std::shared_ptr<const OpenFile> file)
      : blocks_(std::move(blocks)), rows_(rows), file_(std::move(file)) {}

  Table decode(RowFaults& /*faults*/) override {
    Table table{.rows = rows_, .owners = {file_}};
    for (size_t column = 0; column < file_->width; ++column)
      table.columns.emplace_back(rows_, Value::null());
    size_t first_row = 0;
    // Many tiny blocks could each unpack to the largest size. Deflate cannot exceed this ratio.
    constexpr size_t kHighestRatio = 1100;
    size_t room = file_->max_block_bytes();
    for (const Block& block : blocks_) room += std::min(kHighestRatio * block.bytes.size(), ~room);
    try {
      for (Block& block : blocks_) {
        block.unpack(*file_);
        if (block.bytes.size() > room) {
          throw RunError("a few Avro blocks unpack to over {}; if the file is sound, raise {}",
                         count_of(file_->max_block_bytes(), "byte"), opt::kMaxRecordSize);
        }
        room -= block.bytes.size();
        file_->decoder->decode_block(block.bytes, first_row, block.rows, table);
        table.owners.push_back(block.owner);
        first_row += block.rows;
      }
    } catch (const Malformed& error) {
      refuse_file(error.what());
    }
    return table;
  }

  uint64_t line_count() const override { return rows_; }
  uint64_t lines_before(size_t row) override { return row; }

  std::string record(size_t row) const override {
    if (records_.empty()) {
      for (Block rest : blocks_) {
        while (rest.rows > 0) records_.push_back(rest.take_front(1, *file_).bytes);
      }
    }
    Arena arena;
    Cursor in(records_[row]);
    try {
      return to_text(ValueReader(arena, file_->options).read(file_->schema->root(), in));
    } catch (const Malformed&) {  // The fields that the job does not use were only skipped so far.
      return std::string(kHexMark) + to_hex(records_[row]);
    }
  }

 private:
  std::vector<Block> blocks_;
  size_t rows_;
  std::shared_ptr<const OpenFile> file_;
  mutable std::vector<std::string_view> records_;  ///< Found when one is first asked for.
};

class FileReader final : public Reader {
 public:
  FileReader(std::unique_ptr<ByteSource> source, std::string name, const ReadOptions& options)
      : source_(std::move(source)), name_(std::move(name)), chunk_bytes_(options.chunk_bytes) {
    file_->options = {options.zone, options.max_nesting, options.max_record_bytes};
    while (!take_header()) {
      if (source_has_ended_) refuse_file("it ends within its header");
      if (options.is_stopping()) throw StoppedBeforeRows("stopped before the first row");
      if (pending().size() > options.max_record_bytes) refuse_file("its header is too long");
      fill(std::max<size_t>(2 * pending().size(), 4096), ReadTimeout{100});
    }
    type_ = logical_type(file_->schema->root());
    is_record_ = type_.is(TypeId::kStruct);
    if (!is_record_) type_ = Type::structure({std::string(kPlainField)}, {type_});
    fields_ = members_of(type_);
  }

  std::string format_name() const override { return "Avro"; }
  std::string_view line_noun() const override { return "row"; }
  const std::vector<FieldPath>& fields() override { return fields_; }
  std::optional<Type> type_of(const FieldPath& path) override {
    const std::optional<Type> type = type_within(type_, path);
    return type == Type::mixed() ? std::nullopt : type;
  }

  void select(const std::vector<FieldPath>& paths) override {
    std::vector<ColumnPath> columns;
    for (const FieldPath& path : paths) {
      if (!type_within(type_, path)) {
        throw UsageError("{} has no column {}; {}", name_, quote(to_string(path)),
                         suggest(to_string(path), to_strings(fields_), "columns"));
      }
      columns.push_back({columns.size(), {path.begin() + (is_record_ ? 0 : 1), path.end()}});
    }
    file_->decoder = std::make_shared<Decoder>(file_->schema->root(), columns, file_->options);
    file_->width = paths.size();
  }

  std::unique_ptr<Chunk> read(ReadTimeout timeout) override {
    if (failure_) std::rethrow_exception(failure_);
    std::vector<Block> blocks;
    size_t rows = 0;
    try {
      for (size_t bytes = 0; bytes < chunk_bytes_ && rows < most_rows();) {
        if (rest_.rows == 0 && !read_block(blocks.empty() ? timeout : ReadTimeout{0})) break;
        const Block& block = blocks.emplace_back(next_slice());
        rows += block.rows;
        bytes += block.bytes.size();
      }
    } catch (const RunError&) {
      if (blocks.empty()) throw;
      failure_ = std::current_exception();  // It is thrown after the rows before it.
    }
    return blocks.empty() ? nullptr : std::make_unique<BlocksChunk>(std::move(blocks), rows, file_);
  }

  bool has_ended() const override {
    return source_has_ended_ && pending().empty() && rest_.rows == 0 && !failure_;
  }

  std::optional<ReaderPosition> position() const override {
    return rest_.rows > 0 || failure_ ? std::nullopt : std::optional(ReaderPosition{offset_});
  }

  void seek(const ReaderPosition& position) override {
    while (offset_ < position.offset && !has_ended()) {
      if (pending().empty()) offset_ += source_->skip(position.offset - offset_);
      fill(chunk_bytes_, ReadTimeout{0});
      consume(std::min<uint64_t>(pending().size(), position.offset - offset_));
    }
  }

 private:
  /// A cell takes about as much room as 32 bytes of text do.
  size_t most_rows() const {
    constexpr size_t kMostCells = size_t{1} << 20;
    return std::min(chunk_bytes_ / 32, kMostCells / (file_->width + 1)) + 1;
  }

  std::string_view pending() const { return {buffer_.data() + begin_, buffer_.size() - begin_}; }
  void consume(size_t size) {
    begin_ += size;
    offset_ += size;
  }

  /// Returns true once `size` bytes are pending. Memory is taken only as bytes come.
  bool fill(size_t size, ReadTimeout timeout) {
    constexpr size_t kReadBytes = size_t{64} << 10;
    while (pending().size() < size && !source_has_ended_) {
      buffer_.erase(buffer_.begin(), buffer_.begin() + std::exchange(begin_, 0));
      const size_t filled = buffer_.size();
      buffer_.resize(filled + std::clamp(size - filled, kReadBytes, 64 * kReadBytes));
      std::optional<size_t> got;
      try {
        got = source_->read(std::span(buffer_).subspan(filled), timeout);
      } catch (const RunError&) {
        buffer_.resize(filled);  // Sampling gives up here, but the run reuses this buffer.
        throw;
      }
      buffer_.resize(filled + got.value_or(0));
      if (!got) break;
      source_has_ended_ = *got == 0;
    }
    return pending().size() >= size;
  }

  /// Returns false if the header has not all come yet.
  bool take_header() {
    if (!kMagic.starts_with(pending().substr(0, kMagic.size())))
      throw RunError("it does not begin as an Avro file does; name its format with {}",
                     opt::kInputFormat);
    Cursor in(pending());
    std::string_view schema;
    try {
      in.take(kMagic.size());
      while (uint64_t count = in.read_item_count()) {
        for (; count > 0; --count) {
          const std::string_view key = in.read_bytes();
          const std::string_view value = in.read_bytes();
          if (key == "avro.schema") schema = value;
          if (key == "avro.codec") file_->codec = &codec_named(value);
        }
      }
      sync_ = in.take(kSyncSize);
    } catch (const CutShort&) {
      return false;
    } catch (const Malformed& error) {
      refuse_file(error.what());
    }
    try {
      file_->schema.emplace(SchemaText{std::string(schema)});
    } catch (const RunError& error) {
      refuse_file(fmt::format("its schema is invalid, since {}", error.what()));
    }
    consume(pending().size() - in.left());
    return true;
  }

  /// Puts the next block that has records in `rest_`. Returns false if there is none just now.
  bool read_block(ReadTimeout timeout) {
    // No block is shorter, and the two numbers at the start of a valid one are not longer.
    constexpr size_t kShortestBlock = 2 + kSyncSize;
    while (rest_.rows == 0) {
      if (!fill(kShortestBlock, timeout)) return lacks_bytes();
      Cursor in(pending());
      uint64_t rows = 0;
      uint64_t size = 0;
      try {
        rows = in.read_size();
        size = in.read_size();
      } catch (const Malformed& error) {
        refuse_file(error.what());
      }
      // Records that take no bytes could otherwise be counted for ever.
      if (size > file_->max_block_bytes() || rows > file_->max_block_bytes())
        file_->refuse_large_block();
      const size_t prefix = pending().size() - in.left();
      if (!fill(prefix + size + kSyncSize, timeout)) return lacks_bytes();
      if (pending().substr(prefix + size, kSyncSize) != sync_)
        refuse_file("a block does not end with the file's sync marker");
      const char* first = pending().data() + prefix;
      const auto bytes = std::make_shared<Buffer<char>>(size);
      std::copy_n(first, size, bytes->data());
      rest_ = {bytes, {bytes->data(), size}, rows, file_->codec->compression != Compression::kNone};
      consume(prefix + size + kSyncSize);
    }
    return true;
  }

  bool lacks_bytes() const {
    if (source_has_ended_ && !pending().empty()) refuse_file("it ends within a block");
    return false;
  }

  /// A usual block goes whole to the thread that decodes it. A large one is decompressed here and
  /// cut up, so that tables stay small.
  Block next_slice() {
    if (rest_.rows <= 2 * most_rows()) return std::exchange(rest_, {});
    try {
      rest_.unpack(*file_);
      return rest_.take_front(most_rows(), *file_);
    } catch (const Malformed& error) {
      refuse_file(error.what());
    }
  }

  std::unique_ptr<ByteSource> source_;
  std::string name_;
  size_t chunk_bytes_;
  std::shared_ptr<OpenFile> file_ = std::make_shared<OpenFile>();
  std::string sync_;
  Type type_;
  bool is_record_ = true;  ///< False if each row is one plain value.
  std::vector<FieldPath> fields_;

  Buffer<char> buffer_;
  size_t begin_ = 0;     ///< Where the pending bytes begin in `buffer_`.
  uint64_t offset_ = 0;  ///< Where they begin in the file.
  bool source_has_ended_ = false;
  Block rest_;  ///< The records of the last block that are in no chunk yet.
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<Reader> open_file_reader(std::unique_ptr<ByteSource> bytes, const std::string& name,
                                         const ReadOptions& options) {
  return std::make_unique<FileReader>(std::move(bytes), name, options);
}

}  // namespace windrow::avro
