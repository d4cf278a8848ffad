#pragma once

#include <span>
#include <string>

#include "engine/scenario.h"

namespace windrow {

/// The job, with columns, expressions and trigger written as a user would.
Job job_of(const Scenario& scenario);

std::string input_name(const Scenario& scenario, size_t input);
/// The text of a file that holds these rows.
std::string input_text(const Scenario& scenario, std::span<const Row> rows);

/// As in messages: `input1.csv, line 12`.
std::string place_in_input(const Scenario& scenario, const Row& wanted);

/// The command that runs the same job on files of those names.
std::string command_line(const Scenario& scenario);

}  // namespace windrow
