#include "compute/aggregate/state_store.h"

#include <algorithm>
#include <utility>

namespace windrow {

StateStore::StateStore(Aggregates aggregates) {
  for (const auto& aggregate : aggregates) {
    members_.emplace_back(aggregate.get(), stride_);
    stride_ += aggregate->state_size();
    has_trackers_ |= aggregate->tracks_slices();
    gives_lists_ |= aggregate->gives_lists();
  }
  stride_ = std::max<size_t>(stride_, 8);  // Each state needs its own address.
  no_rows_ = create();
}

StateStore::~StateStore() {
  for (Block& block : blocks_) {
    for (const auto& [aggregate, offset] : members_) {
      aggregate->destroy(block.bytes.data() + offset, stride_, block.states);
    }
  }
}

void StateStore::connect(const RowValues& values, std::vector<Column>& results, Arena& arena) {
  values_ = values;
  results.resize(members_.size());
  results_ = &results;
  arena_ = &arena;
}

void StateStore::flush() {
  run({ops_.data(), std::exchange(op_count_, 0)}, std::exchange(result_count_, 0));
  run(last_finishes_, last_finishes_.size());
  last_finishes_.clear();
  run(released_, 0);
  for (const StateOp& op : released_) free_.push_back(op.target);
  released_.clear();
}

void StateStore::run(std::span<const StateOp> ops, size_t results) {
  if (ops.empty()) return;
  for (size_t i = 0; i < members_.size(); ++i) {
    Column& out = (*results_)[i];
    out.resize(out.size() + results);
    members_[i].first->run(ops, members_[i].second, values_, out.data() + out.size() - results,
                           *arena_);
  }
}

void StateStore::add_all(std::span<const State> states, size_t first_row) {
  flush();
  for (const auto& [aggregate, offset] : members_)
    aggregate->add(states, offset, first_row, values_);
}

void StateStore::grow() {
  const size_t count = size_t{16} << std::min<size_t>(blocks_.size(), 6);
  blocks_.push_back({CountedVector<std::byte>(count * stride_), count});
  capacity_ += count;
  std::byte* bytes = blocks_.back().bytes.data();
  for (const auto& [aggregate, offset] : members_) {
    aggregate->construct(bytes + offset, stride_, count);
  }
  for (size_t i = count; i-- > 0;) free_.push_back(bytes + i * stride_);
}

}  // namespace windrow
