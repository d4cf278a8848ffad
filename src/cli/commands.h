#pragma once

#include "base/error.h"
#include "front/options/arguments.h"

namespace windrow {

/// `windrow aggregate` and `windrow assign`.
void run_windows(const Arguments& arguments);

/// Any command with `--print-pipeline`.
void print_pipeline(Arguments arguments);

/// `windrow aggregate` and `windrow assign` with `--print-sql`.
void print_sql(Arguments arguments);

/// `windrow sql`, and `run` and `check` of a script.
void run_sql(const Arguments& typed);

/// `windrow check` of a pipeline.
void check_pipeline(Arguments arguments);

/// `windrow run` of a pipeline.
void run_pipeline_file(Arguments typed);

/// `windrow explain`.
void explain(const Arguments& arguments);

/// `windrow inspect`.
void inspect(const Arguments& typed);

/// `windrow state`.
void show_state(const Arguments& arguments);

/// `windrow serve-udf`.
void serve_udf(Arguments arguments);

/// `windrow completions`.
void print_completions(const Arguments& arguments);

/// `windrow manual`.
void print_manual();

}  // namespace windrow
