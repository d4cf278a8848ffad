#include "numaflow/vertex_window.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace windrow {
namespace {

/// An undefined node if `parent` is no mapping or lacks the key.
YAML::Node child(const YAML::Node& parent, const std::string& key) {
  return parent.IsMap() && parent[key] ? parent[key] : YAML::Node(YAML::NodeType::Undefined);
}

class Manifest {
 public:
  Manifest(const std::string& yaml, std::string file) : file_(std::move(file)) {
    for (const YAML::Node& document : YAML::LoadAll(yaml)) {
      const YAML::Node spec = child(document, "spec");
      for (const YAML::Node& vertex : child(spec ? spec : document, "vertices")) {
        const YAML::Node group_by = child(child(vertex, "udf"), "groupBy");
        if (!group_by) continue;
        names_.push_back(child(vertex, "name").as<std::string>(""));
        group_bys_.push_back(group_by);
      }
    }
  }

  const YAML::Node& group_by(const std::optional<std::string>& vertex) const {
    if (names_.empty()) {
      throw UsageError(
          "{}: no vertex has a window; one is expected at vertices[].udf.groupBy.window", file_);
    }
    if (!vertex) {
      if (names_.size() == 1) return group_bys_[0];
      throw UsageError("{}: the vertices {} each have a window; name one, as in {}", file_,
                       printable(join_words(names_)), quote(file_ + "#" + names_[0]));
    }
    const auto found = std::ranges::find(names_, *vertex);
    if (found != names_.end()) return group_bys_[found - names_.begin()];
    throw UsageError("{}: no vertex called {} has a window; {}", file_, quote(*vertex),
                     suggest(*vertex, names_, "vertices that have one"));
  }

  WindowShape shape(const YAML::Node& group_by) const {
    const YAML::Node window = child(group_by, "window");
    check_keys(window, {"fixed", "sliding", "session", "accumulator"});
    if (!window.IsMap() || window.size() != 1) {
      throw UsageError("{}: groupBy.window must have exactly one of fixed, sliding and session",
                       place(window ? window : group_by));
    }
    if (const YAML::Node fixed = child(window, "fixed")) {
      check_keys(fixed, {"length", "streaming"});
      return {WindowKind::kFixed, duration(fixed, "length")};
    }
    if (const YAML::Node sliding = child(window, "sliding")) {
      check_keys(sliding, {"length", "slide", "streaming"});
      return {WindowKind::kSliding, duration(sliding, "length"), duration(sliding, "slide")};
    }
    if (const YAML::Node session = child(window, "session")) {
      check_keys(session, {"timeout"});
      return {WindowKind::kSession, duration(session, "timeout")};
    }
    throw UsageError(
        "{}: an accumulator hands rows to a function and has no windows to sum up; use a fixed, "
        "sliding or session vertex",
        place(window));
  }

  std::string place(const YAML::Node& node) const {
    return fmt::format("{}, line {}", file_, node.Mark().line + 1);
  }

 private:
  void check_keys(const YAML::Node& mapping, const std::vector<std::string>& known) const {
    if (!mapping.IsMap()) return;
    for (const auto& entry : mapping) {
      const auto key = entry.first.as<std::string>("");
      if (std::ranges::count(known, key) > 0) continue;
      throw UsageError("{}: {} is no field here; {}", place(entry.first), quote(key),
                       suggest(key, known, "fields"));
    }
  }

  Duration duration(const YAML::Node& window, const std::string& key) const {
    const YAML::Node value = child(window, key);
    if (!value.IsScalar()) {
      throw UsageError("{}: the window has no {}; add one, as in '{}: 60s'", place(window), key,
                       key);
    }
    const std::string where = fmt::format("{}: {}", place(value), key);
    const Duration length = parse_duration(value.Scalar(), where);
    if (!length.is_positive()) throw UsageError("{} must be above zero", where);
    return length;
  }

  std::string file_;
  std::vector<std::string> names_;
  std::vector<YAML::Node> group_bys_;
};

}  // namespace

WindowShape read_vertex_window(const std::string& yaml, const std::string& file,
                               const std::optional<std::string>& vertex, const Notify& notify) {
  try {
    const Manifest manifest(yaml, file);
    const YAML::Node& group_by = manifest.group_by(vertex);
    if (const YAML::Node lateness = child(group_by, "allowedLateness")) {
      notify(manifest.place(lateness) +
             ": only the window is taken, not allowedLateness; Numaflow fires that much later, as "
             "adding it to --delay does");
    }
    return manifest.shape(group_by);
  } catch (const YAML::Exception& error) {
    throw UsageError("{}, line {}: this is not YAML: {}", file, error.mark.line + 1,
                     printable(error.msg));
  }
}

}  // namespace windrow
