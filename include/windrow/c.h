/* Event-time windows for C99, and for any language that can call C. Each function does what its
 * namesake in job.h, engine.h or run.h does, under the same rules for threads.
 *
 * Errors. A function that can fail returns null, or an error that the caller must free. It then
 *   leaves its `out` arguments as they were. No exception leaves the library.
 * Ownership. What `_new` or `_load` gives is freed by its `_free`, which also takes null. Text is
 *   UTF-8 and is copied. A stream that is passed in is taken over, even on failure. One that is
 *   filled in is the caller's to release, and may outlive what it came from.
 * Stability. Within one ABI version, functions and constants are only ever added. */

#ifndef WINDROW_C_H
#define WINDROW_C_H

/* NOLINTBEGIN: this is C. */

#include <stddef.h>
#include <stdint.h>

#include "windrow/arrow_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WINDROW_ABI_VERSION 1

/* These give the versions of the library that was loaded. */
int windrow_abi_version(void);
const char* windrow_version(void);

typedef struct windrow_error windrow_error;
typedef struct windrow_job windrow_job;
typedef struct windrow_engine windrow_engine;
typedef struct windrow_outcome windrow_outcome;

/* Errors */

enum { WINDROW_RUN_ERROR = 1, WINDROW_USAGE_ERROR = 2, WINDROW_INTERRUPTED = 3 };

int windrow_error_code(const windrow_error* error);
/* The message lasts as long as the error. */
const char* windrow_error_message(const windrow_error* error);
void windrow_error_free(windrow_error* error);

/* Jobs */

/* The tables that a job gives. */
enum { WINDROW_RESULTS = 0, WINDROW_LATE_ROWS = 1, WINDROW_REJECTED_ROWS = 2 };

/* `command` is "aggregate" or "assign". */
windrow_error* windrow_job_new(const char* command, windrow_job** out);
/* Such a job can be run only by windrow_run_sql. */
windrow_error* windrow_job_new_sql(const char* script, windrow_job** out);
/* `value` is null for an option that takes none. */
windrow_error* windrow_job_set(windrow_job* job, const char* name, const char* value);
/* Late and rejected rows are only counted, unless their table is kept. */
windrow_error* windrow_job_keep(windrow_job* job, int table);
/* `context` must last as long as any run or engine of the job. */
windrow_error* windrow_job_on_notice(windrow_job* job,
                                     void (*receiver)(void* context, const char* message),
                                     void* context);
windrow_error* windrow_job_check(const windrow_job* job);
void windrow_job_free(windrow_job* job);

/* These run a job on a whole input at once. `should_stop` may be null. */

windrow_error* windrow_run_paths(const windrow_job* job, const char* const* paths, size_t count,
                                 int (*should_stop)(void* context), void* context,
                                 windrow_outcome** out);
windrow_error* windrow_run_stream(const windrow_job* job, struct ArrowArrayStream* stream,
                                  int (*should_stop)(void* context), void* context,
                                  windrow_outcome** out);
/* The script can use each of `count` streams as a table, by the name at the same index. */
windrow_error* windrow_run_sql(const windrow_job* job, const char* const* names,
                               struct ArrowArrayStream* const* streams, size_t count,
                               int (*should_stop)(void* context), void* context,
                               windrow_outcome** out);
windrow_error* windrow_outcome_table(const windrow_outcome* outcome, int table,
                                     struct ArrowArrayStream* out);
/* `name` is that of a member of Stats in results.h, such as "late", or is "bad_results". */
windrow_error* windrow_outcome_stat(const windrow_outcome* outcome, const char* name,
                                    uint64_t* out);
void windrow_outcome_free(windrow_outcome* outcome);

/* An engine takes rows as they come. Times are nanoseconds since 1970. */

windrow_error* windrow_engine_new(const windrow_job* job, windrow_engine** out);
windrow_error* windrow_engine_load(const windrow_job* job, const void* saved, size_t size,
                                   windrow_engine** out);
/* The caller still owns the schema and the batch, and may release them at once. */
windrow_error* windrow_engine_push(windrow_engine* engine, const struct ArrowSchema* schema,
                                   const struct ArrowArray* batch);
windrow_error* windrow_engine_push_stream(windrow_engine* engine, struct ArrowArrayStream* stream);
windrow_error* windrow_engine_advance(windrow_engine* engine, int64_t watermark);
windrow_error* windrow_engine_finish(windrow_engine* engine);
windrow_error* windrow_engine_take(windrow_engine* engine, int table, struct ArrowArrayStream* out);
windrow_error* windrow_engine_stat(const windrow_engine* engine, const char* name, uint64_t* out);
windrow_error* windrow_engine_watermark(const windrow_engine* engine, int64_t* out);
/* The bytes are the engine's, and last until it is saved again or freed. */
windrow_error* windrow_engine_save(windrow_engine* engine, const void** out, size_t* out_size);
void windrow_engine_free(windrow_engine* engine);

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif
