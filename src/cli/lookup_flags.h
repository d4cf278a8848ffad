#pragma once

#include <optional>

#include "cli/run_inputs.h"
#include "exec/table_source.h"
#include "io/connector/typed_inputs.h"
#include "plan/job.h"

namespace windrow {

/// The lookup that the options describe, if any. Throws a UsageError.
std::optional<Lookup> lookup_from(const Arguments& arguments);

/// The file that a job of flags looks rows up in. Its format is found from the file itself.
class LookupTable {
 public:
  /// Takes over those declared types of `rows` that are for its own columns. Throws a UsageError.
  LookupTable(const Lookup& lookup, const Arguments& arguments, const RunInputs& named,
              TypedInputs& rows);

  const RunInputs& inputs() const { return inputs_; }
  TableSource& source() { return source_; }

 private:
  RunInputs inputs_;
  TypedInputs rows_;
  TableSource source_{rows_};
};

}  // namespace windrow
