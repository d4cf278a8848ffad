#pragma once

#include <chrono>

#include "time/instant.h"

namespace windrow {

inline Instant wall_clock() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace windrow
