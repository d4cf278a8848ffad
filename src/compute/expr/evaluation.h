#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compute/expr/syntax.h"
#include "table/table.h"
#include "time/time_parser.h"
#include "time/time_writer.h"

namespace windrow {

/// The mutable state of a program while it runs over one table.
class Evaluation {
 public:
  /// `fallback` is the choice for repeated local times if `zone` has none.
  Evaluation(Table& table, RowFaults& faults, const Zone& zone,
             RepeatedTime fallback = RepeatedTime::kRefused);
  Evaluation(const Evaluation&) = delete;
  Evaluation& operator=(const Evaluation&) = delete;

  const Table& table() const { return table_; }
  /// The zone in which time functions work. It is the program's own, except inside a function that
  /// is given one.
  const Zone& zone() const { return *zone_; }
  const Zone& own_zone() const { return own_zone_; }
  void use_zone(const Zone& other) {
    zone_ = &other;
    last_period_ = {};
  }

  /// An uninitialized column with a cell for every row.
  Column new_column() const { return Column(table_.rows); }
  /// Copies the value into the table's arena, so that it lives as long as the table.
  Value keep(const Value& value) { return value.copied_to(table_.arena); }
  Value keep(const Decimal& number) { return Value::of_decimal(number, table_.arena); }
  Arena& arena() { return table_.arena; }

  /// The value's text, as a CSV cell shows it.
  std::string_view text_of(const Value& value);
  TimeWriter& time_writer() { return time_writer_; }
  /// Formats the value for a message.
  std::string show(const Value& value);
  /// Parses a time in any spelling that needs no explicit format.
  std::optional<Instant> read_time(std::string_view text);
  /// The instant meant by `text`, which gave `earlier` and, unless `repeat` is 0, came again that
  /// much later. If no choice was made it returns nothing, and the next `fault` has that cause.
  std::optional<Instant> choose_instant(std::string_view text, Instant earlier, Nanos repeat);
  bool has_refused_repeat() const { return refused_repeat_ != 0; }
  /// The zone's offset at `time`: local time minus UTC.
  Nanos offset_at(Instant time);

  /// Records that the expression at `place` failed in `row`. Returns null, to use as its value.
  Value fault(size_t row, const Place& place, const Phrase& cause_and_cure);
  /// The cause given to the first `fault`, for a message that shows the place in another way.
  const Phrase& first_cause() const { return first_cause_; }

 private:
  Table& table_;
  RowFaults& faults_;
  const Zone& own_zone_;
  const Zone* zone_;
  Zone::Period last_period_{};
  TimeSpelling spelling_;
  TimeParser time_parser_;
  TimeWriter time_writer_;
  std::string scratch_;
  Phrase first_cause_;
  RepeatedTime repeated_time_;
  // These describe the repeated time that was refused since the last fault, if any.
  Nanos refused_repeat_ = 0;
  std::string refused_text_;
};

}  // namespace windrow
