#include "runtime/row_reports.h"

#include <algorithm>
#include <utility>

#include "time/time_writer.h"

namespace windrow {

RowSite RowSite::in(const Portion& portion, size_t row) {
  const Batch& batch = *portion.batch;
  return {*portion.lane,
          [&batch, row] { return batch.first_line + batch.chunk->lines_before(row); },
          [&batch, row] { return batch.chunk->record(row); }};
}

const std::string& fault_of(const Batch& batch, size_t row) {
  return std::ranges::lower_bound(batch.faults, row, {}, &RowFault::row)->message;
}

RowReports::RowReports(const Job& job, const Outputs& outputs, Notify notify)
    : job_(job), notify_(std::move(notify)), late_{outputs.late}, rejects_{outputs.rejects} {
  if (late_.sink != nullptr)
    late_.sink->begin({"input", "line", "fate", "time", "watermark", "row"});
  if (rejects_.sink != nullptr) rejects_.sink->begin({"input", "line", "error", "row"});
}

void RowReports::bad_row(const RowSite& site, const std::string& cause) {
  if (!job_.skips_bad_rows) {
    throw RunError("{}: {} (--on-error skip passes over bad rows)", site.place(), cause);
  }
  if (site.lane.flow != Flow::kFile && !std::exchange(rejects_.has_notified, true)) {
    notify_(fmt::format("{}: {}\nThis row is skipped; later bad rows are only counted.",
                        site.place(), cause));
  }
  rejects_.add(site, {Value::of_text(cause)});
}

void RowReports::late_row(const RowSite& site, Instant time, Admission admission,
                          Instant watermark) {
  const bool is_partly = admission == Admission::kPartlyLate;
  const auto message = [&] {
    const Zone& zone = job_.windows.shape.zone;
    return fmt::format(
        "{}: the row at {} is {}, since the watermark is at {}; raise --delay or "
        "--allowed-lateness",
        site.place(), format_time(time, zone), is_partly ? "late for some of its windows" : "late",
        format_time(watermark, zone));
  };
  if (job_.fails_on_late_rows) throw RunError("{}, or leave out --on-late fail", message());
  if (site.lane.flow != Flow::kFile && !std::exchange(late_.has_notified, true)) {
    notify_(message() + "\nFurther late rows are only counted.");
  }
  late_.add(site, {Value::of_text(is_partly ? "partly_late" : "late"), Value::of_time(time),
                   Value::of_time(watermark)});
}

void RowReports::flush() {
  late_.flush();
  rejects_.flush();
}

void RowReports::Log::add(const RowSite& site, std::initializer_list<Value> details) {
  if (sink == nullptr) return;
  rows.columns.resize(details.size() + 3);
  auto column = rows.columns.begin();
  const auto put = [&](const Value& value) { column++->push_back(value.copied_to(rows.arena)); };
  put(Value::of_text(site.lane.name));
  put(Value::of_int(static_cast<int64_t>(site.line())));
  for (const Value& detail : details) put(detail);
  put(Value::of_text(site.record()));
  ++rows.rows;
}

void RowReports::Log::flush() {
  try {
    if (rows.rows > 0) sink->encode(std::exchange(rows, {}))();
  } catch (const OutputClosed& closed) {  // only the reader of the results may end the run quietly
    throw RunError("{}, so late or bad rows cannot be kept; write them to a file", closed.what());
  }
}

}  // namespace windrow
