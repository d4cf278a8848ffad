#pragma once

#include "runtime/lane.h"
#include "runtime/run.h"
#include "window/windowing.h"

namespace windrow {

/// Where a row stood. Its line and its text are worked out only if they are shown.
struct RowSite {
  const Lane& lane;
  std::function<uint64_t()> line;
  std::function<std::string()> record;

  /// `row` is in the portion's batch.
  static RowSite in(const Portion& portion, size_t row);

  /// `events.csv, line 12`.
  std::string place() const { return place_of(lane, line()); }
};

/// Why a bad row of the batch is bad.
const std::string& fault_of(const Batch& batch, size_t row);

/// Tells of the rows that missed their windows: in the files for them, or by stopping the run.
class RowReports {
 public:
  RowReports(const Job& job, const Outputs& outputs, Notify notify);

  // Each throws a RunError if the job stops at such a row.
  void bad_row(const RowSite& site, const std::string& cause);
  void late_row(const RowSite& site, Instant time, Admission admission, Instant watermark);

  /// Writes what has been told so far.
  void flush();

 private:
  /// A table of rows on its way to a sink.
  struct Log {
    Sink* sink;
    Table rows;
    bool has_notified = false;

    void add(const RowSite& site, std::initializer_list<Value> details);
    void flush();
  };

  const Job& job_;
  Notify notify_;
  Log late_;
  Log rejects_;
};

}  // namespace windrow
