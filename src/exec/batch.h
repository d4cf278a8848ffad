#pragma once

#include <algorithm>
#include <exception>
#include <memory>

#include "compute/window/key.h"
#include "table/sink.h"
#include "table/source.h"

namespace windrow {

/// What happens to a row. The watermark generator relies on the first two values being 0 and 1.
enum class Fate : uint8_t {
  kEvent,     ///< The row is passed on.
  kFiltered,  ///< A filter dropped it, but its time still moves the watermark.
  kMarker,    ///< It has no time of its own, and only moves the watermark or the clock.
  kDropped,   ///< A filter dropped it, and it has no time that counts.
  kRouted,    ///< It is for another branch of the plan.
  kBad,
  kLeftOut,  ///< It is late, or in no window.
};

/// Where a row came from, as messages and the logs of late and bad rows show it.
struct RowSite {
  std::string place;  ///< Such as `events.csv, line 12`, or a result's window and key.
  std::optional<std::string> input;
  std::optional<uint64_t> line;
  std::string record;
  bool is_result = false;
  bool is_retraction = false;  ///< A retraction's original was already reported.
  std::string scan;            ///< The id of the Scan node that read the row, if one did.

  static RowSite numbered(const std::string& input, std::string_view noun, uint64_t line,
                          std::string record) {
    return {fmt::format("{}, {} {}", input, noun, line), input, line, std::move(record)};
  }
};

/// Looks up where a row came from, which is slow. Calls must not overlap.
using RowSites = std::function<RowSite(size_t row)>;

/// A batch of rows, with all the processing done that does not depend on other rows.
struct Batch {
  Table table;
  std::vector<const Value*> columns;  ///< Pointers into `table`, in the form that aggregates take.
  RowSites sites;

  // These have an entry for each row.
  Buffer<Fate> fates;
  Buffer<Instant> times;   ///< Set only for events and filtered rows.
  Buffer<uint32_t> steps;  ///< Empty for an input's rows, whose order gives their steps.
  KeyColumn keys;
  // Each of these is empty or null unless the job uses it.
  Buffer<Nanos> gaps;
  KeyColumn dedupe_keys;
  const Value* watermarks = nullptr;
  const Value* clocks = nullptr;

  RowFaults cell_faults;  ///< Faults from making the table. Each counts only if its cell is used.
  RowFaults faults;       ///< One fault for each bad row, in row order.
  Sink::Write write;      ///< For a sink: writes the events, if they are already encoded.

  size_t worker = 0;    ///< The thread that prepared the batch.
  Instant arrival = 0;  ///< The wall-clock time at which the batch was read.

  // The members below are set only for rows read from an input.
  std::unique_ptr<Chunk> chunk;
  Moment read_at;
  uint64_t source_first_line = 0;  ///< 0 if the input could not be opened.
  uint64_t first_line = 0;         ///< Set when the batch is sequenced.
  std::exception_ptr error;        ///< A read error, thrown when the batch is sequenced.

  size_t size() const { return table.rows; }
  /// Why a bad row is bad.
  const Phrase& fault_of(size_t row) const {
    return std::ranges::lower_bound(faults, row, {}, &RowFault::row)->message;
  }
};

}  // namespace windrow
