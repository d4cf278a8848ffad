#pragma once

#include <atomic>
#include <mutex>

#include "connector/record_log.h"
#include "connector/typed_inputs.h"
#include "runtime/plan.h"
#include "time/time_writer.h"

namespace windrow {

struct ServeOptions {
  Job job;  ///< With the global window and no time, since Numaflow gives both.
  ReadOptions reading;
  TimeStyle times;
  bool gives_bare_values = false;
};

class HandedRecords;

/// What `serve-udf` does to messages and to results. All its streams share it, from any thread.
class ServePlan {
 public:
  struct Counts {
    std::atomic<uint64_t> messages = 0;
    std::atomic<uint64_t> bad_messages = 0;
    std::atomic<uint64_t> results = 0;
  };
  /// A result as it goes out, with the text of its `--by` columns.
  struct Encoded {
    std::vector<std::string> keys;
    std::string value;
  };

  /// Throws a UsageError.
  explicit ServePlan(ServeOptions options);

  Aggregates aggregates() const { return plan_.results.aggregates(); }
  bool skips_bad_messages() const { return options_.job.skips_bad_rows; }
  void notify(const std::string& message) const { options_.reading.notify(message); }
  std::string describe(const ResultHead& head) const { return plan_.results.describe(head); }
  Counts& counts() { return counts_; }

  /// `records` are not empty.
  Batch prepare(Records records);
  /// `results` are not empty.
  std::vector<Encoded> present(std::shared_ptr<const Results> results) const;

 private:
  void check_one_aggregate() const;

  const ServeOptions options_;
  const std::shared_ptr<HandedRecords> log_;
  TypedInputs inputs_;
  const Plan plan_;
  const std::shared_ptr<const Coverage> coverage_ = std::make_shared<Coverage>();

  std::mutex mutex_;  ///< For `log_` and `source_`.
  std::unique_ptr<Source> source_;
  Counts counts_;
};

}  // namespace windrow
