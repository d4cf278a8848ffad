#include "compute/window/active_keys.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <algorithm>

namespace windrow {
namespace {

/// An entry beside eight bytes of its key, as an integer that sorts as they do.
struct AbbreviatedEntry {
  uint64_t word;
  ActiveKeys::Entry entry;
};

/// Fewer keys than this are compared directly.
constexpr size_t kLeastAbbreviated = 32;

/// Sorts keys that agree in their first `offset` bytes. Comparing two long keys follows both their
/// pointers, whereas this follows each once for eight bytes.
void sort_from(size_t offset, std::span<AbbreviatedEntry> entries) {
  constexpr size_t kAhead = 8;
  constexpr size_t kMostOffset = 256;
  if (entries.size() < kLeastAbbreviated || offset == kMostOffset) {
    std::ranges::sort(entries, std::less(), &AbbreviatedEntry::entry);
    return;
  }
  for (size_t i = 0; i < entries.size(); ++i) {
    if (i + kAhead < entries.size())
      __builtin_prefetch(entries[i + kAhead].entry.key.bytes().data());
    const std::string_view bytes = entries[i].entry.key.bytes();
    const std::string_view next = bytes.substr(std::min(offset, bytes.size()), sizeof(uint64_t));
    entries[i].word = __builtin_bswap64(load_up_to_8(next.data(), next.size()));
  }
  const auto by_word = [](const auto& a, const auto& b) { return a.word < b.word; };
  boost::sort::pdqsort_branchless(entries.begin(), entries.end(), by_word);
  for (size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
    while (end < entries.size() && entries[end].word == entries[begin].word) ++end;
    if (end - begin > 1) sort_from(offset + sizeof(uint64_t), entries.subspan(begin, end - begin));
  }
}

void sort_entries(std::span<ActiveKeys::Entry> entries) {
  const auto is_long = [](const ActiveKeys::Entry& entry) { return entry.key.is_view(); };
  if (entries.size() < kLeastAbbreviated || std::ranges::none_of(entries, is_long))
    return boost::sort::pdqsort_branchless(entries.begin(), entries.end());
  CountedVector<AbbreviatedEntry> abbreviated;
  abbreviated.reserve(entries.size());
  for (const ActiveKeys::Entry& entry : entries) abbreviated.push_back({0, entry});
  sort_from(0, abbreviated);
  std::ranges::transform(abbreviated, entries.begin(), &AbbreviatedEntry::entry);
}

}  // namespace

void ActiveKeys::sort() {
  sort_entries(std::span(entries_).subspan(sorted_));
  std::inplace_merge(entries_.begin(), entries_.begin() + static_cast<ptrdiff_t>(sorted_),
                     entries_.end());
  sorted_ = entries_.size();
}

}  // namespace windrow
