// This file reads a vertex's function: a container, a filter or a reducer.

#include "base/text.h"
#include "front/numaflow/field_check.h"
#include "front/numaflow/vertex_reader.h"

namespace windrow {
namespace {

GroupBySpec read_group_by(const YamlNode& node, Faults& faults) {
  const YamlNode& window = node["window"];
  GroupBySpec spec{
      read_window(window, faults), window["accumulator"]["timeout"].given_number(),
      window["fixed"]["streaming"].is_true() || window["sliding"]["streaming"].is_true(),
      node["keyed"].is_true(), static_cast<Nanos>(node["allowedLateness"].number)};
  spec.window.merge(settings_of(node["panes"]));
  for (const YamlNode* other : {&node["panes"], &window["tz"], &window["offset"],
                                &window["weekStart"], &window["closed"]}) {
    refuse_beside(*other, window["accumulator"], faults);
  }
  return spec;
}

}  // namespace

ContainerSpec read_container(const YamlNode& node, Faults& faults) {
  ContainerSpec spec{node["image"].text, node["command"].texts()};
  if (node.is_mapping() && spec.image.empty() && !node["image"].is_faulty()) {
    faults.add(node.line, "container has no image; add it");
  }
  std::vector<std::string>& words = spec.command.empty() ? spec.image_arguments : spec.command;
  for (const YamlNode& word : node["args"].children) words.push_back(word.text);
  const auto miss = [&](const YamlNode& from, const std::string& what) {
    spec.missing_environment.push_back(
        {faults.place(from.line),
         fmt::format("{} can be had only in a cluster; export {} yourself", from.key, what)});
  };
  for (const YamlNode& variable : node["env"].children) {
    if (variable["valueFrom"]) {
      miss(variable["valueFrom"], quote(variable["name"].text));
    } else {
      spec.environment.emplace_back(variable["name"].text, variable["value"].text);
    }
  }
  if (!node["envFrom"].children.empty()) miss(node["envFrom"], "its variables");
  return spec;
}

std::variant<ContainerSpec, FilterSpec> read_map_function(
    const YamlNode& node, Faults& faults, std::vector<UnsupportedFeature>& lasting) {
  const RetryStrategy retries = read_retry_strategy(node, faults);
  if (const YamlNode& builtin = node["builtin"]) {
    if (node.key == "transformer") refuse_beside(node["filter"], builtin, faults);
    if (builtin["name"].text != "cat") {
      lasting.push_back(
          {faults.place(builtin.line),
           fmt::format("builtin: windrow lacks {} and its language; say it with a filter",
                       quote(builtin["name"].text))});
    }
    return FilterSpec{};
  }
  const YamlNode& filter = node["filter"];
  if (!filter) {
    ContainerSpec container = read_container(node["container"], faults);
    container.retries = retries;
    return container;
  }
  refuse_beside(filter["value"], filter["select"], faults);
  if (filter["unnest"] && !filter["select"]) {
    faults.add(filter["unnest"].line, "unnest names a field of select; add select");
  }
  return FilterSpec{settings_of(filter),          filter["select"].texts(),
                    filter["value"].given_text(), filter["time"].given_text(),
                    filter["keys"].texts(),       filter["tags"].texts(),
                    filter["unnest"].given_text()};
}

Settings read_window(const YamlNode& window, Faults& faults) {
  const YamlNode& session = window["session"];
  if (session.is_mapping() && !session["timeout"] && !session["gapField"]) {
    faults.add(session.line, "session has no timeout; add it");
  }
  return settings_of(window);
}

UdfSpec read_udf(const YamlNode& node, Faults& faults, std::vector<UnsupportedFeature>& lasting) {
  UdfSpec spec;
  if (!node.is_mapping()) return spec;
  // Beside a builtin, a container only sets resources.
  need_one_of(node, {node["builtin"] ? "builtin" : "container", "filter", "aggregate", "assign"},
              faults);
  const YamlNode& grouping = node["groupBy"];
  const YamlNode& native = node["assign"] ? node["assign"] : node["aggregate"];
  if (native) {
    spec.function = AggregateSpec{native.key == "assign", settings_of(native)};
    if (!grouping) {
      faults.add(native.line,
                 "{} needs windows; add 'groupBy: {{window: {{fixed: {{length: 1m}}}}}}' beside it",
                 native.key);
    }
    refuse_beside(grouping["window"]["accumulator"], native, faults);
  } else {
    std::visit([&](const auto& function) { spec.function = function; },
               read_map_function(node, faults, lasting));
  }
  if (!grouping) return spec;
  for (const char* name : {"filter", "builtin", "retryStrategy"}) {
    refuse_beside(node[name], grouping, faults);
  }
  if (node["container"] && grouping.is_mapping() && !grouping["storage"]) {
    faults.add(grouping.line,
               "a container's groupBy needs storage; add 'storage: {{emptyDir: {{}}}}'");
  }
  spec.group_by = read_group_by(grouping, faults);
  return spec;
}

}  // namespace windrow
