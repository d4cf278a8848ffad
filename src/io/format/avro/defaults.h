#pragma once

#include <simdjson.h>

#include "io/format/avro/schema.h"

namespace windrow::avro {

/// Turns the defaults of one schema's fields from JSON into the binary encoding.
class DefaultEncoder {
 public:
  /// Returns nothing if the JSON is no value of the type. A record's missing members take the
  /// defaults that are encoded already. Throws a RunError once the defaults have grown too large.
  std::optional<std::string> encode(const Node& type, simdjson::dom::element json);

 private:
  bool append(const Node& type, simdjson::dom::element json);
  bool append_text(const Node& type, std::string_view text);
  bool append_members(const Node& type, simdjson::dom::object members);
  template <class Float>
  bool append_float(simdjson::dom::element json);
  void charge(size_t work);

  std::string out_;
  size_t work_ = 0;
};

}  // namespace windrow::avro
