#pragma once

#include "connector/field_watch.h"
#include "connector/open_columns.h"
#include "connector/readers.h"
#include "format/converter.h"

namespace windrow {

/// How the cells that readers give become the columns that a job asked for.
struct Selection {
  struct Wanted {
    size_t path;  ///< Among `paths`. Several uses of one field share it.
    Converter converter;
    bool is_last_use = false;  ///< True if no later column has the same path.
  };

  std::vector<FieldPath> paths;
  std::vector<Wanted> columns;
  std::shared_ptr<FieldWatch> watch;
  std::shared_ptr<OpenColumns> open_columns;  ///< Null unless some column began open.
  std::optional<size_t> time;  ///< The place among `paths` of the event time, if that is a field.
  bool doubts_points = false;  ///< The converters were made with that doubt in mind.
  bool expects_text = false;   ///< True if the converters expect every field to be stated as text.
};

/// Takes input `index` from `readers`, which must outlive the source, once that means no wait.
std::unique_ptr<Source> make_typed_source(Readers& readers, size_t index,
                                          std::shared_ptr<const Selection> selection);

}  // namespace windrow
