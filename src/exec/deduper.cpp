#include "exec/deduper.h"

namespace windrow {

void Deduper::begin(const KeyColumn& ids, size_t first_row, size_t rows) {
  const HeapMeter meter(bytes_);
  first_row_ = first_row;
  row_ids_.resize(rows);
  ids_.look_up(ids.keys.data() + first_row, ids.hashes.data() + first_row, row_ids_);
  expiries_.resize(ids_.id_limit(), kBeforeTime);
}

void Deduper::remember(size_t row, Instant expiry) {
  const KeyId id = row_ids_[row - first_row_];
  if (ids_[id] == Key{}) return;
  const HeapMeter meter(bytes_);
  keep(id, expiry);
}

void Deduper::keep(KeyId id, Instant expiry) {
  ids_.hold(id);
  expiries_[id] = expiry;
  if (expiry != kAfterTime) queue_.push({expiry, id});
}

void Deduper::end(Instant watermark) {
  const HeapMeter meter(bytes_);
  for (const KeyId id : row_ids_) {
    ids_.hold(id);  // This lets the sweep find an id that was looked up, but not remembered.
    ids_.release(id);
  }
  row_ids_.clear();
  CountedVector<Expiring> expired;
  queue_.take_until(watermark, expired);
  for (const auto& [time, id] : expired) {
    if (expiries_[id] == time) expiries_[id] = kBeforeTime;
    ids_.release(id);
  }
  ids_.sweep();
}

void Deduper::save(Saver& saver, RecordStore* store) {
  saver(save_keys(ids_, store,
                  [this] { return [this](KeyId id, Saver& record) { record(expiries_[id]); }; }));
}

KeyId Deduper::id_of(std::string_view saved) {
  const Key key = Key::of_bytes(saved);
  const uint32_t hash = key.hash();
  KeyId id = 0;
  ids_.look_up(&key, &hash, {&id, 1});
  expiries_.resize(ids_.id_limit(), kBeforeTime);
  return id;
}

void Deduper::load(Loader& loader, RecordStore* store) {
  const HeapMeter meter(bytes_);
  if (loader.format() >= 2) {
    const std::array parts{loader.next<SavedBytes>()};
    return load_keys(parts, HashRange(), store, ids_, [this](KeyId id, Loader& record) {
      expiries_.resize(ids_.id_limit(), kBeforeTime);
      keep(id, record.next<Instant>());
    });
  }
  // Format 1 has the ids that expire, with their expiry times, and then all ids.
  for (size_t left = loader.next_count(); left > 0; --left) {
    const auto expiry = loader.next<Instant>();
    keep(id_of(loader.next<std::string_view>()), expiry);
  }
  for (size_t left = loader.next_count(); left > 0; --left) {
    const KeyId id = id_of(loader.next<std::string_view>());
    if (!ids_.is_held(id)) keep(id, kAfterTime);
  }
}

}  // namespace windrow
