#pragma once

#include <map>
#include <mutex>

#include "exec/input_partition.h"
#include "exec/run.h"
#include "exec/table_source.h"

namespace windrow {

/// The inputs of all of a plan's scans as one set, in scan order. Inputs discovered later come
/// last.
class SourceSet final : public InputSet {
 public:
  /// An input's location: the index of its scan, and its index within that scan.
  struct Place {
    size_t source;
    size_t index;

    auto operator<=>(const Place&) const = default;
  };

  /// The plan must outlive the set.
  SourceSet(const Plan& plan, const Connectors& connectors);

  /// Any thread may call this.
  Place place_of(size_t index) const;
  size_t source_count() const { return scans_.size(); }
  const WatermarkNode& watermark_of(size_t source) const { return *nodes_[source].watermark; }
  /// The joins that look rows up in a source, if it is reloaded.
  const std::vector<NodeIndex>& lookups_in(size_t source) const { return nodes_[source].lookups; }
  SourceRules rules_of(size_t index) const;
  /// True if any input is not a file.
  bool is_live() const;

  size_t count() const override;
  std::string name(size_t index) const override { return ask(index, &InputSet::name); }
  Flow flow(size_t index) const override { return ask(index, &InputSet::flow); }
  std::string identity(size_t index) const override;

  std::string start(size_t index, const InputStart& start) override {
    return ask(index, &InputSet::start, rules_of(index).is_reloaded ? InputStart() : start);
  }
  void release(size_t index, std::string_view needed, std::string_view done) override {
    ask(index, &InputSet::release, needed, done);
  }
  std::unique_ptr<Source> open(size_t index) override;

  bool renew(size_t index) override { return ask(index, &InputSet::renew); }

  bool is_finder(size_t index) const override { return ask(index, &InputSet::is_finder); }
  std::vector<NewInput> add_found(size_t finder) override;
  bool add_saved(const std::string& identity, uint32_t format) override;
  bool remove(size_t index) override { return ask(index, &InputSet::remove); }

 private:
  /// The nodes that say how a source is read.
  struct Nodes {
    const ScanNode* scan;
    const WatermarkNode* watermark;
    std::vector<NodeIndex> lookups;
  };

  /// Calls a function of the input's own set.
  template <class Function, class... Arguments>
  std::invoke_result_t<Function, InputSet&, size_t, const Arguments&...> ask(
      size_t index, Function function, const Arguments&... arguments) const {
    const Place place = place_of(index);
    return std::invoke(function, scans_[place.source].source->input_set(), place.index,
                       arguments...);
  }
  /// The input's index in this set. Adds the input if it is new.
  size_t index_of(Place place);

  std::vector<Connectors::Scan> scans_;
  std::vector<Nodes> nodes_;
  mutable std::mutex mutex_;  ///< Guards all below.
  std::vector<Place> places_;
  std::map<Place, size_t> indexes_;
};

}  // namespace windrow
