#pragma once

#include <memory>
#include <string>

#include "cli/run_context.h"
#include "connector/record_log.h"

namespace windrow {

/// Throws a UsageError if the --http options do not fit the inputs.
void check_http_flags(const Arguments& arguments);

/// `number` counts the run's HTTP inputs from 1, and names this one's log among the checkpoints.
std::unique_ptr<RecordLog> http_input_from(const RunContext& context, const std::string& url,
                                           size_t number);

}  // namespace windrow
