#pragma once

// What an operator saves is a table with one record for each key (see base/records.h), and nothing
// beside them. So keys can be dealt out to other operators in any way.

#include <span>

#include "base/records.h"
#include "compute/window/key_table.h"

namespace windrow {

/// Writes what is kept for one key, which is at least a byte.
using KeySaver = std::function<void(KeyId, Saver&)>;
/// Loads what a KeySaver wrote, and holds the key. The bytes are valid only during the call.
using KeyLoader = std::function<void(KeyId, Loader&)>;

/// Is offered a saved record and its format, and returns true if it takes the record away.
using RecordDiverter = std::function<bool(const KeyRecord&, uint32_t format)>;

/// Prefetches what is kept for two keys that will be saved soon: for the later one what is indexed
/// by its id, and for the sooner one what that points to.
using KeyPrefetcher = std::function<void(KeyId later, KeyId sooner)>;

/// Saves the keys. If `store` has their table from the last call or from `load_keys`, it gets only
/// those that have changed. The saver is asked only for keys of which `keys.is_unsaved` is true
/// when `make_saver` is called.
std::string save_keys(KeyTable& keys, RecordStore* store,
                      const std::function<KeySaver()>& make_saver,
                      const KeyPrefetcher& prefetch = {});

/// Adds the key of one record to `keys`, which must not have it yet, and returns its id.
KeyId load_record(const KeyRecord& record, uint32_t format, KeyTable& keys,
                  const KeyLoader& load_key);

/// Puts the keys of `parts` that lie in `own` into `keys`, which must be empty. If `divert`
/// takes any, the keys must not be saved again.
void load_keys(std::span<const SavedBytes> parts, HashRange own, RecordStore* store, KeyTable& keys,
               const KeyLoader& load_key, const RecordDiverter& divert = {});

}  // namespace windrow
