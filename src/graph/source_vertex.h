#pragma once

#include "graph/message_sources.h"
#include "graph/vertex.h"
#include "runtime/input_rota.h"

namespace windrow {

/// How the sources' watermarks move.
struct SourceRules {
  /// Numaflow's way with an input that is idle: its watermark is raised step by step, up to now.
  struct IdleSteps {
    Nanos increment;
    Nanos step;
    std::optional<Nanos> first_delay;  ///< For one that never had a message. It then jumps to now.
  };

  std::optional<Nanos> delay;  ///< Without it or `processing_time`, there is no watermark.
  std::optional<Nanos> max_jump;
  bool processing_time = false;
  std::optional<Nanos> idle;
  std::optional<IdleSteps> idle_steps;  ///< Without them, `idle` acts as --idle does.

  bool has_pauses() const { return idle && !idle_steps; }
};

/// A vertex that reads. Its watermark is the least of its inputs', taken after its transformer.
class SourceVertex final : public Vertex {
 public:
  /// `transformer` may be empty.
  SourceVertex(std::unique_ptr<Account> account, std::unique_ptr<MessageSource> source,
               Opener<Mapper> transformer, SourceRules rules);

  MessageSource& source() const { return *source_; }
  /// Before the outputs are resumed, since it may wait for the first rows.
  void look_at_rows(SavedBytes saved);
  /// Says that one of the rota's lanes is its next input.
  void connect(InputRota& rota, size_t lane);

  /// For this round: the stream's next rows if they are its own, or the passing of time.
  void take(const Portion& portion);

  void begin(SavedBytes saved) override;
  Traffic process(Traffic in) override;
  void commit() override {
    if (transformer_) transformer_->finish();
  }
  std::string save() override;

 private:
  Messages read(const Portion& portion);
  Instant least_watermark(const Lane* but) const;
  void step_idle_lanes();

  std::unique_ptr<MessageSource> source_;
  Opener<Mapper> open_transformer_;
  std::optional<CountedMapper> transformer_;
  SourceRules rules_;

  InputRota* rota_ = nullptr;
  std::vector<Lane*> lanes_;
  std::vector<Moment> stepped_at_;  ///< By lane.
  Portion portion_;
  Instant watermark_ = kBeforeTime;
  Instant clock_ = kBeforeTime;
  Instant pause_time_ = kBeforeTime;      ///< Of this round.
  Instant busy_watermark_ = kBeforeTime;  ///< Of all the graph's inputs that are not idle.
};

}  // namespace windrow
