#pragma once

#include <memory>

#include "http/server.h"
#include "options/arguments.h"
#include "runtime/run_control.h"

namespace windrow {

/// Serves --metrics for as long as the result lives. Null without that option.
std::unique_ptr<HttpServer> serve_metrics(const Arguments& arguments, const RunControl& control);

}  // namespace windrow
