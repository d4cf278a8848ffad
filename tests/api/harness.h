#pragma once

#include <gmock/gmock.h>

#include "arrow/helpers.h"
#include "windrow/engine.h"
#include "windrow/error.h"
#include "windrow/run.h"

namespace windrow {

using testing::ElementsAre;
using testing::HasSubstr;

template <class Failure>
auto throws(const std::string& words) {
  return testing::ThrowsMessage<Failure>(HasSubstr(words));
}

/// So many seconds after 1970.
v1::Time at(int64_t seconds);

/// From `name=value` or `name`, with `;` between. A first word `assign` gives rows.
v1::Job job_of(const std::string& options);

/// Each row as its cells with commas between, and times as seconds after 1970.
Texts lines_of(const v1::Results& results);

/// Rows of ts, key and n, somewhat out of order. They are the same on every machine.
struct Events {
  explicit Events(size_t count);

  size_t size() const { return cells.size() / columns.size(); }
  void push(v1::Engine& engine, size_t first, size_t count) const;
  std::string as_csv() const;

  Texts columns = {"ts", "key", "n"};
  std::vector<v1::Value> cells;
};

/// Jobs on Events, for each kind of window and most options.
const Texts& window_jobs();

/// All that the job gives if it is saved and loaded after every row.
Texts lines_with_reloads(const v1::Job& job, const Events& events);

ArrowArrayStream stream_of(const ArrowTable& table, int64_t batch_rows = 1 << 20);
/// Arrow validates it in full.
ArrowTable arrow_of(const v1::Results& results);

}  // namespace windrow
