#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "base/error.h"
#include "table/source.h"

namespace windrow {

/// Reports a requested field that no row has, which in JSON would otherwise read as null for ever.
/// It is thread-safe.
class FieldWatch {
 public:
  /// `known` lists the names to suggest in place of a missing field.
  FieldWatch(std::vector<std::string> wanted, std::vector<std::string> known, Notify notify,
             bool only_warns);

  /// `chunk` must have been decoded with the wanted fields as its columns. Warns about each field
  /// that none of the first kSampleRows rows has.
  void observe(const Chunk& chunk, size_t rows);

  /// Throws a UsageError, or warns, if there were rows and some wanted field was in none of them.
  void finish();

 private:
  std::string advice_for(size_t column) const;

  const std::vector<std::string> wanted_;
  const std::vector<std::string> known_;
  const Notify notify_;
  const bool only_warns_;

  std::mutex mutex_;
  std::vector<size_t> unseen_;
  uint64_t rows_ = 0;
};

}  // namespace windrow
