#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace windrow {

/// A message with the fields of a manifest in place of the flags that they stand for, such as
/// `watermark.maxDelay` for `--delay`. What is quoted or shown on lines below is left as it is.
std::string manifest_words(std::string_view message);

/// Gives what `task` gives. A UsageError is reworded, and begins with `place` unless that is empty.
template <class Task>
decltype(auto) in_manifest_words(std::string_view place, Task&& task) {
  try {
    return task();
  } catch (const UsageError& error) {
    throw UsageError("{}{}{}", place, place.empty() ? "" : ": ", manifest_words(error.what()));
  }
}

}  // namespace windrow
