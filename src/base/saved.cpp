#include "base/saved.h"

namespace windrow {

void Saver::put_number(uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes_ += static_cast<char>(number | 0x80);
  bytes_ += static_cast<char>(number);
}

void Saver::put_bytes(std::string_view bytes) { bytes_ += bytes; }

void Loader::refuse() { throw DamagedState("its state is not as it was saved"); }

std::string_view Loader::take(size_t size) {
  require(size <= rest_.size());
  const std::string_view bytes(rest_.data(), size);
  rest_.remove_prefix(size);
  return bytes;
}

uint64_t Loader::take_number() {
  uint64_t number = 0;
  for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
    require(shift < 64);
    byte = static_cast<uint8_t>(take(1)[0]);
    number |= uint64_t{byte & 0x7F} << shift;
  }
  return number;
}

}  // namespace windrow
