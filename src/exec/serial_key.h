#pragma once

#include "base/saved.h"

namespace windrow {

/// The key of a record that is known by a number. Such keys sort as their numbers do.
class SerialKey {
 public:
  explicit SerialKey(uint64_t number) : big_endian_(__builtin_bswap64(number)) {}
  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(&big_endian_), sizeof big_endian_};
  }

  static uint64_t number_in(std::string_view key) {
    Loader::require(key.size() == sizeof(uint64_t));
    return __builtin_bswap64(load<uint64_t>(key.data()));
  }

 private:
  uint64_t big_endian_;
};

}  // namespace windrow
