#include "format/arrow/spooled_writer.h"

#include <arrow/ipc/writer.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <parquet/arrow/writer.h>

#include <cmath>

#include <arrow/util/compression.h>
#include "format/arrow/arrow_streams.h"
#include "format/arrow/batch_builder.h"
#include "format/arrow/column_profile.h"
#include "format/arrow/failure.h"
#include "format/arrow/row_spool.h"

namespace windrow {
namespace {

/// A row group or record batch ends when it reaches either.
constexpr int64_t kGroupRows = int64_t{128} << 10;
constexpr size_t kGroupBytes = size_t{64} << 20;

std::shared_ptr<arrow::DataType> time_type(const ColumnProfile& profile, const TimeStyle& times) {
  if (!times.epoch_unit) {
    return arrow::timestamp(
        profile.timestamp_unit() == 1 ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO,
        arrow_name(times.zone));
  }
  if (profile.time_unit() >= *times.epoch_unit) return arrow::int64();
  // Its unscaled values are the instants themselves.
  constexpr int kDigitsOfAnInstant = 19;
  return arrow::decimal128(kDigitsOfAnInstant, std::lround(std::log10(*times.epoch_unit)));
}

std::shared_ptr<arrow::DataType> arrow_type(const ColumnProfile& profile, const TimeStyle& times) {
  using enum ColumnProfile::Shape;
  switch (profile.shape()) {
    case kBool: return arrow::boolean();
    case kInt: return arrow::int64();
    case kFloat: return arrow::float64();
    case kTime: return time_type(profile, times);
    case kList: return arrow::list(arrow_type(profile.items(), times));
    case kText: return arrow::utf8();
    case kBinary: return arrow::binary();
    default: return arrow::null();
  }
}

/// One file of one format.
struct Encoder {
  std::function<void(const arrow::RecordBatch&)> write;
  std::function<void()> close;
};

arrow::Compression::type arrow_codec(Compression codec) {
  switch (codec) {
    case Compression::kGzip: return arrow::Compression::GZIP;
    case Compression::kZstd: return arrow::Compression::ZSTD;
    case Compression::kNone: break;
  }
  return arrow::Compression::UNCOMPRESSED;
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

class SpooledWriter final : public Sink {
 public:
  SpooledWriter(std::unique_ptr<ByteSink> bytes, const WriteOptions& options)
      : bytes_(std::move(bytes)),
        format_(options.format),
        codec_(options.codec),
        times_(options.times) {}

  void begin(const Schema& schema) override {
    names_ = schema.names;
    profiles_.resize(names_.size());
  }

  Write encode(const Table& table) override {
    auto profiles = std::make_shared<std::vector<ColumnProfile>>(table.columns.size());
    for (size_t column = 0; column < profiles->size(); ++column) {
      for (size_t row = 0; row < table.rows; ++row) {
        (*profiles)[column].observe(table.columns[column][row]);
      }
    }
    return [this, profiles, block = spool_.pack(table)] {
      for (size_t column = 0; column < profiles->size(); ++column) {
        profiles_[column].merge((*profiles)[column]);
      }
      spool_.append(block);
    };
  }

  void commit() override {
    const auto stream = std::make_shared<SinkStream>(*bytes_);
    Encoder encoder;
    try {
      const std::shared_ptr<arrow::Schema> schema = settled_schema();
      encoder = format_ == Format::kParquet
                    ? parquet_encoder(stream, *schema, codec_)
                    : ipc_encoder(stream, schema, format_, codec_.value_or(Compression::kNone));
      write_groups(schema, encoder);
    } catch (const parquet::ParquetException& error) {
      stream->abandon();
      stream->rethrow_failure();
      throw RunError("the results cannot be written as {}: {}; choose another --format",
                     format_ == Format::kParquet ? "Parquet" : "Arrow IPC", error.what());
    } catch (...) {
      stream->abandon();
      throw;
    }
    stream->finish();
  }

 private:
  std::shared_ptr<arrow::Schema> settled_schema() const {
    arrow::FieldVector fields;
    for (size_t column = 0; column < names_.size(); ++column) {
      fields.push_back(arrow::field(names_[column], arrow_type(profiles_[column], times_)));
    }
    return arrow::schema(std::move(fields));
  }

  void write_groups(const std::shared_ptr<arrow::Schema>& schema, const Encoder& encoder) const {
    BatchBuilder group(schema, times_);
    size_t group_bytes = 0;
    spool_.replay(names_.size(), [&](std::span<const Value> row, size_t bytes) {
      group.add(row);
      group_bytes += bytes;
      if (group.rows() < kGroupRows && group_bytes < kGroupBytes) return;
      encoder.write(*group.take());
      group_bytes = 0;
    });
    if (group.rows() > 0) encoder.write(*group.take());
    encoder.close();
  }

  std::unique_ptr<ByteSink> bytes_;
  Format format_;
  std::optional<Compression> codec_;
  TimeStyle times_;
  std::vector<std::string> names_;
  std::vector<ColumnProfile> profiles_;
  RowSpool spool_;
};

}  // namespace

std::unique_ptr<Sink> make_spooled_writer(std::unique_ptr<ByteSink> bytes,
                                          const WriteOptions& options) {
  return std::make_unique<SpooledWriter>(std::move(bytes), options);
}

}  // namespace windrow
