#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "windrow/job.h"
#include "windrow/results.h"

namespace windrow::detail {
class EngineState;
}

namespace windrow::v1 {

struct Field {
  std::string_view name;
  Value value;
};

/// Runs a job on rows as they come. It starts no thread, and is for one thread at a time.
///
/// Windows close as the watermark passes them. The job's delay or watermark-field moves that, and
/// so does `advance`. How rows are cut into pushes changes no result, except that the first push
/// settles which column is the time, and how times and numbers in text are spelled.
///
/// A UsageError of its own leaves the engine as it was. After any other exception, such as for a
/// bad row or from a callback, it may refuse all but `stats` and the takes; go on from saved state,
/// or let the job skip bad rows.
class Engine {
 public:
  explicit Engine(const Job& job);
  /// Goes on from what `save` gave, in this version of windrow or an earlier one. Throws a
  /// UsageError if that was another job's, and a RunError if it is damaged.
  static Engine load(const Job& job, std::string_view saved);

  Engine(Engine&& other) noexcept;
  Engine& operator=(Engine&& other) noexcept;
  ~Engine();

  // Every push must have the columns that the job uses, in any order. Nothing that it is given is
  // needed once it returns. Hundreds of rows at once cost much less than one at a time.

  /// One row, as in push({{"ts", now}, {"sensor", "a"}, {"celsius", 20.5}}).
  void push(std::initializer_list<Field> row);
  /// Rows one after another, each with a cell for each of `columns`.
  void push(std::span<const std::string> columns, std::span<const Value> cells);
  /// A record batch, that is a struct array. The caller still owns both.
  void push(const ArrowSchema& schema, const ArrowArray& batch);
  /// All its batches. It takes the stream over, even if it throws. A UsageError leaves the engine
  /// as it was after the batch before.
  void push(ArrowArrayStream* stream);

  /// Says that no row before `watermark` is still to come. It never moves back, but each call lets
  /// processing time catch up with the clock.
  void advance(Time watermark);
  /// Ends the input, which closes every window. No push may follow.
  void finish();

  /// The results since the last take. They have no columns until a row has been pushed. From one
  /// take to the next an Arrow type may widen, as from integers to floats, but never narrows.
  Results take();
  Results take_late_rows();
  Results take_rejected_rows();

  Stats stats() const;
  /// How many results could not be computed, and were skipped under set("on-error", "skip").
  uint64_t bad_results() const;
  /// Time::min() until it has moved, and Time::max() after `finish`.
  Time watermark() const;

  /// All state, with what has not been taken, as bytes that mean the same on any machine.
  std::string save() const;

 private:
  friend class HostedJob;
  explicit Engine(std::unique_ptr<detail::EngineState> state);

  std::unique_ptr<detail::EngineState> state_;
};

}  // namespace windrow::v1
