#pragma once

#include <atomic>
#include <deque>
#include <functional>

#include "connector/input_file.h"
#include "format/reader.h"

namespace windrow {

/// Opens readers on a job's files, and lets their rows be looked at before the run reads them.
/// A file is opened afresh for each look. A pipe is opened once, and keeps what was looked at.
class Readers {
 public:
  /// A reader, and the chunks that were taken from it before the run.
  struct Opened {
    std::unique_ptr<Reader> reader;
    std::deque<std::unique_ptr<Chunk>> held;
  };

  /// Whether to go on looking.
  enum class Interest { kEnough, kWhileItFlows, kWorthAWait };
  using Look = std::function<Interest(const Chunk&, const Table&)>;

  Readers(std::vector<InputFile> files, ReadOptions options);

  const std::vector<InputFile>& files() const { return files_; }
  const ReadOptions& options() const { return options_; }
  /// By the run itself. Any thread may ask.
  uint64_t bytes_read() const { return bytes_read_.load(std::memory_order_relaxed); }

  /// Nothing may be read from a pipe's reader except through `look_ahead`.
  std::shared_ptr<Opened> open_to_look(size_t index);

  /// Shows `look` the columns `paths` of the inputs' first rows. True if it saw every row.
  bool look_ahead(const std::vector<FieldPath>& paths, const Look& look);

  /// For the run: once for each input, from any thread.
  std::shared_ptr<Opened> take(size_t index);

 private:
  std::shared_ptr<Opened> open(size_t index, bool is_for_run);
  bool look_through(size_t index, Opened& opened, const Look& look, Interest& interest);

  std::vector<InputFile> files_;
  ReadOptions options_;
  std::function<void(const std::string& place, const std::string& message)> notify_once_;
  std::vector<std::shared_ptr<Opened>> pipes_;  ///< By input.
  std::atomic<uint64_t> bytes_read_ = 0;
};

}  // namespace windrow
