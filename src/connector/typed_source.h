#pragma once

#include "connector/deferred_styles.h"
#include "connector/field_watch.h"
#include "connector/readers.h"
#include "format/converter.h"

namespace windrow {

/// How the cells that readers give become the columns that a job asked for.
struct Selection {
  struct Wanted {
    size_t path;  ///< Among `paths`. Several uses of one field share it.
    Converter converter;
    bool is_deferred = false;  ///< True until `deferred_styles` has settled its style.
  };

  std::vector<FieldPath> paths;
  std::vector<Wanted> columns;
  std::shared_ptr<FieldWatch> watch;
  std::shared_ptr<DeferredStyles> deferred_styles;  ///< Null unless some column began deferred.
  bool doubts_points = false;  ///< The converters were made with that doubt in mind.
};

/// Takes input `index` from `readers`, which must outlive the source, once that means no wait.
std::unique_ptr<Source> make_typed_source(Readers& readers, size_t index,
                                          std::shared_ptr<const Selection> selection);

}  // namespace windrow
