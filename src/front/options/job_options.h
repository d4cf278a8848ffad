#pragma once

#include "exec/fingerprint.h"
#include "front/options/arguments.h"
#include "io/format/read_options.h"
#include "time/time_writer.h"

namespace windrow {

// These functions interpret the options, for both the program and the library. Each throws a
// UsageError for an invalid one.

WatermarkNode watermark_from(const Arguments& arguments);
JobRules job_rules_from(const Arguments& arguments);
Job job_from(const Arguments& arguments, const Notify& notify);
ReadOptions read_options_from(const Arguments& arguments, const Notify& notify);

/// Returns the zone of windows and results.
Zone zone_from(const Arguments& arguments);
/// Returns the zone of input dates, and of input times that have no zone.
Zone input_zone_from(const Arguments& arguments);

TimeStyle time_style_from(const Arguments& arguments, const Zone& zone);
size_t thread_count(const Arguments& arguments);

/// Returns the fingerprint of the options for reading and writing rows, which must stay the same
/// between runs, as the job must.
JobFingerprint format_fingerprint(const Arguments& arguments);
/// Returns the job's own fingerprint, followed by `format_fingerprint`.
JobFingerprint fingerprint_from(const Job& job, const Arguments& arguments);

}  // namespace windrow
