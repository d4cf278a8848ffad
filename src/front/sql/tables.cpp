#include "front/sql/tables.h"

#include "base/saved.h"
#include "front/options/job_options.h"
#include "io/connector/file_input.h"
#include "plan/rules.h"

namespace windrow {

void check_sql_options(const Arguments& options) {
  const Notify quiet = [](const Notice&) {};
  read_options_from(options, quiet);
  thread_count(options);
  // A job needs a window, and the script has its own.
  job_from(Arguments(options).set(opt::kGlobal), quiet);
}

std::string key_of_table(const std::string& name, const TableAddress& address) {
  std::string place = saved(address.paths);
  for (const auto& [option, values] : address.settings) place += saved(flag_of(option), values);
  // Checkpoints hold the key, and the settings may hold a password.
  return fmt::format("{} {:016x}", name, digest_of_bytes(place));
}

Arguments arguments_of_table(const Arguments& run, const TableAddress& address) {
  Arguments table{run.command, address.paths, address.settings};
  for (const auto& [option, values] : run.options) {
    std::vector<std::string>& own = table.options[option];
    // A client's properties add up, so that a password can stay out of the script.
    if (own.empty() || option == opt::kKafkaOption)
      own.insert(own.end(), values.begin(), values.end());
  }
  // These switches come in pairs of opposites.
  for (const auto& [one, other] : {std::pair(opt::kHeader, opt::kNoHeader),
                                   std::pair(opt::kGuardFormulas, opt::kNoGuardFormulas)}) {
    if (address.settings.contains(one)) table.options.erase(other);
    if (address.settings.contains(other)) table.options.erase(one);
  }
  return table;
}

TableFacts facts_of_rows(const std::shared_ptr<TypedInputs>& rows, const Arguments& table) {
  TableFacts facts;
  // An empty input shows nothing, so it may have any columns.
  if (rows->fields().empty()) return facts;
  facts.columns = to_strings(outermost(rows->fields()));
  facts.has_open_fields = rows->has_open_fields();
  if (facts.has_open_fields && rows->flow(0) == Flow::kFile)
    facts.scan_columns = [rows] { return to_strings(rows->all_columns()); };
  // Finding the times takes a sample of every column, and matters only for a watermark.
  if (!table.has(opt::kDelay) && !table.has(opt::kWatermarkField)) return facts;
  try {
    facts.time_fields = rows->time_fields();
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch)
    // The query may need no time. If it does, the run reports this.
  }
  return facts;
}

std::shared_ptr<TypedInputs> open_to_look(std::vector<InputFile> files, const Arguments& table) {
  return std::make_shared<TypedInputs>(make_file_inputs(std::move(files)),
                                       read_options_from(table, [](const Notice&) {}));
}

TableFacts facts_of_files(const std::vector<InputFile>& files, const Arguments& table) {
  TableFacts facts = facts_of_rows(open_to_look(files, table), table);
  facts.bytes = 0;
  for (const InputFile& file : files) *facts.bytes += file.size;
  return facts;
}

void keep_own_types(ReadOptions& reading, const SqlPlan::End& table, const FactsByTable& facts) {
  reading.is_declared_table = table.address->settings.contains(opt::kTypes);
  if (reading.is_declared_table) return;
  Schema& types = reading.types;
  Schema kept;
  for (size_t index = 0; index < types.size(); ++index) {
    const std::string& name = types.names[index];
    const auto may_have_it = [&](const TableFacts& one) {
      return !one.columns || one.has_open_fields || find_name(*one.columns, name) ||
             find_name(*one.columns, name.substr(0, name.find_first_of(".[")));
    };
    if (may_have_it(facts.at(key_of_table(table))) ||
        std::ranges::none_of(facts, may_have_it, &FactsByTable::value_type::second)) {
      kept.add(name, types.types[index]);
    }
  }
  types = std::move(kept);
}

}  // namespace windrow
