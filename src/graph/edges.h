#pragma once

#include "graph/traffic.h"

namespace windrow {

/// Which messages take an edge.
struct TagCondition {
  enum class Operator { kOr, kAnd, kNot };

  Operator how = Operator::kOr;
  std::vector<std::string> tags;  ///< With none, all do.

  bool passes(const Message& message) const;
};

struct Edge {
  size_t from;
  size_t to;
  TagCondition condition;

  Traffic traffic;                  ///< In this round.
  Instant watermark = kBeforeTime;  ///< As far as `to` has taken it.
};

/// Gives each edge the marks, and the messages that pass it. Returns how many passed none.
size_t scatter(Traffic traffic, std::span<Edge* const> edges);

/// Takes the edges' traffic as one, whose watermark is the least of theirs.
Traffic gather(std::span<Edge* const> edges);

}  // namespace windrow
