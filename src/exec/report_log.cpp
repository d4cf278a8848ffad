#include "exec/report_log.h"

#include <algorithm>

#include "base/option_ids.h"
#include "table/time_digits.h"
#include "time/time_writer.h"

namespace windrow {
namespace {

Schema late_row_schema() {
  // The log must take any time, whatever the first rows had.
  const Type time = instant_with_digits(fraction_digits(1));
  return {{"input", "line", "fate", "time", "watermark", "row"},
          {Type::text(), Type::integer(), Type::text(), time, time, Type::text()}};
}

void add_log_row(Table& table, std::initializer_list<Value> cells) {
  table.columns.resize(cells.size());
  auto column = table.columns.begin();
  for (const Value& cell : cells) column++->push_back(cell);
  ++table.rows;
}

}  // namespace

void fail_to_keep_rows(const OutputClosed& closed) {
  throw RunError("{}, so late or bad rows cannot be kept; write them to a file", closed.what());
}

ReportLog::ReportLog(const JobRules& rules, const Logs& logs, const Notify& notify, bool is_live)
    : rules_(rules),
      logs_(logs),
      is_live_(is_live),
      bad_rows_("bad row", notify),
      bad_results_("bad result", notify),
      late_rows_("late row", notify) {}

void ReportLog::begin() {
  if (logs_.late != nullptr) logs_.late->begin(late_row_schema());
  if (logs_.rejects != nullptr)
    logs_.rejects->begin(parse_schema("input=text, line=int64, error=text, row=text"));
}

RowSite ReportLog::site_of(const Batch& batch, size_t row) {
  const std::lock_guard lock(site_mutex_);
  return batch.sites(row);
}

void ReportLog::add_bad(Occasion occasion, const RowSite& site, const Phrase& cause,
                        bool is_skipped) {
  const char* noun = site.is_result ? "result" : "row";
  is_skipped |= rules_.skips_bad_rows && (rules_.skips_only_in.empty() ||
                                          std::ranges::count(rules_.skips_only_in, site.scan) > 0);
  if (!is_skipped) {
    throw RunError(At{site.place}, "{} ({} passes over bad {}s)", cause, opt::kOnError.with("skip"),
                   noun);
  }
  const std::lock_guard lock(mutex_);
  if (const auto lost = lost_.find(site.scan); lost != lost_.end()) ++lost->second.rejected;
  if (is_live_) {
    (site.is_result ? bad_results_ : bad_rows_).note([&] {
      return Phrase("{}: {}\nThis {} is skipped.", site.place, cause, noun);
    });
  }
  if (logs_.rejects == nullptr || (site.is_result && !logs_.rejects_take_results)) return;
  const Phrase why = site.is_result ? Phrase("{}: {}", site.place, cause) : cause;
  keep({occasion, site, why.worded(logs_.wording)});
}

void ReportLog::add_late(Occasion occasion, const Site& site, const Lateness& lateness) {
  const auto message = [&] {
    return Phrase("{}: the row at {} is {}, since the watermark is at {}; raise {} or {}",
                  site().place, format_time(lateness.time, lateness.zone),
                  lateness.is_partly ? "late for some of its windows" : "late",
                  format_time(lateness.watermark, lateness.zone), opt::kDelay,
                  opt::kAllowedLateness);
  };
  if (rules_.fails_on_late_rows) {
    throw RunError("{}, or leave out {}", message(), opt::kOnLate.with("fail"));
  }
  if (!is_live_ && logs_.late == nullptr && lost_.empty()) return;
  const std::lock_guard lock(mutex_);
  if (const auto lost = lost_.empty() ? lost_.end() : lost_.find(site().scan); lost != lost_.end())
    ++(lateness.is_partly ? lost->second.partly_late : lost->second.late);
  if (is_live_) late_rows_.note(message);
  if (logs_.late == nullptr) return;
  keep({occasion, site(), lateness.is_partly ? "partly_late" : "late",
        std::pair(lateness.time, lateness.watermark)});
}

Stats ReportLog::lost_by_scan(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  const auto lost = lost_.find(id);
  return lost == lost_.end() ? Stats() : lost->second;
}

void ReportLog::keep(Entry entry) {
  const StreamPosition position = entry.occasion.position;
  first_waiting_ = waiting_.empty() ? position : std::min(first_waiting_, position);
  waiting_.push_back(std::move(entry));
}

bool ReportLog::has_rows_before(StreamPosition end) const {
  if (!keeps_rows()) return false;
  const std::lock_guard lock(mutex_);
  return !waiting_.empty() && first_waiting_ < end;
}

void ReportLog::write_until(StreamPosition end) {
  std::vector<Entry> due;
  {
    const std::lock_guard lock(mutex_);
    for (Entry& entry : std::exchange(waiting_, {}))
      entry.occasion.position < end ? due.push_back(std::move(entry)) : keep(std::move(entry));
  }
  std::ranges::stable_sort(due, {}, &Entry::occasion);
  Table late;
  Table rejects;
  for (const auto& [occasion, site, cause, times] : due) {
    const Value input = site.input ? Value::of_text(*site.input) : Value::null();
    const Value line = site.line ? Value::of_int(static_cast<int64_t>(*site.line)) : Value::null();
    const Value record = Value::of_text(site.record);
    if (times) {
      add_log_row(late, {input, line, Value::of_text(cause), Value::of_time(times->first),
                         Value::of_time(times->second), record});
    } else {
      add_log_row(rejects, {input, line, Value::of_text(cause), record});
    }
  }
  try {
    if (late.rows > 0) logs_.late->write_now(late);
    if (rejects.rows > 0) logs_.rejects->write_now(rejects);
  } catch (const OutputClosed& closed) {
    fail_to_keep_rows(closed);
  }
}

void ReportLog::tick() {
  const std::lock_guard lock(mutex_);
  for (NoticeThrottle* notices : {&bad_rows_, &bad_results_, &late_rows_}) notices->tick();
}

void ReportLog::commit() {
  for (Sink* log : {logs_.late, logs_.rejects}) {
    if (log != nullptr) log->commit();
  }
}

void RowCounters::count_other(const Batch& batch, size_t row) {
  switch (batch.fates[row]) {
    case Fate::kBad: return count_bad(batch, row, batch.fault_of(row));
    case Fate::kMarker: ++stats.markers; return;
    case Fate::kRouted: return;
    default: ++stats.filtered;
  }
}

void RowCounters::count_bad(const Batch& batch, size_t row, const Phrase& cause) {
  count_bad(site_of(batch, row), cause);
}

void RowCounters::count_bad(const RowSite& site, const Phrase& cause, bool is_skipped) {
  if (site.is_retraction) return;
  ++(site.is_result ? stats.bad_results : stats.rejected);
  log_.add_bad(occasion_, site, cause, is_skipped);
}

void RowCounters::count_admitted(Admission admission, const ReportLog::Site& site, Instant time,
                                 Instant watermark, const Zone& zone) {
  const bool is_partly = admission == Admission::kPartlyLate;
  ++(admission == Admission::kLate         ? stats.late
     : admission == Admission::kUnassigned ? stats.unassigned
                                           : stats.used);
  stats.partly_late += is_partly ? 1 : 0;
  if (is_partly || admission == Admission::kLate)
    log_.add_late(occasion_, site, {time, watermark, is_partly, zone});
}

}  // namespace windrow
