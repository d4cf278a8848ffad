#include "read_all.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  windrow::require_chunks_never_show(windrow::text_of(data, size), "input.csv");
  return 0;
}
