#pragma once

#include "exec/dataflow.h"
#include "exec/input_scheduler.h"
#include "exec/source_set.h"

namespace windrow {

/// Has a live run read a lookup table again when one of its files changes. The table is replaced
/// between two rows of the other inputs, so each row meets one whole version of it.
class LookupFiles {
 public:
  /// All arguments must outlive this, and the dataflow must have started.
  LookupFiles(const Plan& plan, Dataflow& dataflow, SourceSet& inputs, InputScheduler& scheduler,
              const Notify& notify);

  /// True if a table has changed. No round should start until it is reloaded.
  bool is_stale() const { return stale_ != nullptr; }
  /// Looks at the files now and then, and starts reading a stale table once all operators are at
  /// rest. Returns true if it did that.
  bool reload();

 private:
  struct LookupTable {
    std::vector<size_t> inputs;
    std::vector<Operator*> joins;
  };

  bool has_changed(const LookupTable& table);

  Dataflow& dataflow_;
  SourceSet& inputs_;
  InputScheduler& scheduler_;
  const Notify& notify_;
  std::map<size_t, LookupTable> tables_;  ///< Indexed by source.
  const LookupTable* stale_ = nullptr;
  Moment next_look_;
};

}  // namespace windrow
