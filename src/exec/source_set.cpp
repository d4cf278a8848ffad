#include "exec/source_set.h"

#include "exec/saved_partitions.h"

namespace windrow {

SourceSet::SourceSet(const Plan& plan, const Connectors& connectors) {
  for (const PlanNode& node : plan.nodes) {
    if (!node.as<ScanNode>()) continue;
    const NodeIndex scan = &node - plan.nodes.data();
    nodes_.push_back({node.as<ScanNode>(), &plan.watermark_of(scan), plan.lookups_in(scan)});
    const InputSet& own = scans_.emplace_back(connectors.scans.at(node.id)).source->input_set();
    for (size_t index = 0; index < own.count(); ++index) index_of({scans_.size() - 1, index});
  }
  const bool has_live_inputs = is_live();
  for (size_t index = 0; index < count(); ++index) {
    if (!has_live_inputs || flow(index) != Flow::kFile)
      nodes_[place_of(index).source].lookups.clear();
  }
}

SourceSet::Place SourceSet::place_of(size_t index) const {
  const std::lock_guard lock(mutex_);
  return places_[index];
}

SourceRules SourceSet::rules_of(size_t index) const {
  const size_t source = place_of(index).source;
  const WatermarkNode& node = watermark_of(source);
  return {node.delay, node.jump_limit(), node.idle, nodes_[source].scan->is_read_first,
          !lookups_in(source).empty()};
}

size_t SourceSet::count() const {
  const std::lock_guard lock(mutex_);
  return places_.size();
}

size_t SourceSet::index_of(Place place) {
  const std::lock_guard lock(mutex_);
  const auto [found, is_new] = indexes_.emplace(place, places_.size());
  if (is_new) places_.push_back(place);
  return found->second;
}

bool SourceSet::is_live() const {
  for (size_t index = 0; index < count(); ++index) {
    if (flow(index) != Flow::kFile) return true;
  }
  return false;
}

std::string SourceSet::identity(size_t index) const {
  if (rules_of(index).is_reloaded) return std::string(kReloadedIdentity);
  return ask(index, &InputSet::identity) + scans_[place_of(index).source].identity_suffix;
}

std::unique_ptr<Source> SourceSet::open(size_t index) {
  const Place place = place_of(index);
  return scans_[place.source].source->open(place.index);
}

std::vector<InputSet::NewInput> SourceSet::add_found(size_t finder) {
  std::vector<NewInput> found = ask(finder, &InputSet::add_found);
  for (NewInput& one : found) one.index = index_of({place_of(finder).source, one.index});
  return found;
}

bool SourceSet::add_saved(const std::string& identity, uint32_t format) {
  for (size_t source = 0; source < scans_.size(); ++source) {
    InputSet& own = scans_[source].source->input_set();
    const std::string& suffix = scans_[source].identity_suffix;
    if (identity.ends_with(suffix) &&
        own.add_saved(identity.substr(0, identity.size() - suffix.size()), format)) {
      index_of({source, own.count() - 1});
      return true;
    }
  }
  return false;
}

}  // namespace windrow
