#include "graph/aggregate_vertex.h"

#include "connector/log_input.h"
#include "graph/json_row.h"
#include "graph/message_rows.h"
#include "graph/result_time.h"
#include "runtime/engine.h"

namespace windrow {
namespace {

class AggregateVertex final : public Vertex {
 public:
  AggregateVertex(std::unique_ptr<Account> own, AggregateRules rules)
      : Vertex(std::move(own)),
        rules_(std::move(rules)),
        rows_(account().lane.name, account().reading(rules_.reading)),
        json_(rules_.reading.max_nesting, rules_.job.windows.shape.zone) {
    Job& job = rules_.job;
    job.time = kRecordTime;
    job.caller_moves_watermark = account().rules.has_watermark;
    account().apply_rules_to(job);
    if (rules_.is_keyed) job.keys.insert(job.keys.begin(), fmt::format("key={}", kRecordKey));
    const Windowing windowing = checked_windowing(job);
    lag_ = windowing.allowed_lateness() + (windowing.waits_beyond_end() ? 1 : 0);
  }

  void begin(SavedBytes saved) override {
    if (saved.empty()) return;
    Loader loader(saved);
    loader(watermark_, passed_on_, greatest_time_);
    if (loader.is_at_end()) return;
    rows_.inputs().load_layout(loader.next<SavedBytes>());
    make_engine();
    engine_->load(loader.next<SavedBytes>());
  }

  Traffic process(Traffic in) override {
    Traffic out;
    uint32_t step = 0;
    const auto go_to = [&](uint32_t next) {
      step = next;
      account().set_step(next);
    };
    const Engine::Take take = [&](const Table& table, auto heads) {
      give(table, heads, step, out);
    };
    std::shared_ptr<Batch> batch;
    if (!in.messages.empty()) {
      rows_.add(in.messages, account().stats.read() + 1);
      if (!engine_) {
        make_engine();
        engine_->advance(watermark_, take);
      }
      if (rules_.job.gives == Job::Gives::kRows) look_for_new_fields(in.messages);
      batch = rows_.take();
      plan_->rows.prepare(*batch);
    }
    const auto add = [&](size_t begin, size_t end) {
      // A row that can give a result, as any can under a trigger, or a reject needs its own step.
      const bool may_reject =
          account().rules.rejects != nullptr && (!batch->faults.empty() || rules_.job.windows.fill);
      for (size_t rows = plan_->windowing.has_panes() || may_reject ? 1 : end - begin; begin < end;
           begin += rows) {
        for (size_t row = begin; row < begin + rows; ++row)
          greatest_time_ = std::max(greatest_time_, in.messages[row].time);
        go_to(in.messages[begin].step);
        engine_->add(batch, begin, rows, take);
      }
    };
    in.walk(add, [&](const Mark& mark) {
      go_to(mark.step);
      advance(held_back(mark.watermark, rules_.postponement), take);
      const Instant reached = whole_milliseconds(held_back(watermark_, lag_));
      if (reached > passed_on_) out.mark(step, passed_on_ = reached);
    });
    go_to(kLastStep);
    if (engine_) engine_->tick();
    if (engine_ && plan_->uses_wall_clock() && watermark_ != kAfterTime)
      engine_->advance(watermark_, take);
    if (in.pause_time != kBeforeTime) {
      const Instant time = held_back(in.pause_time, rules_.postponement);
      if (engine_) engine_->pause(time, take);
      out.pause_time = whole_milliseconds(held_back(time, lag_));
    }
    return out;
  }

  bool has_windows() const override { return true; }

  std::string save() override {
    Saver saver;
    saver(watermark_, passed_on_, greatest_time_);
    if (engine_) saver(rows_.inputs().save_layout(), engine_->save());
    return saver.take();
  }

  void describe(RunStatus& status) const override {
    if (!engine_) return;
    status.open_windows += engine_->open_windows();
    status.keys += engine_->key_count();
  }

 private:
  void make_engine() {
    plan_.emplace(rules_.job, rows_.inputs());
    engine_.emplace(*plan_, account().lane, account().logs(), account().rules.notify,
                    account().stats);
  }

  void look_for_new_fields(const Messages& messages) {
    Arena arena;
    for (const Message& message : messages) {
      for (const auto& [name, value] : json_.members_of(message.value, arena)) {
        if (!plan_->results.has_column(name)) account().lost_field(name);
      }
    }
  }

  void advance(Instant watermark, const Engine::Take& take) {
    watermark_ = std::max(watermark_, watermark);
    if (!engine_) return;
    if (watermark_ == kAfterTime && !account().rules.is_live) rows_.inputs().finish();
    engine_->advance(watermark_, take);
  }

  void give(const Table& table, std::span<const ResultHead* const> heads, uint32_t step,
            Traffic& out) {
    const std::vector<std::string>& names = plan_->results.names();
    JsonRows::Members members(names.size());
    std::vector<Value> key(plan_->rows.keys().size());
    Arena arena;
    for (size_t row = 0; row < table.rows; ++row) {
      const Interval window = heads[row]->window;
      Message& message = out.messages.emplace_back();
      message.time =
          std::max(window.end == kAfterTime ? greatest_time_ : result_time(window), passed_on_);
      message.step = step;
      message.schema = &plan_->schema;
      message.id = fmt::format("{}-{}", account().name, account().stats.results - table.rows + row);
      std::string_view rest = heads[row]->key.bytes();
      for (Value& column : key) column = Key::take_column(rest, arena);
      if (rules_.is_keyed && !key[0].is_null()) message.keys = json_.split(key[0].as_text());
      for (size_t part = rules_.is_keyed ? 1 : 0; part < key.size(); ++part)
        message.keys.push_back(json_.text_of(key[part]));
      for (size_t column = 0; column < names.size(); ++column)
        members[column] = {names[column], table.columns[column][row]};
      message.value = json_.object_of(members);
    }
  }

  AggregateRules rules_;
  Nanos lag_ = 0;  ///< How long after its end a window can give results.
  MessageRows rows_;
  JsonRows json_;
  std::optional<Plan> plan_;
  std::optional<Engine> engine_;

  Instant watermark_ = kBeforeTime;
  Instant passed_on_ = kBeforeTime;
  Instant greatest_time_ = kBeforeTime;
};

}  // namespace

std::unique_ptr<Vertex> make_aggregate_vertex(std::unique_ptr<Account> account,
                                              AggregateRules rules) {
  return std::make_unique<AggregateVertex>(std::move(account), std::move(rules));
}

}  // namespace windrow
