#pragma once

#include <string>
#include <utility>
#include <vector>

#include "runtime/job.h"

namespace windrow {

/// What makes a job the job that it is, as options and their values. One that is left at its
/// default is left out, so that adding an option to windrow changes no job.
using Traits = std::vector<std::pair<std::string, std::string>>;

/// All of the job that its state or its results so far depend on.
Traits traits_of(const Job& job);

/// The first difference, for a message. Nothing if there is none.
std::optional<std::string> difference(const Traits& then, const Traits& now);

}  // namespace windrow
