#include "api/sql_run.h"

#include <deque>

#include "base/text.h"
#include "exec/table_source.h"
#include "front/sql/explain.h"
#include "front/sql/tables.h"
#include "io/connector/file_input.h"

namespace windrow::detail {
namespace {

void give_lines(std::string_view text, Sink& results) {
  Table table{.columns = std::vector<Column>(1)};
  text.remove_suffix(1);
  for (const std::string_view line : split(text, '\n'))
    table.columns[0].push_back(Value::of_text(line));
  table.rows = table.columns[0].size();
  results.begin(Schema::of({"plan"}, Type::text()));
  results.write_now(table);
}

}  // namespace

RunStats run_script(const ScriptRun& run) {
  const Arguments& options = run.job.arguments;
  check_sql_options(options);
  // Looking at a table must not warn of columns that the query does not use.
  bool is_planned = false;
  const Notify notify = [&](const Notice& notice) {
    if (is_planned) run.options.notify(notice);
  };
  FactsByTable facts;
  std::multimap<std::string, std::shared_ptr<TypedInputs>> opened;
  SqlScript script{*run.job.script, {}, options};
  for (const auto& [name, batches] : run.tables) script.own_tables.push_back(name);
  script.facts_of = [&](const std::string& name, const TableAddress& address) {
    const std::string key = key_of_table(name, address);
    const Arguments table = arguments_of_table(options, address);
    if (table.has(opt::kFollow))
      throw UsageError("the library reads only tables that end; run this with the windrow program");
    ReadOptions reading = read_options_from(table, notify);
    reading.is_stopping = run.is_stopping;
    InputList inputs;
    if (address.paths.empty()) {
      BatchStream& batches = run.tables.at(name);
      inputs = {make_memory_input(
          Flow::kPipe, batches.type(), [&] { return batches.next(); }, "the table " + quote(name))};
    } else {
      const std::vector<InputFile> files = find_input_files(address.paths);
      if (std::ranges::all_of(files, &InputFile::is_regular))
        facts[key] = facts_of_files(files, table);
      inputs = make_file_inputs(files);
    }
    const auto own = std::make_shared<TypedInputs>(std::move(inputs), std::move(reading));
    opened.emplace(key, own);
    if (!facts.contains(key)) facts[key] = facts_of_rows(own, table);
    return facts[key];
  };
  const SqlPlan planned = plan_of(script);
  planned.settings.refuse_checkpoints(
      "the library takes no checkpoints; leave this out, or use the windrow program");
  is_planned = true;

  Connectors connectors{.logs = run.logs};
  std::map<NodeIndex, std::shared_ptr<TypedInputs>> rows;
  std::deque<TableSource> sources;
  for (const SqlPlan::End& source : planned.sources) {
    TypedInputs& own = *(rows[source.node] = opened.extract(key_of_table(source)).mapped());
    keep_own_types(own.options(), source, facts);
    connectors.scans[planned.plan.nodes[source.node].id].source = &sources.emplace_back(own);
  }
  RunStats stats;
  if (planned.is_explained) {
    give_lines(explain_plan(planned, [&](const auto& end) { return rows.at(end.node); }),
               run.results);
    return stats;
  }
  for (const SqlPlan::End& sink : planned.sinks) {
    if (sink.address) {
      throw UsageError(
          "the library returns the results of a SELECT, and cannot insert into {}; leave out the "
          "INSERT, or run the script with the windrow program",
          quote(sink.name));
    }
    connectors.sinks[planned.plan.nodes[sink.node].id] = &run.results;
  }
  run_plan(planned.plan, connectors, run.options, stats);
  return stats;
}

}  // namespace windrow::detail
