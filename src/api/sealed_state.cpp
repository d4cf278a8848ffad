#include "api/sealed_state.h"

#include <xxhash.h>

#include "base/bytes.h"
#include "base/error.h"

namespace windrow::detail {
namespace {

constexpr std::string_view kEngineMagic = "windrow engine\n";

}  // namespace

std::string sealed(std::string_view content, uint32_t format) {
  std::string bytes(kEngineMagic);
  const auto append = [&](auto word) {
    bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  };
  append(format);
  bytes += content;
  append(XXH3_64bits(bytes.data(), bytes.size()));
  return bytes;
}

SavedBytes unsealed(std::string_view bytes) {
  constexpr size_t kHeadSize = kEngineMagic.size() + sizeof kCheckpointFormat;
  if (!bytes.starts_with(kEngineMagic)) {
    throw RunError(
        "these bytes are not an engine's saved state; give what save returned, unchanged");
  }
  const size_t end = bytes.size() - sizeof(uint64_t);
  if (end < kHeadSize || XXH3_64bits(bytes.data(), end) != load<uint64_t>(&bytes[end])) {
    throw RunError(
        "the saved state is damaged or cut short; go on from an earlier one, or start afresh");
  }
  const auto format = load<uint32_t>(&bytes[kEngineMagic.size()]);
  if (format > kCheckpointFormat) {
    throw RunError(
        "the saved state is in format {}, and this windrow reads up to {}; use the version that "
        "saved it, or a later one",
        format, kCheckpointFormat);
  }
  return {bytes.substr(kHeadSize, end - kHeadSize), format};
}

}  // namespace windrow::detail
