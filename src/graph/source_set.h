#pragma once

#include "graph/source_vertex.h"

namespace windrow {

/// The inputs of all source vertices as one set, in their order.
class SourceSet final : public InputSet {
 public:
  explicit SourceSet(std::span<SourceVertex* const> sources) {
    for (SourceVertex* source : sources) {
      for (size_t index = 0; index < source->source().inputs().count(); ++index)
        inputs_.push_back({source, index});
    }
  }

  MessageSource& source_of(size_t index) const { return inputs_[index].vertex->source(); }

  size_t count() const override { return inputs_.size(); }
  std::string name(size_t index) const override { return set(index).name(inputs_[index].index); }
  Flow flow(size_t index) const override { return set(index).flow(inputs_[index].index); }
  std::string identity(size_t index) const override {
    return set(index).identity(inputs_[index].index) + " of " +
           inputs_[index].vertex->account().lane.name;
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

 private:
  struct Place {
    SourceVertex* vertex;
    size_t index;
  };

  InputSet& set(size_t index) const { return source_of(index).inputs(); }

  std::vector<Place> inputs_;
};

}  // namespace windrow
