#include "exec/scan_operator.h"

namespace windrow {

void decode_batch(Batch& batch, const TableSource& source, size_t input) {
  batch.table = source.decode(*batch.chunk, input, batch.cell_faults);
}

void add_sites(const RowRange& range, std::string_view scan) {
  if (range.batch->sites) return;
  range.batch->sites = [&batch = *range.batch, name = range.partition->name,
                        noun = range.partition->line_noun, scan](size_t row) {
    RowSite site = RowSite::numbered(name, noun, batch.first_line + batch.chunk->lines_before(row),
                                     batch.chunk->record(row));
    site.scan = scan;
    return site;
  };
}

void ScanOperator::prepare_read(Batch& batch, size_t input) {
  decode_batch(batch, source_, input);
  output().consumers()[0].taker->prepare(output().consumers()[0].input, batch);
}

bool ScanOperator::can_start_round() {
  const auto [taker, input] = output().consumers()[0];
  return taker->inputs()[input].queue.empty() && taker->has_room(input);
}

void ScanOperator::start_round(uint64_t round, RowRange range, bool is_whole) {
  try {
    throw_if_unread(range);
    if (range.is_last() && is_whole && !std::exchange(has_ended_, true))
      at_place(node().place, [&] { source_.finish(); });
  } catch (const Error&) {
    return fail({{round, 0}, std::current_exception()});
  }
  Packet packet{{.round = round, .pause_time = range.pause_time, .arrival = range.arrival},
                nullptr,
                range.begin,
                range.rows};
  if (range.rows > 0) {
    add_sites(range, node().id);
    packet.batch = range.batch;
  }
  Stats rows = stats();
  rows.results += range.rows;
  restore_stats(rows);
  // Drops this reference, or else the batch could be freed under the lock.
  range.has_batch = std::exchange(range.batch, nullptr) != nullptr;
  packet.range = &(range_ = std::move(range));
  const auto [taker, input] = output().consumers()[0];
  taker->inputs()[input].queue.push_back(std::move(packet));
}

}  // namespace windrow
