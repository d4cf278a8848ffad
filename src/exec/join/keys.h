#pragma once

#include "exec/batch.h"
#include "time/zone.h"

namespace windrow {

/// Turns the key columns of both sides of a join into keys that are equal if their values are. So
/// 7 meets 7.0 and the text `7`, although each is a different key of a window.
class JoinKeys {
 public:
  explicit JoinKeys(Zone zone) : zone_(std::move(zone)) {}

  /// Adds a pair of columns that must be equal, with their types.
  void add(std::array<size_t, 2> columns, const Type& left, const Type& right);

  /// Sets the batch's keys. A row with a null among them gets `Key::impossible()`. Any thread may
  /// call it.
  void prepare(size_t side, Batch& batch) const;

 private:
  /// What text means, which depends on the types of both columns.
  enum class Text {
    kItself,
    kSpelledNumber,  ///< It is a number if that number prints as this very text.
    kNumber,         ///< It is a number if it reads as one, and is no code such as `007`.
    kTime,
  };
  struct Pair {
    std::array<size_t, 2> columns;
    Text text;
  };

  const Value* comparable(const Value* cells, Text text, Table& table) const;

  Zone zone_;
  std::vector<Pair> pairs_;
};

}  // namespace windrow
