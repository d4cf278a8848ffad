#pragma once

#include <future>

#include "base/saved.h"
#include "exec/identity/job_description.h"
#include "exec/run.h"
#include "exec/run_control.h"
#include "storage/checkpoint_store.h"
#include "storage/run_store.h"
#include "table/durable_output.h"
#include "time/clock.h"

namespace windrow {

/// A job's progress, as a checkpoint records it.
enum class RunStage { kNothing, kStarts, kRunning, kFinished };

/// Keeps a run's state and its outputs in step across crashes. It does not know what the state is.
///
///   restore         changes nothing, so a refusal leaves all as it was
///   store_starts    optional
///   resume_outputs
///   take, finish    any number of times
class Checkpointer {
 public:
  struct Options {
    JobDescription job;
    /// The durable outputs, each under a name that stays the same when its path or address changes.
    std::vector<std::pair<std::string, DurableOutput*>> outputs;
    std::chrono::nanoseconds interval = std::chrono::seconds(10);
    Notify notify = [](const std::string&) {};
    RecordStore::Limits limits;
  };

  /// A checkpoint's content.
  struct Content {
    CheckpointId id;
    RunStage stage = RunStage::kNothing;
    JobNotes notes;
    std::vector<std::pair<std::string, std::string>> outputs;
    std::string state;
    std::vector<StoredTable> tables;
    uint32_t format =
        kCheckpointFormat;  ///< Set from the file's header when the checkpoint is read.

    static void fields(auto& self, auto& archive) {
      archive(self.id, self.stage, self.notes, self.outputs, self.state);
      if (self.format >= 2) archive(self.tables);
    }
  };

  /// The state from which a run resumes.
  struct Restored {
    RunStage stage = RunStage::kNothing;
    std::string state;
    uint32_t format = 0;  ///< The format of `state`, if there is any.
    JobNotes notes;
  };

  Checkpointer(CheckpointStore& store, Options options)
      : store_(store),
        options_(std::move(options)),
        runs_(store.files(), store.folder(), options_.limits) {}

  /// Holds the large tables of the state.
  RunStore& runs() { return runs_; }

  /// Loads the newest usable checkpoint. Throws a RunError if there are checkpoints, but none fits
  /// this job's outputs.
  Restored restore();

  /// Returns nothing if the checkpoint's own file is damaged.
  static std::optional<Content> read(const CheckpointStore& store, CheckpointStore::Entry entry);
  /// The same, but it also checks the run files.
  static std::optional<Content> read_whole(const CheckpointStore& store,
                                           CheckpointStore::Entry entry);
  /// The newest checkpoint whose own file is whole, if there is any.
  static std::optional<Content> read_newest(const CheckpointStore& store);

  const JobDescription& job() const { return options_.job; }
  const Path& folder() const { return store_.folder(); }
  /// Throws a RunError that says that the checkpoint is of another job.
  [[noreturn]] void refuse(const Phrase& why) const;

  /// Stores the inputs' start positions, such as a topic's end, while the run waits for its first
  /// row. This does not tie the folder to the job yet, since the job may turn out to be wrong.
  void store_starts(std::string state);

  void resume_outputs();

  /// True if a checkpoint is due, which it is at once if an output is in no checkpoint yet.
  bool is_due() const { return !is_storing() && now() >= due_; }

  enum class Occasion { kRoutine, kStop, kEnd };
  /// Takes a checkpoint of the state that `save` returns. No output may be written during the call.
  /// If the state is large and no output has to publish, another thread completes the checkpoint.
  void take(const std::function<std::string()>& save, Occasion occasion);
  /// True from such a `take` until `finish`.
  bool is_storing() const { return storing_.valid(); }
  /// True if `finish` need not wait.
  bool has_stored() const;
  /// Waits for that thread, and throws if it has failed.
  void finish();

  const RunStatus::Checkpoints& status() const { return status_; }

 private:
  /// The run's position in the order of calls above. It is kClosed while a checkpoint is taken, and
  /// stays so if that one fails or is the last.
  enum class Phase { kNew, kRestored, kRunning, kClosed };

  std::optional<Content> newest_usable();
  void check_same_outputs(const Content& content) const;
  /// What `output` saved in the checkpoint. Empty if the checkpoint does not have that output.
  static SavedBytes saved_by(const Content& content, const std::string& output);
  CheckpointId id_for(const std::string& output) const;

  CheckpointStore& store_;
  Options options_;
  RunStore runs_;
  Phase phase_ = Phase::kNew;
  Content base_;  ///< What was restored, without its state.
  std::vector<CheckpointStore::Entry> damaged_;
  std::vector<CheckpointStore::Entry> unpublished_;
  CheckpointId id_;       ///< The id of the newest checkpoint.
  bool is_last_ = false;  ///< True if that one ends the run.
  Moment due_;
  RunStatus::Checkpoints status_;
  /// The checkpoint that another thread is storing. It comes last, since it uses the others.
  std::future<RunStatus::Checkpoints> storing_;
};

/// The store for the large tables of a run's operators, or null if it takes no checkpoints.
inline RunStore* record_store(const RunOptions& options) {
  return options.checkpoints != nullptr ? &options.checkpoints->runs() : nullptr;
}

}  // namespace windrow
