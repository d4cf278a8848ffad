#include "windrow/host.h"

#include <xxhash.h>

#include "api/boundary.h"
#include "api/engine_state.h"
#include "api/host_columns.h"
#include "api/host_rules.h"
#include "api/sealed_state.h"
#include "exec/summary.h"
#include "io/columnar/arrow_rows.h"

namespace windrow::detail {
namespace {

Job job_for_host(const JobState& described, const DataType& type) {
  Job job = described.read(described.notify);
  check_for_host(job, to_strings(fields_in(type)));
  return job;
}

/// Returns the job as the engines run it: the host moves their watermark, and has already received
/// the notices about the options.
JobState without_delay(JobState described) {
  described.arguments.options.erase(opt::kDelay);
  described.is_checked = described.is_hosted = true;
  return described;
}

/// Hashes every part of the job that a summary's bytes depend on.
uint64_t summary_mark(const Job& job) {
  const std::string text = saved(job.keys, job.aggregates, job.having, job.session_extent);
  return XXH3_64bits(text.data(), text.size());
}

}  // namespace

class HostedState {
 public:
  HostedState(const JobState& described, const ArrowSchema& rows)
      : described_(without_delay(described)),
        type_(std::make_shared<DataType>(batch_type_of(rows))),
        job_(job_for_host(described, *type_)),
        reading_(read_options_from(described.arguments, described.notify)),
        input_(reading_, {type_}),
        bound_(job_, input_.inputs()),
        layout_(input_.inputs().save_layout()),
        columns(bound_, input_, *type_, reading_.time_spelling.has_value()),
        rules(host_rules_of(bound_.windowing(), job_.delay)) {
    if (columns.has_computed_keys) check_for_computed_keys(job_);
  }

  std::unique_ptr<EngineState> engine(std::optional<std::string_view> saved) const {
    auto engine = std::make_unique<EngineState>(described_);
    saved ? engine->load(*saved) : engine->bind({type_, just_saved(layout_)});
    engine->tables().results.expect(columns.results);
    return engine;
  }

  v1::Results published(const Table& table) const {
    BlockSink sink({{.zone = job_.windows.shape.zone}, reading_.zone});
    sink.begin(bound_.schema());
    sink.expect(columns.results);
    sink.write_now(table);
    return ResultsState::publish(sink.take());
  }

  v1::Results present(std::string_view summary, const Pane& pane) const {
    return published(
        summary_of({&summary, 1})->project(pane, [&](const RowSite& site, const Phrase& cause) {
          if (!site.is_retraction) reports_.add_bad({}, site, cause, false);
        }));
  }

  using Visit = std::function<void(const Batch&)>;

  void for_each_batch(PushedInput::Rows rows, const Visit& visit) const {
    const std::lock_guard lock(mutex_);
    // A bad row is thrown only after the push, so that no rows are left in the input.
    std::optional<Phrase> failure;
    input_.push(std::move(rows), [&](std::unique_ptr<Chunk> chunk) {
      Batch batch{.chunk = std::move(chunk)};
      bound_.prepare(batch);
      if (!batch.faults.empty() && !job_.skips_bad_rows && !failure) {
        const RowFault& fault = batch.faults.front();
        failure = Phrase("the row {}: {}", batch.chunk->record(fault.row), fault.message);
      }
      if (!failure) visit(batch);
    });
    if (failure)
      throw RunError("{} ({} passes over bad rows)", *failure, opt::kOnError.with("skip"));
  }

  void for_each_batch(ArrowArrayStream* stream, const Visit& visit) const {
    BatchStream batches(stream);
    while (auto rows = batches.next()) for_each_batch(std::move(rows), visit);
  }

  /// `rows` are either argument of `for_each_batch`.
  v1::Results row_keys(const auto& rows) const {
    BlockSink sink({});
    sink.begin({{"hash", "key"}, {Type::integer(), Type::binary()}});
    for_each_batch(rows, [&](const Batch& batch) {
      Table table{.rows = batch.size()};
      table.columns.assign(2, Column(batch.size(), Value::null()));
      for (const uint32_t row : events_of(batch)) {
        table.columns[0][row] = Value::of_int(batch.keys.hashes[row]);
        table.columns[1][row] = Value::of_text(batch.keys.keys[row].unpadded());
      }
      sink.write_now(table);
    });
    return ResultsState::publish(sink.take());
  }

  std::unique_ptr<Summary> summary_of(std::span<const std::string_view> summaries) const {
    auto summary = std::make_unique<Summary>(bound_.results());
    for (const std::string_view bytes : summaries) {
      if (bytes.empty()) continue;
      Loader loader(unsealed(bytes));
      if (loader.next<uint64_t>() != summary_mark(job_)) {
        throw UsageError("the summary is of other keys or aggregates; use the job that made it");
      }
      summary->merge(loader);
    }
    return summary;
  }

  std::string bytes_of(const Summary& summary) const {
    if (summary.empty()) return {};
    Saver saver;
    saver(summary_mark(job_));
    summary.save(saver);
    return sealed(saver.view());
  }

 private:
  const JobState described_;
  const std::shared_ptr<const DataType> type_;
  const Job job_;
  const ReadOptions reading_;
  mutable std::mutex mutex_;  ///< This is held while rows are pushed.
  mutable PushedInput input_;
  const BoundJob bound_;
  const std::string layout_;
  mutable ReportLog reports_{job_, {}, described_.notify, true};

 public:
  const HostColumns columns;
  const v1::HostRules rules;
};

}  // namespace windrow::detail

namespace windrow::v1 {

HostedJob::HostedJob(const Job& job, const ArrowSchema& rows)
    : state_(detail::publicly([&] {
        return std::make_shared<detail::HostedState>(detail::JobState::of(job), rows);
      })) {}

const std::vector<Path>& HostedJob::fields() const { return state_->columns.fields; }
const std::vector<Path>& HostedJob::keys() const { return state_->columns.keys; }
bool HostedJob::has_computed_keys() const { return state_->columns.has_computed_keys; }
const std::optional<Path>& HostedJob::time() const { return state_->columns.time; }
const HostRules& HostedJob::rules() const { return state_->rules; }

Results HostedJob::no_results() const { return state_->published({}); }

Results HostedJob::row_keys(ArrowArrayStream* rows) const {
  return detail::publicly([&] { return state_->row_keys(rows); });
}

Results HostedJob::row_keys(const ArrowSchema& schema, const ArrowArray& batch) const {
  return detail::publicly([&] {
    const auto type = std::make_shared<DataType>(batch_type_of(schema));
    return state_->row_keys(rows_of_batch(type, batch));
  });
}

Engine HostedJob::start() const {
  return Engine(detail::publicly([&] { return state_->engine(std::nullopt); }));
}

Engine HostedJob::resume(std::string_view saved) const {
  return Engine(detail::publicly([&] { return state_->engine(saved); }));
}

std::vector<RowFate> HostedJob::fates(ArrowArrayStream* rows) const {
  std::vector<RowFate> all;
  const auto note = [&](const Batch& batch) {
    for (const Fate fate : batch.fates) {
      const bool is_filtered = fate == Fate::kFiltered || fate == Fate::kDropped;
      all.push_back(fate == Fate::kEvent ? RowFate::kUsed
                    : is_filtered        ? RowFate::kFiltered
                                         : RowFate::kRejected);
    }
  };
  detail::publicly([&] { state_->for_each_batch(rows, note); });
  return all;
}

std::string HostedJob::summarise(std::span<const std::string_view> summaries,
                                 ArrowArrayStream* rows) const {
  Released<ArrowArrayStream> own;
  if (rows != nullptr) static_cast<ArrowArrayStream&>(own) = std::exchange(*rows, {});
  return detail::publicly([&] {
    const std::unique_ptr<Summary> summary = state_->summary_of(summaries);
    if (rows != nullptr)
      state_->for_each_batch(&own, [&](const Batch& batch) { summary->add(batch); });
    return state_->bytes_of(*summary);
  });
}

Results HostedJob::present(std::string_view summary, const HostPane& pane) const {
  const Interval window{pane.start.time_since_epoch().count(), pane.end.time_since_epoch().count()};
  return detail::publicly([&] {
    return state_->present(
        summary, {window, pane.index, static_cast<PaneTiming>(pane.timing), pane.is_last});
  });
}

}  // namespace windrow::v1
