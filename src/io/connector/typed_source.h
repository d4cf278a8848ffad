#pragma once

#include <atomic>

#include "io/connector/field_watch.h"
#include "io/connector/later_fields.h"
#include "io/connector/open_columns.h"
#include "io/connector/readers.h"
#include "io/connector/time_order.h"
#include "io/format/converter.h"

namespace windrow {

/// How the cells that readers give become the columns that a job asked for.
struct Selection {
  struct Wanted {
    size_t path;  ///< An index in `paths`. Several uses of one field share it.
    Converter converter;
    bool is_last_use = false;  ///< True if no later column has the same path.
  };

  std::vector<FieldPath> paths;
  std::vector<Wanted> columns;
  std::shared_ptr<FieldWatch> watch;
  /// Null unless whole rows are passed on, and later ones may have other fields.
  std::shared_ptr<LaterFields> later_fields;
  std::shared_ptr<OpenColumns> open_columns;  ///< Null unless some column began open.
  std::optional<size_t> time;  ///< The index of the event time in `paths`, if it is a single field.
  /// The indexes in `paths` of an event time's parts. Their joined text is an extra, last column.
  std::vector<size_t> time_parts;
  Zone zone;  ///< A stored date among those parts begins at midnight in this zone.
  /// Set if the first column is the event time.
  std::optional<TimeOrder::Columns> time_order;
  /// The latest time of any stream. A stream that starts later infers its year from it.
  std::shared_ptr<SharedTime> stream_time = std::make_shared<SharedTime>();
  bool doubts_points = false;  ///< True if the converters already allow for Reader::doubts_points.
  bool expects_text = false;   ///< True if the converters expect every field to be stated as text.

  /// Adds the column of joined times to a reader's table, if the time has parts.
  void join_time(Table& table) const;
};

/// What is known of the times before an input's first row.
struct EarlierTimes {
  std::optional<AdjacentTime> adjacent;  ///< Set if a checkpoint had it.
  Instant for_year = kBeforeTime;        ///< Otherwise, missing years are inferred from this.
};

/// Makes a source that takes input `index` from `readers` as soon as that would not block.
/// `readers` must outlive the source.
std::unique_ptr<Source> make_typed_source(Readers& readers, size_t index,
                                          std::shared_ptr<const Selection> selection,
                                          EarlierTimes earlier);

/// Returns the first event time of a file, inferring its year from `previous`. Returns `previous`
/// if the first rows have no time.
Instant first_time_of(Readers& readers, size_t index, std::shared_ptr<const Selection> selection,
                      Instant previous);

}  // namespace windrow
