#pragma once

#include <map>
#include <mutex>

#include "format/converter.h"
#include "time/spelling_guess.h"

namespace windrow {

/// The styles of a job's columns, some of which the first rows of endless input could not settle.
/// Such a column refuses its ambiguous values, until a row comes that can be read in only one way.
/// All inputs share it, from any thread.
class DeferredStyles {
 public:
  /// A column's style from one row of a chunk on.
  struct Settled {
    Converter converter;
    size_t first_row;
  };

  /// `requests` and `styles` are by column. `deferred` lists the columns that are not settled.
  DeferredStyles(std::vector<FieldRequest> requests, std::vector<ColumnStyle> styles,
                 const std::vector<size_t>& deferred, bool doubts_points, ReadOptions options);

  /// Gives the styles, and the columns that are still deferred, as they are at one moment.
  void describe(std::vector<ColumnStyle>& styles, std::vector<size_t>& deferred) const;
  /// The options that would settle those columns, and have not been given.
  std::vector<std::string> unsettled_options() const;

  /// Looks at the next raw cells of a column that was deferred. Gives nothing if it still is.
  std::optional<Settled> settle(size_t column, std::span<const Value> cells);

 private:
  /// What a deferred column has held so far in this run.
  struct Seen {
    SpellingGuess times;
    size_t numbers = 0;
  };

  // Each sets the column's style if the cells tell it, and gives the first row that it applies to.
  std::optional<size_t> settle_times(size_t column, std::span<const Value> cells, Seen& seen);
  std::optional<size_t> settle_numbers(size_t column, std::span<const Value> cells, Seen& seen);

  std::string place_of(size_t column) const;

  const std::vector<FieldRequest> requests_;
  const bool doubts_points_;
  const ReadOptions options_;

  mutable std::mutex mutex_;
  std::vector<ColumnStyle> styles_;
  std::map<size_t, Seen> deferred_;
};

}  // namespace windrow
