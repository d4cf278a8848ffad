#include "io/format/avro/resolution.h"

#include <algorithm>
#include <map>

namespace windrow::avro {
namespace {

/// The index of the writer's field that fills the reader's field at `index`.
std::optional<size_t> written_field(const Node& writer, const Node& reader, size_t index) {
  std::optional<size_t> found = writer.find_field(reader.names.names()[index]);
  for (const std::string& alias : reader.fields[index].aliases) {
    if (!found) found = writer.names.find_exact(alias);
  }
  return found;
}

/// The type itself, or the branches of a union.
std::vector<const Node*> alternatives_of(const Node& type) {
  return type.id == Node::Id::kUnion ? type.children : std::vector{&type};
}

/// Maps each record, array and map of the writer to the one that takes its place in the reader.
std::map<const Node*, const Node*> counterparts_of(const Node& writer, const Node& reader) {
  std::map<const Node*, const Node*> counterparts;
  std::vector<std::pair<const Node*, const Node*>> waiting = {{&writer, &reader}};
  while (!waiting.empty()) {
    const std::vector<const Node*> written = alternatives_of(*waiting.back().first);
    const std::vector<const Node*> wanted = alternatives_of(*waiting.back().second);
    waiting.pop_back();
    for (const Node* own : written) {
      const auto other = std::ranges::find_if(wanted, [&](const Node* one) {
        return one->id == own->id && one->type_name == own->type_name;
      });
      if (other == wanted.end() || (own->children.empty() && own->id != Node::Id::kRecord) ||
          !counterparts.emplace(own, *other).second)
        continue;
      for (size_t i = 0; i < (*other)->children.size(); ++i) {
        const auto child = own->id == Node::Id::kRecord ? written_field(*own, **other, i) : i;
        if (child) waiting.emplace_back(own->children[*child], (*other)->children[i]);
      }
    }
  }
  return counterparts;
}

}  // namespace

bool resolve(const Node& writer, const Node& reader, std::deque<Node>& nodes) {
  const auto counterparts = counterparts_of(writer, reader);
  bool has_common_record = false;
  for (size_t at = 0, count = nodes.size(); at < count; ++at) {
    Node& record = nodes[at];
    if (record.id != Node::Id::kRecord || !counterparts.contains(&record)) continue;
    has_common_record = true;
    const Node& wanted = *counterparts.at(&record);
    for (size_t i = 0; i < wanted.fields.size(); ++i) {
      const std::string& name = wanted.names.names()[i];
      if (const auto own = written_field(record, wanted, i)) {
        record.fields[*own].aliases.push_back(name);
      } else if (const auto& bytes = wanted.fields[i].default_bytes) {
        record.names.add(name);
        record.fields.push_back({.aliases = wanted.fields[i].aliases});
        record.children.push_back(&nodes.emplace_back(Node{.id = Node::Id::kConstant,
                                                           .size = 0,
                                                           .children = {wanted.children[i]},
                                                           .bytes = *bytes}));
      }
    }
  }
  return has_common_record;
}

}  // namespace windrow::avro
