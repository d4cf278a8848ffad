#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/job.h"

namespace windrow {

using Number = std::variant<int64_t, double>;

/// Compares as results are ordered: part by part, bytewise, null first.
using Key = std::vector<std::optional<std::string>>;

/// One record of an input. What is unset is an empty cell.
struct Row {
  enum class Flaw { kNone, kBrokenRecord, kUnreadableTime, kUnreadableValue };

  std::string label;  ///< No two events have the same.
  std::optional<Instant> time;
  Key key;
  std::optional<Number> value;
  std::optional<bool> is_wanted;  ///< What `--where` makes of it.
  std::optional<int64_t> id;      ///< For `--dedupe-by`.
  std::optional<Nanos> gap;
  std::optional<Instant> watermark;
  std::optional<Instant> clock;
  Flaw flaw = Flaw::kNone;
};

/// A job and its input, in terms that need no parser.
struct Scenario {
  struct Top {
    size_t count;
    std::string column;
  };

  std::vector<std::vector<Row>> inputs;
  bool is_json = false;
  Nanos time_unit = kSecond;  ///< In which the inputs' times are written.

  std::optional<Nanos> delay;
  std::optional<Nanos> max_jump;
  bool has_watermark_field = false;
  bool has_clock_field = false;
  bool processing_time = false;

  size_t key_parts = 0;
  bool filters = false;
  bool dedupes = false;
  bool skips_bad_rows = true;
  bool fails_on_late_rows = false;

  WindowRules windows;

  bool assigns = false;
  std::vector<std::string> aggregates;  ///< The reference's names for them.
  std::optional<int64_t> least_count;   ///< `--having` at least this many rows.
  std::optional<Top> top;
  Job::Partial partial = Job::Partial::kKeep;

  bool has_watermark() const { return delay || has_watermark_field || processing_time; }
};

/// The names of the columns that hold a key's parts.
inline std::string key_column(size_t part) { return "k" + std::to_string(part + 1); }

}  // namespace windrow
