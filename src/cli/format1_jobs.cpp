#include "cli/format1_jobs.h"

#include "cli/pipeline_flags.h"
#include "cli/settings.h"
#include "front/options/format1_job.h"

namespace windrow::format1 {
namespace {

JobNotes text_of_filter(const FilterSpec& filter) {
  const Arguments own = arguments_with({filter.settings});
  JobNotes text;
  for (const auto& [name, values] :
       std::map<std::string, std::vector<std::string>>{{"let", own.all(opt::kLet)},
                                                       {"where", own.all(opt::kWhere)},
                                                       {"select", filter.select},
                                                       {"keys", filter.keys},
                                                       {"tags", filter.tags}}) {
    for (const std::string& value : values) text.emplace_back(name, value);
  }
  if (filter.value) text.emplace_back("value", *filter.value);
  if (filter.unnest) text.emplace_back("unnest", *filter.unnest);
  if (filter.time) text.emplace_back("time", *filter.time);
  return text;
}

JobNotes text_of_vertex(const PipelineParts& parts, const VertexSpec& vertex) {
  JobNotes text;
  const auto add = [&](const JobNotes& more) { text.insert(text.end(), more.begin(), more.end()); };
  const auto add_formats = [&](const Settings& settings) {
    for (const Trait& trait : format_traits(arguments_with({settings}))) {
      if (trait.rule != StateUse::kAddable) text.emplace_back(trait.name, trait.text);
    }
  };
  const bool is_own = !parts.replacements.replaces(vertex);
  if (const auto* file = kind_of<SinkSpec, FileSinkSpec>(vertex); file && is_own)
    add_formats(file->settings);
  if (const auto* file = kind_of<SourceSpec, FileSourceSpec>(vertex); file && is_own) {
    add_formats(file->settings);
    const auto time = arguments_with({file->settings}).text(opt::kTime);
    if (time && !file->is_lines) text.emplace_back(flag_of(opt::kTime), *time);
  }
  const auto* source = std::get_if<SourceSpec>(&vertex.role);
  const auto* udf = std::get_if<UdfSpec>(&vertex.role);
  const auto* filter = udf != nullptr ? std::get_if<FilterSpec>(&udf->function)
                       : source != nullptr && source->transformer
                           ? std::get_if<FilterSpec>(&*source->transformer)
                           : nullptr;
  if (filter != nullptr) add(text_of_filter(*filter));
  if (udf == nullptr || !udf->group_by) return text;
  const auto* native = std::get_if<AggregateSpec>(&udf->function);
  if (native == nullptr) {
    for (const Trait& trait : traits_of_reducer(parts, vertex))
      text.emplace_back(trait.name, trait.text);
    return text;
  }
  if (udf->group_by->is_keyed) text.emplace_back("keyed", "");
  add(text_of(job_from(
      arguments_for(parts, {udf->group_by->window, native->settings}, native->gives_rows))));
  return text;
}

std::string entry_of(const VertexSpec& vertex, std::string_view name) {
  return fmt::format("the vertex {} with {}", vertex.name, name);
}

/// The present pipeline, with the expressions that the text has for its filters and aggregates.
PipelineSpec with_expressions(PipelineSpec pipeline, const JobNotes& text) {
  for (VertexSpec& vertex : pipeline.vertices) {
    auto* udf = std::get_if<UdfSpec>(&vertex.role);
    if (udf == nullptr) continue;
    const auto restore = [&](Settings& settings, Option option, std::string_view name) {
      settings.erase(option);
      for (const auto& [entry, value] : text) {
        if (entry == entry_of(vertex, name)) settings[option].push_back(value);
      }
    };
    if (auto* filter = std::get_if<FilterSpec>(&udf->function)) {
      for (const Option option : {opt::kLet, opt::kWhere})
        restore(filter->settings, option, option.name());
    } else if (auto* aggregate = std::get_if<AggregateSpec>(&udf->function)) {
      for (const Option option :
           {opt::kLet, opt::kWhere, opt::kBy, opt::kAgg, opt::kHaving, opt::kTop})
        restore(aggregate->settings, option, flag_of(option));
    }
  }
  return pipeline;
}

JobNotes text_of_pipeline(const PipelineParts& parts, const PipelineSpec& pipeline) {
  JobNotes text;
  if (pipeline.watermark.contains(opt::kProcessingTime)) text.emplace_back("processingTime", "");
  for (const VertexSpec& vertex : pipeline.vertices) {
    for (const auto& [name, value] : text_of_vertex(parts, vertex))
      text.emplace_back(entry_of(vertex, name), value);
  }
  for (const EdgeSpec& edge : pipeline.edges) {
    const std::string name = fmt::format("an edge from {} to {}", edge.from, edge.to);
    static constexpr const char* kOperators[] = {"or", "and", "not"};
    text.emplace_back(name,
                      edge.tags.empty() ? "" : kOperators[static_cast<size_t>(edge.tag_operator)]);
    for (const std::string& tag : edge.tags) text.emplace_back(name + " for the tag", tag);
  }
  return text;
}

}  // namespace

JobDescription::Format1Reader reader_for(Job job) {
  return [now = std::move(job)](const JobNotes& text) {
    SavedJob then = job_in(text, now);
    return Format1Job{plan_of(then.job), {{Job::kSource, then.settings}}, then.misfit};
  };
}

JobDescription::Format1Reader reader_for(const PipelineParts& parts) {
  return [&](const JobNotes& text) {
    const PipelineSpec then = with_expressions(parts.pipeline, text);
    if (auto misfit = difference(text, text_of_pipeline(parts, then)))
      return Format1Job{.misfit = std::move(misfit)};
    Format1Job job{plan_of(then, parts.run).plan, parts.settings};
    for (const PlanNode& node : job.plan.nodes) {
      if (node.as<ExternalNode>() &&
          std::ranges::count(parts.built.plan.nodes, node.id, &PlanNode::id) == 0)
        job.misfit = Phrase("in {}, it read the fields of messages, and this does not", node.place);
    }
    return job;
  };
}

}  // namespace windrow::format1
