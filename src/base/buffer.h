#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace windrow {

template <class T>
struct UnfilledAllocator : std::allocator<T> {
  UnfilledAllocator() = default;
  template <class U>
  UnfilledAllocator(const UnfilledAllocator<U>& /*other*/) {}

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
};

/// A vector whose `resize` leaves plain elements unset, for arrays that are about to be written.
template <class T>
using Buffer = std::vector<T, UnfilledAllocator<T>>;

}  // namespace windrow
