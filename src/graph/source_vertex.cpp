#include "graph/source_vertex.h"

#include <utility>

#include "time/clock.h"

namespace windrow {

SourceVertex::SourceVertex(std::unique_ptr<Account> account, std::unique_ptr<MessageSource> source,
                           Opener<Mapper> transformer, SourceRules rules)
    : Vertex(std::move(account)),
      source_(std::move(source)),
      open_transformer_(std::move(transformer)),
      rules_(rules) {}

void SourceVertex::look_at_rows(SavedBytes saved) {
  source_->begin(saved.empty() ? saved : Loader(saved).next<SavedBytes>());
}

void SourceVertex::connect(InputRota& rota, size_t lane) {
  rota_ = &rota;
  lanes_.push_back(&rota.lane(lane));
  stepped_at_.resize(lanes_.size());
}

void SourceVertex::begin(SavedBytes saved) {
  SavedBytes of_source;
  SavedBytes of_transformer;
  if (!saved.empty()) Loader{saved}(of_source, of_transformer, watermark_, clock_);
  if (open_transformer_) transformer_.emplace(account(), open_transformer_, of_transformer);
}

std::string SourceVertex::save() {
  return saved(source_->save(), transformer_ ? transformer_->save() : "", watermark_, clock_);
}

void SourceVertex::take(const Portion& portion) {
  clock_ = std::max(clock_, portion.arrival);
  pause_time_ = rules_.has_pauses() ? portion.pause_time : kBeforeTime;
  Instant own = kAfterTime;
  if (portion.lane != nullptr) {
    const InputWatermark& input = portion.lane->watermark;
    own = input.may_lead(portion.others_are_in_future) ? input.value() : kBeforeTime;
  }
  if (!portion.is_last())
    busy_watermark_ = std::max(busy_watermark_, std::min(own, portion.other_watermarks));
  if (std::ranges::count(lanes_, portion.lane) > 0) portion_ = portion;
}

Messages SourceVertex::read(const Portion& portion) {
  const Batch& batch = *portion.batch;
  Messages messages;
  messages.reserve(portion.rows);
  for (size_t row = portion.begin; row < portion.begin + portion.rows; ++row) {
    // Steps count from 1, so that the watermark can move before the first row.
    Message message{.watermark = watermark_, .step = static_cast<uint32_t>(row) + 1};
    const std::optional<std::string> why_bad =
        batch.fates[row] == Fate::kBad
            ? fault_of(batch, row)
            : source_->fill(message, portion.lane->index - lanes_[0]->index, batch, row);
    if (why_bad) {
      account().bad(RowSite::in(portion, row), *why_bad);
      continue;
    }
    if (rules_.processing_time) message.time = clock_;
    if (message.id.empty())
      message.id = fmt::format("{}-{}", account().name,
                               account().stats.read() + (transformer_ ? messages.size() : 0));
    messages.push_back(std::move(message));
    if (!transformer_) account().admitted(messages.back(), Admission::kOnTime, watermark_);
  }
  return messages;
}

Traffic SourceVertex::process(Traffic /*in*/) {
  const Portion portion = std::exchange(portion_, {});
  Traffic out{.pause_time = pause_time_};
  if (portion.batch) out.messages = read(portion);
  if (transformer_) {
    out.messages = transformer_->map(out.messages);
  } else {
    account().stats.results += out.messages.size();
  }
  const auto reach = [&](uint32_t step, Instant watermark) {
    if (watermark > watermark_) out.mark(step, watermark_ = watermark);
  };
  const Instant others = out.messages.empty() ? kAfterTime : least_watermark(portion.lane);
  for (const Message& message : out.messages) {
    InputWatermark& input = portion.lane->watermark;
    const auto follow_input = [&](uint32_t step) {
      if (input.may_lead(portion.others_are_in_future))
        reach(step, std::min(others, input.value()));
    };
    if (input.has_only_first_row() && input.judge_first_row(message.time))
      follow_input(message.step - 1);
    input.observe(message.time, portion.live_clock());
    follow_input(message.step);
  }
  if (rules_.idle_steps) step_idle_lanes();
  if (rules_.processing_time) reach(kLastStep, clock_);
  const Instant least = least_watermark(nullptr);
  if (least > watermark_) {
    reach(kLastStep, least == kAfterTime ? least : std::min(least, rota_->furthest_watermark()));
  }
  return out;
}

Instant SourceVertex::least_watermark(const Lane* but) const {
  Instant least = kAfterTime;
  for (const Lane* lane : lanes_) {
    if (lane == but || lane->has_ended) continue;
    if (lane->is_finder) {
      least = std::min(least, kAfterTime - 1);  // it only keeps the stream from ending
      continue;
    }
    const bool goes_along = !rules_.idle_steps && rota_->is_idle(*lane);
    least = std::min(least,
                     std::max(lane->watermark.value(), goes_along ? busy_watermark_ : kBeforeTime));
  }
  return least;
}

void SourceVertex::step_idle_lanes() {
  using std::chrono::nanoseconds;
  const auto [increment, step, first_delay] = *rules_.idle_steps;
  const Instant limit = shift(wall_clock(), -rules_.delay.value_or(0));
  Instant foremost = kBeforeTime;
  for (const Lane* lane : lanes_) foremost = std::max(foremost, lane->watermark.value());
  for (size_t index = 0; index < lanes_.size(); ++index) {
    Lane& lane = *lanes_[index];
    if (lane.is_finder || !rota_->is_idle(lane) ||
        lane.quiet_until < stepped_at_[index] + nanoseconds(step))
      continue;
    stepped_at_[index] = lane.quiet_until;
    const Instant own = lane.watermark.value();
    if (foremost != kBeforeTime) {
      const Instant from = own == kBeforeTime ? foremost : std::max(own, watermark_);
      lane.watermark.move_to(std::min(shift(from, increment), limit));
    } else if (first_delay && lane.quiet_until - *lane.quiet_since >= nanoseconds(*first_delay)) {
      lane.watermark.move_to(limit);
    }
  }
}

}  // namespace windrow
