#include "kafka/position.h"

#include <charconv>

#include "base/error.h"
#include "base/split.h"
#include "base/text.h"

namespace windrow {
namespace {

bool read_whole_number(std::string_view text, auto& number) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end && number >= 0;
}

}  // namespace

KafkaPosition::OffsetMap parse_kafka_offsets(std::string_view text, std::string_view place) {
  KafkaPosition::OffsetMap offsets;
  for (std::string_view item : split(text, ',')) {
    item = trim(item);
    const size_t colon = item.find(':');
    const size_t equals = item.find('=', colon);
    int32_t partition = 0;
    int64_t offset = 0;
    if (equals == item.npos ||
        !read_whole_number(item.substr(colon + 1, equals - colon - 1), partition) ||
        !read_whole_number(item.substr(equals + 1), offset)) {
      throw UsageError(
          "{}: {} is not TOPIC:PARTITION=OFFSET; write it like orders:0=120,orders:1=98", place,
          quote(item));
    }
    if (!offsets.try_emplace({std::string(item.substr(0, colon)), partition}, offset).second) {
      throw UsageError("{}: {} comes twice; give it one offset", place,
                       quote(item.substr(0, equals)));
    }
  }
  return offsets;
}

}  // namespace windrow
