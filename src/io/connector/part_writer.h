#pragma once

#include <future>

#include "io/connector/marked_file.h"
#include "io/connector/open_parts.h"
#include "io/connector/part_format.h"

namespace windrow {

/// Writes the file of one part, whose rows come in chunks. Chunks are encoded in parallel, and
/// written in order.
class PartWriter : public std::enable_shared_from_this<PartWriter> {
 public:
  /// With `is_synced`, the finished file survives a loss of power.
  PartWriter(FileSystem& files, Path path, const PartFormat& format, Schema schema, bool is_synced)
      : files_(files),
        path_(std::move(path)),
        format_(format),
        schema_(std::move(schema)),
        is_synced_(is_synced) {}

  /// Returns the task that writes the next chunk, and with `ends` also finishes the file. The tasks
  /// must begin in order. If one fails or is dropped, the later ones do nothing.
  std::function<void()> task_for(BufferedRows rows, bool ends);

 private:
  /// Becomes true when a step has succeeded, and false when it never will.
  using Outcome = std::shared_future<bool>;
  class Promise;

  void open();
  bool write(const BufferedRows& rows, const Outcome& earlier);

  FileSystem& files_;
  Path path_;
  const PartFormat& format_;
  Schema schema_;
  bool is_synced_;

  // These are not valid before the first chunk.
  Outcome opened_;
  Outcome written_;

  std::optional<MarkedFile> file_;
  std::unique_ptr<Sink> sink_;
};

}  // namespace windrow
