#pragma once

#include "format/json_record.h"
#include "graph/message.h"
#include "time/time_writer.h"

namespace windrow {

/// Reads and writes the values of messages as rows. For one thread.
class JsonRows {
 public:
  using Members = std::vector<std::pair<std::string_view, Value>>;

  explicit JsonRows(size_t max_nesting, const Zone& zone = {})
      : record_(max_nesting), times_(TimeStyle{{}, zone}) {}

  /// A value that is no JSON object has the one member `value`. Text goes in `arena`.
  Members members_of(std::string_view value, Arena& arena);

  /// The same as one line of JSON, which is the value itself if that can be.
  std::string line_of(std::string_view value);

  std::string object_of(const Members& members);
  /// As a CSV cell would show it.
  std::string text_of(const Value& value);

  /// A message's keys as one text, for the field `_key`: the key itself if there is just one, and
  /// otherwise a JSON array. Nothing if there is none.
  static std::optional<std::string> join(const Keys& keys);
  Keys split(std::string_view joined);

 private:
  JsonRecord record_;
  TimeWriter times_;
  std::string room_;
};

}  // namespace windrow
