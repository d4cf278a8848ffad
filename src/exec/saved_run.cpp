#include "exec/saved_run.h"

#include "exec/format1/import.h"

namespace windrow {

const SavedOperator* SavedRun::find(const std::string& id) const {
  const auto found = std::ranges::find(operators, id, &SavedOperator::id);
  return found == operators.end() ? nullptr : &*found;
}

std::vector<SavedBytes> SavedRun::parts_of(const std::string& id) const {
  const SavedOperator* one = find(id);
  return one != nullptr ? parts_of(*one) : std::vector<SavedBytes>();
}

std::vector<SavedBytes> SavedRun::parts_of(const SavedOperator& one) const {
  std::vector<SavedBytes> parts;
  for (const std::string& bytes : one.parts) parts.push_back(part(bytes));
  return parts;
}

bool SavedRun::has_rows() const {
  return std::ranges::any_of(
      operators, [](const SavedOperator& one) { return one.stats.read() + one.stats.results > 0; });
}

bool SavedRun::counts_rows() const {
  return std::ranges::any_of(
      partitions, [](const SavedPartition& one) { return one.place.rows > 0 && !one.has_ended; });
}

Instant SavedRun::greatest_time() const {
  Instant greatest = kBeforeTime;
  for (const SavedPartition& one : partitions)
    greatest = std::max(greatest, watermark_of(one).greatest_time());
  return greatest;
}

InputWatermark SavedRun::watermark_of(const SavedPartition& partition) const {
  InputWatermark watermark(std::nullopt, std::nullopt);
  if (!partition.watermark.empty()) Loader{part(partition.watermark)}(watermark);
  return watermark;
}

SavedRun load_run(SavedBytes state, const Plan& plan) {
  SavedRun run =
      state.format() == 1 ? format1::import_run(state, plan) : Loader(state).next<SavedRun>();
  run.format = state.format();
  return run;
}

RunStage restore_run(const Plan& plan, InputSet& inputs, Checkpointer* checkpoints, SavedRun& run) {
  if (checkpoints == nullptr) {
    run.partitions = start_inputs(inputs, Earlier::kNoCheckpoints, {}, run.format);
    return RunStage::kNothing;
  }
  const Checkpointer::Restored restored = checkpoints->restore();
  const bool has_begun = restored.stage >= RunStage::kRunning;
  std::optional<Format1Job> earlier;
  if (has_begun && restored.format == 1) {
    const JobDescription::Format1Reader& read = checkpoints->job().read_format_1;
    if (!read) checkpoints->refuse("that was no SQL script");
    earlier = read(restored.notes);
    if (earlier->misfit) checkpoints->refuse(*earlier->misfit);
  }
  if (restored.stage != RunStage::kNothing)
    run = load_run({restored.state, restored.format}, earlier ? earlier->plan : plan);
  run.format_1_job = std::move(earlier);
  run.partitions = start_inputs(inputs, has_begun ? Earlier::kPlaces : Earlier::kStarts,
                                std::move(run.partitions), run.format);
  if (has_begun) return restored.stage;
  SavedRun starts;
  for (size_t index = 0; index < inputs.count(); ++index) {
    if (inputs.flow(index) == Flow::kStream) starts.partitions.push_back(run.partitions[index]);
  }
  if (!starts.partitions.empty()) checkpoints->store_starts(saved(starts));
  return restored.stage;
}

}  // namespace windrow
