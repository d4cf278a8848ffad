#pragma once

#include <map>

#include "graph/source_vertex.h"

namespace windrow {

/// The inputs of all source vertices as one set, in their order. Those that are found later come
/// after all of these.
class SourceSet final : public InputSet {
 public:
  explicit SourceSet(std::span<SourceVertex* const> sources) : sources_(sources) {
    for (SourceVertex* source : sources) {
      for (size_t index = 0; index < source->source().inputs().count(); ++index)
        index_of(source, index);
    }
  }

  SourceVertex& vertex_of(size_t index) const { return *inputs_[index].vertex; }
  MessageSource& source_of(size_t index) const { return inputs_[index].vertex->source(); }

  size_t count() const override { return inputs_.size(); }
  std::string name(size_t index) const override { return set(index).name(inputs_[index].index); }
  Flow flow(size_t index) const override { return set(index).flow(inputs_[index].index); }
  std::string identity(size_t index) const override {
    return set(index).identity(inputs_[index].index) + identity_ending(vertex_of(index));
  }

  std::string start(size_t index, const InputStart& start) override {
    return set(index).start(inputs_[index].index, start);
  }
  void release(size_t index, std::string_view needed, std::string_view done) override {
    set(index).release(inputs_[index].index, needed, done);
  }
  std::unique_ptr<Source> open(size_t index) override {
    return source_of(index).open(inputs_[index].index);
  }

  bool is_finder(size_t index) const override { return set(index).is_finder(inputs_[index].index); }
  std::vector<NewInput> add_found(size_t finder) override {
    std::vector<NewInput> found = set(finder).add_found(inputs_[finder].index);
    for (NewInput& one : found) one.index = index_of(&vertex_of(finder), one.index);
    return found;
  }
  bool add_saved(const std::string& identity, uint32_t format) override {
    for (SourceVertex* source : sources_) {
      InputSet& own = source->source().inputs();
      const std::string ending = identity_ending(*source);
      if (identity.ends_with(ending) &&
          own.add_saved(identity.substr(0, identity.size() - ending.size()), format)) {
        index_of(source, own.count() - 1);
        return true;
      }
    }
    return false;
  }
  bool remove(size_t index) override { return set(index).remove(inputs_[index].index); }

 private:
  struct Place {
    SourceVertex* vertex;
    size_t index;
  };

  InputSet& set(size_t index) const { return source_of(index).inputs(); }

  static std::string identity_ending(SourceVertex& vertex) {
    return " of " + vertex.account().lane.name;
  }

  /// The index here of a vertex's input, which is added if need be.
  size_t index_of(SourceVertex* vertex, size_t own_index) {
    const auto [found, is_new] = indexes_.emplace(std::pair(vertex, own_index), inputs_.size());
    if (is_new) inputs_.push_back({vertex, own_index});
    return found->second;
  }

  std::span<SourceVertex* const> sources_;
  std::vector<Place> inputs_;
  std::map<std::pair<SourceVertex*, size_t>, size_t> indexes_;
};

}  // namespace windrow
