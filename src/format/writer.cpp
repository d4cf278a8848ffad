#include "format/writer.h"

#include "format/arrow_module.h"
#include "format/lines.h"

namespace windrow {

std::unique_ptr<Sink> open_writer(std::unique_ptr<ByteSink> bytes, const WriteOptions& options) {
  switch (options.format) {
    case Format::kCsv: return make_csv_writer(std::move(bytes), ',', options);
    case Format::kTsv: return make_csv_writer(std::move(bytes), '\t', options);
    case Format::kJson:
    case Format::kJsonLines: return make_json_writer(std::move(bytes), options);
    case Format::kParquet:
    case Format::kArrowFile:
    case Format::kArrowStream: return arrow_module().open_writer(std::move(bytes), options);
    case Format::kLines: return make_line_writer(std::move(bytes), options);
    case Format::kTable: return make_table_writer(std::move(bytes), options);
  }
  return nullptr;
}

}  // namespace windrow
