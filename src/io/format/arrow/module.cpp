#include "io/format/arrow/batch_writer.h"
#include "io/format/arrow/readers.h"
#include "io/format/arrow/temporary_file.h"
#include "io/format/arrow_module.h"

namespace windrow {
namespace {

/// A format whose index is at its end needs random access, so a pipe is spooled to a temporary
/// file.
std::shared_ptr<RandomBytes> whole_file(ByteSource& bytes) {
  if (std::shared_ptr<RandomBytes> file = bytes.random_access()) return file;
  auto spool = std::make_shared<TemporaryFile>();
  Buffer<char> block(size_t{1} << 20);
  while (true) {
    const std::optional<size_t> count = bytes.read(block, ReadTimeout{1000});
    if (count == 0) return spool;
    if (count) spool->append({block.data(), *count});
  }
}

std::unique_ptr<Reader> open_binary_reader(std::unique_ptr<ByteSource> bytes, Format format,
                                           const std::string& name, const ReadOptions& options) {
  // A cell takes about as much room decoded as this much text does.
  constexpr size_t kBytesPerRow = 32;
  constexpr size_t kMostRows = size_t{16} << 10;
  InputSettings settings{name, options.zone,
                         std::clamp<size_t>(options.chunk_bytes / kBytesPerRow, 1, kMostRows)};
  if (format == Format::kArrowStream) {
    return make_ipc_stream_reader(std::move(bytes), std::move(settings));
  }
  const auto make = format == Format::kParquet ? make_parquet_reader : make_ipc_file_reader;
  return make(whole_file(*bytes), std::move(settings));
}

}  // namespace
}  // namespace windrow

extern "C" [[gnu::visibility("default")]] const windrow::ArrowModule windrow_arrow_module = {
    windrow::open_binary_reader, windrow::make_batch_writer};
