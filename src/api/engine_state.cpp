#include "api/engine_state.h"

#include <algorithm>

#include "api/sealed_state.h"
#include "table/discarding_sink.h"

namespace windrow::detail {

EngineState::EngineState(JobState described)
    : described_(std::move(described)),
      job_(described_.read(described_.notify)),
      reading_(read_options_from(described_.arguments, described_.notify)),
      tables_(array_style_of(described_)),
      partition_{.name = std::string(kMemoryInputName),
                 .flow = Flow::kStream,
                 .watermark = {job_.delay, job_.jump_limit()},
                 .line_noun = "row"} {
  job_.caller_moves_watermark = true;
  reading_.infers_as_rows_come = true;
  reading_.skips_bad_rows = reading_.rejects_ambiguous_values = job_.skips_bad_rows;
}

void EngineState::bind(const PushedInput::Beginning& beginning, SavedBytes saved,
                       const format1::SavedJob* earlier) {
  std::unique_ptr<Bound> bound(new Bound{{reading_, beginning}});
  DiscardingSink unused;
  std::optional<Engine> of_earlier;
  if (earlier != nullptr)
    of_earlier.emplace(earlier->job, bound->input.inputs(), partition_, unused, Logs(),
                       described_.notify, earlier->settings);
  Engine& engine = bound->engine.emplace(job_, bound->input.inputs(), partition_, tables_.results,
                                         tables_.logs_for(described_), described_.notify,
                                         format_traits(described_.arguments));
  saved.empty() ? engine.start()
                : engine.load(saved, early_stats_, of_earlier ? &*of_earlier : nullptr);
  bound_ = std::move(bound);
}

void EngineState::push(std::shared_ptr<const MemoryRows> rows) {
  check_whole();
  if (watermark() == kAfterTime)
    throw UsageError("the engine has finished, so it takes no more rows; make a new one");
  if (rows->size() == 0) return;
  if (rows->type()->children.empty())
    throw UsageError("the rows have no columns; give them at least one");
  if (!bound_) {
    bind({rows->type(), {}, rows});
    if (early_watermark_ != kBeforeTime) advance(early_watermark_);
  }
  bound_->input.push(std::move(rows), [&](std::unique_ptr<Chunk> chunk) {
    change([&] { bound_->engine->add(std::move(chunk)); });
  });
  change([&] { bound_->engine->catch_up(); });
}

void EngineState::advance(Instant to) {
  check_whole();
  if (watermark() == kAfterTime) return;
  early_watermark_ = std::max(early_watermark_, to);
  if (bound_) change([&] { bound_->engine->advance(to); });
  if (to == kAfterTime) tell_of_missing_rows({stats()}, described_);
}

void EngineState::change(const std::function<void()>& task) {
  is_broken_ = true;
  task();
  is_broken_ = false;
}

void EngineState::check_whole() const {
  if (!is_broken_) return;
  throw UsageError(
      "the engine has stopped at an error; load saved state into a new one, or start afresh");
}

std::string EngineState::save() {
  check_whole();
  Saver saver;
  saver(stats());
  for (const BlockSink* table : {&tables_.results, &tables_.late, &tables_.rejected})
    table->save(saver);
  saver(bound_ != nullptr);
  if (bound_) {
    saver(bound_->input.inputs().save_layout(), bound_->engine->save());
  } else {
    saver(early_watermark_, traits_of(job_.windows));
  }
  return sealed(saver.view());
}

void EngineState::load(std::string_view bytes) {
  Loader loader(unsealed(bytes));
  std::optional<format1::SavedJob> earlier;
  if (loader.format() < 2) earlier = format1::job_in(loader.next<JobNotes>(), job_);
  if (earlier && earlier->misfit) refuse_engine_state(*earlier->misfit);
  loader(early_stats_);
  for (BlockSink* table : {&tables_.results, &tables_.late, &tables_.rejected}) table->load(loader);
  if (!loader.next<bool>()) {
    loader(early_watermark_);
    if (earlier) return;
    for (const Difference& one : differences(loader.next<Traits>(), traits_of(job_.windows)))
      refuse_engine_state(one.phrase);
    return;
  }
  const auto layout = loader.next<SavedBytes>();
  bind({.layout = layout}, loader.next<SavedBytes>(), earlier ? &*earlier : nullptr);
}

const std::shared_ptr<const DataType>& EngineState::type_with(
    std::span<const std::string_view> columns) {
  if (row_type_ && std::ranges::equal(row_type_->children, columns, {}, &DataType::name))
    return row_type_;
  DataType type{DataType::Id::kStruct};
  for (const std::string_view name : columns) {
    type.add({.id = DataType::Id::kNull, .name = std::string(name)});
  }
  return row_type_ = std::make_shared<DataType>(std::move(type));
}

}  // namespace windrow::detail
