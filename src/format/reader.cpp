#include "format/reader.h"

#include "base/text.h"
#include "format/csv_reader.h"
#include "format/json_reader.h"
#include "format/record_buffer.h"

namespace windrow {

std::unique_ptr<Reader> open_reader(std::unique_ptr<ByteSource> bytes, const std::string& name,
                                    const ReadOptions& options) {
  RecordBuffer buffer(std::move(bytes), options);
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (buffer.head().starts_with(kByteOrderMark)) buffer.skip(kByteOrderMark.size());

  std::optional<Format> format = options.format ? options.format : format_of_path(name);
  if (!format) format = trim(buffer.head()).starts_with('{') ? Format::kJsonLines : Format::kCsv;
  switch (*format) {
    case Format::kCsv: return make_csv_reader(std::move(buffer), options.delimiter, name);
    case Format::kTsv:
      return make_csv_reader(std::move(buffer), options.delimiter.value_or('\t'), name);
    case Format::kJsonLines: return make_json_reader(std::move(buffer), options);
    case Format::kTable: break;
  }
  throw UsageError("--input-format: a table is only for output");
}

}  // namespace windrow
