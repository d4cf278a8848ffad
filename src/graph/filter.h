#pragma once

#include "format/read_options.h"
#include "graph/vertex.h"

namespace windrow {

/// What a native filter makes of a message, as users write it.
struct FilterRules {
  Job job;  ///< For its lets, conditions, zone and limits.
  std::vector<std::string> select;
  std::optional<std::string> value;
  std::optional<std::string> time;
  std::vector<std::string> keys;
  std::vector<std::string> tags;
  std::optional<std::string> unnest;
  ReadOptions reading;
};

/// Counts the messages that it filters out or rejects in `account`.
std::unique_ptr<Mapper> make_filter(FilterRules rules, Account& account);

}  // namespace windrow
