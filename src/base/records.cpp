#include "base/records.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <bit>

namespace windrow {
namespace {

/// This comes before the number of a stored table. No block's range begins with it.
constexpr uint64_t kStoredMark = HashRange::kHashes;

std::optional<size_t> stored_number(SavedBytes saved, const RecordStore* store) {
  Loader loader(saved);
  if (loader.next<uint64_t>() != kStoredMark) return std::nullopt;
  Loader::require(store != nullptr);
  return loader.next<size_t>();
}

}  // namespace

void BlockBuilder::add(const KeyRecord& record) {
  if (count_++ == 0) range_ = {record.hash, record.hash + uint64_t{1}};
  const size_t length_bytes = (std::bit_width(record.key.size() | 1) + 6) / 7;
  head_.clear();
  head_(record.hash - (range_.end - 1), length_bytes + record.key.size() + record.value.size(),
        record.key);
  records_.append(head_.view()).append(record.value);
  range_.end = record.hash + uint64_t{1};
}

std::string BlockBuilder::take() {
  records_.insert(0, saved(std::exchange(range_, {0, 0}), std::exchange(count_, 0)));
  return std::exchange(records_, {});
}

BlockParser::BlockParser(SavedBytes block)
    : loader_(block),
      range_(loader_.next<HashRange>()),
      left_(loader_.next_count()),
      hash_(range_.begin) {
  Loader::require(left_ > 0 ? range_.begin < range_.end : loader_.is_at_end());
}

std::optional<KeyRecord> BlockParser::next() {
  if (left_ == 0) return std::nullopt;
  hash_ += loader_.next<uint64_t>();
  const auto text = loader_.next<SavedBytes>();
  const auto key = Loader(text).next<std::string_view>();
  --left_;
  Loader::require(hash_ < HashRange::kHashes &&
                  (left_ > 0 || (loader_.is_at_end() && hash_ + 1 == range_.end)));
  return KeyRecord{static_cast<uint32_t>(hash_), key,
                   text.bytes().substr(key.data() + key.size() - text.bytes().data())};
}

RecordWriter::RecordWriter(RecordStore* store)
    : store_(store),
      limits_(store != nullptr ? store->limits() : RecordStore::Limits{SIZE_MAX, SIZE_MAX}) {}

RecordWriter::RecordWriter(RecordStore* store, SavedBytes saved) : RecordWriter(store) {
  if (const std::optional<size_t> number = stored_number(saved, store))
    table_ = store->reopen(*number);
}

void RecordWriter::add(const KeyRecord& record) {
  entries_.push_back(
      {record.hash, static_cast<uint32_t>(record.key.size()), bytes_.size(), record.value.size()});
  bytes_.append(record.key).append(record.value);
}

void RecordWriter::put(const KeyRecord& record) {
  add(record);
  if (bytes_.size() + entries_.size() * sizeof(Entry) >= limits_.run_bytes) write_run();
}

void RecordWriter::drain(const RecordVisitor& visit) {
  const auto key_of = [&](const Entry& entry) {
    return std::string_view(bytes_.data() + entry.begin, entry.key_size);
  };
  // Of one key's entries the latest comes first. An empty one has the begin of its successor.
  boost::sort::pdqsort_branchless(entries_.begin(), entries_.end(),
                                  [&](const Entry& a, const Entry& b) {
                                    if (a.hash != b.hash) return a.hash < b.hash;
                                    return std::tuple(key_of(a), b.begin, b.value_size) <
                                           std::tuple(key_of(b), a.begin, a.value_size);
                                  });
  for (size_t i = 0; i < entries_.size(); ++i) {
    constexpr size_t kAhead = 8;
    if (i + kAhead < entries_.size()) __builtin_prefetch(&bytes_[entries_[i + kAhead].begin]);
    const Entry& entry = entries_[i];
    const std::string_view key = key_of(entry);
    if (i == 0 || entries_[i - 1].hash != entry.hash || key_of(entries_[i - 1]) != key)
      visit({entry.hash, key, {key.data() + key.size(), entry.value_size}});
  }
  entries_.clear();
  bytes_.clear();
}

void RecordWriter::write_run() {
  if (!table_) table_ = store_->make_table();
  table_->add_run([&](const RecordVisitor& visit) { drain(visit); });
}

std::string RecordWriter::save(uint64_t live_bytes) {
  if (!table_ && bytes_.size() <= limits_.inline_bytes) {
    BlockBuilder block;
    drain([&](const KeyRecord& record) {
      if (!record.value.empty()) block.add(record);
    });
    return block.take();
  }
  if (!entries_.empty()) write_run();
  entries_.shrink_to_fit();
  bytes_.shrink_to_fit();
  return saved(kStoredMark, table_->save(live_bytes));
}

HashRange range_of_records(SavedBytes saved, const RecordStore* store) {
  const std::optional<size_t> number = stored_number(saved, store);
  return number ? store->range_of(*number) : BlockParser(saved).range();
}

void read_records(SavedBytes saved, const RecordStore* store, const RecordVisitor& visit) {
  if (const std::optional<size_t> number = stored_number(saved, store))
    return store->read(*number, visit);
  BlockParser block(saved);
  while (const std::optional<KeyRecord> record = block.next()) visit(*record);
}

}  // namespace windrow
