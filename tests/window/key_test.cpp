#include "compute/window/key.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <set>

#include "compute/window/active_keys.h"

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

/// Different texts that often share a long start, and some of which are the start of others.
std::vector<std::string> similar_texts(size_t count, std::mt19937_64& random) {
  std::set<std::string> texts;
  while (texts.size() < count) {
    std::string text(std::array{0, 5, 14, 16, 40, 300}[random() % 6], 'a');
    for (size_t left = random() % 12; left > 0; --left) text += "\0a\xE9"[random() % 3];
    texts.insert(text);
  }
  return {texts.begin(), texts.end()};
}

KeyColumn keys_of(const std::vector<std::string>& texts, Arena& arena) {
  Column cells;
  for (const std::string& text : texts) cells.push_back(Value::of_text(text));
  const Value* column = cells.data();
  return make_keys({&column, 1}, cells.size(), arena);
}

TEST(ActiveKeys, AreInTheOrderOfTheirTextsWhateverTheirLengths) {
  std::mt19937_64 random(2);
  Arena arena;
  const KeyColumn made = keys_of(similar_texts(6000, random), arena);
  std::vector<KeyId> ranks(made.keys.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::shuffle(ranks, random);
  ActiveKeys active;
  for (const KeyId rank : ranks) {
    active.add(made.keys[rank], rank);
    if (random() % 2000 == 0) active.sort();
  }
  active.sort();
  ASSERT_EQ(active.all().size(), ranks.size());
  for (KeyId rank = 0; rank < ranks.size(); ++rank) ASSERT_EQ(active.all()[rank].id, rank);
}

TEST(KeyTable, FreesManyLongKeysAndKeepsTheHeldOnes) {
  std::vector<std::string> texts(50'000, "a key that is not short ");
  for (size_t i = 0; i < texts.size(); ++i) texts[i] += std::to_string(i);
  Arena arena;
  const KeyColumn made = keys_of(texts, arena);
  KeyTable table;
  std::vector<KeyId> ids(texts.size());
  table.look_up(made.keys.data(), made.hashes.data(), ids);
  for (const KeyId id : ids) table.hold(id);
  for (size_t i = ids.size(); i-- > 0;) {
    if (i % 10 != 0) table.release(ids[i]);
  }
  table.sweep();
  std::vector<KeyId> found(ids.size());
  table.find(made.keys.data(), made.hashes.data(), found);
  for (size_t i = 0; i < ids.size(); ++i)
    ASSERT_EQ(found[i], i % 10 == 0 ? ids[i] : KeyTable::kNoId);
}

}  // namespace
}  // namespace windrow
