#include "numaflow/vertex_reader.h"

#include <charconv>

#include "base/text.h"
#include "numaflow/field_check.h"

namespace windrow {
namespace {

std::optional<std::string> from_base64(std::string_view text) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned bits = 0;
  int held = 0;
  for (const char digit : text.substr(0, text.find_last_not_of("=\n") + 1)) {
    if (digit == '\n') continue;
    const size_t value = kDigits.find(digit);
    if (value == kDigits.npos) return std::nullopt;
    bits = (bits << 6 | value) & 0xffff;
    held += 6;
    if (held < 8) continue;
    held -= 8;
    bytes += static_cast<char>(bits >> held);
  }
  return held == 6 ? std::nullopt : std::optional(bytes);
}

class VertexReader {
 public:
  VertexReader(Faults& faults, std::vector<Obstacle>& own, std::vector<Obstacle>& lasting)
      : faults_(faults), own_(own), lasting_(lasting) {}

  SourceSpec source(const YamlNode& node) {
    SourceSpec spec{ForeignSpec{}};
    if (const YamlNode& file = node["file"]) {
      spec.kind = FileSourceSpec{file["path"].texts(), settings_of(file), file["lines"].is_true()};
    }
    if (node["http"]) spec.kind = http(node["http"]);
    if (node["generator"]) spec.kind = generator(node["generator"]);
    if (node["kafka"]) spec.kind = read_kafka(node["kafka"], faults_, own_);
    if (const YamlNode& transformer = node["transformer"]; transformer.is_mapping()) {
      if (!transformer["builtin"]) need_one_of(transformer, {"container", "filter"}, faults_);
      retry_strategy(transformer, lasting_);
      spec.transformer = map_function(transformer);
    }
    return spec;
  }

  UdfSpec udf(const YamlNode& node) {
    UdfSpec spec;
    if (!node.is_mapping()) return spec;
    // Beside a builtin, a container only sets resources.
    need_one_of(node, {node["builtin"] ? "builtin" : "container", "filter", "aggregate", "assign"},
                faults_);
    retry_strategy(node, own_);
    const YamlNode& grouping = node["groupBy"];
    const YamlNode& native = node["assign"] ? node["assign"] : node["aggregate"];
    if (native) {
      spec.function = AggregateSpec{native.key == "assign", settings_of(native)};
      if (!grouping) {
        faults_.add(
            native.line,
            "{} needs windows; add 'groupBy: {{window: {{fixed: {{length: 1m}}}}}}' beside it",
            native.key);
      }
      refuse_beside(grouping["window"]["accumulator"], native);
    } else {
      std::visit([&](const auto& function) { spec.function = function; }, map_function(node));
    }
    if (!grouping) return spec;
    for (const char* name : {"filter", "builtin", "retryStrategy"}) {
      refuse_beside(node[name], grouping);
    }
    if (node["container"] && grouping.is_mapping() && !grouping["storage"]) {
      faults_.add(grouping.line,
                  "a container's groupBy needs storage; add 'storage: {{emptyDir: {{}}}}'");
    }
    spec.group_by = group_by(grouping);
    return spec;
  }

  SinkSpec sink(const YamlNode& node) {
    retry_strategy(node, own_);
    if (node["serve"]) {
      faults_.add(node["serve"].line, "serve is only for a ServingPipeline; choose another sink");
    }
    if (node["file"]) return {file_sink(node["file"])};
    if (node["log"]) return {LogSpec{}};
    if (node["blackhole"]) return {BlackholeSpec{}};
    if (node["kafka"]) return {read_kafka(node["kafka"], faults_, own_)};
    if (node["udsink"]) return {container(node["udsink"]["container"])};
    return {ForeignSpec{}};
  }

 private:
  void refuse_beside(const YamlNode& one, const YamlNode& other) {
    if (!one || !other || one.is_faulty() || other.is_faulty()) return;
    faults_.add(one.line, "{} does not go with {}; keep one", one.key, other.key);
  }

  ContainerSpec container(const YamlNode& node) {
    ContainerSpec spec{node["image"].text, node["command"].texts()};
    if (node.is_mapping() && spec.image.empty() && !node["image"].is_faulty()) {
      faults_.add(node.line, "container has no image; add it");
    }
    std::vector<std::string>& words = spec.command.empty() ? spec.image_arguments : spec.command;
    for (const YamlNode& word : node["args"].children) words.push_back(word.text);
    const auto miss = [&](const YamlNode& from, const std::string& what) {
      spec.missing_environment.push_back(
          {faults_.place(from.line),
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

  std::variant<ContainerSpec, FilterSpec> map_function(const YamlNode& node) {
    if (const YamlNode& builtin = node["builtin"]) {
      if (node.key == "transformer") refuse_beside(node["filter"], builtin);
      if (builtin["name"].text != "cat") {
        lasting_.push_back(
            {faults_.place(builtin.line),
             fmt::format("builtin: windrow lacks {} and its language; say it with a filter",
                         quote(builtin["name"].text))});
      }
      return FilterSpec{};
    }
    const YamlNode& filter = node["filter"];
    if (!filter) return container(node["container"]);
    refuse_beside(filter["value"], filter["select"]);
    if (filter["unnest"] && !filter["select"]) {
      faults_.add(filter["unnest"].line, "unnest names a field of select; add select");
    }
    return FilterSpec{settings_of(filter),          filter["select"].texts(),
                      filter["value"].given_text(), filter["time"].given_text(),
                      filter["keys"].texts(),       filter["tags"].texts(),
                      filter["unnest"].given_text()};
  }

  GroupBySpec group_by(const YamlNode& node) {
    const YamlNode& window = node["window"];
    GroupBySpec spec{
        read_window(window, faults_), window["accumulator"]["timeout"].given_number(),
        window["fixed"]["streaming"].is_true() || window["sliding"]["streaming"].is_true(),
        node["keyed"].is_true(), static_cast<Nanos>(node["allowedLateness"].number)};
    spec.window.merge(settings_of(node["panes"]));
    for (const YamlNode* other :
         {&node["panes"], &window["tz"], &window["offset"], &window["weekStart"]}) {
      refuse_beside(*other, window["accumulator"]);
    }
    return spec;
  }

  static HttpSpec http(const YamlNode& node) {
    HttpSpec spec;
    spec.https_port = node["ports"]["https"].given_number().value_or(spec.https_port);
    spec.http_port = node["ports"]["http"].given_number();
    spec.token = read_secret(node["auth"]["token"]);
    return spec;
  }

  GeneratorSpec generator(const YamlNode& node) {
    GeneratorSpec spec;
    spec.per_tick = node["rpu"].given_number().value_or(spec.per_tick);
    spec.tick = node["duration"].given_number().value_or(spec.tick);
    spec.message_size = node["msgSize"].given_number().value_or(spec.message_size);
    spec.key_count = node["keyCount"].number;
    spec.value = node["value"].given_number();
    spec.jitter = node["jitter"].number;
    spec.limit = node["limit"].given_number();
    spec.blob = node["valueText"].given_text();
    if (const YamlNode& blob = node["valueBlob"]) {
      refuse_beside(node["valueText"], blob);
      spec.blob = from_base64(blob.text);
      if (!spec.blob) faults_.add(blob.line, "valueBlob is not base64; give text as valueText");
    }
    return spec;
  }

  FileSinkSpec file_sink(const YamlNode& node) {
    FileSinkSpec spec{settings_of(node), node["lines"].is_true(), node["firstLine"].given_text(),
                      node["perKey"].is_true(), node["makeFolder"].is_true()};
    if ((spec.first_line || spec.is_per_key) && !spec.is_lines && !node["lines"].is_faulty()) {
      faults_.add(node.line, "firstLine and perKey are for lines; add 'lines: true'");
    }
    const YamlNode& path = node["path"];
    if (spec.is_per_key && path.is_scalar() && path.text.find("{key}") == std::string::npos) {
      faults_.add(path.line, "perKey needs {{key}} in the path, as in 'out/{{key}}.txt'");
    }
    return spec;
  }

  void check_fraction(const YamlNode& node, double least, double below, std::string_view range) {
    if (!node.is_scalar()) return;
    double value = 0;
    const char* end = node.text.data() + node.text.size();
    const auto [stop, error] = std::from_chars(node.text.data(), end, value);
    if (error == std::errc() && stop == end && value >= least && value < below) return;
    faults_.add(node.line, "{} cannot be {}; give a number {}", node.key, quote(node.text), range);
  }

  void retry_strategy(const YamlNode& owner, std::vector<Obstacle>& obstacles) {
    const YamlNode& backoff = owner["retryStrategy"]["backoff"];
    check_fraction(backoff["factor"], 1, std::numeric_limits<double>::infinity(), "of 1 or more");
    check_fraction(backoff["jitter"], 0, 1, "from 0 to below 1");
    const YamlNode& cap = backoff["cap"];
    if (cap.is_scalar() &&
        cap.number < backoff["interval"].given_number().value_or(kSecond / 1000)) {
      faults_.add(cap.line, "cap is below the interval, which is 1ms by default; raise it");
    }
    const YamlNode& failure = owner["retryStrategy"]["onFailure"];
    if (failure.text == "fallback" && !owner["fallback"]) {
      faults_.add(failure.line, "only a sink that has a fallback can fall back; write retry");
    }
    if (failure.text == "drop") {
      obstacles.push_back({faults_.place(failure.line),
                           "onFailure: a failure ends the run, and drops no message; write retry"});
    }
  }

  Faults& faults_;
  std::vector<Obstacle>& own_;
  std::vector<Obstacle>& lasting_;
};

}  // namespace

VertexSpec read_vertex(const YamlNode& vertex, Faults& faults, std::vector<Obstacle>& lasting) {
  VertexSpec spec{vertex["name"].text, faults.place(vertex.line)};
  find_obstacles(vertex, faults, spec.obstacles);
  VertexReader reader(faults, spec.obstacles, lasting);
  if (vertex["source"]) spec.role = reader.source(vertex["source"]);
  if (vertex["udf"]) spec.role = reader.udf(vertex["udf"]);
  if (vertex["sink"]) spec.role = reader.sink(vertex["sink"]);

  const YamlNode& partitions = vertex["partitions"];
  const YamlNode& grouping = vertex["udf"]["groupBy"];
  const bool is_unkeyed =
      grouping.is_mapping() && !grouping["keyed"].is_true() && !grouping["keyed"].is_faulty();
  if (partitions.number > 1 && (vertex["source"] || is_unkeyed)) {
    faults.add(partitions.line, "{} has only one partition; leave partitions out",
               is_unkeyed ? "a reduce vertex that is not keyed" : "a source");
  }
  return spec;
}

Settings read_window(const YamlNode& window, Faults& faults) {
  const YamlNode& session = window["session"];
  if (session.is_mapping() && !session["timeout"] && !session["gapField"]) {
    faults.add(session.line, "session has no timeout; add it");
  }
  return settings_of(window);
}

std::optional<SecretSpec> read_secret(const YamlNode& secret) {
  if (!secret) return std::nullopt;
  return SecretSpec{secret["name"].text, secret["key"].text};
}

void find_obstacles(const YamlNode& mapping, const Faults& faults,
                    std::vector<Obstacle>& obstacles) {
  for (const YamlNode& node : mapping.children) {
    const bool is_list = node.form == YamlNode::Form::kList;
    if (node.field == nullptr || (is_list && node.children.empty())) continue;
    if (!node.field->obstacle.empty()) {
      obstacles.push_back(
          {faults.place(node.line), fmt::format("{}: {}", node.key, node.field->obstacle)});
    } else if (!is_list) {
      find_obstacles(node, faults, obstacles);
    }
  }
}

}  // namespace windrow
