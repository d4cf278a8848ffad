#include "io/format/arrow/batch_writer.h"

#include <arrow/c/bridge.h>
#include <arrow/ipc/writer.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/compression.h>
#include <parquet/arrow/writer.h>

#include "base/option_ids.h"
#include "io/columnar/array_builder.h"
#include "io/columnar/c_data.h"
#include "io/columnar/stored_type.h"
#include "io/format/arrow/arrow_streams.h"
#include "io/format/arrow/failure.h"
#include "table/cell_types.h"
#include "table/open_type.h"
#include "table/table_copy.h"
#include "table/value_text.h"
#include "time/clock.h"

namespace windrow {
namespace {

/// A row group or record batch ends when it reaches either limit.
constexpr size_t kGroupRows = size_t{128} << 10;
constexpr size_t kGroupBytes = size_t{64} << 20;

/// In an Arrow stream from live input, a record batch also ends this long after its first row.
constexpr std::chrono::milliseconds kLongestWait{500};

size_t bytes_of_list(std::span<const Value> items);

[[gnu::always_inline]] inline size_t bytes_of(const Value& cell) {
  if (cell.kind() == Kind::kText || cell.kind() == Kind::kJson) return 4 + cell.as_text().size();
  return cell.kind() == Kind::kList ? bytes_of_list(cell.as_list()) : 8;
}

size_t bytes_of_list(std::span<const Value> items) {
  size_t bytes = 8;
  for (const Value& item : items) bytes += bytes_of(item);
  return bytes;
}

std::vector<size_t> bytes_of_rows(const Table& table) {
  std::vector<size_t> bytes(table.rows);
  for (const Column& cells : table.columns) {
    for (size_t row = 0; row < table.rows; ++row) bytes[row] += bytes_of(cells[row]);
  }
  return bytes;
}

/// The type that an open column takes from this cell. A null gives text, which holds any value.
Type settled_type(const Type& open, const Value& cell) {
  if (!open.is(TypeId::kList)) return cell.is_null() ? Type::mixed() : type_of_first(cell);
  CellTypes items;
  for (const Value& item : cell.kind() == Kind::kList ? cell.as_list() : std::span<const Value>())
    items.observe(item);
  const Type item = items.type(false);
  return Type::list(item.is(TypeId::kNull) ? Type::mixed() : item);
}

/// Writes one file in one format.
struct Encoder {
  std::function<void(const arrow::RecordBatch&)> write;
  std::function<void()> close;
};

arrow::Compression::type arrow_codec(Compression codec) {
  switch (codec) {
    case Compression::kGzip: return arrow::Compression::GZIP;
    case Compression::kZstd: return arrow::Compression::ZSTD;
    case Compression::kSnappy: return arrow::Compression::SNAPPY;
    default: return arrow::Compression::UNCOMPRESSED;
  }
}

Encoder parquet_encoder(const std::shared_ptr<SinkStream>& stream, const arrow::Schema& schema,
                        std::optional<Compression> codec) {
  parquet::WriterProperties::Builder pages;
  pages.memory_pool(arrow::system_memory_pool())
      ->compression(codec ? arrow_codec(*codec) : arrow::Compression::SNAPPY);
  for (const auto& field : schema.fields()) {
    // Computed floats seldom repeat.
    if (field->type()->id() == arrow::Type::DOUBLE) pages.disable_dictionary(field->name());
  }
  // Parquet itself has no place for a zone's name.
  const auto arrays = parquet::ArrowWriterProperties::Builder().store_schema()->build();
  const std::shared_ptr file = checked(parquet::arrow::FileWriter::Open(
      schema, arrow::system_memory_pool(), stream, pages.build(), arrays));
  return {[file](const arrow::RecordBatch& batch) {
            check(file->NewRowGroup());
            for (const auto& column : batch.columns()) check(file->WriteColumnChunk(*column));
          },
          [file] { check(file->Close()); }};
}

Encoder ipc_encoder(const std::shared_ptr<SinkStream>& stream,
                    const std::shared_ptr<arrow::Schema>& schema, Format format,
                    Compression codec) {
  auto options = arrow::ipc::IpcWriteOptions::Defaults();
  options.codec = checked(arrow::util::Codec::Create(arrow_codec(codec)));
  options.use_threads = false;
  const auto file =
      checked(format == Format::kArrowFile ? arrow::ipc::MakeFileWriter(stream, schema, options)
                                           : arrow::ipc::MakeStreamWriter(stream, schema, options));
  return {[file](const arrow::RecordBatch& batch) { check(file->WriteRecordBatch(batch)); },
          [file] { check(file->Close()); }};
}

class BatchWriter final : public Sink {
 public:
  BatchWriter(std::unique_ptr<ByteSink> bytes, const WriteOptions& options)
      : bytes_(std::move(bytes)),
        options_(options),
        style_{options.times, options.input_zone.value_or(options.times.zone), true},
        stream_(std::make_shared<SinkStream>(*bytes_)) {}

  ~BatchWriter() override { stream_->abandon(); }

  void begin(const Schema& schema) override {
    schema_ = schema;
    for (const Type& type : schema.types) builders_.push_back(builder_of(type));
  }

  RowFaults find_unwritable(const Table& table) const override {
    RowFaults faults;
    std::vector<bool> is_bad(table.rows);
    std::vector<size_t> open_columns;
    for (size_t column = 0; column < schema_.size(); ++column) {
      if (is_open_type(schema_.types[column])) {
        open_columns.push_back(column);
        continue;
      }
      ArrayBuilder trial(schema_.types[column], style_);
      const std::span cells = std::span(table.columns[column]).first(table.rows);
      for (size_t row = 0; (row += trial.add(cells.subspan(row))) < table.rows; ++row) {
        if (!is_bad[row])
          faults.push_back({row, why_not(column, schema_.types[column], cells[row])});
        is_bad[row] = true;
      }
    }
    if (!open_columns.empty()) judge_open_columns(table, open_columns, is_bad, faults);
    return faults;
  }

  /// The group that rows belong to is known only when they are written, so the arrays are built
  /// then.
  Write encode(const Table& table) override {
    return [this, row_bytes = bytes_of_rows(table), own = std::make_shared<Table>(copy_of(table))] {
      add_to_groups(*own, row_bytes);
    };
  }

  void write_now(const Table& table) override { add_to_groups(table, bytes_of_rows(table)); }

  void tick() override {
    if (!is_live_stream() || group_rows_ == 0 || now() - group_begun_at_ < kLongestWait) return;
    write_group();
  }

  void commit() override {
    if (group_rows_ > 0) write_group();
    with_encoder([&] { encoder_.close(); });
    stream_->flush();
    bytes_->commit();
  }

 private:
  bool is_live_stream() const {
    return options_.is_live && options_.format == Format::kArrowStream;
  }
  /// If a timer may end the first group, as it may end a rolled part, types must not depend on
  /// later rows. Otherwise an open column waits for a value until the first group is full.
  bool settles_at_first_row() const { return is_live_stream() || options_.on_settled; }

  bool is_group_full() const { return group_rows_ >= kGroupRows || group_bytes_ >= kGroupBytes; }

  std::unique_ptr<ArrayBuilder> builder_of(const Type& type) const {
    return std::make_unique<ArrayBuilder>(type, style_);
  }

  /// Only a row that will be written settles a column, so the rows are judged one by one.
  void judge_open_columns(const Table& table, const std::vector<size_t>& columns,
                          const std::vector<bool>& is_bad, RowFaults& faults) const {
    struct Trial {
      Type type;
      std::unique_ptr<ArrayBuilder> builder;
    };
    std::vector<Trial> trials(columns.size());
    for (size_t row = 0; row < table.rows; ++row) {
      if (is_bad[row]) continue;
      std::vector<size_t> settled_here;
      for (size_t i = 0; i < columns.size(); ++i) {
        const Value& cell = table.columns[columns[i]][row];
        if (cell.is_null() && !settles_at_first_row()) continue;
        Trial& trial = trials[i];
        if (!trial.builder) {
          trial.type = settled_type(schema_.types[columns[i]], cell);
          trial.builder = builder_of(trial.type);
          settled_here.push_back(i);
        }
        if (trial.builder->add({&cell, 1}) == 1) continue;
        faults.push_back({row, why_not(columns[i], trial.type, cell)});
        for (const size_t undone : settled_here) trials[undone].builder.reset();
        break;
      }
    }
  }

  /// Gives an open column its type, and rebuilds the `nulls` null cells that it has so far.
  void settle(size_t column, const Type& type, size_t nulls) {
    schema_.types[column] = type;
    builders_[column] = builder_of(type);
    builders_[column]->add(std::vector<Value>(nulls, Value::null()));
  }

  void tell_of_settling() const {
    if (options_.on_settled) options_.on_settled(schema_);
  }

  Phrase why_not(size_t column, const Type& type, const Value& cell) const {
    const bool is_count = style_.times.epoch_unit && type.is_temporal();
    return Phrase("{} does not fit column {}, which is {} in the output; {}", quote(cell),
                  quote(schema_.names[column]), to_string(stored_type(type, style_.times)),
                  is_count ? Phrase("choose a finer {}", opt::kTimeOutput)
                           : Phrase("declare a type that holds it with {}, or write CSV or JSON",
                                    opt::kTypes));
  }

  void add_to_groups(const Table& table, std::span<const size_t> row_bytes) {
    for (size_t begin = 0, end = 0; begin < table.rows; begin = end) {
      if (group_rows_ == 0) group_begun_at_ = now();
      for (; end < table.rows && !is_group_full(); ++group_rows_) group_bytes_ += row_bytes[end++];
      add(table, begin, end);
      if (is_group_full()) write_group();
    }
  }

  void add(const Table& table, size_t begin, size_t end) {
    bool has_settled = false;
    for (size_t column = 0; column < builders_.size(); ++column) {
      const std::span cells = std::span(table.columns[column]).subspan(begin, end - begin);
      if (is_open_type(schema_.types[column])) {
        const auto first = settles_at_first_row()
                               ? cells.begin()
                               : std::ranges::find_if_not(cells, &Value::is_null);
        if (first != cells.end()) {
          settle(column, settled_type(schema_.types[column], *first), group_rows_ - cells.size());
          has_settled = true;
        }
      }
      const size_t added = builders_[column]->add(cells);
      if (added < cells.size())
        throw RunError("{}", why_not(column, schema_.types[column], cells[added]));
    }
    if (has_settled) tell_of_settling();
  }

  void write_group() {
    auto group = std::make_shared<ArrowColumn>(ArrowColumn{.size = group_rows_});
    for (const auto& builder : builders_) group->children.push_back(builder->take());
    group_rows_ = group_bytes_ = 0;
    Released<ArrowArray> batch;
    export_column(std::move(group), &batch);
    with_encoder(
        [&] { encoder_.write(*checked(arrow::ImportRecordBatch(&batch, arrow_schema_))); });
    stream_->flush();
  }

  /// The file is begun only now, so that a run that fails early writes nothing.
  void with_encoder(const std::function<void()>& task) {
    try {
      if (!arrow_schema_) open();
      task();
    } catch (const parquet::ParquetException& error) {
      stream_->abandon();
      stream_->rethrow_failure();
      throw RunError("the results cannot be written as {}: {}; choose another {}",
                     options_.format == Format::kParquet ? "Parquet" : "Arrow IPC", error.what(),
                     opt::kFormat);
    }
  }

  void open() {
    // A column that has had no value by now can only be text, which holds whatever comes.
    if (std::ranges::any_of(schema_.types, is_open_type)) {
      for (Type& type : schema_.types) {
        if (is_open_type(type)) type = settled_type(type, Value::null());
      }
      tell_of_settling();
    }
    Schema stored = schema_;
    for (Type& type : stored.types) type = stored_type(type, style_.times);
    Released<ArrowSchema> described;
    export_field(batch_field(stored), &described);
    arrow_schema_ = checked(arrow::ImportSchema(&described));
    encoder_ = options_.format == Format::kParquet
                   ? parquet_encoder(stream_, *arrow_schema_, options_.codec)
                   : ipc_encoder(stream_, arrow_schema_, options_.format,
                                 options_.codec.value_or(Compression::kNone));
  }

  std::unique_ptr<ByteSink> bytes_;
  WriteOptions options_;
  ArrayStyle style_;
  Schema schema_;

  std::shared_ptr<SinkStream> stream_;
  std::shared_ptr<arrow::Schema> arrow_schema_;
  Encoder encoder_;

  // The group that is being gathered.
  std::vector<std::unique_ptr<ArrayBuilder>> builders_;
  size_t group_rows_ = 0;
  size_t group_bytes_ = 0;
  Moment group_begun_at_;
};

}  // namespace

std::unique_ptr<Sink> make_batch_writer(std::unique_ptr<ByteSink> bytes,
                                        const WriteOptions& options) {
  return std::make_unique<BatchWriter>(std::move(bytes), options);
}

}  // namespace windrow
