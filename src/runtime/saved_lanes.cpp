#include "runtime/saved_lanes.h"

#include <map>

namespace windrow {

std::vector<SavedLane> start_inputs(InputSet& inputs, Earlier earlier, std::vector<SavedLane> saved,
                                    uint32_t format) {
  std::multimap<std::string, SavedLane> unclaimed;
  for (SavedLane& lane : saved) unclaimed.emplace(lane.identity, std::move(lane));

  std::vector<SavedLane> lanes;
  lanes.reserve(inputs.count() + saved.size());  // `starts` points into them
  const InputStart fresh{earlier != Earlier::kNoCheckpoints, earlier == Earlier::kPlaces};
  std::vector<InputStart> starts;
  const auto resume = [&](SavedLane lane) {
    lane.identity = inputs.identity(lanes.size());
    InputStart& start = starts.emplace_back(fresh);
    start.has_ended = lane.has_ended;
    start.position = SavedBytes(lanes.emplace_back(std::move(lane)).place.position, format);
  };
  for (size_t index = 0; index < inputs.count(); ++index) {
    const std::string identity = inputs.identity(index);
    const auto found = unclaimed.lower_bound(identity);
    if (found != unclaimed.end() && found->first == identity) {
      resume(std::move(unclaimed.extract(found).mapped()));
    } else {
      lanes.push_back({identity});
      starts.push_back(fresh);
    }
  }
  for (auto& [identity, lane] : unclaimed) {
    if (inputs.add_saved(identity, format)) {
      resume(std::move(lane));
    } else if (earlier == Earlier::kPlaces) {
      throw RunError(
          "an input of the checkpoint is missing now ({}); give the inputs as they "
          "were, or start afresh with an empty checkpoint folder",
          identity);
    }
  }
  // Files first: a stream may take in rows once it is started, and a file may yet be refused.
  for (const bool is_stream : {false, true}) {
    for (size_t index = 0; index < inputs.count(); ++index) {
      if ((inputs.flow(index) == Flow::kStream) != is_stream) continue;
      lanes[index].place.position = inputs.start(index, starts[index]);
    }
  }
  for (size_t index = 0; index < starts.size(); ++index) {
    if (!inputs.is_finder(index)) continue;
    for (InputSet::NewInput& found : inputs.add_found(index))
      lanes.push_back({inputs.identity(found.index), {std::move(found.position)}});
  }
  return lanes;
}

void release_inputs(InputSet& inputs, const std::vector<SavedLane>& before,
                    const std::vector<SavedLane>& newest) {
  // Inputs that come and go lie after all others, and have nothing to release.
  for (size_t index = 0; index < std::min(before.size(), newest.size()); ++index) {
    inputs.release(index, before[index].place.position, newest[index].place.position);
  }
}

}  // namespace windrow
