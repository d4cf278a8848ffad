#pragma once

#include "io/format/avro/schema.h"

namespace windrow::avro {

/// Applies Avro's schema resolution to the records within `writer`. Each learns the new names of
/// its fields from `reader`, and gains the reader's further fields that have defaults. `nodes` owns
/// both schemas. Returns false if they have no record in common.
bool resolve(const Node& writer, const Node& reader, std::deque<Node>& nodes);

}  // namespace windrow::avro
