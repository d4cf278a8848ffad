#pragma once

// What the program and the library both do to run a script. Each function throws a UsageError.

#include "front/sql/sql.h"
#include "io/connector/input_file.h"
#include "io/connector/typed_inputs.h"

namespace windrow {

/// Checks all options that can be checked without the script.
void check_sql_options(const Arguments& options);

/// The run's options with the table's own in their place, and its paths as the inputs.
Arguments arguments_of_table(const Arguments& run, const TableAddress& address);

/// Looks at the first rows of a table. A file's are read again by the run, and those of any other
/// input are kept in `rows`.
TableFacts facts_of_rows(const std::shared_ptr<TypedInputs>& rows, const Arguments& table);

/// Opens files to be looked at, with no notices, since the run will give those.
std::shared_ptr<TypedInputs> open_to_look(std::vector<InputFile> files, const Arguments& table);
TableFacts facts_of_files(const std::vector<InputFile>& files, const Arguments& table);

/// Tells a script's tables apart. A name alone would not, since a file may have a table's name.
std::string key_of_table(const std::string& name, const TableAddress& address);
inline std::string key_of_table(const SqlPlan::End& table) {
  return key_of_table(table.name, *table.address);
}

/// The facts of a script's tables, by their keys.
using FactsByTable = std::map<std::string, TableFacts>;

/// The option for types applies to all tables. This removes from one table's `types` the columns
/// that it lacks and another may have.
void keep_own_types(ReadOptions& reading, const SqlPlan::End& table, const FactsByTable& facts);

}  // namespace windrow
