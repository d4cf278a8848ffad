#pragma once

#include "front/sql/table_definition.h"

namespace windrow::sql {

/// What the SET statements of a script ask for. Their keys are Flink's.
struct ScriptSettings {
  using Property = TableDefinition::Property;

  /// True if the tables that end have no watermark, and so no late rows.
  bool is_batch = false;
  std::optional<Property> checkpoint_folder;
  std::optional<Property> checkpoint_interval;  ///< Its value is spelled as on the command line.

  /// Takes one statement. Refuses a setting that cannot be met, unless it only tunes Flink.
  void set(const Property& setting);

  /// Adds the options for checkpoints that `options` lacks. Refuses checkpoints with no folder.
  void add_checkpoints_to(Arguments& options) const;
  /// For a run that cannot take checkpoints.
  void refuse_checkpoints(std::string_view message) const;
};

}  // namespace windrow::sql
