#pragma once

#include <bit>
#include <functional>

#include "compute/expr/node.h"

namespace windrow {

/// A node that gives `compute(value, evaluation)` for each value of `input`, and null for null. It
/// is for costly functions of columns that repeat, as paths and hosts do: a row whose
/// `key_of(value)` was seen lately takes that row's result. `compute` must not fault.
template <class KeyOf, class Compute>
NodePtr memoized(NodePtr input, KeyOf key_of, Compute compute) {
  class Memoized final : public Node {
   public:
    Memoized(NodePtr from, KeyOf by, Compute with)
        : input_(std::move(from)), key_of_(std::move(by)), compute_(std::move(with)) {}

    Values evaluate(Evaluation& evaluation, Rows rows) const override {
      const Values values = input_->evaluate(evaluation, rows);
      Column result = evaluation.new_column();
      constexpr size_t kMostSlots = 8192;
      constexpr uint32_t kNoRow = UINT32_MAX;
      std::vector<uint32_t> seen(std::min(std::bit_ceil(rows.size()), kMostSlots), kNoRow);
      for (const uint32_t row : rows) {
        if (values[row].is_null()) {
          result[row] = Value::null();
          continue;
        }
        auto key = key_of_(values[row]);
        uint32_t& earlier = seen[std::hash<decltype(key)>()(key) & (seen.size() - 1)];
        const bool is_known = earlier != kNoRow && key_of_(values[earlier]) == key;
        result[row] = is_known ? result[earlier] : compute_(values[row], evaluation);
        if (!is_known) earlier = row;
      }
      return Values::computed(std::move(result));
    }

   private:
    NodePtr input_;
    KeyOf key_of_;
    Compute compute_;
  };
  return std::make_unique<Memoized>(std::move(input), std::move(key_of), std::move(compute));
}

/// The same for a function of text.
template <class Compute>
NodePtr memoized(NodePtr text, Compute compute) {
  return memoized(
      std::move(text), [](const Value& value) { return value.as_text(); }, std::move(compute));
}

}  // namespace windrow
