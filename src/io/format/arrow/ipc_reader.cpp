#include <arrow/array/array_base.h>
#include <arrow/buffer.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "io/format/arrow/array_slice.h"
#include "io/format/arrow/arrow_streams.h"
#include "io/format/arrow/failure.h"
#include "io/format/arrow/sliced_reader.h"

namespace windrow {
namespace {

constexpr std::string_view kIpcName = "Arrow IPC";

arrow::ipc::IpcReadOptions ipc_options() {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.memory_pool = arrow::system_memory_pool();
  options.use_threads = false;
  options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
  return options;
}

/// A record batch, shared by the chunks that it is cut into.
class SharedBatch {
 public:
  /// Loads the batch with at least the selected columns.
  using Load = std::function<std::shared_ptr<arrow::RecordBatch>(const Places&)>;

  SharedBatch(Load load, const Places& places) : load_(std::move(load)) { load_for(places); }

  int64_t rows() const { return rows_; }

  Slices slice(const Places& places, int64_t first) {
    const std::scoped_lock lock(mutex_);
    if (places != places_) load_for(places);
    Slices slices;
    for (const FieldPath& steps : places->steps) {
      const size_t index = std::get<size_t>(steps[0]);
      std::shared_ptr<const ArrowArray>& column = valid_columns_[index];
      if (!column) column = validated(places->batch->children[index].name);
      slices.push_back(make_array_slice(column, first, ColumnSteps::of(places->batch, steps)));
    }
    return slices;
  }

 private:
  void load_for(const Places& places) {
    batch_ = load_(places);
    places_ = places;
    rows_ = batch_->num_rows();
  }

  /// Arrays are used in place in the input, so nothing has checked their offsets yet.
  std::shared_ptr<const ArrowArray> validated(const std::string& name) const {
    const auto column = batch_->SelectColumns({batch_->schema()->GetFieldIndex(name)});
    check(column.status());
    check((*column)->ValidateFull());
    return exported(*(*column)->column(0));
  }

  Load load_;
  std::mutex mutex_;
  Places places_;
  std::shared_ptr<arrow::RecordBatch> batch_;
  int64_t rows_ = 0;
  std::map<size_t, std::shared_ptr<const ArrowArray>> valid_columns_;
};

/// Cuts record batches into chunks.
class IpcReader : public SlicedReader {
 public:
  explicit IpcReader(InputSettings settings) : SlicedReader(std::move(settings), kIpcName) {}

  std::unique_ptr<Chunk> read(ReadTimeout timeout) final {
    while (rows_left_ <= 0) {
      batch_.reset();
      batch_ = while_reading(kIpcName, [&] { return next_batch(timeout); });
      if (!batch_) return nullptr;
      next_row_ = 0;
      rows_left_ = batch_->rows();
    }
    const int64_t rows = std::min<int64_t>(rows_left_, chunk_rows());
    const int64_t first = std::exchange(next_row_, next_row_ + rows);
    rows_left_ -= rows;
    return make_chunk(
        rows, [batch = batch_, first](const Places& at) { return batch->slice(at, first); });
  }

  bool has_ended() const final { return rows_left_ <= 0 && !has_more_batches(); }

 protected:
  /// Null at the end, or if none came in time.
  virtual std::shared_ptr<SharedBatch> next_batch(ReadTimeout timeout) = 0;
  virtual bool has_more_batches() const = 0;
  bool is_between_batches() const { return rows_left_ <= 0; }

 private:
  std::shared_ptr<SharedBatch> batch_;
  int64_t next_row_ = 0;
  int64_t rows_left_ = 0;
};

class IpcFileReader final : public IpcReader {
 public:
  IpcFileReader(std::shared_ptr<RandomBytes> bytes, InputSettings settings)
      : IpcReader(std::move(settings)), bytes_(std::move(bytes)) {
    file_->bytes = as_arrow_file(bytes_);
    const auto whole =
        checked(arrow::ipc::RecordBatchFileReader::Open(file_->bytes, ipc_options()));
    set_type(batch_type_of(*whole->schema()));
    batch_count_ = whole->num_record_batches();
  }

  /// A position is the number of a batch.
  std::optional<ReaderPosition> position() const override {
    if (!is_between_batches()) return std::nullopt;
    return ReaderPosition{.offset = static_cast<uint64_t>(next_index_), .has_encoding = true};
  }
  void seek(const ReaderPosition& position) override {
    next_index_ = static_cast<int>(position.offset);
  }

 private:
  struct File {
    std::shared_ptr<arrow::RecordBatch> load(int index, const Places& wanted) {
      const std::scoped_lock lock(mutex);
      if (wanted != places) {
        auto options = ipc_options();
        for (const FieldPath& steps : wanted->steps)
          options.included_fields.push_back(static_cast<int>(std::get<size_t>(steps[0])));
        reader = checked(arrow::ipc::RecordBatchFileReader::Open(bytes, options));
        places = wanted;
      }
      return checked(reader->ReadRecordBatch(index));
    }

    std::shared_ptr<arrow::io::RandomAccessFile> bytes;
    std::mutex mutex;
    Places places;  ///< The columns that `reader` was opened for.
    std::shared_ptr<arrow::ipc::RecordBatchFileReader> reader;
  };

  std::shared_ptr<SharedBatch> next_batch(ReadTimeout /*timeout*/) override {
    if (!has_more_batches()) return nullptr;
    const int index = next_index_++;
    bytes_->report_progress(bytes_->size() * next_index_ / batch_count_);
    return std::make_shared<SharedBatch>(
        [file = file_, index](const Places& at) { return file->load(index, at); }, places());
  }

  bool has_more_batches() const override { return next_index_ < batch_count_; }

  std::shared_ptr<RandomBytes> bytes_;
  std::shared_ptr<File> file_ = std::make_shared<File>();
  int batch_count_ = 0;
  int next_index_ = 0;
};

class IpcStreamReader final : public IpcReader {
 public:
  IpcStreamReader(std::unique_ptr<ByteSource> bytes, InputSettings settings)
      : IpcReader(std::move(settings)), bytes_(std::move(bytes)) {
    while (!decoded_->schema && !is_at_end_) decode_more(ReadTimeout{1000});
    if (decoded_->schema) set_type(batch_type_of(*decoded_->schema));
  }

 private:
  struct Decoded final : arrow::ipc::Listener {
    using Listener::OnSchemaDecoded;
    arrow::Status OnSchemaDecoded(std::shared_ptr<arrow::Schema> next) override {
      if (schema && !schema->Equals(*next)) {
        return arrow::Status::Invalid("a second stream with other columns follows the first");
      }
      schema = std::move(next);
      return arrow::Status::OK();
    }
    arrow::Status OnRecordBatchDecoded(std::shared_ptr<arrow::RecordBatch> next) override {
      batch = std::move(next);
      return arrow::Status::OK();
    }

    std::shared_ptr<arrow::Schema> schema;
    std::shared_ptr<arrow::RecordBatch> batch;  ///< Not yet taken.
  };

  std::shared_ptr<SharedBatch> next_batch(ReadTimeout timeout) override {
    while (!decoded_->batch) {
      if (is_at_end_ || !decode_more(timeout)) return nullptr;
    }
    return std::make_shared<SharedBatch>(
        [batch = std::move(decoded_->batch)](const Places&) { return batch; }, places());
  }

  bool has_more_batches() const override { return !is_at_end_; }

  /// Goes no further than the end of a message. False if nothing came in time.
  bool decode_more(ReadTimeout timeout) {
    if (consumed_ == input_->size()) {
      const std::optional<size_t> count = bytes_->read(block_, timeout);
      if (!count) return false;
      is_at_end_ = *count == 0;
      if (is_at_end_ && is_inside_message_) {
        throw parquet::ParquetException("it ends in the middle of a message");
      }
      if (is_at_end_) return true;
      input_ = arrow::Buffer::FromString(std::string(block_.data(), *count));
      consumed_ = 0;
    }
    const int64_t size = std::min(input_->size() - consumed_, decoder_.next_required_size());
    const int64_t messages = decoder_.stats().num_messages;
    check(decoder_.Consume(arrow::SliceBuffer(input_, consumed_, size)));
    consumed_ += size;
    is_inside_message_ = decoder_.stats().num_messages == messages;
    // Streams may follow each other, as from `cat`.
    if (decoder_.next_required_size() == 0) {
      check(decoder_.Reset());
      is_inside_message_ = false;
    }
    return true;
  }

  std::unique_ptr<ByteSource> bytes_;
  std::shared_ptr<Decoded> decoded_ = std::make_shared<Decoded>();
  arrow::ipc::StreamDecoder decoder_{decoded_, ipc_options()};
  Buffer<char> block_ = Buffer<char>(size_t{256} << 10);
  std::shared_ptr<arrow::Buffer> input_ = arrow::Buffer::FromString("");
  int64_t consumed_ = 0;  ///< The bytes of `input_` given to the decoder.
  bool is_inside_message_ = false;
  bool is_at_end_ = false;
};

}  // namespace

std::unique_ptr<Reader> make_ipc_file_reader(std::shared_ptr<RandomBytes> bytes,
                                             InputSettings settings) {
  return while_reading(kIpcName, [&] {
    return std::make_unique<IpcFileReader>(std::move(bytes), std::move(settings));
  });
}

std::unique_ptr<Reader> make_ipc_stream_reader(std::unique_ptr<ByteSource> bytes,
                                               InputSettings settings) {
  return while_reading(kIpcName, [&] {
    return std::make_unique<IpcStreamReader>(std::move(bytes), std::move(settings));
  });
}

}  // namespace windrow
