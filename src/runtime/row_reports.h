#pragma once

#include "runtime/lane.h"
#include "runtime/run.h"
#include "window/windowing.h"

namespace windrow {

/// Tells of the rows that missed their windows: in the files for them, or by stopping the run.
class RowReports {
 public:
  RowReports(const Job& job, const Outputs& outputs, Notify notify);

  // `row` is in the portion's batch. Each throws a RunError if the job stops at such a row.
  void bad_row(const Portion& portion, size_t row);
  void late_row(const Portion& portion, size_t row, Admission admission, Instant watermark);

  /// Writes what has been told so far.
  void flush();

 private:
  /// A table of rows on its way to a sink.
  struct Log {
    Sink* sink;
    Table rows;
    bool has_notified = false;

    void add(const Portion& portion, size_t row, std::initializer_list<Value> details);
    void flush();
  };

  const Job& job_;
  Notify notify_;
  Log late_;
  Log rejects_;
};

/// `events.csv, line 12`.
std::string place_of(const Portion& portion, size_t row);

}  // namespace windrow
