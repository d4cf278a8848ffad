// engine_bench ROWS RUNS: what a row costs the engine on one thread, as the rows of a Markdown
// table. It times pushes of Arrow batches and takes of their results, but not the windows left at
// the end.

#include <windrow/windrow.h>

#include <algorithm>
#include <cstdio>
#include <random>
#include <utility>

namespace {

using std::chrono::seconds;

struct Case {
  const char* varied;
  int overlap = 6;  ///< Windows slide by a second.
  int keys = 100;
  int disorder_s = 2;
};

/// Event time runs at 1,000 rows a second.
struct Rows {
  Rows(const Case& shape, int64_t count) {
    constexpr int64_t kNewYear2026 = 1'767'225'600'000;
    std::mt19937_64 random(1);
    for (int64_t row = 0; row < count; ++row) {
      columns[0].push_back(kNewYear2026 + row - random() % (1000 * shape.disorder_s + 1));
      columns[1].push_back(random() % shape.keys);
      columns[2].push_back(random() % 1000);
    }
  }

  void push(windrow::Engine& engine, int64_t first, int64_t count) const {
    const auto keep = [](auto* /*borrowed*/) {};
    ArrowSchema fields[] = {{"tsm:UTC", "ts"}, {"l", "key"}, {"l", "value"}};
    ArrowSchema* field_list[] = {&fields[0], &fields[1], &fields[2]};
    const void* buffers[3][2] = {};
    ArrowArray arrays[3];
    for (size_t i = 0; i < 3; ++i) {
      buffers[i][1] = columns[i].data();
      arrays[i] = {.length = count, .offset = first, .n_buffers = 2, .buffers = buffers[i]};
    }
    ArrowArray* array_list[] = {&arrays[0], &arrays[1], &arrays[2]};
    engine.push({.format = "+s", .n_children = 3, .children = field_list, .release = keep},
                {.length = count,
                 .n_buffers = 1,
                 .n_children = 3,
                 .buffers = buffers[0],
                 .children = array_list,
                 .release = keep});
  }

  std::vector<int64_t> columns[3];
};

void measure(const Case& shape, int64_t count, int runs) {
  constexpr int64_t kBatchRows = 4096;
  const Rows rows(shape, count);
  windrow::Job job;
  job.time("ts").sliding(seconds(shape.overlap), seconds(1)).delay(seconds(shape.disorder_s));
  job.by("key").agg("count(), sum(value), min(value), max(value)");
  std::vector<double> costs;
  uint64_t results = 0;
  for (int run = 0; run < runs; ++run) {
    windrow::Engine engine(job);
    results = 0;
    const auto start = std::chrono::steady_clock::now();
    for (int64_t first = 0; first < count; first += kBatchRows) {
      rows.push(engine, first, std::min(kBatchRows, count - first));
      results += engine.take().size();
    }
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
    costs.push_back(took.count() / count);
    if (std::cmp_not_equal(engine.stats().used, count)) throw std::logic_error("rows were lost");
  }
  std::ranges::sort(costs);
  std::printf("| %s | %ds/1s | %d | %d | %.2f | %.0f |\n", shape.varied, shape.overlap, shape.keys,
              shape.disorder_s, static_cast<double>(results) / count, costs[costs.size() / 2]);
}

}  // namespace

int main(int count, char** words) try {
  if (count != 3) throw std::invalid_argument("usage: engine_bench ROWS RUNS");
  const auto time = [&](const Case& shape) {
    // With many keys each row gives several results, so fewer rows will do.
    measure(shape, std::stoll(words[1]) / (shape.keys > 1000 ? 4 : 1), std::stoi(words[2]));
  };
  for (const int overlap : {1, 6, 60, 360, 3600}) time({.varied = "overlap", .overlap = overlap});
  for (const int keys : {1, 100, 10'000, 1'000'000}) time({.varied = "keys", .keys = keys});
  for (const int late : {0, 2, 60, 600}) time({.varied = "disorder", .disorder_s = late});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
