#include "io/format/avro/schema.h"

#include <simdjson.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "io/columnar/stored_text.h"
#include "io/format/avro/defaults.h"
#include "io/format/avro/resolution.h"

namespace windrow::avro {
namespace {

using Json = simdjson::dom::element;
using Id = Node::Id;
using Logical = Node::Logical;

/// These are in the order of Node::Id.
constexpr std::string_view kTypeNames[] = {"null",   "boolean", "int",    "long",   "float",
                                           "double", "bytes",   "string", "record", "enum",
                                           "array",  "map",     "fixed"};

struct TimeType {
  std::string_view name;
  Id id;
  Logical logical;
  Nanos unit;
};

constexpr TimeType kTimeTypes[] = {
    {"date", Id::kInt, Logical::kDate, kDay},
    {"time-millis", Id::kInt, Logical::kTimeOfDay, kMillisecond},
    {"time-micros", Id::kLong, Logical::kTimeOfDay, kMicrosecond},
    {"timestamp-millis", Id::kLong, Logical::kTimestamp, kMillisecond},
    {"timestamp-micros", Id::kLong, Logical::kTimestamp, kMicrosecond},
    {"timestamp-nanos", Id::kLong, Logical::kTimestamp, 1},
    {"local-timestamp-millis", Id::kLong, Logical::kLocalTimestamp, kMillisecond},
    {"local-timestamp-micros", Id::kLong, Logical::kLocalTimestamp, kMicrosecond},
    {"local-timestamp-nanos", Id::kLong, Logical::kLocalTimestamp, 1},
};

[[noreturn]] void refuse_part(Json part, std::string_view cause) {
  throw RunError("{} {}", quote(simdjson::minify(part)), cause);
}

template <class Wanted>
std::optional<Wanted> attribute(Json object, std::string_view name) {
  Wanted value{};
  return object[name].get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
}

template <class Wanted>
Wanted required_attribute(Json object, std::string_view name) {
  if (const auto value = attribute<Wanted>(object, name)) return *value;
  refuse_part(object, fmt::format("lacks a valid \"{}\"", name));
}

std::vector<std::string> strings_in(simdjson::dom::array items) {
  std::vector<std::string> strings;
  for (const Json item : items) {
    if (!item.is_string()) refuse_part(item, "is no string");
    strings.emplace_back(item.get_string().value_unsafe());
  }
  return strings;
}

/// As the specification asks, a logical type that is unknown or invalid is ignored.
void read_logical_type(Json json, Node& node) {
  const std::string_view name = attribute<std::string_view>(json, "logicalType").value_or("");
  for (const TimeType& time : kTimeTypes) {
    if (time.name != name || time.id != node.id) continue;
    node.logical = time.logical;
    node.unit = time.unit;
  }
  const bool is_fixed = node.id == Id::kFixed;
  if (name == "uuid" && is_fixed && node.size == 16) node.logical = Logical::kUuid;
  if (name == "duration" && is_fixed && node.size == 12) node.logical = Logical::kDuration;
  if (name != "decimal" || (!is_fixed && node.id != Id::kBytes)) return;
  const int64_t precision =
      std::min<int64_t>(attribute<int64_t>(json, "precision").value_or(0), kMaxWidePrecision);
  const int64_t scale =
      attribute<Json>(json, "scale") ? attribute<int64_t>(json, "scale").value_or(-1) : 0;
  if (precision < 1 || scale < 0 || scale > precision) return;
  node.logical = Logical::kDecimal;
  node.precision = static_cast<int>(precision);
  node.scale = static_cast<int>(scale);
}

class SchemaParser {
 public:
  explicit SchemaParser(std::deque<Node>& nodes) : nodes_(nodes) {}

  const Node* parse_schema(const SchemaText& schema) {
    for (const SchemaText::Reference& reference : schema.references) parse_text(reference.text);
    return parse_text(schema.text);
  }

 private:
  static constexpr uint64_t kLargestFixed = INT32_MAX;

  /// A field's default, which waits until all the types in it are complete.
  struct GivenDefault {
    Node* record;
    size_t field;
    Json json;
  };

  /// The types that the text names stay known for later texts.
  const Node* parse_text(const std::string& text) {
    Json json;
    if (const auto error = parser_.parse(text).get(json); error != simdjson::SUCCESS)
      throw RunError("it is not valid JSON ({})", simdjson::error_message(error));
    const Node* root = parse(json, "");
    for (const auto& [record, field, value] : defaults_)
      record->fields[field].default_bytes = encoder_.encode(*record->children[field], value);
    defaults_.clear();
    return root;
  }

  const Node* parse(Json json, const std::string& space) {
    if (json.is_array()) return parse_union(json, space);
    const Json type = json.is_object() ? required_attribute<Json>(json, "type") : json;
    if (json.is_object() && !type.is_string()) return parse(type, space);
    if (!type.is_string()) refuse_part(json, "is no type");
    std::string_view name = type.get_string().value_unsafe();
    if (name == "error" && json.is_object()) name = "record";
    const auto id = static_cast<Id>(std::ranges::find(kTypeNames, name) - kTypeNames);
    if (id > (json.is_object() ? Id::kFixed : Id::kString)) return find(std::string(name), space);

    Node& node = nodes_.emplace_back(Node{id});
    switch (id) {
      case Id::kNull: node.size = 0; break;
      case Id::kBoolean: node.size = 1; break;
      case Id::kFloat: node.size = sizeof(float); break;
      case Id::kDouble: node.size = sizeof(double); break;
      case Id::kRecord: parse_fields(json, define(json, node, space), node); break;
      case Id::kEnum:
        define(json, node, space);
        node.names =
            NameIndex(strings_in(required_attribute<simdjson::dom::array>(json, "symbols")));
        break;
      case Id::kFixed:
        define(json, node, space);
        node.size = required_attribute<uint64_t>(json, "size");
        if (node.size > kLargestFixed) refuse_part(json, "is too large");
        break;
      case Id::kArray:
      case Id::kMap:
        node.children = {
            parse(required_attribute<Json>(json, id == Id::kMap ? "values" : "items"), space)};
        break;
      default: break;
    }
    read_logical_type(json, node);
    return &node;
  }

  const Node* parse_union(Json json, const std::string& space) {
    Node& node = nodes_.emplace_back(Node{Id::kUnion});
    const simdjson::dom::array branches = json.get_array().value_unsafe();
    for (const Json branch : branches) {
      if (node.children.emplace_back(parse(branch, space))->id == Id::kUnion)
        refuse_part(json, "has a union directly within a union");
    }
    return &node;
  }

  void parse_fields(Json json, const std::string& space, Node& record) {
    uint64_t size = 0;
    for (const Json field : required_attribute<simdjson::dom::array>(json, "fields")) {
      const auto name = required_attribute<std::string_view>(field, "name");
      if (record.names.find_exact(name)) refuse_part(field, "repeats the name of another field");
      record.names.add(std::string(name));
      const Node* type = parse(required_attribute<Json>(field, "type"), space);
      record.children.push_back(type);
      size += type->size.value_or(kLargestFixed + 1);
      Node::Field& more = record.fields.emplace_back();
      if (const auto aliases = attribute<simdjson::dom::array>(field, "aliases"))
        more.aliases = strings_in(*aliases);
      if (const auto value = attribute<Json>(field, "default"))
        defaults_.push_back({&record, record.fields.size() - 1, *value});
    }
    if (size <= kLargestFixed) record.size = size;
  }

  /// Gives the node its name, and returns its namespace.
  std::string define(Json json, Node& node, const std::string& space) {
    std::string name(required_attribute<std::string_view>(json, "name"));
    name = full_name(name, attribute<std::string_view>(json, "namespace").value_or(space));
    named_[name] = &node;
    node.type_name = name.substr(name.rfind('.') + 1);
    return name.substr(0, name.find('.') == name.npos ? 0 : name.rfind('.'));
  }

  const Node* find(const std::string& name, const std::string& space) const {
    for (const std::string& candidate : {full_name(name, space), name}) {
      if (const auto found = named_.find(candidate); found != named_.end()) return found->second;
    }
    throw RunError("it uses the type {}, which it does not define", quote(name));
  }

  static std::string full_name(const std::string& name, std::string_view space) {
    return space.empty() || name.find('.') != name.npos ? name : fmt::format("{}.{}", space, name);
  }

  std::deque<Node>& nodes_;
  std::map<std::string, const Node*> named_;
  simdjson::dom::parser parser_;
  std::vector<GivenDefault> defaults_;
  DefaultEncoder encoder_;
};

}  // namespace

std::optional<size_t> Node::find_field(std::string_view name) const {
  if (const auto own = names.find(name)) return own;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (find_name(fields[i].aliases, name)) return i;
  }
  return std::nullopt;
}

std::optional<size_t> Node::null_branch() const {
  if (id != Id::kUnion || children.size() != 2) return std::nullopt;
  if (children[0]->id == Id::kNull) return 0;
  return children[1]->id == Id::kNull ? std::optional(1) : std::nullopt;
}

ParsedSchema::ParsedSchema(const SchemaText& schema, std::span<const SchemaText> readers)
    : root_(SchemaParser(nodes_).parse_schema(schema)) {
  for (const SchemaText& reader : readers) {
    if (resolve(*root_, *SchemaParser(nodes_).parse_schema(reader), nodes_)) break;
  }
}

}  // namespace windrow::avro
