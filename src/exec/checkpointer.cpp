#include "exec/checkpointer.h"

#include <algorithm>
#include <random>

#include "base/invariant.h"
#include "storage/descriptor.h"

namespace windrow {

Checkpointer::Restored Checkpointer::restore() {
  WINDROW_ASSERT(phase_ == Phase::kNew, "a run restores once, before all else");
  if (std::optional<Content> found = newest_usable()) base_ = std::move(*found);
  if (base_.stage == RunStage::kStarts && base_.format >= 2 && base_.notes != options_.job.notes)
    base_ = {};
  if (base_.stage == RunStage::kNothing) {
    std::random_device dice;
    base_.id = {uint64_t{dice()} << 32 | dice(), 0};
  }
  id_ = base_.id;
  for (const auto& [name, output] : options_.outputs)
    output->check(id_for(name), saved_by(base_, name));
  phase_ = Phase::kRestored;
  return {base_.stage, std::move(base_.state), base_.stage > RunStage::kNothing ? base_.format : 0,
          std::move(base_.notes)};
}

std::optional<Checkpointer::Content> Checkpointer::read(const CheckpointStore& store,
                                                        CheckpointStore::Entry entry) {
  const std::optional<CheckpointStore::Stored> stored = store.read(entry);
  if (!stored) return std::nullopt;
  Content content{.format = stored->format};
  Loader({stored->content, stored->format})(content);
  return content;
}

std::optional<Checkpointer::Content> Checkpointer::read_whole(const CheckpointStore& store,
                                                              CheckpointStore::Entry entry) {
  std::optional<Content> content = read(store, entry);
  const auto is_whole = [&](const StoredTable& table) {
    return table.is_whole(store.files(), store.folder());
  };
  return content && std::ranges::all_of(content->tables, is_whole) ? std::move(content)
                                                                   : std::nullopt;
}

std::optional<Checkpointer::Content> Checkpointer::newest_usable() {
  for (const CheckpointStore::Entry entry : store_.entries()) {
    std::optional<Content> found = read_whole(store_, entry);
    if (!found) {
      damaged_.push_back(entry);
      continue;
    }
    Content content = std::move(*found);
    if (content.stage == RunStage::kStarts && !damaged_.empty()) break;
    if (content.stage == RunStage::kStarts) return content;
    check_same_outputs(content);
    const auto has_published = [&](const auto& output) {
      const SavedBytes saved = saved_by(content, output.first);
      return saved.empty() || output.second->has_published(content.id, saved);
    };
    if (!entry.is_pending || std::ranges::all_of(options_.outputs, has_published)) return content;
    unpublished_.push_back(entry);
  }
  if (damaged_.empty()) return std::nullopt;
  throw RunError(
      "the checkpoint {} is damaged, and there is no whole one to fall back on; put back a copy of "
      "the folder, or start afresh with an empty one",
      quote_path(store_.path_of(damaged_.front())));
}

std::optional<Checkpointer::Content> Checkpointer::read_newest(const CheckpointStore& store) {
  for (const CheckpointStore::Entry entry : store.entries()) {
    if (std::optional<Content> content = read(store, entry)) return content;
  }
  return std::nullopt;
}

void Checkpointer::refuse(const Phrase& why) const {
  throw RunError("the checkpoint in {} is of another job: {}; run that job, or name another folder",
                 quote_path(store_.folder()), why);
}

void Checkpointer::check_same_outputs(const Content& content) const {
  for (const auto& [name, saved] : content.outputs) {
    const auto is_it = [&, &wanted = name](const auto& output) { return output.first == wanted; };
    if (std::ranges::none_of(options_.outputs, is_it))
      refuse("it wrote " + name + ", and this does not");
  }
}

SavedBytes Checkpointer::saved_by(const Content& content, const std::string& output) {
  for (const auto& [name, saved] : content.outputs) {
    if (name == output) return {saved, content.format};
  }
  return {};
}

CheckpointId Checkpointer::id_for(const std::string& output) const {
  return {id_.lineage, saved_by(base_, output).empty() ? 0 : id_.number};
}

void Checkpointer::store_starts(std::string state) {
  WINDROW_ASSERT(phase_ == Phase::kRestored && id_.number == 0,
                 "the inputs' starts are stored only before the first checkpoint");
  store_.write({0, false},
               saved(Content{id_, RunStage::kStarts, options_.job.notes, {}, std::move(state)}));
}

void Checkpointer::resume_outputs() {
  WINDROW_ASSERT(phase_ == Phase::kRestored, "outputs resume once, after all of them were checked");
  for (const CheckpointStore::Entry entry : damaged_) {
    options_.notify(fmt::format("the checkpoint {} is damaged, so the run falls back on number {}",
                                quote_path(store_.path_of(entry)), id_.number));
    store_.set_aside(entry);
  }
  for (const CheckpointStore::Entry entry : unpublished_) store_.remove(entry);
  // A killed run may have left directory entries that are not yet durable.
  store_.sync();
  bool knows_all = base_.stage >= RunStage::kRunning;
  for (const auto& [name, output] : options_.outputs) {
    if (base_.stage == RunStage::kFinished && saved_by(base_, name).empty()) continue;
    output->resume(id_for(name), saved_by(base_, name));
    knows_all &= !saved_by(base_, name).empty();
  }
  store_.confirm(id_.number);
  runs_.resume(std::move(base_.tables), [&] {
    for (const CheckpointStore::Entry entry : store_.entries()) {
      if (entry.number < id_.number) return read(store_, entry).value_or(Content()).tables;
    }
    return std::vector<StoredTable>();
  });
  phase_ = Phase::kRunning;
  if (knows_all) due_ = now() + options_.interval;
}

void Checkpointer::take(const std::function<std::string()>& save, Occasion occasion) {
  WINDROW_ASSERT(phase_ == Phase::kRunning,
                 "a checkpoint follows resumed outputs, and never a failed or final checkpoint");
  phase_ = Phase::kClosed;
  const Moment start = now();
  Content content{{id_.lineage, id_.number + 1},
                  occasion == Occasion::kEnd ? RunStage::kFinished : RunStage::kRunning,
                  options_.job.notes};
  content.state = save();
  RunStore::Saved runs = runs_.end_saving();
  content.tables = runs.tables;
  bool holds_job = occasion != Occasion::kRoutine || runs.tables.empty();
  for (const auto& [name, output] : options_.outputs) {
    if (occasion == Occasion::kStop) output->wind_down();
    content.outputs.emplace_back(name, output->prepare());
    holds_job |= output->must_publish();
  }
  id_ = content.id;
  auto complete = [this, bytes = saved(content), tables = std::move(runs), status = status_, start,
                   holds_job, occasion, paused = now() - start]() mutable {
    runs_.sync(tables);
    store_.write({id_.number, true}, bytes);
    for (const auto& [name, output] : options_.outputs) {
      if (holds_job) output->publish(id_);
    }
    store_.confirm(id_.number);
    if (occasion != Occasion::kRoutine) store_.sync();
    runs_.collect(tables);
    status = {status.count + 1, now(),
              now() - start,    holds_job ? now() - start : paused,
              bytes.size(),     bytes.size() + tables.written_bytes};
    for (const StoredTable& table : tables.tables) status.last_bytes += table.size();
    return status;
  };
  is_last_ = occasion != Occasion::kRoutine;
  storing_ =
      std::async(holds_job ? std::launch::deferred : std::launch::async, std::move(complete));
  if (holds_job) finish();
}

bool Checkpointer::has_stored() const {
  return is_storing() && storing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void Checkpointer::finish() {
  status_ = storing_.get();
  if (!is_last_) phase_ = Phase::kRunning;
  due_ = *status_.last_at + options_.interval;
}

}  // namespace windrow
