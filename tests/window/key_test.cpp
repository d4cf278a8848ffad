#include "compute/window/key.h"

#include <gtest/gtest.h>

#include <random>

namespace windrow {
namespace {

TEST(Key, OfAnIntegerIsItsDigitsAndItsKind) {
  std::mt19937_64 random(1);
  Column cells;
  for (int64_t ten = 1; ten <= 1'000'000'000'000'000; ten *= 10) {
    for (const int64_t number : {ten - 1, ten, -ten}) cells.push_back(Value::of_int(number));
    for (int round = 0; round < 500; ++round)
      cells.push_back(Value::of_int(static_cast<int64_t>(random() % ten)));
  }
  Arena arena;
  const Value* column = cells.data();
  const KeyColumn made = make_keys({&column, 1}, cells.size(), arena);
  for (size_t row = 0; row < cells.size(); ++row) {
    const std::string encoded =
        std::to_string(cells[row].as_int()) + '\0' + static_cast<char>(Kind::kInt);
    ASSERT_TRUE(made.keys[row] == Key::of_bytes(encoded)) << cells[row].as_int();
    ASSERT_EQ(made.hashes[row], Key::of_bytes(encoded).hash());
  }
}

}  // namespace
}  // namespace windrow
