#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>

#include "io/connector/input.h"
#include "table/name_index.h"

namespace windrow {

/// Opens readers on a job's inputs, and lets their rows be sampled before the run reads them. A
/// file is reopened each time. Any other input is opened once, and keeps the sampled chunks for the
/// run.
class Readers {
 public:
  /// A chunk, and the position after it if its input reports positions.
  struct Placed {
    std::unique_ptr<Chunk> chunk;
    std::optional<std::string> end;
  };

  /// A reader, and the chunks that were taken from it before the run.
  struct Opened {
    std::shared_ptr<Input> input;
    std::unique_ptr<Reader> reader;
    std::deque<Placed> held;

    /// Reads from the reader, bypassing `held`. The chunk is null if none was ready.
    Placed read(ReadTimeout timeout) const;
  };

  /// Limits the sampling of a live input, whose sampled rows wait in memory.
  static constexpr size_t kMostHeldRows = 5'000'000;
  /// Whether to go on sampling.
  enum class Interest { kEnough, kWhileItFlows, kWorthAWait };
  using Look = std::function<Interest(const Chunk&, const Table&, const RowFaults&)>;

  Readers(InputList inputs, ReadOptions options);

  // `count` and `input` are thread-safe.
  size_t count() const;
  /// Null if it has been removed.
  std::shared_ptr<Input> input(size_t index) const;

  // These three are as in InputSet.
  std::vector<InputSet::NewInput> add_found();
  bool add_saved(const std::string& identity, uint32_t format);
  bool remove(size_t index);

  /// Waits briefly for first rows, and adds any newly found inputs.
  void pause();

  const ReadOptions& options() const { return options_; }
  /// Options may be changed only before the run. Inputs that are already open keep theirs.
  ReadOptions& options() { return options_; }
  /// The bytes read by the run itself, without sampling. It is thread-safe.
  uint64_t bytes_read() const { return bytes_read_.load(std::memory_order_relaxed); }

  /// Opens an input for sampling. Unless it is a file, read from it only through `look_ahead`.
  std::shared_ptr<Opened> open_to_look(size_t index);

  /// The first input that has fields, or null if none will. It waits for one as long as it takes,
  /// unless the run is stopped: then it throws a StoppedBeforeRows.
  std::shared_ptr<Opened> first_with_fields();

  /// Returns the fields of `first`, the result of `first_with_fields`, followed by those that only
  /// other files have.
  std::vector<FieldPath> fields_of_all(Reader& first);
  /// Lets each file lack these columns, which are then null in its rows. Call it before the run.
  void set_optional_columns(std::span<const FieldPath> paths) {
    if (options_.optional_columns) *optional_columns_ = NameIndex(to_strings(paths));
  }

  /// Passes the columns `paths` of the inputs' first rows to `look`. Returns true if it saw every
  /// row.
  bool look_ahead(const std::vector<FieldPath>& paths, const Look& look);

  /// False if opening the input would block. This and `take` are thread-safe.
  bool can_open(size_t index, ReadTimeout timeout);
  /// Opens an input for the run. Call it once for each input.
  std::shared_ptr<Opened> take(size_t index);

 private:
  size_t add(std::shared_ptr<Input> input);
  void take_in_found();
  Input::Opening opening(size_t index, bool is_for_run);
  std::shared_ptr<Opened> open(size_t index, bool is_for_run);
  bool look_through(Opened& opened, const Look& look, Interest& interest);

  mutable std::mutex mutex_;  ///< Guards `inputs_` and `live_` during the run.
  InputList inputs_;
  std::vector<InputFinder*> finders_;
  std::vector<size_t> vacant_;                 ///< The indexes of inputs that were removed.
  std::vector<InputSet::NewInput> unclaimed_;  ///< Found, and not yet given by `add_found`.
  ReadOptions options_;
  std::shared_ptr<NameIndex> optional_columns_ = std::make_shared<NameIndex>();
  std::function<void(const std::string& place, const std::string& message)> notify_once_;
  std::vector<std::shared_ptr<Opened>> live_;  ///< Indexed by input.
  std::atomic<uint64_t> bytes_read_ = 0;
};

}  // namespace windrow
