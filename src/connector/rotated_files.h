#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "storage/descriptor.h"
#include "time/instant.h"

namespace windrow {

/// One of the files that have had a log's name, one after another.
struct Generation {
  std::string path;
  Descriptor descriptor;
  ino_t inode = 0;
  uint64_t size = 0;
  Instant written = 0;

  /// Nothing if it is not there.
  static std::optional<Generation> open(const std::string& path);
  /// Brings `size` and `written` up to date.
  void refresh();
};

/// The generations of `path` that lie beside it, oldest first, and last the file itself. Their
/// names are its own with a number or a date: `app.log.1`, `app.log-20310929`,
/// `app-2031-09-29.log`.
std::vector<Generation> generations_of(const std::string& path);

/// True if `path` is named as an older generation of `log` would be.
bool is_rotation_of(const std::string& path, const std::string& log);

/// The one that follows `last`, once something has been written to it.
std::optional<Generation> generation_after(const Generation& last, const std::string& path);

/// Tells of compressed generations that were written after `last`, since they are not read.
void tell_of_packed_generations(const Generation& last, const std::string& path,
                                const Notify& notify);

}  // namespace windrow
