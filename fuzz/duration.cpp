#include "time/duration.h"

#include "base/error.h"
#include "target.h"

using namespace windrow;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Duration duration;
  try {
    duration = parse_duration(text_of(data, size), "--fixed");
    if (duration.months == 0) exact_length(duration, "--fixed");
  } catch (const UsageError&) {
    return 0;
  }
  require(parse_duration(to_string(duration), "--fixed") == duration, "a duration reads back");
  return 0;
}
