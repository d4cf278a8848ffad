#pragma once

#include "exec/identity/identity.h"
#include "plan/plan.h"

namespace windrow {

/// Names and values that a front end keeps in checkpoints for its next run. In format 1 they are
/// the options of the job.
using JobNotes = std::vector<std::pair<std::string, std::string>>;

/// The job that saved a checkpoint of format 1.
struct Format1Job {
  Plan plan;
  NodeSettings settings;
  std::optional<Phrase> misfit;  ///< Set if its text shows that the present job cannot follow it.
};

/// What a front end tells the checkpoints of its job, beside the plan.
struct JobDescription {
  using Format1Reader = std::function<Format1Job(const JobNotes&)>;

  NodeSettings settings;
  JobNotes notes;
  Format1Reader read_format_1;  ///< Empty if format 1 had no such jobs.
  bool allows_changes = false;
};

}  // namespace windrow
