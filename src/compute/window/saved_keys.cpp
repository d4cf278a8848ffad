#include "compute/window/saved_keys.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

namespace windrow {

std::vector<uint32_t> KeyChanges::take_changed() {
  // States lie in memory roughly in the order of their ids.
  boost::sort::pdqsort_branchless(changed_.begin(), changed_.end());
  for (const uint32_t id : changed_) sizes_[id] = 0;
  return std::exchange(changed_, {});
}

std::string save_keys(KeyTable& keys, RecordStore* store,
                      const std::function<KeySaver()>& make_saver, const KeyPrefetcher& prefetch) {
  std::unique_ptr<KeyChanges>& changes = keys.changes();
  // A save with no store, such as a copy for a pause, is no checkpoint and must not disturb them.
  std::unique_ptr<KeyChanges> set_aside = store == nullptr ? std::exchange(changes, {}) : nullptr;
  const bool saves_all = !changes || !changes->is_intact();
  if (saves_all) changes = std::make_unique<KeyChanges>(RecordWriter(store));

  const KeySaver save_key = make_saver();
  Saver value;
  const auto put = [&](KeyId id) {
    if (!keys.is_held(id)) return;
    value.clear();
    save_key(id, value);
    changes->put(id, {keys.hash_of(id), keys[id].unpadded(), value.view()});
  };
  for (KeyId id = 0; saves_all && id < keys.id_limit(); ++id) put(id);
  const std::vector<KeyId> changed = changes->take_changed();
  for (size_t i = 0; i < changed.size(); ++i) {
    constexpr size_t kAhead = 4;
    if (i + 2 * kAhead < changed.size()) {
      keys.prefetch(changed[i + 2 * kAhead]);
      if (prefetch) prefetch(changed[i + 2 * kAhead], changed[i + kAhead]);
    }
    put(changed[i]);
  }

  std::string part = changes->save();
  if (!changes->is_stored()) changes = std::move(set_aside);
  return part;
}

KeyId load_record(const KeyRecord& record, uint32_t format, KeyTable& keys,
                  const KeyLoader& load_key) {
  // The key is checked against its hash, since nothing validates its bytes later.
  const Key key = Key::of_bytes(record.key);
  Loader::require(key.is_view() == (record.key.size() > sizeof key) && key.hash() == record.hash);
  const size_t known = keys.size();
  KeyId id = KeyTable::kNoId;
  keys.look_up(&key, &record.hash, {&id, 1});
  Loader::require(keys.size() > known);
  Loader loader({record.value, format});
  load_key(id, loader);
  Loader::require(loader.is_at_end() && keys.is_held(id));
  return id;
}

void load_keys(std::span<const SavedBytes> parts, HashRange own, RecordStore* store, KeyTable& keys,
               const KeyLoader& load_key, const RecordDiverter& divert) {
  std::vector<SavedBytes> overlapping;
  bool has_others_keys = false;
  for (const SavedBytes part : parts) {
    const HashRange range = range_of_records(part, store);
    if (!range.overlaps(own)) continue;
    overlapping.push_back(part);
    has_others_keys |= range.begin < own.begin || range.end > own.end;
  }
  // A stored table is added to only if it has exactly these keys, as on the same number of threads.
  std::unique_ptr<KeyChanges> changes;
  if (overlapping.size() == 1 && !has_others_keys) {
    RecordWriter writer(store, overlapping[0]);
    if (writer.is_stored()) changes = std::make_unique<KeyChanges>(std::move(writer));
  }
  for (const SavedBytes part : overlapping) {
    read_records(part, store, [&](const KeyRecord& record) {
      if (!own.contains(record.hash) || (divert && divert(record, part.format()))) return;
      const KeyId id = load_record(record, part.format(), keys, load_key);
      if (changes) changes->note_saved(id, record);
    });
  }
  keys.changes() = std::move(changes);
}

}  // namespace windrow
