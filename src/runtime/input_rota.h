#pragma once

#include <set>

#include "runtime/idleness.h"
#include "runtime/run_control.h"
#include "runtime/saved_lanes.h"

namespace windrow {

struct SavedRun;

/// Decides in which order the inputs' rows make one stream, and what to read for it. Inputs take
/// turns, and the one whose watermark is lowest goes next. That order depends on the rows alone,
/// except that a stream with nothing to read loses its turn. For one thread at a time.
class InputRota {
 public:
  struct Rules {
    std::optional<Nanos> delay;
    std::optional<Nanos> max_jump;
    std::optional<Nanos> idle;
    bool takes_turns = false;      ///< If not, each input is read to its end before the next.
    bool uses_wall_clock = false;  ///< Time is to pass even while no row comes.
    bool keeps_places = false;
    size_t threads = 1;
  };

  /// `lanes` are from `start_inputs`, and `idleness` is from a checkpoint, or empty.
  InputRota(const Rules& rules, InputSet& inputs, const SavedRun& start);

  /// A lane that is worth reading now, or null. The caller reads it and passes that to `note`.
  Lane* lane_to_read();
  Patience patience_for(const Lane& lane) const;
  Lane::Pending* note(Lane& lane, const Lane::Reading& reading);

  /// How long to wait for the doorbell when there is nothing else to do. Nothing if no lane rings.
  std::optional<Patience> pause() const;
  /// After that wait.
  void want_all();

  /// Nothing if the next rows are not ready. The portion before must have moved its lane's
  /// watermark.
  std::optional<Portion> next();
  /// Who prepared the rows that are likely to come next.
  std::optional<size_t> next_worker() const;

  /// It grows when a finder is read.
  size_t lane_count() const { return lanes_.size(); }
  Lane& lane(size_t index) { return lanes_[index]; }
  bool is_idle(const Lane& lane) const { return idleness_.is_idle(lane); }

  // These are for when no portion is under way.
  /// The greatest watermark of the lanes that may lead. The job's watermark never passes it.
  Instant furthest_watermark() const;
  std::vector<SavedLane> save_lanes() const;
  std::string save_idleness() const { return saved(idleness_); }
  std::vector<RunStatus::Input> status() const;

 private:
  /// True if it is read without waiting, and loses its turn when it has nothing.
  bool is_polled(const Lane& lane) const {
    return lane.flow == Flow::kStream || (lane.flow == Flow::kPipe && has_many_pipes_to_poll_);
  }
  /// Lanes take turns in this order.
  static std::pair<Instant, size_t> rank_of(const Lane& lane) {
    return {lane.is_finder ? kAfterTime : lane.watermark.value(), lane.index};
  }
  Lane& add_lane(size_t index, LanePlace place);
  void add_found_lanes(const Lane& finder);
  void remove_ended_lanes(Lane& finder);

  bool can_read(const Lane& lane, Moment moment) const;
  bool can_be_passed_over(const Lane& lane) const;
  bool has_asked_idle_lanes_since(Moment moment);

  void start_turn(std::set<std::pair<Instant, size_t>>::iterator waiting);
  void end_turn();
  bool pass_over_quiet_lanes();
  void catch_up_quiet_lanes();
  bool others_are_in_future(const Lane& lane) const;
  Instant other_watermarks() const;
  Portion end_lane();
  std::optional<Portion> next_rows();
  std::optional<Portion> pass_time();

  const Rules rules_;
  InputSet& inputs_;
  const bool has_many_pipes_to_poll_;
  std::deque<Lane> lanes_;
  std::vector<Lane*> polled_;
  size_t next_polled_ = 0;
  Moment next_removal_;
  // Thousands of lanes may be read one after another with no news. These two keep each of those
  // reads from costing a pass over all lanes.
  size_t quiet_reads_left_ = 0;   ///< How many reads with no news `next` waits for.
  Lane* last_unasked_ = nullptr;  ///< The last of the lanes that the next rows are waiting for.
  Idleness idleness_;

  Lane* current_ = nullptr;
  size_t rows_left_in_turn_ = 0;
  std::set<std::pair<Instant, size_t>> waiting_;  ///< The other unfinished lanes, by watermark.

  bool has_live_lanes_ = false;
  /// The live lanes that have nothing more to read, and whose watermarks have yet to be told so.
  std::set<size_t> not_caught_up_;
  bool has_caught_up_ = false;  ///< True if one has been told so since time last passed.

  bool has_paused_ = false;  ///< A read found nothing since time last passed.
  Instant passed_to_ = kBeforeTime;
  Instant paused_at_ = kBeforeTime;  ///< The pause time of the latest portion.
};

}  // namespace windrow
