#pragma once

// What the settings of one vertex imply for the plan around it.

#include "compute/expr/syntax.h"
#include "front/numaflow/pipeline_spec.h"

namespace windrow {

/// True for JSON Lines, in which each row may have fields of its own.
bool writes_objects_as_they_are(const FileSinkSpec& file);

/// True if the format of all its files is named, and gives every row the same fields.
bool reads_tables(const FileSourceSpec& file);

/// Those of `lets` that the expression `text` needs, itself or through others.
std::vector<NamedExpr> lets_needed_by(std::string text, const std::vector<NamedExpr>& lets);

// True if an expression may use `_offset`, for which the messages must be numbered.
bool mentions_offset(const Settings& settings);
bool mentions_offset(const FilterSpec& filter);

/// The setting that names the zone of the windows, if they have one.
Settings zone_in(const GroupBySpec& group_by);

}  // namespace windrow
