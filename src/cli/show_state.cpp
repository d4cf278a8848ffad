// `windrow state` shows a folder's newest checkpoint. It takes no lock, and changes nothing.

#include <filesystem>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/print_text.h"
#include "exec/saved_run.h"
#include "storage/descriptor.h"
#include "time/time_writer.h"

namespace windrow {
namespace {

/// One of a folder's checkpoints. It has no content if it is damaged.
struct FoundCheckpoint {
  CheckpointStore::Entry entry;
  std::optional<Checkpointer::Content> content;
};

/// Reads the checkpoints from the newest on, up to the first that is whole. A running job may
/// rename or remove one meanwhile, and they are then read again.
std::vector<FoundCheckpoint> read_checkpoints(const CheckpointStore& store) {
  std::vector<FoundCheckpoint> found;
  for (auto entries = store.entries(); found.size() < entries.size();) {
    const CheckpointStore::Entry entry = entries[found.size()];
    const auto has_gone = [&] { return !store.files().size(store.path_of(entry)); };
    std::optional<Checkpointer::Content> content;
    try {
      content = Checkpointer::read_whole(store, entry);
    } catch (const RunError&) {
      if (!has_gone()) throw;
    }
    if (!content && has_gone()) {
      found.clear();
      entries = store.entries();
    } else if (found.emplace_back(FoundCheckpoint{entry, std::move(content)}).content) {
      break;
    }
  }
  return found;
}

std::string watermark_text(Instant watermark) {
  if (watermark == kBeforeTime) return "no watermark yet";
  return watermark == kAfterTime ? "watermark at the end" : "watermark " + format_time(watermark);
}

std::string position_text(const SavedPartition& partition) {
  if (partition.has_ended) return "read to its end";
  const auto& [position, line, rows] = partition.place;
  if (!line) return rows == 0 ? "at its start" : "after " + count_of(rows, "row");
  return fmt::format("at {} {}{}", partition.line_noun, with_commas(*line),
                     rows == 0 ? "" : fmt::format(" and {} more", count_of(rows, "row")));
}

std::string inputs_text(const SavedRun& run) {
  std::string text = "\nInputs\n";
  for (const SavedPartition& one : run.partitions) {
    text += "  " + printable(one.name.empty() ? one.identity : one.name);
    if (one.identity != kReloadedIdentity)
      text += fmt::format(": {}, {}", position_text(one),
                          watermark_text(run.watermark_of(one).value()));
    text += '\n';
  }
  return text;
}

std::string operator_text(const SavedOperator& one, std::span<const StoredTable> tables) {
  uint64_t bytes = 0;
  for (const std::string& part : one.parts) bytes += part.size();
  for (const StoredTable& table : tables) bytes += table.owner == one.id ? table.size() : 0;
  const OperatorIdentity& identity = one.identity;
  std::string text = fmt::format("  {}{}: {}, {} given{}\n", printable(one.id),
                                 identity.kind.empty() ? "" : fmt::format(" ({})", identity.kind),
                                 count_of(bytes, "byte"), count_of(one.stats.results, "row"),
                                 one.watermark ? ", " + watermark_text(*one.watermark) : "");
  for (const Traits* traits : {&identity.traits, &identity.conditions}) {
    for (const Trait& trait : *traits) {
      if (trait.rule != StateUse::kFree) text += fmt::format("    {}\n", trait.phrase());
    }
  }
  for (const AggregateIdentity& aggregate : identity.aggregates) {
    const std::optional<Instant> at = aggregate.added_at;
    text += fmt::format("    {}{}{}\n", aggregate.call.phrase(), at ? ", added later" : "",
                        at > kBeforeTime && at < kAfterTime
                            ? ": null in windows that start by " + format_time(*at)
                            : "");
  }
  return text;
}

std::string checkpoint_text(const Checkpointer::Content& content) {
  const SavedRun run = load_run({content.state, content.format}, Plan());
  std::string text = fmt::format("It is in format {}, and its job {}.\n", content.format,
                                 content.stage == RunStage::kFinished  ? "has finished"
                                 : content.stage == RunStage::kRunning ? "has not finished"
                                                                       : "waits for its first row");
  if (content.format == 1) {
    text += "\nJob\n";
    for (const auto& [name, value] : content.notes)
      text += fmt::format("  {}\n", Trait{name, value}.phrase());
  }
  text += inputs_text(run);
  if (!run.operators.empty())
    text += content.format == 1 ? "\nOperators\n" : "\nJob, by operator\n";
  for (const SavedOperator& one : run.operators) {
    if (content.format == 1 || !one.identity.kind.empty())
      text += operator_text(one, content.tables);
  }
  if (!content.outputs.empty()) text += "\nOutputs\n";
  for (const auto& [name, saved] : content.outputs) text += "  " + printable(name) + "\n";
  return text;
}

}  // namespace

void show_state(const Arguments& arguments) {
  if (arguments.inputs.size() != 1)
    throw UsageError("name one folder: the one that a job was given as {}", opt::kCheckpoint);
  const Path folder = arguments.inputs[0];
  std::error_code ignored;
  if (!std::filesystem::is_directory(folder, ignored)) {
    throw UsageError("{} is no folder; name the one that a job was given as {}", quote_path(folder),
                     opt::kCheckpoint);
  }
  const CheckpointStore store(real_file_system(), folder, CheckpointStore::Access::kLookOnly);
  const std::vector<FoundCheckpoint> found = read_checkpoints(store);
  if (found.empty()) throw RunError("{} holds no checkpoint", quote_path(folder));
  std::string text;
  for (const auto& [entry, content] : found) {
    text += fmt::format("The checkpoint {} is {}.\n", quote_path(store.path_of(entry)),
                        content ? "whole" : "damaged");
    if (content) text += checkpoint_text(*content);
  }
  print_text(text);
  if (found[0].content) return;
  throw RunError("the newest checkpoint is damaged, {}",
                 found.back().content && found.back().content->stage != RunStage::kStarts
                     ? "so the job would fall back on the whole one before it"
                     : "and there is no whole one to fall back on");
}

}  // namespace windrow
