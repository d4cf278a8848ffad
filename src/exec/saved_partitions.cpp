#include "exec/saved_partitions.h"

#include <map>

namespace windrow {

std::vector<SavedPartition> start_inputs(InputSet& inputs, Earlier earlier,
                                         std::vector<SavedPartition> saved, uint32_t format) {
  std::multimap<std::string, SavedPartition> unclaimed;
  for (SavedPartition& partition : saved)
    unclaimed.emplace(partition.identity, std::move(partition));

  std::vector<SavedPartition> partitions;
  partitions.reserve(inputs.count() + saved.size());  // `starts` points into them
  const InputStart fresh{earlier != Earlier::kNoCheckpoints, earlier == Earlier::kPlaces};
  std::vector<InputStart> starts;
  const auto resume = [&](SavedPartition partition) {
    partition.identity = inputs.identity(partitions.size());
    InputStart& start = starts.emplace_back(fresh);
    start.has_ended = partition.has_ended;
    start.position =
        SavedBytes(partitions.emplace_back(std::move(partition)).place.position, format);
  };
  for (size_t index = 0; index < inputs.count(); ++index) {
    const std::string identity = inputs.identity(index);
    const auto found = unclaimed.lower_bound(identity);
    if (found != unclaimed.end() && found->first == identity) {
      resume(std::move(unclaimed.extract(found).mapped()));
    } else {
      partitions.push_back({identity});
      starts.push_back(fresh);
    }
  }
  for (auto& [identity, partition] : unclaimed) {
    if (inputs.add_saved(identity, format)) {
      resume(std::move(partition));
    } else if (earlier == Earlier::kPlaces && identity != kReloadedIdentity) {
      throw RunError(
          "an input of the checkpoint is missing now ({}); give the inputs as they "
          "were, or start afresh with an empty checkpoint folder",
          identity);
    }
  }
  // Files start first: a started stream may accept rows, and a file may still be rejected.
  for (const bool is_stream : {false, true}) {
    for (size_t index = 0; index < inputs.count(); ++index) {
      if ((inputs.flow(index) == Flow::kStream) != is_stream) continue;
      partitions[index].place.position = inputs.start(index, starts[index]);
    }
  }
  for (size_t index = 0; index < starts.size(); ++index) {
    if (!inputs.is_finder(index)) continue;
    for (InputSet::NewInput& found : inputs.add_found(index))
      partitions.push_back({inputs.identity(found.index), {std::move(found.position)}});
  }
  return partitions;
}

void release_inputs(InputSet& inputs, const std::vector<SavedPartition>& before,
                    const std::vector<SavedPartition>& newest) {
  // Discovered inputs come after all others, and have nothing to release.
  for (size_t index = 0; index < std::min(before.size(), newest.size()); ++index) {
    inputs.release(index, before[index].place.position, newest[index].place.position);
  }
}

}  // namespace windrow
