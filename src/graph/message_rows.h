#pragma once

#include "connector/typed_inputs.h"
#include "graph/message.h"
#include "runtime/batch.h"

namespace windrow {

class HandedRecords;

/// Shows a vertex's messages to a plan as its input. The plan learns their fields and spellings
/// from the first, as from any stream, so it is made only once some have come.
class MessageRows {
 public:
  MessageRows(const std::string& name, ReadOptions options);

  /// Messages are numbered on from `first_number`.
  void add(std::span<const Message> messages, uint64_t first_number);

  Inputs& inputs() { return inputs_; }

  /// All that were added, once the plan has been made. It has yet to be prepared.
  std::shared_ptr<Batch> take();

 private:
  std::shared_ptr<HandedRecords> log_;
  TypedInputs inputs_;
  std::unique_ptr<Source> source_;
};

}  // namespace windrow
