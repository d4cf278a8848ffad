#pragma once

#include <functional>

#include "front/sql/script_settings.h"
#include "front/sql/table_definition.h"
#include "plan/plan.h"

namespace windrow {

/// What is known of a table before any of its rows is run.
struct TableFacts {
  bool ends = true;
  /// True for a file that is endless only because it is followed. A lookup reads it to its end.
  bool is_followed = false;
  /// Its outermost columns, if they can be had without taking rows from it.
  std::optional<std::vector<std::string>> columns;
  /// True if its rows may have fields beside those, as JSON may.
  bool has_open_fields = false;
  /// If it has open fields and ends, this reads it through and gives all its outermost columns.
  std::function<std::vector<std::string>()> scan_columns;
  std::vector<FieldPath> time_fields;  ///< The fields that plainly hold times.
  std::optional<uint64_t> bytes;
};

/// A script, and what it is planned with.
struct SqlScript {
  std::string text;
  Phrase origin;  ///< The name of its file, if it has one. Errors begin with it.
  Arguments options;
  /// The tables that the caller supplies, such as data frames. Each has an address with no paths.
  std::vector<std::string> own_tables;
  /// It is asked once for each table that is read, and may throw a UsageError.
  std::function<TableFacts(const std::string& name, const TableAddress&)> facts_of;
};

/// A script's plan, and what must be connected to it.
struct SqlPlan {
  /// A Scan or a Sink node, and its table.
  struct End {
    NodeIndex node;
    std::string name;
    /// It is unset for the results of the last SELECT, which go where the options say.
    std::optional<TableAddress> address;
  };

  Plan plan;
  std::vector<End> sources;
  std::vector<End> sinks;
  sql::ScriptSettings settings;
  bool is_explained = false;  ///< True if the script asks for its plan, and not for a run.
};

/// Parses, binds and optimises a script. Throws a UsageError that gives a line and a column.
SqlPlan plan_of(const SqlScript& script);

}  // namespace windrow
