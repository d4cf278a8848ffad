#pragma once

#include "base/saved.h"
#include "format/converter.h"

namespace windrow {

/// What is learned from the inputs' first rows. Each part is unset until it is asked for.
struct InputLayout {
  std::optional<std::vector<FieldPath>> all_fields;
  bool doubts_points = false;  ///< As the input that gave the fields does.
  std::optional<std::vector<FieldPath>> time_fields;
  std::optional<std::vector<FieldPath>> columns;
  std::optional<std::vector<ColumnStyle>> styles;  ///< By request.
  std::vector<size_t> deferred;  ///< The requests whose styles are left to later rows.

  static void fields(const InputLayout& self, Saver& saver) {
    saver(self.all_fields, self.doubts_points, self.time_fields, self.columns, self.styles,
          self.deferred);
  }
  static void fields(InputLayout& self, Loader& loader) {
    loader(self.all_fields, self.doubts_points, self.time_fields, self.columns, self.styles);
    if (loader.format() >= 2) loader(self.deferred);
  }
};

}  // namespace windrow
