#include "exec/deduper.h"

#include "exec/saved_key.h"

namespace windrow {

Deduper::Deduper(MemoryBudget* budget)
    : ids_(std::make_unique<KeyTable>()), memory_(budget), evicted_(memory_) {}

void Deduper::begin(const KeyColumn& ids, size_t first_row, size_t rows) {
  const HeapMeter meter(bytes_);
  first_row_ = first_row;
  row_ids_.resize(rows);
  ids_->look_up(ids.keys.data() + first_row, ids.hashes.data() + first_row, row_ids_);
  expiries_.resize(ids_->id_limit(), kBeforeTime);
  if (!evicted_.empty()) fault_in();
}

void Deduper::fault_in() {
  std::vector<uint32_t> unknown;
  for (const KeyId id : row_ids_) {
    if (!ids_->is_held(id)) unknown.push_back(ids_->hash_of(id));
  }
  evicted_.take(unknown, [this](const KeyRecord& record) {
    keep(id_of(record.key), Loader(just_saved(record.value)).next<Instant>());
    return true;
  });
}

void Deduper::remember(size_t row, Instant expiry) {
  const KeyId id = row_ids_[row - first_row_];
  if ((*ids_)[id] == Key{}) return;
  const HeapMeter meter(bytes_);
  keep(id, expiry);
}

void Deduper::keep(KeyId id, Instant expiry) {
  ids_->hold(id);
  expiries_[id] = expiry;
  if (expiry != kAfterTime) queue_.push({expiry, id});
}

void Deduper::end(Instant watermark) {
  const HeapMeter meter(bytes_);
  for (const KeyId id : row_ids_) {
    ids_->hold(id);  // This lets the sweep find an id that was looked up, but not remembered.
    ids_->release(id);
  }
  row_ids_.clear();
  CountedVector<Expiring> expired;
  queue_.take_until(watermark, expired);
  for (const auto& [time, id] : expired) {
    if (expiries_[id] == time) expiries_[id] = kBeforeTime;
    ids_->release(id);
  }
  ids_->sweep();

  if (watermark == kAfterTime) return;
  // Expired ids on disk do no harm, so they are dropped only when many are likely to have expired.
  const bool evicts = must_evict();
  if (!evicted_.empty() && (evicts || watermark >= last_evicted_expiry_))
    evicted_.take_due({watermark, kBeforeTime}, [](const KeyRecord&) { return true; });
  if (evicts) evict();
}

bool Deduper::must_evict() {
  memory_.resize(bytes_);
  return memory_.must_spill() && bytes_ > evicted_.memory() + memory_.share() / 2;
}

void Deduper::evict() {
  for (KeyId id = 0; id < ids_->id_limit(); ++id) {
    if (ids_->is_held(id))
      put_on_disk({ids_->hash_of(id), (*ids_)[id].unpadded(), saved(expiries_[id])}, expiries_[id]);
  }
  ids_ = std::make_unique<KeyTable>();
  expiries_ = CountedVector<Instant>();
  queue_ = {};
  evicted_.seal();
}

void Deduper::put_on_disk(const KeyRecord& record, Instant expiry) {
  evicted_.put(record, {expiry});
  last_evicted_expiry_ = std::max(last_evicted_expiry_, expiry);
}

void Deduper::save(Saver& saver, RecordStore* store) {
  if (!evicted_.empty()) {
    const HeapMeter meter(bytes_);
    evict();
    return saver(evicted_.save(store));
  }
  saver(save_keys(*ids_, store,
                  [this] { return [this](KeyId id, Saver& record) { record(expiries_[id]); }; }));
}

KeyId Deduper::id_of(std::string_view saved) {
  const KeyId id = id_of_saved_key(*ids_, saved);
  expiries_.resize(ids_->id_limit(), kBeforeTime);
  return id;
}

void Deduper::load(Loader& loader, RecordStore* store) {
  std::optional<HeapMeter> meter(bytes_);
  if (loader.format() >= 2) {
    const auto load_id = [this](KeyId id, Loader& record) {
      expiries_.resize(ids_->id_limit(), kBeforeTime);
      keep(id, record.next<Instant>());
    };
    bool overflows = false;
    const auto divert = [&](const KeyRecord& record, uint32_t format) {
      meter.emplace(bytes_);
      overflows = overflows || must_evict();
      if (overflows) put_on_disk(record, Loader({record.value, format}).next<Instant>());
      return overflows;
    };
    load_keys(std::array{loader.next<SavedBytes>()}, HashRange(), store, *ids_, load_id, divert);
    if (overflows) evict();
    return;
  }
  // Format 1 has the ids that expire, with their expiry times, and then all ids.
  for (size_t left = loader.next_count(); left > 0; --left) {
    const auto expiry = loader.next<Instant>();
    keep(id_of(loader.next<std::string_view>()), expiry);
  }
  for (size_t left = loader.next_count(); left > 0; --left) {
    const KeyId id = id_of(loader.next<std::string_view>());
    if (!ids_->is_held(id)) keep(id, kAfterTime);
  }
}

}  // namespace windrow
