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

  static void fields(auto& self, auto& archive) {
    archive(self.all_fields, self.doubts_points, self.time_fields, self.columns, self.styles);
  }
};

}  // namespace windrow
