#pragma once

#include "base/build_options.h"

/// States an invariant: something that holds whatever the input is, so that only a fault in this
/// code can break it. Test and sanitizer builds abort if it is broken. Other builds compile the
/// condition but never evaluate it, so it must have no side effects.
#define WINDROW_ASSERT(condition, invariant)                         \
  do {                                                               \
    if (WINDROW_ASSERTIONS && !(condition))                          \
      ::windrow::fail_assertion(invariant, __FILE_NAME__, __LINE__); \
  } while (false)

namespace windrow {

[[noreturn]] void fail_assertion(const char* invariant, const char* file, int line);

}  // namespace windrow
