#include "exec/spill/spilling_processor.h"

#include "base/invariant.h"

namespace windrow {
namespace {

/// State of this size is loaded and saved so quickly that it may be done for every batch.
constexpr size_t kSmallState = size_t{1} << 20;
/// The small keys of one batch, and as many that fall due, may take this much in all shards
/// together, however small the budget is.
constexpr size_t kKeysOfABatch = size_t{24} << 20;
/// About how many times larger a key is in memory than on disk.
constexpr size_t kExpansion = 4;

}  // namespace

void SpillingProcessor::Metered::import_key(const KeyRecord& record, uint32_t format) {
  const HeapMeter meter(bytes);
  windows->import_key(record, format);
}

void SpillingProcessor::Metered::finish_import() {
  const HeapMeter meter(bytes);
  windows->finish_import();
}

void SpillingProcessor::Metered::push(const Steps& steps) {
  const HeapMeter meter(bytes);
  windows->push(steps);
}

bool SpillingProcessor::Metered::take(Results& out, size_t enough) {
  const HeapMeter meter(bytes);
  return windows->take(out, enough);
}

void SpillingProcessor::Metered::export_to(KeyStore& store) const {
  windows->export_keys(std::bind_front(&KeyStore::put, &store));
  store.flush();
}

SpillingProcessor::SpillingProcessor(Setup setup)
    : setup_(std::move(setup)),
      memory_(&setup_.budget),
      resident_(make_operator()),
      evicted_(memory_) {}

void SpillingProcessor::push(const Steps& steps) {
  is_resident_batch_ = false;
  if (has_spilled()) {
    if (prefers_deferring_ && defer(steps)) return;
    if (deferred_) return sweep(&steps);
    prefers_deferring_ = false;
    if (!fault_in(steps)) {
      evict();
      prefers_deferring_ = true;
      if (!defer(steps)) sweep(&steps);
      return;
    }
  }
  is_resident_batch_ = true;
  resident_.push(steps);
}

bool SpillingProcessor::take(Results& out, size_t enough) {
  if (!is_resident_batch_) {
    if (const auto head = std::exchange(reopened_, std::nullopt))
      out.reopened = {0, head->window, head->key.copied_to(out.arena)};
    if (swept_ && !swept_->take(out, enough)) return false;
    swept_.reset();
    return true;
  }
  const bool is_done = resident_.take(out, enough);
  if (!out.heads.empty()) bytes_at_last_result_ = resident_.bytes;
  if (!is_done) return false;
  if (!working_set_) working_set_ = resident_.bytes;
  if (must_evict()) {
    // Deferring ends in a sweep, which pays only if results are rare.
    prefers_deferring_ = bytes_at_last_result_ < resident_.bytes / 2;
    evict();
  }
  return true;
}

Due SpillingProcessor::reach_of(const Steps& steps) const {
  // Other windows than those with panes leave a pause to a copy of the processor.
  const Instant pause = setup_.windowing.has_panes() ? steps.pause_time : kBeforeTime;
  return {std::max(steps.watermarks[steps.rows], pause),
          steps.clocks != nullptr ? steps.clocks[steps.rows - 1] : kBeforeTime};
}

size_t SpillingProcessor::most_resident() const {
  const size_t least = kKeysOfABatch * (setup_.own.end - setup_.own.begin) / HashRange::kHashes;
  return std::max(least, memory_.room() + memory_.room() / 2);
}

bool SpillingProcessor::must_evict() {
  const size_t keys = resident_.windows->key_count();
  const size_t per_key = keys > 0 ? resident_.bytes / keys : 0;
  // A key is copied a few times on its way to the disk, which matters if there are few of them.
  const size_t needed = resident_.bytes + 3 * per_key;
  memory_.resize(needed + evicted_.memory());
  if (!memory_.must_spill() || needed <= memory_.share() / 2) return false;
  return resident_.bytes < kSmallState ||
         (per_key < most_resident() / 3 &&
          resident_.bytes > std::min(2 * working_set_.value_or(0), most_resident()));
}

void SpillingProcessor::evict() {
  resident_.export_to(evicted_);
  resident_ = make_operator();
  evicted_.seal();
  bytes_at_last_result_ = 0;
  working_set_.reset();
  memory_.resize(evicted_.memory());
}

void SpillingProcessor::settle() { deferred_ ? sweep(nullptr) : evict(); }

bool SpillingProcessor::fault_in(const Steps& steps) {
  bool fits = true;
  const KeyStore::Taker taker = [&](const KeyRecord& record) {
    memory_.resize(std::max(memory_.size(), resident_.bytes));
    fits &= resident_.bytes + record.value.size() <= most_resident();
    if (fits) resident_.import_key(record);
    return fits;
  };
  if (const Due reach = reach_of(steps); evicted_.earliest().is_reached_by(reach)) {
    // A sweep reads and writes all keys, so it is for those that do not fit, or for a large part.
    const uint64_t usual = memory_.share() / 3 / kExpansion;
    const uint64_t most = std::min(most_resident() / kExpansion, evicted_.bytes() / 4);
    if (evicted_.bytes_due(reach) > std::max(usual, most)) return false;
    evicted_.take_due(evicted_.horizon(reach, usual), taker);
  }
  evicted_.take(resident_.windows->unknown_hashes(steps), taker);
  resident_.finish_import();
  return fits;
}

bool SpillingProcessor::defer(const Steps& steps) {
  Due due = evicted_.earliest();
  due.lower_to({setup_.windowing.first_due(steps)});
  if (deferred_) due.lower_to({deferred_->due});
  if (due.is_reached_by(reach_of(steps))) return false;
  if (steps.events.empty()) return true;
  if (!deferred_) {
    deferred_.emplace(Deferred{{memory_, setup_.own, setup_.arguments}, steps.watermarks[0]});
    memory_.resize(evicted_.memory() + memory_.share() / 2);
  }
  deferred_->due = due.watermark;
  deferred_->log.append(steps);

  // The log grows with the rows. If keys are small, their state does not, and takes less room.
  constexpr uint64_t kSmallKey = 4096;
  if (deferred_->log.bytes() / 4 > std::max<uint64_t>(evicted_.bytes(), 8 * memory_.share()) &&
      evicted_.bytes() <= evicted_.size() * kSmallKey) {
    sweep(nullptr);
  }
  return true;
}

void SpillingProcessor::sweep(const Steps* batch) {
  WINDROW_ASSERT(resident_.windows->key_count() == 0, "a sweep finds all keys on the disk");
  memory_.resize(evicted_.memory() + memory_.share());
  if (deferred_) deferred_->log.flush();
  if (batch != nullptr) swept_.emplace(memory_, setup_.aggregates.size(), !!setup_.shortlist);
  KeyStore survivors(memory_);
  EventList events(setup_.arguments);
  uint64_t all_bytes = 0;

  // A range that does not fit is halved, and one with room to spare is followed by a wider one.
  uint64_t width = RowLog::partition_width(setup_.own);
  for (uint64_t begin = setup_.own.begin / width * width; begin < setup_.own.end;) {
    const HashRange range{begin, begin + width};
    Metered part = make_operator();
    if (!restore(part, range, batch)) {
      if (swept_) swept_->discard_run();
      width /= 2;
      continue;
    }
    const size_t bytes = part.bytes;
    if (batch != nullptr) {
      Steps steps = *batch;
      events.clear();
      events.add(steps, range);
      events.describe(steps);
      if (!events.empty() || part.windows->key_count() > 0) run(part, steps);
      swept_->end_run();
    }
    if (batch == nullptr || batch->watermarks[batch->rows] != kAfterTime) part.export_to(survivors);
    all_bytes += bytes;
    begin = range.end;
    if (bytes <= memory_.share() / 8 && begin % (2 * width) == 0) width *= 2;
  }
  survivors.seal();
  evicted_ = std::move(survivors);
  prefers_deferring_ =
      deferred_ && all_bytes > memory_.share() && deferred_->log.bytes() >= evicted_.bytes() / 16;
  deferred_.reset();
  memory_.resize(evicted_.memory() + (swept_ ? memory_.share() / 2 : 0));
}

/// Loads a range's keys and adds their deferred events. Returns false if they take too much memory.
bool SpillingProcessor::restore(Metered& part, HashRange range, const Steps* batch) {
  const auto fits = [&] {
    return part.bytes <= memory_.share() / 2 || part.windows->key_count() <= 1 ||
           range.end - range.begin == 1;
  };
  if (!evicted_.read(range,
                     [&](const KeyRecord& record) { return part.import_key(record), fits(); }))
    return false;
  part.finish_import();
  if (!deferred_) return true;

  // A window that this batch will fire may as well fire once it has all its events. So even a
  // single key needs only a few windows in memory. Panes would tell when they fired.
  const Instant fires_until = batch == nullptr || setup_.windowing.has_panes()
                                  ? kBeforeTime
                                  : std::min(batch->least_time(), batch->watermarks[batch->rows]);
  Buffer<Instant> watermarks;
  const Coverage no_coverage;
  return deferred_->log.replay(range, [&](Steps steps, Instant earliest) {
    watermarks.assign(steps.rows + 1,
                      std::max(deferred_->watermark, std::min(earliest, fires_until)));
    steps.watermarks = watermarks.data();
    steps.coverage = batch != nullptr ? batch->coverage : &no_coverage;
    if (batch != nullptr) steps.unfilled = batch->unfilled;
    run(part, steps);
    return fits();
  });
}

void SpillingProcessor::run(Metered& part, const Steps& steps) {
  constexpr size_t kResultsAtOnce = 4096;
  part.push(steps);
  for (bool is_done = false; !is_done;) {
    Results results;
    is_done = part.take(results, kResultsAtOnce);
    WINDROW_ASSERT(swept_ || results.heads.empty(), "nothing falls due among deferred events");
    if (const auto& head = results.reopened; head && !reopened_) {
      reopened_key_ = {};
      reopened_ = {0, head->window, head->key.copied_to(reopened_key_)};
    }
    if (setup_.shortlist && !results.heads.empty()) {
      for (const uint32_t at : setup_.shortlist(results, steps.coverage)) swept_->add(results, at);
    } else {
      for (size_t at = 0; at < results.heads.size(); ++at) swept_->add(results, at);
    }
  }
}

Instant SpillingProcessor::next_due() const {
  return std::min({resident_.windows->next_due(), evicted_.earliest().watermark,
                   deferred_ ? deferred_->due : kAfterTime});
}

std::string SpillingProcessor::save(RecordStore* store) {
  if (has_spilled()) settle();
  if (has_spilled()) return evicted_.save(store);
  const HeapMeter meter(resident_.bytes);
  return resident_.windows->save(store);
}

void SpillingProcessor::copy_to(WindowProcessor& empty) {
  if (!has_spilled()) return WindowProcessor::copy_to(empty);
  settle();
  dynamic_cast<SpillingProcessor&>(empty).evicted_.copy_from(evicted_);
}

void SpillingProcessor::load(std::span<const SavedBytes> parts, HashRange own, RecordStore* store) {
  // Keys beyond the budget pass through a second operator, which tells when they are due.
  std::optional<Metered> overflow;
  const auto write_overflow = [&] {
    overflow->finish_import();
    overflow->export_to(evicted_);
    overflow = make_operator();
  };
  std::optional<HeapMeter> meter(resident_.bytes);
  resident_.windows->load_diverting(parts, own, store,
                                    [&](const KeyRecord& record, uint32_t format) {
                                      if (!overflow) {
                                        meter.emplace(resident_.bytes);
                                        if (!must_evict()) return false;
                                        meter.reset();
                                        overflow = make_operator();
                                      }
                                      overflow->import_key(record, format);
                                      if (overflow->bytes > memory_.share() / 4) write_overflow();
                                      return true;
                                    });
  meter.reset();
  if (!overflow) return;
  write_overflow();
  evict();
}

}  // namespace windrow
