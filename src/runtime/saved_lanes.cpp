#include "runtime/saved_lanes.h"

#include <map>

namespace windrow {

std::vector<SavedLane> start_inputs(InputSet& inputs, Earlier earlier, std::vector<SavedLane> saved,
                                    uint32_t format) {
  std::multimap<std::string, SavedLane> unclaimed;
  for (SavedLane& lane : saved) unclaimed.emplace(lane.identity, std::move(lane));

  std::vector<SavedLane> lanes;
  lanes.reserve(inputs.count());  // `starts` points into them
  std::vector<InputStart> starts;
  for (size_t index = 0; index < inputs.count(); ++index) {
    SavedLane& lane = lanes.emplace_back(SavedLane{inputs.identity(index)});
    InputStart& start = starts.emplace_back(
        InputStart{earlier != Earlier::kNoCheckpoints, earlier == Earlier::kPlaces});
    const auto found = unclaimed.lower_bound(lane.identity);
    if (found == unclaimed.end() || found->first != lane.identity) continue;
    lane = std::move(unclaimed.extract(found).mapped());
    start.position = SavedBytes(lane.place.position, format);
    start.has_ended = lane.has_ended;
  }
  if (earlier == Earlier::kPlaces && !unclaimed.empty()) {
    throw RunError(
        "an input of the checkpoint is missing now ({}); give the inputs as they "
        "were, or start afresh with an empty checkpoint folder",
        unclaimed.begin()->first);
  }
  // Files first: a stream may take in rows once it is started, and a file may yet be refused.
  for (const bool is_stream : {false, true}) {
    for (size_t index = 0; index < inputs.count(); ++index) {
      if ((inputs.flow(index) == Flow::kStream) != is_stream) continue;
      lanes[index].place.position = inputs.start(index, starts[index]);
    }
  }
  return lanes;
}

void release_inputs(InputSet& inputs, const std::vector<SavedLane>& before,
                    const std::vector<SavedLane>& newest) {
  for (size_t index = 0; index < inputs.count(); ++index) {
    inputs.release(index, before[index].place.position, newest[index].place.position);
  }
}

}  // namespace windrow
