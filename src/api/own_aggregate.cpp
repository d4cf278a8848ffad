#include "api/own_aggregate.h"

#include "api/boundary.h"

namespace windrow::detail {
namespace {

/// Adapts a user-defined aggregate. Sliding windows use the two-stacks algorithm for it, as for any
/// aggregate that cannot retract rows.
class LoopsAggregate final : public Aggregate {
 public:
  LoopsAggregate(std::shared_ptr<const v1::AggregateLoops> loops, std::vector<size_t> columns)
      : loops_(std::move(loops)), columns_(std::move(columns)), arguments_(loops_->arguments()) {}

  size_t state_size() const override { return (loops_->state_size() + 7) / 8 * 8; }
  bool tracks_slices() const override { return false; }
  bool gives_lists() const override { return false; }

  void construct(std::byte* first, size_t stride, size_t count) const override {
    for (size_t i = 0; i < count; ++i) loops_->construct(first + i * stride);
  }
  void destroy(std::byte* first, size_t stride, size_t count) const override {
    for (size_t i = 0; i < count; ++i) loops_->destroy(first + i * stride);
  }

  void add(std::span<const State> states, size_t offset, size_t first_row,
           const RowValues& values) const override {
    Additions additions;
    for (size_t i = 0; i < states.size(); ++i)
      note(additions, states[i] + offset, first_row + i, values);
    flush(additions);
  }

  void run(std::span<const StateOp> ops, size_t offset, const RowValues& values, Value* result,
           Arena& arena) const override {
    using enum StateOp::Code;
    Additions additions;
    std::string text;
    for (const StateOp& op : ops) {
      void* target = op.target + offset;
      const void* source = op.source == nullptr ? nullptr : op.source + offset;
      if (op.code != kAdd) flush(additions);
      switch (op.code) {
        case kAdd: note(additions, target, op.row, values); break;
        case kMerge:
        case kEnter:
        case kStackMerge: loops_->merge(target, source); break;
        case kClear:
        case kStackClear:
          loops_->destroy(target);
          loops_->construct(target);
          break;
        case kFinish:
        case kFinishRunning:
          *result++ = to_inner(loops_->finish(target, source, text), arena).copied_to(arena);
          break;
        case kTrack:
        case kUntrack: break;
      }
    }
    flush(additions);
  }

  void save(State state, size_t offset, Saver& saver) const override {
    saver(loops_->save(state + offset));
  }
  void load(State state, size_t offset, Loader& loader) const override {
    loops_->load(state + offset, loader.next<std::string_view>());
  }

 private:
  /// Rows that wait to be added with one call.
  struct Additions {
    std::vector<void*> states;
    std::vector<v1::Value> arguments;
    Arena arena;
  };

  void note(Additions& additions, void* state, uint32_t row, const RowValues& values) const {
    constexpr size_t kMostAtOnce = 256;
    additions.states.push_back(state);
    for (size_t i = 0; i < columns_.size(); ++i) {
      Value cell = values.columns[columns_[i]][row];
      // Without this, an integer wider than 64 bits would be passed as text.
      if (cell.is_view() && arguments_[i] == v1::Argument::kNumber) {
        cell = Value::of_float(cell.as_number());
      }
      additions.arguments.push_back(to_public(cell, additions.arena));
    }
    if (additions.states.size() == kMostAtOnce) flush(additions);
  }

  void flush(Additions& additions) const {
    if (additions.states.empty()) return;
    loops_->add(additions.states, additions.arguments.data());
    additions.states.clear();
    additions.arguments.clear();
  }

  std::shared_ptr<const v1::AggregateLoops> loops_;
  std::vector<size_t> columns_;
  std::vector<v1::Argument> arguments_;
};

RequiredType required_of(v1::Argument argument) {
  switch (argument) {
    case v1::Argument::kNumber: return RequiredType::kNumber;
    case v1::Argument::kBool: return RequiredType::kBool;
    case v1::Argument::kTime: return RequiredType::kTime;
    case v1::Argument::kVerbatim: return RequiredType::kVerbatim;
    default: return RequiredType::kAny;
  }
}

}  // namespace

OwnAggregate own_aggregate(std::string name,
                           const std::shared_ptr<const v1::AggregateLoops>& loops) {
  OwnAggregate own{std::move(name)};
  for (const v1::Argument argument : loops->arguments())
    own.arguments.push_back(required_of(argument));
  own.make = [loops](const AggregateCall& call) {
    return std::make_unique<LoopsAggregate>(loops, call.columns);
  };
  return own;
}

}  // namespace windrow::detail
