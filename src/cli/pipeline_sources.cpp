#include "base/text.h"
#include "cli/http_flags.h"
#include "cli/kafka_flags.h"
#include "cli/pipeline_flags.h"
#include "cli/pipeline_parts.h"
#include "cli/service.h"
#include "cli/settings.h"
#include "external/messages/message_sources.h"
#include "front/numaflow/generator.h"
#include "front/numaflow/http_dialect.h"
#include "front/numaflow/stock_images.h"

namespace windrow {
namespace {

/// True if the source's messages go straight to a function of the user's.
bool feeds_user_function(const PipelineParts& parts, const VertexSpec& source) {
  const auto runs_one = [&](const VertexSpec& vertex) {
    return container_of(vertex) != nullptr &&
           (parts.replacements.functions.contains(vertex.name) ||
            (stock_image_of(vertex) == nullptr && !parts.replacements.replaces(vertex)));
  };
  if (std::get<SourceSpec>(source.role).transformer) return runs_one(source);
  return std::ranges::any_of(parts.pipeline.edges, [&](const EdgeSpec& edge) {
    return edge.from == source.name &&
           runs_one(*std::ranges::find(parts.pipeline.vertices, edge.to, &VertexSpec::name));
  });
}

class SourceOpener {
 public:
  using MakeSource = std::function<std::unique_ptr<TableSource>()>;

  SourceOpener(PipelineParts& parts, const PipelinePlan::End& end)
      : parts_(parts), context_(parts.context), end_(end), vertex_(*end.vertex) {}

  MakeSource replay(const std::string& path) { return of_files({path}, {}, make_replay_source); }

  MakeSource operator()(const FileSourceSpec& file) {
    parts_.settings[parts_.built.plan.nodes[end_.node].id] =
        format_traits(arguments_with({file.settings}));
    if (file.is_lines) return of_files(file.paths, file.settings, make_line_source);
    return of_files(
        file.paths, file.settings, [&parts = parts_](InputList all, ReadOptions reading) {
          TypedInputs& rows =
              parts.kept.keep(std::make_unique<TypedInputs>(std::move(all), std::move(reading)));
          parts.row_inputs.push_back(&rows);
          return std::make_unique<TableSource>(rows);
        });
  }

  MakeSource operator()(const HttpSpec& http) {
    HttpInputOptions options = http_options_from(context_, vertex_.name);
    options.path = "/vertices/" + vertex_.name;
    options.dialect = make_numaflow_dialect();
    if (http.token) options.token = checked_token(parts_.secret(*http.token), "auth.token");
    if (const auto url = context_.arguments.text(opt::kListen)) {
      const ListenUrl wanted = parse_listen_url(*url);
      if (wanted.path != "/")
        throw UsageError("--listen takes no path, since each source has its own; leave it out");
      const ListenAddress address = permitted_address(context_.arguments, wanted.address,
                                                      options.token.has_value(), "auth.token");
      options.sites = {site_at(address, wanted.has_tls)};
    } else {
      options.sites = {site_at({.port = http.https_port}, true)};
      if (http.http_port) options.sites.push_back(site_at({.port = *http.http_port}, false));
    }
    return of_logs(one(open_http_input(std::move(options), context_.control.notifier())), false,
                   finish_posted_message);
  }

  MakeSource operator()(const GeneratorSpec& generator) {
    return of_logs(one(make_generator(generator, "the generator " + quote(vertex_.name))),
                   generator.limit.has_value());
  }

  MakeSource operator()(const KafkaSpec& kafka) {
    KafkaSourceOptions options = kafka_positions_from(arguments_with({kafka.settings}));
    for (const std::string_view topic : split(kafka.topics, ','))
      options.topics.emplace_back(topic);
    options.has_checkpoints = context_.checkpoints != nullptr;
    options.topic_header = "X-NF-Kafka-TopicName";  // as in Numaflow
    options.keeps_tombstones = feeds_user_function(parts_, vertex_);
    if (!kafka.offset_reset.empty()) {
      options.reset = kafka.offset_reset == "latest" ? KafkaPosition::Kind::kLatest
                                                     : KafkaPosition::Kind::kEarliest;
    }
    const bool ends = options.stop.has_value();
    return of_logs(
        open_kafka_logs(parts_.cluster_for(kafka), std::move(options), context_.control.notifier()),
        ends);
  }

  MakeSource operator()(const ForeignSpec& /*other*/) const {
    throw UsageError("windrow lacks this kind of source; give --input {}=FILE", vertex_.name);
  }

 private:
  MakeSource of_files(
      const std::vector<std::string>& paths, const Settings& settings,
      const std::function<std::unique_ptr<TableSource>(InputList, ReadOptions)>& make) {
    const RunContext& own = parts_.context_of(end_, settings, paths);
    const RunInputs named(own, parts_.inputs.http_inputs);
    parts_.inputs.add(named);
    return [&plan = parts_.built.plan, &own, scan = end_.node, named, make] {
      return make(named.all, read_options_for(plan, scan, named, own));
    };
  }

  static std::vector<std::unique_ptr<RecordLog>> one(std::unique_ptr<RecordLog> log) {
    std::vector<std::unique_ptr<RecordLog>> logs;
    logs.push_back(std::move(log));
    return logs;
  }

  MakeSource of_logs(std::vector<std::unique_ptr<RecordLog>> logs, bool ends,
                     const std::function<void(Message&)>& finish = {}) {
    parts_.inputs.has_streams = true;
    parts_.inputs.never_ends |= !ends;
    const auto all = std::make_shared<decltype(logs)>(std::move(logs));
    return [all, most = read_options_from(context_.arguments).max_record_bytes, finish] {
      return make_record_source(std::move(*all), most, finish);
    };
  }

  /// In a cluster each source has a pod of its own. Here they share the ports.
  std::shared_ptr<HttpSite> site_at(const ListenAddress& address, bool has_tls) {
    std::shared_ptr<HttpSite>& site = parts_.sites[address.port];
    if (!site)
      site = std::make_shared<HttpSite>(address, has_tls ? self_signed_tls_context() : nullptr);
    return site;
  }

  PipelineParts& parts_;
  const RunContext& context_;
  const PipelinePlan::End& end_;
  const VertexSpec& vertex_;
};

}  // namespace

std::function<void()> open_source(PipelineParts& parts, const PipelinePlan::End& end) {
  SourceOpener opener(parts, end);
  const auto replaced = parts.replacements.inputs.find(end.vertex->name);
  const SourceOpener::MakeSource make =
      replaced != parts.replacements.inputs.end()
          ? opener.replay(replaced->second)
          : std::visit(opener, std::get<SourceSpec>(end.vertex->role).kind);
  // This becomes a part of the input's identity in checkpoints.
  const std::string owner = parts.run.is_one_job ? "" : " of vertex " + quote(end.vertex->name);
  return [&parts, &node = parts.built.plan.nodes[end.node], make, owner] {
    parts.connectors.scans[node.id] = {&parts.kept.keep(make()), owner};
  };
}

}  // namespace windrow
