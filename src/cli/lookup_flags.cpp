#include "cli/lookup_flags.h"

#include "base/text.h"
#include "cli/settings.h"
#include "io/connector/file_input.h"

namespace windrow {
namespace {

RunInputs lookup_files_from(const Arguments& arguments) {
  RunInputs inputs;
  inputs.files = find_input_files(arguments.all(opt::kLookup));
  inputs.all = make_file_inputs(inputs.files);
  return inputs;
}

/// The options that describe the layout of the input do not apply to the lookup file.
ReadOptions lookup_reading_from(Arguments arguments) {
  static constexpr Option kShared[] = {opt::kTz,      opt::kInputTz,       opt::kEncoding,
                                       opt::kDecimal, opt::kMaxRecordSize, opt::kMaxNesting};
  std::erase_if(arguments.options,
                [](const auto& entry) { return std::ranges::count(kShared, entry.first) == 0; });
  return read_options_from(arguments);
}

}  // namespace

std::optional<Lookup> lookup_from(const Arguments& arguments) {
  if (!arguments.has(opt::kLookup) && !arguments.has(opt::kOn)) return std::nullopt;
  if (!arguments.has(opt::kOn))
    throw UsageError("{} needs {} COL: the column by which a row is found there", opt::kLookup,
                     opt::kOn);
  if (!arguments.has(opt::kLookup))
    throw UsageError("{} needs {} FILE: the table in which rows are looked up", opt::kOn,
                     opt::kLookup);
  if (arguments.text(opt::kLookup) == "-" &&
      std::ranges::count(input_words_from(arguments), "-") > 0)
    throw UsageError("{}: standard input has the rows already; name a file", opt::kLookup);
  Lookup lookup;
  for (const std::string& list : arguments.all(opt::kOn)) {
    for (const std::string_view item : split(list, ',')) {
      const std::vector<std::string_view> names = split(item, '=');
      if (names.empty() || names.size() > 2 || trim(names.front()).empty() ||
          trim(names.back()).empty()) {
        throw UsageError(
            "{}: {} is no list of columns; write COL, or COL=COL if the file names it differently",
            opt::kOn, quote(list));
      }
      lookup.keys.push_back({std::string(trim(names.front())), std::string(trim(names.back()))});
    }
  }
  return lookup;
}

LookupTable::LookupTable(const Lookup& lookup, const Arguments& arguments, const RunInputs& named,
                         TypedInputs& rows)
    : inputs_(lookup_files_from(arguments)), rows_(inputs_.all, lookup_reading_from(arguments)) {
  const std::vector<std::string> columns = to_strings(rows_.fields());
  for (const Lookup::Key& key : lookup.keys) {
    if (columns.empty() || find_name(columns, key.of_table)) continue;
    throw UsageError("{}: {} has no column {}; {}", opt::kOn, rows_.name(0), quote(key.of_table),
                     suggest(key.of_table, columns, "columns"));
  }
  // Only files show their columns before the run.
  std::vector<std::string> of_rows;
  if (named.are_all_files() && rows.options().types.size() > 0) of_rows = to_strings(rows.fields());
  for (const Lookup::Key& key : lookup.keys) of_rows.push_back(key.of_row);
  const Schema declared = std::exchange(rows.options().types, {});
  for (size_t at = 0; at < declared.size(); ++at) {
    const std::string& name = declared.names[at];
    const bool is_own = find_name(columns, name).has_value();
    if (is_own) rows_.options().types.add(name, declared.types[at]);
    if (!is_own || find_name(of_rows, name)) rows.options().types.add(name, declared.types[at]);
  }
}

}  // namespace windrow
