#pragma once

#include "aggregate/call.h"
#include "connector/record_log.h"
#include "connector/typed_inputs.h"
#include "graph/message.h"
#include "runtime/batch.h"
#include "runtime/job.h"

namespace windrow {

/// A source vertex's inputs, and how their rows become messages.
class MessageSource {
 public:
  MessageSource(InputList inputs, ReadOptions options)
      : inputs_(std::move(inputs), std::move(options)) {}
  virtual ~MessageSource() = default;

  InputSet& inputs() { return inputs_; }

  /// Once they are started. It may wait for their first rows. `saved` is from `save`, or empty.
  virtual void begin(SavedBytes /*saved*/) {}
  virtual std::string save() const { return {}; }

  virtual std::unique_ptr<Source> open(size_t index) { return inputs_.open(index); }

  /// Decodes the batch's chunk, and gives each row its fate.
  virtual void prepare(Batch& batch);

  /// For a row that is an event, of input `index`. Returns why it is bad after all, if it is.
  virtual std::optional<std::string> fill(Message& message, size_t index, const Batch& batch,
                                          size_t row) = 0;

 protected:
  TypedInputs inputs_;
};

/// JSON Lines of `{"event_time": MS, "keys": [...], "value": "TEXT"}`.
std::unique_ptr<MessageSource> make_replay_source(InputList files, ReadOptions options);

/// Each line of text is a value, at time 0.
std::unique_ptr<MessageSource> make_line_source(InputList files, ReadOptions options);

/// Each row of any format is a JSON object. Its time is as `job` and `time_use` say, or else 0.
std::unique_ptr<MessageSource> make_row_source(InputList files, const ReadOptions& options, Job job,
                                               TimeUse time_use);

/// Each record is a message, which `finish` may add to.
std::unique_ptr<MessageSource> make_record_source(std::vector<std::unique_ptr<RecordLog>> logs,
                                                  size_t max_record_bytes,
                                                  std::function<void(Message&)> finish = {});

}  // namespace windrow
