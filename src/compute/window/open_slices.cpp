#include "compute/window/open_slices.h"

#include <algorithm>

#include "compute/window/by_key.h"
#include "compute/window/expiry.h"

namespace windrow {

const OpenSlices::Recent& OpenSlices::find_slice(Instant time, Instant watermark) {
  const Slice slice = grid_.slice_at(time);
  OpenSlice*& open = by_start_[slice.during.start];
  if (open == nullptr) {
    open =
        &open_slice({slice.during.start, first_unexpired(grid_, slice, 0, watermark), slice.last});
  }
  const bool is_later = recent_[1].slice == nullptr || time >= recent_[1].during.start;
  if (is_later) recent_[0] = recent_[1];
  return recent_[is_later ? 1 : 0] = {{slice.during, open->serial}, open};
}

OpenSlices::OpenSlice& OpenSlices::open_slice(const Place& place) {
  OpenSlice& slice = pool_.take();
  slice.serial = ++last_serial_;
  slice.place = place;
  queue_.push({place.first_window, place.start, &slice});
  next_end_ = std::min(next_end_, grid_.window(place.first_window).end);
  return slice;
}

State OpenSlices::find_member(OpenSlice& slice, KeyId key) {
  const RecentState& newest = newest_[key][slice.serial % 2];
  if (slice.serial < newest.serial) {  // Only then can the key be a member already.
    constexpr size_t kFew = 8;
    if (slice.members.size() <= kFew) {
      const auto found = std::ranges::find(slice.members, key, &Member::key);
      if (found != slice.members.end()) return found->state;
    } else {
      for (size_t i = slice.index.size(); i < slice.members.size(); ++i) {
        slice.index.emplace(slice.members[i].key, slice.members[i].state);
      }
      if (const auto found = slice.index.find(key); found != slice.index.end())
        return found->second;
    }
  }
  return add_member(slice, key);
}

inline State OpenSlices::add_member(OpenSlice& slice, KeyId key) {
  RecentState& newest = newest_[key][slice.serial % 2];
  State state = states_.create();
  slice.members.push_back({key, state});
  keys_.hold(key);
  if (slice.serial > newest.serial) newest = {slice.serial, state};
  return state;
}

// Most keys are only in the two slices that `newest_` has for them. The slices' members are gone
// through only if a key is in others too.
OpenSlices::MemberFinder OpenSlices::member_finder(
    std::function<size_t(KeyId)> count_slices) const {
  std::vector<const OpenSlice*> slices;
  for (const auto& [start, slice] : by_start_) slices.push_back(slice);
  std::ranges::sort(slices, {}, &OpenSlice::serial);
  return [this, slices = std::move(slices), count = std::move(count_slices),
          others = std::optional<ByKey<PlacedMember>>(),
          newest = std::vector<PlacedMember>()](KeyId key) mutable {
    const auto find_in_newest = [&](KeyId id) {
      newest.clear();
      for (const auto& [serial, state] : newest_[id]) {
        const auto slice = std::ranges::lower_bound(slices, serial, {}, &OpenSlice::serial);
        if (slice != slices.end() && (*slice)->serial == serial)
          newest.push_back({{id, state}, &(*slice)->place});
      }
      return newest.size() == count(id);
    };
    const bool is_in_newest = find_in_newest(key);
    if (!is_in_newest && !others) {
      std::vector<PlacedMember> all;
      for (const OpenSlice* slice : slices) {
        for (const Member& member : slice->members) {
          if (keys_.is_unsaved(member.key) && !find_in_newest(member.key))
            all.push_back({member, &slice->place});
        }
      }
      others.emplace(std::move(all));
    }
    const std::span members = is_in_newest ? std::span(newest) : (*others)[key];
    std::ranges::sort(members, {}, [](const PlacedMember& one) { return one.place->start; });
    return std::span<const PlacedMember>(members);
  };
}

State OpenSlices::restore(KeyId key, const Place& place) {
  Loader::require(place.first_window <= place.last_window);
  OpenSlice*& open = by_start_[place.start];
  if (open == nullptr) open = &open_slice(place);
  Loader::require(open->place.first_window == place.first_window &&
                  open->place.last_window == place.last_window);
  return add_member(*open, key);
}

void OpenSlices::pop() {
  OpenSlice& slice = *queue_.top().slice;
  by_start_.erase(queue_.top().start);
  queue_.pop();
  next_end_ = empty() ? kAfterTime : grid_.window(next_window()).end;
  for (Recent& recent : recent_) {
    if (recent.slice == &slice) recent = {};
  }
  slice.members.clear();
  slice.index.clear();
  pool_.give_back(slice);
}

}  // namespace windrow
