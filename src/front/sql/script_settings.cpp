#include "front/sql/script_settings.h"

#include <algorithm>

#include "front/sql/table_options.h"

namespace windrow::sql {
namespace {

/// True for one of Flink's settings that says how a job runs, and not what it gives.
bool only_tunes(std::string_view key) {
  static constexpr std::string_view kPrefixes[] = {"execution.",
                                                   "parallelism.",
                                                   "pipeline.",
                                                   "restart-strategy",
                                                   "sql-client.",
                                                   "state.",
                                                   "table.exec.mini-batch.",
                                                   "table.dml-sync",
                                                   "table.optimizer.",
                                                   "table.exec.resource."};
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return key.starts_with(prefix); });
}

}  // namespace

void ScriptSettings::set(const Property& setting) {
  const std::string& key = setting.key;
  TableOptions options(setting.place, {setting});
  if (key == "execution.runtime-mode") {
    is_batch = options.choice(key, {"streaming", "batch", "automatic"}) == "batch";
  } else if (key == "execution.checkpointing.dir" || key == "state.checkpoints.dir") {
    checkpoint_folder = setting;
  } else if (key == "execution.checkpointing.interval") {
    checkpoint_interval.reset();
    if (const std::optional<std::string> interval = options.duration(key))
      checkpoint_interval = Property{key, *interval, setting.place};
  } else if (key == "execution.savepoint.path" || key == "execution.state-recovery.path") {
    TableOptions::refuse(setting,
                         "Flink's savepoints cannot be read; leave this out, and the job resumes "
                         "from its own checkpoints");
  } else if (!only_tunes(key)) {
    TableOptions::refuse(setting,
                         "SET is supported only for checkpoints, batch mode and the settings that "
                         "tune Flink; give the others as options");
  }
}

void ScriptSettings::add_checkpoints_to(Arguments& options) const {
  if (is_batch) return;  // Flink takes no checkpoints then.
  if (checkpoint_folder && !options.has(opt::kCheckpoint)) {
    const std::optional<std::string> folder = local_path(checkpoint_folder->value);
    if (!folder) {
      TableOptions::refuse(*checkpoint_folder,
                           Phrase("checkpoints need a local folder; name one here, or with {} DIR",
                                  opt::kCheckpoint));
    }
    options.set(opt::kCheckpoint, *folder);
  }
  if (!checkpoint_interval) return;
  if (!options.has(opt::kCheckpoint)) {
    TableOptions::refuse(
        *checkpoint_interval,
        Phrase("checkpoints need a folder; add SET 'execution.checkpointing.dir' = "
               "'DIR', or {} DIR",
               opt::kCheckpoint));
  }
  if (!options.has(opt::kCheckpointEvery))
    options.set(opt::kCheckpointEvery, checkpoint_interval->value);
}

void ScriptSettings::refuse_checkpoints(std::string_view message) const {
  const std::optional<Property>& request =
      checkpoint_interval ? checkpoint_interval : checkpoint_folder;
  if (request && !is_batch) TableOptions::refuse(*request, std::string(message));
}

}  // namespace windrow::sql
