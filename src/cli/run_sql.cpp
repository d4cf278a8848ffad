#include "cli/run_sql.h"

#include <deque>
#include <filesystem>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/http_flags.h"
#include "cli/print_text.h"
#include "cli/remote_outputs.h"
#include "cli/service.h"
#include "cli/settings.h"
#include "cli/sql_tables.h"
#include "exec/table_source.h"
#include "front/job_file/job_text.h"
#include "front/job_file/straight_pipeline.h"
#include "front/sql/explain.h"
#include "front/sql/syntax.h"
#include "io/connector/object_store.h"
#include "io/format/encoding.h"
#include "io/http/address.h"
#include "io/s3/s3_client.h"
#include "table/discarding_sink.h"

namespace windrow {
namespace {

/// These apply to the results of the last SELECT, and to no table.
constexpr Option kOptionsOfSelect[] = {opt::kOutput, opt::kPlot,         opt::kPartitionBy,
                                       opt::kAppend, opt::kOutputSchema, opt::kSchemaSubject};

SqlScript script_from(const Arguments& typed) {
  const bool is_typed = typed.command->command == kSql;
  if (typed.inputs.size() != 1) {
    throw UsageError("{}", is_typed ? "give one query in quotes, which names its inputs, as in "
                                      "windrow sql \"SELECT count(*) FROM 'events.csv'\""
                                    : "name one script; its FROM clauses name the inputs");
  }
  const std::string& operand = typed.inputs[0];
  SqlScript script{operand, {}, {&command_info(kSql), {}, typed.options}};
  if (is_typed && operand.ends_with(".sql") && operand.find(' ') == std::string::npos)
    throw UsageError("sql takes the query itself; for a file, use windrow run {}",
                     printable(operand));
  if (is_typed) return script;
  script.origin = printable(operand);
  script.text = read_manifest_file(operand);
  if (script.text.starts_with(kByteOrderMark)) script.text.erase(0, kByteOrderMark.size());
  return script;
}

/// Removes the options for kinds of input and output that `end` does not have.
Arguments without_foreign_options(Arguments end) {
  const auto any_input = [&](const auto& is) { return std::ranges::any_of(end.inputs, is); };
  const bool reads_kafka = any_input(is_kafka_address);
  bool uses_kafka = reads_kafka;
  for (const Option option : {opt::kOutput, opt::kLate, opt::kRejects})
    uses_kafka |= is_kafka_address(end.text(option).value_or(""));
  const bool has_tls = any_input(
      [](const auto& word) { return is_http_url(word) && parse_listen_url(word).has_tls; });
  std::erase_if(end.options, [&](const auto& entry) {
    const Option option = entry.first;
    if (is_webhook_option(option)) return false;
    if (option == opt::kHttpCert || option == opt::kHttpKey) return !has_tls;
    if (option.name().starts_with("http-")) return !any_input(is_http_url);
    if (std::ranges::count(kKafkaClientFlags, option) > 0) return !uses_kafka;
    if (option == opt::kSchema || option == opt::kSchemaMessage || option == opt::kKeySchema)
      return !reads_kafka;
    return option.name().starts_with("kafka-") && !reads_kafka;
  });
  return end;
}

/// The options with which a table, or the result of the last SELECT, is written.
Arguments arguments_of_sink(const Arguments& options, const SqlPlan::End& sink) {
  if (!sink.address) return options;
  Arguments table = arguments_of_table(options, *sink.address);
  table.options[opt::kOutput] = std::exchange(table.inputs, {});
  for (const Option option : kOptionsOfSelect) {
    if (option != opt::kOutput && !sink.address->settings.contains(option))
      table.options.erase(option);
  }
  return table;
}

void prepare_table(OutputOpener::Target& target, const TableAddress& address, bool may_resume) {
  target.writing.bare_delimiter = address.csv_delimiter;
  std::error_code error;
  const bool is_object = is_s3_address(target.path);
  const auto has_rows = [&] {
    if (!is_object) return std::filesystem::file_size(target.path, error) > 0 && !error;
    const auto found = ObjectStore::current->version(target.path);
    return found && found->size > 0;
  };
  // An INSERT adds rows, but one file is written anew.
  if (address.is_declared_file && !may_resume && has_rows()) {
    throw UsageError(
        "{} has rows in {}, which this would replace; remove the file, or make 'path' a folder",
        target.option, quote(target.path));
  }
  if (!address.makes_folder || is_object) return;
  const std::filesystem::path folder = std::filesystem::path(target.path).parent_path();
  if (!create_directories(folder, error) && error) {
    throw UsageError("cannot make the folder {} for {}: {}; give another 'path'",
                     quote(folder.string()), target.option, error.message());
  }
}

bool is_discarded(const SqlPlan::End& sink) { return sink.address && sink.address->discards; }

/// Refuses options that no table has a use for, and tables that cannot go together. Returns the
/// topics that the script reads.
std::vector<std::string> check_ends(const SqlPlan& planned, const SqlTables& tables,
                                    const Arguments& options) {
  Arguments whole = options;
  std::vector<std::string> topics;
  bool follows = false;
  for (const SqlPlan::End& source : planned.sources) {
    follows |= tables.arguments_of(planned, source).has(opt::kFollow);
    for (const std::string& path : source.address->paths) {
      if (std::ranges::count(topics, path) > 0) continue;
      whole.inputs.push_back(path);
      if (is_kafka_address(path)) topics.push_back(path);
    }
  }
  if (options.has(opt::kFollow) && !follows) {
    throw UsageError(
        "--follow is for text files that lines are added to, and the script reads none but to look "
        "rows up in; leave it out");
  }
  input_words_from(whole);
  check_http_flags(whole);
  std::vector<std::string> outputs;
  for (const SqlPlan::End& sink : planned.sinks) {
    if (!is_discarded(sink)) outputs.push_back(output_path(arguments_of_sink(options, sink)));
  }
  check_webhook_options(options, outputs);
  bool has_result = false;
  for (const SqlPlan::End& sink : planned.sinks) {
    has_result |= !sink.address;
    if (sink.address && !is_discarded(sink) && is_kafka_address(sink.address->paths.at(0)))
      whole.inputs.push_back(sink.address->paths[0]);
  }
  for (const Option option : kOptionsOfSelect) {
    if (has_result || !options.has(option)) continue;
    throw UsageError("{} is for the results of a SELECT, and the script only inserts; leave it out",
                     option);
  }
  if (options.has(opt::kPlot) && planned.plan.all<WindowNode>().empty())
    throw UsageError("--plot draws windows, and the script has none; leave it out");
  const KafkaFlags checked(whole, [] { return false; });
  return topics;
}

/// What one table is opened with: its own options, and the run's control and checkpoints.
struct TableContext {
  /// A position in Kafka may name any of the script's `topics`.
  TableContext(const RunContext& run, Arguments table, const std::vector<std::string>& topics)
      : arguments(without_foreign_options(std::move(table))),
        kafka({arguments.command,
               std::ranges::any_of(arguments.inputs, is_kafka_address) ? topics : arguments.inputs,
               arguments.options},
              run.kafka),
        context{arguments, run.control, run.checkpoints, kafka} {}

  Arguments arguments;
  KafkaFlags kafka;
  RunContext context;
};

/// Runs from the start or the last checkpoint.
bool attempt_script(const SqlScript& script, const RunContext& run) {
  const Arguments& options = script.options;
  SqlTables tables(options, false);
  const auto earlier =
      run.checkpoints != nullptr ? Checkpointer::read_newest(*run.checkpoints) : std::nullopt;
  SqlPlan planned = tables.plan(script, earlier ? earlier->notes : JobNotes());
  JobDescription job;
  tables.add_facts_to(job.notes);
  const std::vector<std::string> topics = check_ends(planned, tables, options);
  Plan& plan = planned.plan;

  // The inputs come first, since much depends on whether they end.
  std::deque<TableContext> contexts;
  std::vector<RunInputs> named;
  RunInputs inputs;
  for (const SqlPlan::End& source : planned.sources) {
    const TableContext& own =
        contexts.emplace_back(run, tables.arguments_of(planned, source), topics);
    inputs.add(named.emplace_back(own.context, inputs.http_inputs));
  }
  fit_error_rules(plan, options, inputs);
  Connectors connectors;
  std::vector<std::shared_ptr<TypedInputs>> rows;
  std::vector<const TypedInputs*> all_rows;
  std::deque<TableSource> sources;
  for (size_t index = 0; index < named.size(); ++index) {
    const SqlPlan::End& source = planned.sources[index];
    rows.push_back(tables.open(plan, source, named[index], contexts[index].context));
    all_rows.push_back(rows.back().get());
    const std::string& id = plan.nodes[source.node].id;
    connectors.scans[id] = {&sources.emplace_back(*rows.back()), " of table " + quote(id)};
    job.settings[id] = format_traits(contexts[index].arguments);
    // A window has its zone among its own traits, but a join or a sort has none.
    if (const Zone zone = zone_from(options); zone.name() != Zone().name())
      job.settings[id].push_back(Trait::of(opt::kTz, zone.name()));
  }

  const auto name_of_sink = [](const SqlPlan::End& sink) {
    return sink.address ? "the table " + quote(sink.name) : flag_of(opt::kOutput);
  };
  std::vector<OutputName> names;
  for (const SqlPlan::End& sink : planned.sinks) {
    if (is_discarded(sink)) continue;
    const std::string path = output_path(arguments_of_sink(options, sink));
    if (path == "-") connectors.sinks_of_one_stream.push_back(plan.nodes[sink.node].id);
    if (path != "-" || connectors.sinks_of_one_stream.size() == 1)
      names.push_back({name_of_sink(sink), path});
  }
  OutputOpener outputs(run, inputs, names, plan.gives_results_early());
  const std::vector<const WindowNode*> windows = plan.all<WindowNode>();
  std::vector<std::unique_ptr<Sink>> sinks;
  for (const SqlPlan::End& sink : planned.sinks) {
    if (is_discarded(sink)) {
      sinks.push_back(std::make_unique<DiscardingSink>());
    } else {
      TableContext& own = contexts.emplace_back(run, arguments_of_sink(options, sink), topics);
      OutputOpener::Target target = OutputOpener::Target::from(own.arguments, name_of_sink(sink));
      target.kafka = &own.kafka;
      Traits& settings = job.settings[plan.nodes[sink.node].id] = format_traits(own.arguments);
      if (sink.address && sink.address->csv_delimiter)
        settings.push_back(Trait::of(opt::kDelimiter, {*sink.address->csv_delimiter}));
      if (sink.address) prepare_table(target, *sink.address, run.checkpoints != nullptr);
      sinks.push_back(outputs.with_plot(outputs.open(std::move(target)), own.arguments,
                                        windows.empty() ? nullptr : windows.back()));
    }
    connectors.sinks[plan.nodes[sink.node].id] = sinks.back().get();
  }
  return run_and_tell(run,
                      {plan, std::move(connectors), inputs, outputs, std::move(job), all_rows});
}

}  // namespace

std::string drawing_of_script(const SqlScript& script, bool is_check) {
  SqlTables tables(script.options, is_check);
  const SqlPlan planned = tables.plan(script);
  for (const SqlPlan::End& sink : planned.sinks) {
    if (!is_discarded(sink)) write_options_from(arguments_of_sink(script.options, sink));
  }
  check_ends(planned, tables, script.options);
  std::string text = explain_plan(planned, [&](const auto& end) { return tables.look_at(end); });
  if (is_check) {
    text += "\nThe script is valid.\n";
    for (const std::string& name : tables.unseen())
      text +=
          fmt::format("No row of {} is at hand, so its columns were not checked.\n", quote(name));
  }
  return text;
}

void run_sql(const Arguments& typed) {
  SqlScript script = script_from(typed);
  check_sql_options(script.options);
  const sql::Script parsed = sql::parse_script(script.text, script.origin,
                                               *script.options.count(opt::kMaxExpressionDepth));
  parsed.settings.add_checkpoints_to(script.options);
  const bool is_check = typed.command->command == kCheck;
  if (is_check || parsed.is_explained) {
    const S3Client s3(script.options.text(opt::kS3Endpoint), tell);
    return print_text(drawing_of_script(script, is_check));
  }
  serve(without_foreign_options(script.options),
        [&](const RunContext& context) { return attempt_script(script, context); });
}

}  // namespace windrow
