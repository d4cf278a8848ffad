#include "front/numaflow/pipeline_plan.h"

#include <algorithm>

#include "base/text.h"
#include "external/messages/message.h"
#include "front/numaflow/edge_conditions.h"
#include "front/numaflow/vertex_facts.h"
#include "front/options/job_options.h"
#include "plan/job.h"
#include "plan/metadata.h"

namespace windrow {
namespace {

using EndKind = PipelinePlan::Kind;

/// Describes the rows that leave a vertex.
struct Stream {
  NodeIndex node = 0;
  /// True if it has columns. Otherwise it has only a message's metadata.
  bool has_columns = false;
  /// The decode node whose first message determines the columns, or nothing if they are known at
  /// the start.
  std::optional<NodeIndex> decoder;
  bool has_own_rows = false;  ///< True if its rows may bring fields that no vertex has named.
  bool is_one_table = false;  ///< True if all its rows are known to have the same fields.
  bool has_been_windowed = false;
  bool has_tags = false;
  Settings zone;        ///< The zone of the last windows.
  Settings input_zone;  ///< A file's local times were read in this zone.
  std::optional<NodeIndex> window;
};

const Notify kQuiet = [](const Notice&) {};

Expr text_of(Expr expr) { return call_expr("text", {std::move(expr)}); }

/// Parses several expression lists, and returns their items as one list.
Expr list_of(const std::vector<std::string>& lists, const Phrase& field, size_t depth) {
  std::vector<Expr> items;
  for (const std::string& list : lists) {
    for (NamedExpr& item : parse_named_list(list, field, depth))
      items.push_back(call_expr(metadata::kItem, {std::move(item.expr)}));
  }
  return call_expr("$list", std::move(items));
}

Settings merged(Settings first, const Settings& second) {
  first.insert(second.begin(), second.end());
  return first;
}

NamedExpr set(std::string_view part, Expr expr) { return {std::string(part), std::move(expr)}; }

class PlanBuilder {
 public:
  PlanBuilder(const PipelineSpec& pipeline, const PipelineRun& run)
      : pipeline_(pipeline), graph_(pipeline), run_(run), watermark_(watermark_of(pipeline)) {
    built_.plan.rules = job_with({{opt::kGlobal, {"true"}}});
  }

  PipelinePlan build() {
    for (const VertexSpec* vertex : in_order_of_flow(pipeline_)) {
      vertex_ = vertex;
      zone_ = {};
      std::visit([&](const auto& role) { add(role); }, vertex->role);
    }
    return std::move(built_);
  }

 private:
  size_t depth() const { return built_.plan.rules.limits.expression_depth; }

  Job job_with(const Settings& own, bool gives_rows = false) const {
    return job_from(
        {&command_info(gives_rows ? kAssign : kAggregate), {}, merged(run_.options, own)}, kQuiet);
  }

  /// Appends a node of the current vertex. The one without a `role` does the vertex's own work.
  void then(decltype(PlanNode::what) what, std::string_view role) {
    const std::string& name = vertex_->name;
    PlanNode node{std::move(what),
                  {stream_.node},
                  role.empty() ? name : fmt::format("{}/{}", name, role),
                  name,
                  vertex_->title(),
                  zone_from({.options = merged(zone_, repeated_time_)})};
    if (node.as<ScanNode>()) node.inputs.clear();
    if (run_.is_one_job) {
      node.place.clear();
      node.id = node.as<ScanNode>()     ? Job::kSource
                : node.as<WindowNode>() ? Job::kWindows
                : node.as<SinkNode>()   ? Job::kSink
                                        : "";
    }
    stream_.node = built_.plan.add(std::move(node));
  }

  void then_end(EndKind kind, decltype(PlanNode::what) what, std::string_view role = {}) {
    then(std::move(what), role);
    built_.ends.push_back(
        {kind, stream_.node, vertex_, merged(stream_.zone, stream_.input_zone), stream_.window});
  }

  void then_function(EndKind kind, std::string description, std::string_view role = {}) {
    then_end(kind, ExternalNode{std::move(description), kind == EndKind::kReduce}, role);
    stream_ = {.node = stream_.node, .has_tags = kind != EndKind::kEncode, .zone = stream_.zone};
  }

  void set_metadata(std::vector<NamedExpr> parts, std::string_view role) {
    then(ProjectNode{.metadata = std::move(parts)}, role);
  }

  /// Sets the message's value to the whole row, after the columns have changed. Times are written
  /// in the zone of the preceding windows.
  void take_row_as_value(std::vector<NamedExpr> other_parts = {}) {
    const Settings own = std::exchange(zone_, stream_.zone);
    other_parts.push_back(set(metadata::kValue, metadata::field(metadata::kObject)));
    set_metadata(std::move(other_parts), "value");
    zone_ = own;
  }

  /// Gives the messages ids, if they can reach a function or a log.
  void number_messages() {
    const bool needs_ids =
        graph_.reaches_reader_of_ids(*vertex_, run_.replayed) || container_of_transformer();
    if (!needs_ids) return;
    then(RowNumberNode{}, "ids");
    const Expr number =
        call_expr("-", {metadata::field(metadata::kNumber), literal_expr(int64_t{1})});
    set_metadata(
        {set(metadata::kId, call_expr("concat", {literal_expr(vertex_->name + "-"), number}))},
        "id");
  }

  const ContainerSpec* container_of_transformer() const {
    const auto* source = std::get_if<SourceSpec>(&vertex_->role);
    return source && source->transformer ? std::get_if<ContainerSpec>(&*source->transformer)
                                         : nullptr;
  }

  /// The vertex reads its times in the zone of the windows after it, as it would with flags.
  Settings zone_ahead() const {
    return run_.passes_only_messages ? Settings() : graph_.zone_ahead(*vertex_);
  }

  void add(const SourceSpec& source) {
    const auto* file = std::get_if<FileSourceSpec>(&source.kind);
    const bool is_replayed = run_.replayed.contains(vertex_->name);
    const bool has_columns = file != nullptr && !file->is_lines && !is_replayed;
    stream_ = {.has_columns = has_columns, .has_own_rows = has_columns};
    zone_ = zone_ahead();
    if (has_columns) {
      stream_.is_one_table = reads_tables(*file);
      const Zone local = input_zone_from({.options = merged(file->settings, zone_)});
      stream_.input_zone[opt::kInputTz] = {local.name()};
      if (const auto choice = file->settings.find(opt::kRepeatedTime);
          choice != file->settings.end())
        repeated_time_ = {*choice};
    }
    then_end(has_columns ? EndKind::kRowSource : EndKind::kMessageSource, ScanNode{});
    built_.ends.back().zone.insert(zone_.begin(), zone_.end());
    const bool has_ids = !is_replayed && (std::holds_alternative<HttpSpec>(source.kind) ||
                                          std::holds_alternative<KafkaSpec>(source.kind));
    const auto describe_messages = [&] {
      if (has_columns) {
        take_row_as_value({set(metadata::kKey, literal_expr()),
                           set(metadata::kHeaders, literal_expr()),
                           set(metadata::kId, literal_expr())});
      }
      if (!has_ids) number_messages();
    };
    if (has_columns) add_event_time(*file);
    if (source.transformer) {
      describe_messages();
      if (const auto* filter = std::get_if<FilterSpec>(&*source.transformer)) {
        if (run_.passes_only_messages && has_columns)
          then_function(EndKind::kEncode, "encode", "rows");
        add_filter(*filter);
      } else {
        then_function(EndKind::kMap, container_of_transformer()->image, "transformer");
      }
    }
    then(watermark_, "watermark");
    if (!source.transformer) describe_messages();
    leave("encode");
  }

  void add_event_time(const FileSourceSpec& file) {
    EventTimeNode time{Arguments{.options = file.settings}.text(opt::kTime), run_.is_one_job};
    // As with flags, the time may be a let of the filter that comes next.
    const std::vector<const EdgeSpec*>& edges = graph_.edges_from(*vertex_);
    const auto* next =
        edges.size() == 1 ? std::get_if<UdfSpec>(&graph_.vertex(edges[0]->to).role) : nullptr;
    if (const auto* filter = next != nullptr ? std::get_if<FilterSpec>(&next->function) : nullptr) {
      std::vector<NamedExpr> lets =
          parse_lets(Arguments{.options = filter->settings}.all(opt::kLet), depth());
      if (run_.is_one_job) {
        then(ProjectNode{.lets = std::move(lets)}, "lets");
      } else if (lets = lets_needed_by(time.time.value_or(""), lets); !lets.empty()) {
        then(ProjectNode{.aliases = std::move(lets)}, "time-lets");
      }
    }
    if (!time.time && container_of_transformer() != nullptr) time.time = "from_epoch(0)";
    then(std::move(time), "time");
  }

  void add(const UdfSpec& udf) {
    enter();
    if (const auto* filter = std::get_if<FilterSpec>(&udf.function)) {
      if (!stream_.has_been_windowed) zone_ = zone_ahead();
      add_filter(*filter);
    } else if (const auto* native = std::get_if<AggregateSpec>(&udf.function)) {
      add_window(*native, *udf.group_by);
    } else {
      then_function(udf.group_by ? EndKind::kReduce : EndKind::kMap,
                    std::get<ContainerSpec>(udf.function).image);
    }
    leave(std::holds_alternative<FilterSpec>(udf.function) ? "" : "encode");
  }

  /// Gives the stream columns, and the names by which expressions see a message's own fields.
  void read_columns(bool numbers_messages) {
    if (!stream_.has_columns) {
      then_end(EndKind::kDecode, ExternalNode{"decode JSON"}, "decode");
      stream_.decoder = stream_.node;
      stream_.has_columns = stream_.has_own_rows = true;
      stream_.has_been_windowed = false;
      return;
    }
    if (run_.is_one_job) return;
    std::vector<NamedExpr> aliases = {{"_timestamp", metadata::field(metadata::kTime)},
                                      {"_key", metadata::field(metadata::kKey)},
                                      {"_value", text_of(metadata::field(metadata::kValue))}};
    if (numbers_messages) {
      then(RowNumberNode{}, "offsets");
      aliases.push_back({"_offset", metadata::field(metadata::kNumber)});
    }
    then(ProjectNode{.aliases = std::move(aliases)}, "aliases");
  }

  void add_filter(const FilterSpec& filter) {
    read_columns(mentions_offset(filter));
    const Arguments own{.options = filter.settings};
    const bool has_lets = own.has(opt::kLet) && !run_.is_one_job;
    if (has_lets)
      then(ProjectNode{.lets = parse_lets(own.all(opt::kLet), depth()), .has_untyped_text = true},
           "lets");
    if (own.has(opt::kWhere))
      then(FilterNode{parse_conditions(own.all(opt::kWhere), depth())}, "where");
    if (filter.time) then(EventTimeNode{filter.time}, "new-time");

    ProjectNode project{.has_untyped_text = true};
    if (!filter.select.empty() && !filter.value) project.select.emplace();
    for (const std::string& list : project.select ? filter.select : std::vector<std::string>())
      std::ranges::move(parse_named_list(list, "select", depth()),
                        std::back_inserter(*project.select));
    if (filter.value) {
      const Expr value = parse_expression(*filter.value, "value", depth());
      project.metadata.push_back(
          set(metadata::kValue, text_of(call_expr(metadata::kItem, {value}))));
    }
    if (!filter.keys.empty()) {
      project.metadata.push_back(
          set(metadata::kKey,
              call_expr("$key", {list_of(filter.keys, "keys", depth()), literal_expr(false)})));
    }
    stream_.has_tags = !filter.tags.empty();
    if (stream_.has_tags)
      project.metadata.push_back(set(metadata::kTags, list_of(filter.tags, "tags", depth())));
    const bool selects = project.select.has_value();
    if (selects || !project.metadata.empty()) then(std::move(project), "select");

    if (filter.unnest) then(UnnestNode{*filter.unnest}, "unnest");
    stream_.has_own_rows &= !selects;
    stream_.has_columns = !filter.value;
    if (!filter.value && (selects || has_lets)) take_row_as_value();
  }

  void add_window(const AggregateSpec& native, const GroupBySpec& group_by) {
    const Settings settings = merged(group_by.window, native.settings);
    read_columns(mentions_offset(settings));
    WindowNode window = job_with(settings, native.gives_rows);
    window.postponement = group_by.postponement;
    if (group_by.is_keyed) window.keys.insert(window.keys.begin(), "key=_key");
    stream_.zone = zone_ = zone_in(group_by);
    then(std::move(window), {});
    stream_.window = stream_.node;
    stream_.has_been_windowed = true;
    stream_.has_own_rows &= native.gives_rows && stream_.decoder;
    const Expr key = call_expr(
        "$key", {metadata::field(metadata::kWindowKeys), literal_expr(group_by.is_keyed)});
    take_row_as_value({set(metadata::kKey, key), set(metadata::kHeaders, literal_expr()),
                       set(metadata::kId, literal_expr())});
    number_messages();
  }

  void add(const SinkSpec& sink) {
    enter();
    const auto* file = std::get_if<FileSinkSpec>(&sink.kind);
    const bool is_file = file != nullptr && !run_.replayed.contains(vertex_->name);
    if (is_file && file->settings.contains(opt::kPartitionBy)) return add_partitioned(*file);
    if (is_file && takes_columns(*file)) return then_end(EndKind::kRowSink, SinkNode{});
    then_end(EndKind::kMessageSink, ExternalNode{"write messages"});
  }

  void add_partitioned(const FileSinkSpec& file) {
    if (file.is_lines || !stream_.has_columns || (stream_.has_own_rows && stream_.decoder)) {
      throw UsageError(
          "{}: {}: partitionBy needs rows whose columns are known, and not lines or messages; name "
          "them in the select of a filter before it",
          vertex_->place, vertex_->title());
    }
    zone_ = stream_.zone;
    then_end(EndKind::kRowSink, SinkNode{file.settings.at(opt::kPartitionBy)});
  }

  /// True if the sink can take typed columns. Rows that may bring further fields go as messages
  /// instead, unless a scan knows all those fields in advance and the format needs the same ones in
  /// every row.
  bool takes_columns(const FileSinkSpec& file) const {
    if (file.is_lines || !stream_.has_columns) return false;
    return !stream_.has_own_rows ||
           (!stream_.decoder && (stream_.is_one_table || !writes_objects_as_they_are(file)));
  }

  /// Merges the vertex's incoming edges into one stream.
  void enter() {
    std::vector<Stream> all;
    for (const EdgeSpec* edge : graph_.edges_to(*vertex_)) all.push_back(carried_.at(edge));
    stream_ = all[0];
    if (all.size() == 1) return;
    const bool keeps_columns = std::ranges::all_of(
        all, [&](const Stream& one) { return one.has_columns && one.decoder == all[0].decoder; });
    std::vector<NodeIndex> inputs;
    Stream merged = keeps_columns ? all[0] : Stream{.zone = all[0].zone};
    for (size_t index = 0; index < all.size(); ++index) {
      stream_ = all[index];
      // Inputs must be bound together, and only messages have columns that are known at the start.
      if (!keeps_columns && stream_.decoder)
        then_function(EndKind::kEncode, "encode", "from/" + graph_.edges_to(*vertex_)[index]->from);
      inputs.push_back(stream_.node);
      merged.has_own_rows |= stream_.has_own_rows;
      merged.has_been_windowed |= stream_.has_been_windowed;
    }
    stream_ = merged;
    stream_.is_one_table = false;
    then(UnionNode{}, "union");
    built_.plan.nodes.back().inputs = std::move(inputs);
  }

  /// Routes the stream to the vertex's outgoing edges, by their conditions.
  void leave(std::string_view encoder_role) {
    const std::vector<const EdgeSpec*>& edges = graph_.edges_from(*vertex_);
    const EdgeConditions conditions(edges, std::exchange(stream_.has_tags, false));
    // The filters need the tags and nothing after them does, so they come before an encoder.
    if (conditions.of_any) then(FilterNode{{*conditions.of_any}}, "taken");
    const bool encodes = run_.passes_only_messages && (stream_.has_columns || stream_.decoder);
    const bool has_routes =
        std::ranges::any_of(conditions.of_each, &std::optional<Expr>::has_value);
    if (encodes && !has_routes) then_function(EndKind::kEncode, "encode", encoder_role);
    const Stream all = stream_;
    for (size_t index = 0; index < edges.size(); ++index) {
      stream_ = all;
      const std::string role = "to/" + edges[index]->to;
      if (conditions.of_each[index]) then(FilterNode{{*conditions.of_each[index]}, true}, role);
      if (encodes && has_routes) then_function(EndKind::kEncode, "encode", role + "/encode");
      carried_[edges[index]] = stream_;
    }
  }

  const PipelineSpec& pipeline_;
  const PipelineGraph graph_;
  const PipelineRun& run_;
  const WatermarkNode watermark_;

  PipelinePlan built_;
  std::map<const EdgeSpec*, Stream> carried_;

  // These belong to the vertex that is being added.
  const VertexSpec* vertex_ = nullptr;
  Stream stream_;
  Settings zone_;
  Settings repeated_time_;  ///< A source's choice also holds for the expressions after it.
};

}  // namespace

PipelinePlan plan_of(const PipelineSpec& pipeline, const PipelineRun& run) {
  return PlanBuilder(pipeline, run).build();
}

WatermarkNode watermark_of(const PipelineSpec& pipeline) {
  WatermarkNode source = watermark_from({.options = pipeline.watermark});
  if (const auto& idle = pipeline.idle_source; idle && source.delay) {
    constexpr Nanos kUsualStep = 100 * kMillisecond;
    source.idle = idle->threshold;
    source.idle_steps = {idle->increment, idle->step > 0 ? idle->step : kUsualStep,
                         idle->first_delay};
  }
  return source;
}

}  // namespace windrow
