#pragma once

#include "base/saved.h"
#include "io/format/column_style.h"
#include "table/field.h"
#include "table/source.h"
#include "table/type.h"
#include "time/repeated_times.h"

namespace windrow {

/// One column that a job reads. A changed job finds the styles of its columns by these.
struct ReadColumn {
  FieldPath path;
  RequiredType required;
  std::optional<Type> declared;

  static void fields(auto& self, auto& archive) {
    archive(self.path, self.required, self.declared);
  }
};

/// What is inferred from the inputs' first rows. Each part is unset until it is first needed.
struct InputLayout {
  std::optional<std::vector<FieldPath>> all_fields;
  bool doubts_points = false;  ///< Copied from the reader that gave the fields.
  bool has_only_text = false;  ///< True if that reader's format has no types, as CSV has none.
  std::optional<std::vector<FieldPath>> time_fields;
  ClockFields clock_fields;
  std::optional<std::vector<FieldPath>> columns;
  std::vector<ReadColumn> requests;                ///< Format 1 has none.
  std::optional<std::vector<ColumnStyle>> styles;  ///< One for each request.
  std::vector<Type> types;                         ///< One for each request. Format 1 has none.
  /// The requests whose styles are still open, each with its saved TypeInferrer.
  std::vector<std::pair<size_t, std::string>> inferrers;
  bool began_in_format_1 = false;  ///< True if the job's first checkpoint was of format 1.
  AdjacentTime stream_time;  ///< The latest time of any stream, if the order of times matters.

  static void fields(const InputLayout& self, Saver& saver) {
    saver(self.all_fields, self.doubts_points, self.time_fields, self.columns, self.styles,
          self.types, self.inferrers, self.began_in_format_1, self.clock_fields, self.stream_time,
          self.has_only_text, self.requests);
  }
  static void fields(InputLayout& self, Loader& loader) {
    loader(self.all_fields, self.doubts_points, self.time_fields, self.columns, self.styles);
    if (loader.format() >= 2)
      loader(self.types, self.inferrers, self.began_in_format_1, self.clock_fields,
             self.stream_time, self.has_only_text, self.requests);
  }
};

}  // namespace windrow
