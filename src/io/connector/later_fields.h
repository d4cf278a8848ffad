#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "io/format/reader.h"
#include "table/name_index.h"

namespace windrow {

/// Looks after the fields that a job of whole rows has no column for, because its first rows lacked
/// them. It gathers them in the column kLaterFields if the job has that, and otherwise reports each
/// name once. It is thread-safe.
class LaterFields : public std::enable_shared_from_this<LaterFields> {
 public:
  /// `known` names the job's columns. `column` is where kLaterFields is inserted into each table.
  LaterFields(NameIndex known, std::optional<size_t> column, Notify notify)
      : known_(std::move(known)), column_(column), notify_(std::move(notify)) {}

  /// Returns a chunk that does this whenever it is decoded.
  std::unique_ptr<Chunk> watch(std::unique_ptr<Chunk> chunk);
  /// Reports the further columns of a file with a schema, whose chunks cannot give them.
  void check_schema(Reader& reader);

 private:
  class WatchedChunk;

  void tell_of(std::string_view name);

  const NameIndex known_;
  const std::optional<size_t> column_;
  const Notify notify_;
  std::mutex mutex_;
  std::set<std::string, std::less<>> told_;
};

}  // namespace windrow
