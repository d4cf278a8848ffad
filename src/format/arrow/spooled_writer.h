#pragma once

#include <memory>

#include "format/byte_stream.h"
#include "format/format.h"
#include "format/writer.h"
#include "table/sink.h"
#include "time/time_writer.h"

namespace windrow {

/// Writes Parquet or Arrow IPC. These state their types before their first row, and the last row
/// may change a column's type, so rows wait in a temporary file until `commit`.
std::unique_ptr<Sink> make_spooled_writer(std::unique_ptr<ByteSink> bytes,
                                          const WriteOptions& options);

}  // namespace windrow
