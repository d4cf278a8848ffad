#pragma once

#include "options/job_options.h"
#include "windrow/job.h"

namespace windrow::detail {

/// Of those that the program has, named without their dashes.
bool is_library_option(std::string_view name);

struct JobState {
  static const JobState& of(const v1::Job& job) { return *job.state_; }

  /// The options, read and checked. Throws a UsageError.
  Job read(const Notify& receiver) const;

  Arguments arguments;
  std::vector<OwnAggregate> own_aggregates;
  bool keeps_late_rows = false;
  bool keeps_rejected_rows = false;
  bool is_hosted = false;
  bool is_checked = false;  ///< All that can be said of the options has been.
  Notify notify = [](const std::string&) {};
};

}  // namespace windrow::detail
