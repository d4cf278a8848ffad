// Event-time windows for C++20. Include this file, and link windrow::windrow.
//
//   Job       what to compute, in the command line's own options      job.h
//   run       a whole input or a SQL query, on all cores              run.h
//   Engine    rows as they come, on the caller's thread               engine.h
//   Results   what either gives, as rows or as Arrow data             results.h
//   HostedJob a job inside a system that partitions its rows by key   host.h

#pragma once

#include "windrow/aggregate.h"
#include "windrow/engine.h"
#include "windrow/error.h"
#include "windrow/host.h"
#include "windrow/host_files.h"
#include "windrow/job.h"
#include "windrow/job_file.h"
#include "windrow/results.h"
#include "windrow/run.h"
#include "windrow/value.h"

namespace windrow {

// Symbols carry the ABI version, but programs need not write it.
using namespace v1;

}  // namespace windrow
