#include "windrow/c.h"

#include "api/c_calls.h"
#include "io/columnar/arrow_rows.h"

namespace windrow::v1 {
namespace {

/// Takes ownership of the stream first, so that it is released whatever fails later.
void take_over(ArrowArrayStream* stream, ArrowArrayStream& own) {
  own = *given(stream, "stream");
  stream->release = nullptr;
}

ShouldStop stop_with(int (*should_stop)(void*), void* context) {
  return [=] { return should_stop != nullptr && should_stop(context) != 0; };
}

}  // namespace

extern "C" {

int windrow_abi_version() { return WINDROW_ABI_VERSION; }
const char* windrow_version() { return version(); }

int windrow_error_code(const windrow_error* error) { return error == nullptr ? 0 : error->code; }
const char* windrow_error_message(const windrow_error* error) {
  return error == nullptr ? "" : error->message.c_str();
}
void windrow_error_free(windrow_error* error) {
  if (error != &no_memory) delete error;
}

windrow_error* windrow_job_new(const char* command, windrow_job** out) {
  return caught([&] {
    const std::string_view name = given(command, "command");
    if (name != "aggregate" && name != "assign") {
      throw UsageError(
          fmt::format("a job cannot be {}; give 'aggregate' or 'assign'", quote(name)));
    }
    give(out, [&] { return Job(name == "assign" ? Job::Gives::kRows : Job::Gives::kAggregates); });
  });
}

windrow_error* windrow_job_new_sql(const char* script, windrow_job** out) {
  return caught([&] { give(out, [&] { return Job::sql(given(script, "script")); }); });
}

windrow_error* windrow_job_set(windrow_job* job, const char* name, const char* value) {
  return caught([&] {
    Job& own = given(job, "job")->job;
    value == nullptr ? own.set(given(name, "name")) : own.set(given(name, "name"), value);
  });
}

windrow_error* windrow_job_keep(windrow_job* job, int table) {
  return caught([&] {
    Job& own = given(job, "job")->job;
    const auto keep =
        for_table<Job& (Job::*)()>(table, nullptr, &Job::keep_late_rows, &Job::keep_rejected_rows);
    if (keep != nullptr) (own.*keep)();
  });
}

windrow_error* windrow_job_on_notice(windrow_job* job, void (*receiver)(void*, const char*),
                                     void* context) {
  return caught([&] {
    given(job, "job")->job.on_notice([=](const std::string& message) {
      if (receiver != nullptr) receiver(context, message.c_str());
    });
  });
}

windrow_error* windrow_job_check(const windrow_job* job) {
  return caught([&] { given(job, "job")->job.check(); });
}

void windrow_job_free(windrow_job* job) { delete job; }

windrow_error* windrow_run_paths(const windrow_job* job, const char* const* paths, size_t count,
                                 int (*should_stop)(void*), void* context, windrow_outcome** out) {
  return caught([&] {
    const std::vector<std::string> own = texts_given(paths, count, "paths");
    give(out, [&] { return run(given(job, "job")->job, own, stop_with(should_stop, context)); });
  });
}

windrow_error* windrow_run_stream(const windrow_job* job, ArrowArrayStream* stream,
                                  int (*should_stop)(void*), void* context, windrow_outcome** out) {
  return caught([&] {
    Released<ArrowArrayStream> own;
    take_over(stream, own);
    give(out, [&] { return run(given(job, "job")->job, &own, stop_with(should_stop, context)); });
  });
}

windrow_error* windrow_run_sql(const windrow_job* job, const char* const* names,
                               ArrowArrayStream* const* streams, size_t count,
                               int (*should_stop)(void*), void* context, windrow_outcome** out) {
  return caught([&] {
    std::vector<Released<ArrowArrayStream>> own(count);
    for (size_t i = 0; i < count; ++i) {
      if (given(streams, "streams")[i] != nullptr) take_over(streams[i], own[i]);
    }
    std::vector<NamedStream> tables;
    for (std::string& name : texts_given(names, count, "names")) {
      given(streams[tables.size()], "streams");
      tables.push_back({std::move(name), &own[tables.size()]});
    }
    give(out,
         [&] { return run_sql(given(job, "job")->job, tables, stop_with(should_stop, context)); });
  });
}

windrow_error* windrow_outcome_table(const windrow_outcome* outcome, int table,
                                     ArrowArrayStream* out) {
  return caught([&] {
    const Outcome& own = given(outcome, "outcome")->outcome;
    for_table(table, own.results, own.late_rows, own.rejected_rows).to_arrow(given(out, "out"));
  });
}

windrow_error* windrow_outcome_stat(const windrow_outcome* outcome, const char* name,
                                    uint64_t* out) {
  return caught([&] {
    const auto& of = given(outcome, "outcome")->outcome;
    *given(out, "out") = stat_named(of.stats, name, of.bad_results());
  });
}

void windrow_outcome_free(windrow_outcome* outcome) { delete outcome; }

windrow_error* windrow_engine_new(const windrow_job* job, windrow_engine** out) {
  return caught([&] { give(out, [&] { return Engine(given(job, "job")->job); }); });
}

windrow_error* windrow_engine_load(const windrow_job* job, const void* saved, size_t size,
                                   windrow_engine** out) {
  return caught([&] {
    const std::string_view bytes(static_cast<const char*>(given(saved, "saved")), size);
    give(out, [&] { return Engine::load(given(job, "job")->job, bytes); });
  });
}

windrow_error* windrow_engine_push(windrow_engine* engine, const ArrowSchema* schema,
                                   const ArrowArray* batch) {
  return caught([&] {
    given(engine, "engine")->engine.push(*given(schema, "schema"), *given(batch, "batch"));
  });
}

windrow_error* windrow_engine_push_stream(windrow_engine* engine, ArrowArrayStream* stream) {
  return caught([&] {
    Released<ArrowArrayStream> own;
    take_over(stream, own);
    given(engine, "engine")->engine.push(&own);
  });
}

windrow_error* windrow_engine_advance(windrow_engine* engine, int64_t watermark) {
  return caught(
      [&] { given(engine, "engine")->engine.advance(Time(std::chrono::nanoseconds(watermark))); });
}

windrow_error* windrow_engine_finish(windrow_engine* engine) {
  return caught([&] { given(engine, "engine")->engine.finish(); });
}

windrow_error* windrow_engine_take(windrow_engine* engine, int table, ArrowArrayStream* out) {
  return caught([&] {
    given(out, "out");  // Check this before any row is taken.
    take_table(engine, table).to_arrow(out);
  });
}

windrow_error* windrow_engine_stat(const windrow_engine* engine, const char* name, uint64_t* out) {
  return caught([&] {
    const auto& of = given(engine, "engine")->engine;
    *given(out, "out") = stat_named(of.stats(), name, of.bad_results());
  });
}

windrow_error* windrow_engine_watermark(const windrow_engine* engine, int64_t* out) {
  return caught([&] {
    *given(out, "out") = given(engine, "engine")->engine.watermark().time_since_epoch().count();
  });
}

windrow_error* windrow_engine_save(windrow_engine* engine, const void** out, size_t* out_size) {
  return caught([&] {
    const void*& bytes = *given(out, "out");
    size_t& size = *given(out_size, "out_size");
    given(engine, "engine");
    engine->saved = engine->engine.save();
    bytes = engine->saved.data();
    size = engine->saved.size();
  });
}

void windrow_engine_free(windrow_engine* engine) { delete engine; }

}  // extern "C"
}  // namespace windrow::v1
