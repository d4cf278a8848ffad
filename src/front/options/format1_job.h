#pragma once

// In format 1, saved state knows its job by the text of its options.

#include "exec/identity/job_description.h"
#include "plan/job.h"

namespace windrow::format1 {

/// The job of flags that saved state, as far as its text tells.
struct SavedJob {
  Job job;                       ///< What the text does not tell is as in the present job.
  Traits settings;               ///< Those for reading and writing rows.
  std::optional<Phrase> misfit;  ///< Set if it had other windows.
};
SavedJob job_in(const JobNotes& text, const Job& now);

/// The text that format 1 has for a job, without its options for reading and writing rows.
JobNotes text_of(const Job& job);

/// The first difference between the texts of two jobs.
std::optional<Phrase> difference(const JobNotes& then, const JobNotes& now);

}  // namespace windrow::format1
