#pragma once

#include <mutex>

#include "compute/window/windowing.h"
#include "exec/notice_throttle.h"
#include "exec/packet.h"
#include "exec/run.h"

namespace windrow {

/// Throws a RunError, since only the reader of the results may end a run quietly.
[[noreturn]] void fail_to_keep_rows(const OutputClosed& closed);

/// Reports late rows, bad rows and bad results: in notices and logs, or by stopping the run. The
/// logs list them in stream order, whichever operator found them. Thread-safe.
class ReportLog {
 public:
  /// Where in the stream a report arose, and from which operator, which breaks ties within a step.
  struct Occasion {
    StreamPosition position;
    size_t reporter = 0;

    auto operator<=>(const Occasion&) const = default;
  };
  struct Lateness {
    Instant time;
    Instant watermark;
    bool is_partly;
    const Zone& zone;
  };
  using Site = std::function<RowSite()>;

  /// With `is_live`, skipped rows also cause notices as they occur.
  ReportLog(const JobRules& rules, const Logs& logs, const Notify& notify, bool is_live);

  /// Call this before the first `write_until`.
  void begin();
  bool keeps_rows() const { return logs_.late != nullptr || logs_.rejects != nullptr; }

  // Each throws a RunError if the job stops at such a row.
  void add_bad(Occasion occasion, const RowSite& site, const Phrase& cause, bool is_skipped);
  void add_late(Occasion occasion, const Site& site, const Lateness& lateness);

  /// Looks up a row's site under a lock, since only one thread may do that at a time.
  RowSite site_of(const Batch& batch, size_t row);

  bool has_rows_before(StreamPosition end) const;
  /// Writes what happened before `end`. One thread may do so at a time.
  void write_until(StreamPosition end = {UINT64_MAX});
  /// Called periodically, to send the notices that are due.
  void tick();
  void commit();

  /// Counts the rows of this Scan node that are lost from now on, beginning with `earlier`.
  void count_for_scan(const std::string& id, const Stats& earlier) { lost_[id] = earlier; }
  Stats lost_by_scan(const std::string& id) const;

  const JobRules& rules() const { return rules_; }

 private:
  struct Entry {
    Occasion occasion;
    RowSite site;
    std::string cause;                                              ///< For a late row, its fate.
    std::optional<std::pair<Instant, Instant>> time_and_watermark;  ///< Only a late row has these.
  };

  void keep(Entry entry);

  const JobRules rules_;
  const Logs logs_;
  const bool is_live_;

  std::mutex site_mutex_;
  mutable std::mutex mutex_;  ///< Guards all below.
  std::vector<Entry> waiting_;
  StreamPosition first_waiting_;
  std::map<std::string, Stats, std::less<>> lost_;  ///< Its keys are fixed before the run.
  NoticeThrottle bad_rows_;
  NoticeThrottle bad_results_;
  NoticeThrottle late_rows_;
};

/// Counts what becomes of one operator's rows, and reports those that are lost. One thread may use
/// it at a time.
class RowCounters {
 public:
  RowCounters(ReportLog& log, size_t reporter) : log_(log), occasion_{{}, reporter} {}

  // These set the stream position of the next reports.
  void set_round(uint64_t round) { occasion_.position = {round, 0}; }
  void set_step(Step step) { occasion_.position.step = step; }
  StreamPosition position() const { return occasion_.position; }

  // Each `count_` method throws a RunError if the job stops at such a row.
  //
  // Counts a row that is not an event.
  void count_other(const Batch& batch, size_t row);
  void count_bad(const Batch& batch, size_t row, const Phrase& cause);
  /// With `is_skipped`, the job goes on whatever its rules say.
  void count_bad(const RowSite& site, const Phrase& cause, bool is_skipped = false);
  /// Counts an event according to its Admission.
  void count_admitted(Admission admission, const ReportLog::Site& site, Instant time,
                      Instant watermark, const Zone& zone);
  RowSite site_of(const Batch& batch, size_t row) { return log_.site_of(batch, row); }

  Stats stats;

 private:
  ReportLog& log_;
  ReportLog::Occasion occasion_;
};

}  // namespace windrow
