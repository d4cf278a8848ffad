#include <gtest/gtest.h>

#include "faulty_file_system.h"
#include "storage/run_store.h"
#include "window/grid_helpers.h"
#include "window/operator_harness.h"

namespace windrow::testing {
namespace {

struct NamedRules {
  std::string name;
  WindowRules rules;
};

void PrintTo(const NamedRules& named, std::ostream* out) { *out << named.name; }

WindowShape sessions_of(std::string_view gap, bool merge_touching, Nanos cap = 0) {
  WindowShape shape = shape_of(WindowKind::kSession, gap);
  shape.merge_touching = merge_touching;
  if (cap > 0) shape.max_length = Duration::exactly(cap);
  return shape;
}

std::vector<NamedRules> many_rules() {
  using enum WindowKind;
  using enum PaneMode;
  const auto triggered = [](const WindowShape& shape, std::string_view trigger, PaneMode panes) {
    return WindowRules{.shape = shape,
                       .trigger = parse_trigger(trigger),
                       .allowed_lateness = 4 * kSecond,
                       .panes = panes};
  };
  return {
      {"fixed", {shape_of(kFixed, "4s")}},
      {"fixed_in_a_zone", {shape_of(kFixed, "5s", "1s", "Europe/Berlin")}},
      {"sliding", {shape_of(kSliding, "8s/1s")}},
      {"sliding_unevenly", {shape_of(kSliding, "7s/3s")}},
      {"sliding_with_holes", {shape_of(kSliding, "2s/3s")}},
      {"cumulate", {shape_of(kCumulate, "12s/2s")}},
      {"global", {}},
      {"fill", {.shape = shape_of(kFixed, "3s"), .fill = true}},
      {"fill_for", {.shape = shape_of(kSliding, "4s/2s"), .fill = true, .fill_for = 5 * kSecond}},
      {"session", {sessions_of("2s", false)}},
      {"session_touching", {sessions_of("2s", true)}},
      {"session_gaps", {.shape = sessions_of("2s", false), .gap_from_rows = true}},
      {"capped", {.shape = sessions_of("3s", false, 5 * kSecond), .gap_from_rows = true}},
      {"capped_touching", {sessions_of("3s", true, 4 * kSecond)}},
      {"trailing", {shape_of(kTrailing, "7s")}},
      {"lateness", {.shape = shape_of(kSliding, "4s/2s"), .allowed_lateness = 3 * kSecond}},
      {"lateness_fixed", {.shape = shape_of(kFixed, "3s"), .allowed_lateness = 4 * kSecond}},
      {"late_count",
       triggered(shape_of(kSliding, "7s/2s"), "watermark(late=count(2))", kDiscarding)},
      {"early_count",
       triggered(shape_of(kSliding, "8s/2s"), "watermark(early=count(4))", kAccumulating)},
      {"phases",
       triggered(shape_of(kFixed, "6s"), "watermark(early=count(2), late=after(2s))", kDiscarding)},
      {"global_every", triggered({}, "any(every(4s), after(5s))", kAccumulating)},
      {"until", triggered(shape_of(kCumulate, "6s/3s"),
                          "until(repeat(count(2)), all(after(3s), every(2s)))", kRetracting)},
      {"never", triggered(shape_of(kFixed, "5s"), "never", kAccumulating)},
      {"session_retracting", triggered(sessions_of("2s", true), "count(1)", kRetracting)},
      {"session_sequence",
       triggered(sessions_of("3s", false),
                 "watermark(early=sequence(count(2), after(1s), every(2s)), late=count(2))",
                 kDiscarding)},
  };
}

/// Runs a stream unbroken, and beside it with a save and a load into new shards after each turn.
void check_resuming(const Windowing& windowing, Aggregates aggregates, StreamShape shape,
                    size_t longest_turn, uint64_t seed) {
  const RandomStream stream(windowing, shape, seed);
  std::mt19937_64 random(seed);
  Shards unbroken(windowing, aggregates, 1);
  Shards resumed(windowing, aggregates, 2);
  size_t results = 0;
  for (size_t begin = 0, end = 0; begin < stream.rows(); begin = end) {
    end = std::min(begin + 1 + random() % longest_turn, stream.rows());
    SCOPED_TRACE(fmt::format("seed {}, rows {} to {}", seed, begin, end));
    const std::vector<std::string> expected = unbroken.turn(stream, begin, end);
    ASSERT_EQ(resumed.turn(stream, begin, end), expected);
    results += expected.size();

    resumed = Shards(windowing, aggregates, 1 + random() % 4, resumed.save());
    ASSERT_EQ(resumed.key_count(), unbroken.key_count());
    ASSERT_EQ(resumed.open_windows(), unbroken.open_windows());
  }
  EXPECT_GT(results, 0);
}

class Saving : public ::testing::TestWithParam<NamedRules> {
 protected:
  const Windowing windowing{GetParam().rules};
  const AggregateList aggregates = every_aggregate();
};

TEST_P(Saving, ResumingAfterEveryRowChangesNoResult) {
  check_resuming(windowing, aggregates, {.rows = 40, .keys = 3}, 1, 0);
  // Few aggregates at a time leave time for more streams.
  constexpr size_t kAtATime = 4;
  for (size_t first = 0; first < aggregates.size(); first += kAtATime) {
    const size_t count = std::min(kAtATime, aggregates.size() - first);
    check_resuming(windowing, std::span(aggregates).subspan(first, count), {}, 1, 1 + first);
  }
}

TEST_P(Saving, ResumingNowAndThenChangesNoResult) {
  check_resuming(windowing, aggregates, {.rows = 200, .keys = 4, .rows_a_tick = 2}, 40, 1);
}

TEST_P(Saving, TheSameStateGivesTheSameBytesAndSavingChangesNothing) {
  const RandomStream stream(windowing, {.rows = 80}, 2);
  Shards never_saved(windowing, aggregates, 1);
  Shards whole(windowing, aggregates, 1);
  Shards split(windowing, aggregates, 3);
  for (size_t begin = 0; begin < stream.rows(); begin += 9) {
    ASSERT_EQ(whole.turn(stream, begin, begin + 9), never_saved.turn(stream, begin, begin + 9));
    for (size_t row = begin; row < begin + 9; ++row) split.turn(stream, row, row + 1);
    ASSERT_EQ(Shards(windowing, aggregates, 1, split.save()).save(), whole.save());
  }
}

// A key that changed unnoticed would be restored as it was before.
TEST_P(Saving, OnlyTheChangesGivesTheSameState) {
  const Aggregates some = std::span(aggregates).first(3);
  const RandomStream stream(windowing, {.rows = 300, .keys = 40, .rows_a_tick = 6}, 7);
  const RecordStore::Limits limits{.inline_bytes = 0, .run_bytes = 400};
  FaultyFileSystem disk;
  std::mt19937_64 random(7);
  Shards unbroken(windowing, some, 1);
  auto store = std::make_unique<RunStore>(disk, "state", limits);
  Shards shards(windowing, some, 2);
  size_t most_files = 0;
  for (size_t begin = 0, end = 0; begin < stream.rows(); begin = end) {
    end = std::min(begin + 1 + random() % 5, stream.rows());
    SCOPED_TRACE(fmt::format("rows {} to {}", begin, end));
    ASSERT_EQ(shards.turn(stream, begin, end), unbroken.turn(stream, begin, end));
    if (random() % 4 == 0) shards.save();
    const std::vector<std::string> parts = shards.save(store.get());
    const RunStore::Saved saved = store->end_saving();
    store->collect(saved);
    for (const StoredTable& table : saved.tables)
      most_files = std::max(most_files, table.files.size());

    // The copy is resumed on a disk of its own, since the store has all of its folder to itself.
    FaultyFileSystem copy;
    for (const auto& [path, bytes] : disk.contents()) copy.put(path, bytes);
    RunStore restored(copy, "state", limits);
    restored.resume(saved.tables, [] { return std::vector<StoredTable>(); });
    ASSERT_EQ(Shards(windowing, some, 1, parts, &restored).save(), unbroken.save());

    if (random() % 8 != 0) continue;
    shards = Shards(windowing, some, 1);
    store = std::make_unique<RunStore>(disk, "state", limits);
    store->resume(saved.tables, [] { return std::vector<StoredTable>(); });
    shards = Shards(windowing, some, 1 + random() % 2, parts, store.get());
  }
  EXPECT_GT(most_files, 1);
}

TEST_P(Saving, DamagedBytesAreRefusedOrHarmless) {
  const Aggregates two = std::span(aggregates).first(2);
  Shards shards(windowing, two, 1);
  shards.turn(RandomStream(windowing, {.keys = 2}, 3), 0, 12);
  const std::string part = shards.save()[0];
  EXPECT_THROW(Shards(windowing, two, 1, {part, part}), DamagedState);
  EXPECT_THROW(Shards(windowing, two, 1, {part + '\0'}), DamagedState);
  EXPECT_THROW(Shards(windowing, aggregates, 1, {part}), DamagedState);
  size_t refused = 0;
  for (size_t at = 0; at < part.size(); ++at) {
    EXPECT_THROW(Shards(windowing, two, 1, {part.substr(0, at)}), DamagedState);
    std::string changed = part;
    changed[at] ^= static_cast<char>(1 << at % 8);
    try {
      const Shards loaded(windowing, two, 1, {changed});
    } catch (const DamagedState&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

INSTANTIATE_TEST_SUITE_P(Rules, Saving, ::testing::ValuesIn(many_rules()),
                         ::testing::PrintToStringParamName());

// Aggregates change their form as they grow: to tables, sketches and indexes.
TEST(SavingLargeStates, ChangesNoResult) {
  const AggregateList aggregates = every_aggregate();
  const StreamShape shape{.rows = 6000, .keys = 1, .values = 100'000, .rows_a_tick = 2000};
  const WindowRules sliding{shape_of(WindowKind::kSliding, "20s/10s", "5s")};
  check_resuming(Windowing(sliding), aggregates, shape, 4000, 4);
  check_resuming(Windowing({.trigger = parse_trigger("count(1500)")}), aggregates, shape, 4000, 5);
}

TEST(SavingOnlyTheChanges, WritesAllKeysAgainIfARunFileIsLost) {
  const Windowing windowing({shape_of(WindowKind::kSession, "1d")});
  const RandomStream stream(windowing, {.rows = 400, .keys = 100}, 8);
  for (const bool is_removed : {true, false}) {
    FaultyFileSystem disk;
    RunStore store(disk, "state", {.inline_bytes = 0});
    Shards shards(windowing, {}, 1);
    size_t row = 200;
    shards.turn(stream, 0, row);
    shards.save(&store);
    const std::string path = "state/" + store.end_saving().tables.at(0).files.at(0).name();
    const std::string bytes = disk.contents().at(path);
    is_removed ? disk.remove(path) : disk.put(path, std::string(bytes.size(), 'x'));

    // Damage inside a file is found only by a merge.
    std::vector<std::string> parts;
    std::vector<StoredTable> tables;
    for (; tables.empty() || !tables[0].is_whole(disk, "state"); row += 5) {
      ASSERT_LT(row, is_removed ? 205 : 395);
      shards.turn(stream, row, row + 5);
      parts = shards.save(&store);
      tables = store.end_saving().tables;
    }
    RunStore restored(disk, "state", {});
    restored.resume(tables, [] { return std::vector<StoredTable>(); });
    EXPECT_EQ(Shards(windowing, {}, 1, parts, &restored).save(), shards.save());
  }
}

TEST(OperatorCounts, AreOfKeysAndOpenSessions) {
  const Windowing windowing({shape_of(WindowKind::kSession, "1h")});
  const RandomStream stream(windowing, {.keys = 3}, 6);
  Shards shards(windowing, {}, 2);
  shards.turn(stream, 0, stream.rows() - 1);
  EXPECT_EQ(shards.key_count(), 3);
  EXPECT_EQ(shards.open_windows(), 3);
  shards.turn(stream, stream.rows() - 1, stream.rows());
  EXPECT_EQ(shards.key_count(), 0);
  EXPECT_EQ(shards.open_windows(), 0);
}

TEST(HashRange, OfAShardHoldsExactlyItsHashes) {
  for (uint64_t count = 1; count < 70; ++count) {
    uint64_t next = 0;
    for (uint64_t index = 0; index < count; ++index) {
      const HashRange range = HashRange::of_shard(index, count);
      ASSERT_EQ(range.begin, std::exchange(next, range.end));
      ASSERT_EQ(range.begin * count >> 32, index);
      ASSERT_EQ((range.end - 1) * count >> 32, index);
    }
    ASSERT_EQ(next, HashRange::kHashes);
  }
}

}  // namespace
}  // namespace windrow::testing
