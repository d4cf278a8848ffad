#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "compute/window/coverage.h"
#include "compute/window/results.h"

namespace windrow {

/// Consecutive results of the output, as one sorted run from each shard. It holds whole groups.
struct Piece {
  struct Run {
    std::shared_ptr<const Results> results;
    size_t begin;
    size_t end;
  };
  /// One result.
  struct Entry {
    const ResultHead* head;
    const Results* results;

    size_t index() const { return head - results->heads.data(); }
    /// A retraction has the window that it takes back, though its head has its successor's.
    Interval window() const {
      return results->panes.empty() ? head->window : results->panes[index()].window;
    }
    bool is_retraction() const {
      return !results->panes.empty() && results->panes[index()].is_retraction;
    }
  };

  std::vector<Run> runs;  ///< No run is empty.
  std::shared_ptr<const Coverage> coverage;
  bool ends_micro_batch = false;

  /// Merges the runs.
  Buffer<Entry> in_order() const;
};

/// Cuts the shards' streams of results into pieces. It only finds where to cut, which is quick;
/// the pieces are merged on all threads.
class ResultMerger {
 public:
  struct Block {
    std::shared_ptr<const Results> results;
    std::shared_ptr<const Coverage> coverage;
    bool ends_micro_batch;  ///< Only a block that ends a micro-batch may be empty.
    size_t taken = 0;
  };

  explicit ResultMerger(size_t shards) : queues_(shards) {}

  void add(size_t shard, Block block) { queues_[shard].push_back(std::move(block)); }
  size_t waiting(size_t shard) const { return queues_[shard].size(); }
  bool empty() const;

  /// The next piece, which may be empty. Returns nothing while some shard has no block waiting.
  std::optional<Piece> next();

 private:
  std::vector<std::deque<Block>> queues_;
};

}  // namespace windrow
