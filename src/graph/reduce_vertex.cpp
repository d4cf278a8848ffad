#include "graph/reduce_vertex.h"

#include "graph/pausable_reducer.h"
#include "runtime/shard.h"
#include "time/time_writer.h"

namespace windrow {
namespace {

class ReduceVertex final : public Vertex {
 public:
  ReduceVertex(std::unique_ptr<Account> own, std::unique_ptr<Windower> windower, ReduceRules rules,
               Opener<Reducer> open)
      : Vertex(std::move(own)),
        windower_(std::move(windower)),
        rules_(rules),
        open_(std::move(open)) {}

  void begin(SavedBytes saved) override {
    reducer_ = open_(account());
    pausable_.emplace(*reducer_, fires_in_pauses(), windower_->kind() == Windower::Kind::kShared);
    if (saved.empty()) return;
    Loader loader(saved);
    loader(watermark_, passed_on_);
    windower_->load(loader);
    reducer_->load(loader);
    pausable_->load(loader);
  }

  Traffic process(Traffic in) override {
    Traffic out;
    const Windower::Tell tell = [&](const WindowEvent& event) {
      if (!pausable_->apply(event, results_)) return;
      notify_(refiring_notice(fmt::format("{}: the window from {} to {}", account().lane.name,
                                          format_time(event.window.start, Zone()),
                                          format_time(event.window.end, Zone())),
                              true));
    };
    in.walk(
        [&](size_t begin, size_t end) {
          for (Message& message : std::span(in.messages).subspan(begin, end - begin)) {
            account().set_step(message.step);
            add(message, tell);
            give(message.step, out);
          }
        },
        [&](const Mark& mark) {
          account().set_step(mark.step);
          watermark_ = std::max(watermark_, held_back(mark.watermark, rules_.postponement));
          reducer_->advance(watermark_, results_);
          windower_->advance(watermark_, tell);
          give(mark.step, out);
        });
    if (in.pause_time != kBeforeTime && fires_in_pauses()) {
      const Instant time = held_back(in.pause_time, rules_.postponement);
      pausable_->pause(time, results_);
      out.pause_time = windower_->passes_on(time);
    }
    if (watermark_ != kAfterTime) reducer_->collect(results_);
    give(kLastStep, out);
    return out;
  }

  std::string save() override {
    Saver saver;
    saver(watermark_, passed_on_);
    windower_->save(saver);
    reducer_->save(saver);
    pausable_->save(saver);
    return saver.take();
  }

  void describe(RunStatus& status) const override { windower_->describe(status); }

  bool has_windows() const override { return true; }

 private:
  /// An accumulator gives results while its window is open, so its messages cannot be given twice.
  bool fires_in_pauses() const {
    return account().rules.has_pauses && windower_->kind() != Windower::Kind::kAccumulator;
  }

  void add(Message& message, const Windower::Tell& tell) {
    if (!rules_.is_keyed) message.keys = {"NON_KEYED_STREAM"};
    message.watermark = watermark_;
    const std::optional<Admission> admission = windower_->admit(message.time, watermark_);
    if (!admission) {
      return account().bad(account().site_of(message),
                           "its windows reach beyond the years 1677 to 2262; correct its time");
    }
    if (const auto fault = reducer_->why_bad(message))
      return account().bad(account().site_of(message), *fault);
    if (const auto why = reducer_->why_not(message)) return account().passed_over(message, *why);
    account().admitted(message, *admission, watermark_);
    if (admission == Admission::kOnTime || admission == Admission::kPartlyLate)
      windower_->add(message, tell);
  }

  /// The results so far, and then the watermark.
  void give(uint32_t step, Traffic& out) {
    for (Reduced& result : results_) {
      windower_->stamp(result);
      Message& message = out.messages.emplace_back(std::move(result.message));
      message.step = step;
      const uint64_t number = account().stats.results++;
      if (!message.id.empty()) continue;
      message.id =
          fmt::format("{}-0-{}-{}-{}", account().name, floor_div(result.window.start, kMillisecond),
                      floor_div(result.window.end, kMillisecond), number);
    }
    results_.clear();
    const Instant reached = windower_->passes_on(watermark_);
    if (reached > passed_on_) out.mark(step, passed_on_ = reached);
  }

  std::unique_ptr<Windower> windower_;
  ReduceRules rules_;
  Opener<Reducer> open_;
  std::unique_ptr<Reducer> reducer_;
  std::optional<PausableReducer> pausable_;
  Notify notify_ = at_most_once_a_minute(account().rules.notify);
  std::vector<Reduced> results_;
  Instant watermark_ = kBeforeTime;  ///< With the postponement taken off.
  Instant passed_on_ = kBeforeTime;
};

}  // namespace

std::unique_ptr<Vertex> make_reduce_vertex(std::unique_ptr<Account> account,
                                           std::unique_ptr<Windower> windower, ReduceRules rules,
                                           Opener<Reducer> open) {
  return std::make_unique<ReduceVertex>(std::move(account), std::move(windower), rules,
                                        std::move(open));
}

}  // namespace windrow
