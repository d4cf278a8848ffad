#include "base/invariant.h"

#include <cstdio>
#include <cstdlib>

namespace windrow {

void fail_assertion(const char* invariant, const char* file, int line) {
  std::fprintf(stderr, "windrow: %s:%d: an invariant is broken: %s\n", file, line, invariant);
  std::abort();
}

}  // namespace windrow
