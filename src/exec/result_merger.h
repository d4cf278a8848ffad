#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "compute/window/coverage.h"
#include "compute/window/results.h"

namespace windrow {

/// Consecutive results of the output, as one sorted run from each shard.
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

  /// A piece that does not own its results or their coverage.
  static Piece viewing(const Results& results, const Coverage* coverage) {
    const std::shared_ptr<void> no_owner;
    return {{{{no_owner, &results}, 0, results.heads.size()}}, {no_owner, coverage}};
  }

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

  /// A group that is far larger than `usual_size` is cut into pieces with that many results of each
  /// shard. With no such size, pieces hold whole groups if the blocks do.
  ResultMerger(size_t shards, std::optional<size_t> usual_size)
      : queues_(shards), usual_size_(usual_size) {}

  void add(size_t shard, Block block) { queues_[shard].push_back(std::move(block)); }
  size_t waiting(size_t shard) const { return queues_[shard].size(); }
  bool empty() const;

  /// The next piece, which may be empty. Returns nothing while some shard has no block waiting.
  std::optional<Piece> next();

 private:
  std::vector<std::deque<Block>> queues_;
  std::optional<size_t> usual_size_;
};

}  // namespace windrow
