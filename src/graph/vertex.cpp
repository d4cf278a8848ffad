#include "graph/vertex.h"

namespace windrow {
namespace {

/// Passes each run of messages that `taker` can be given to `take`, and counts the others as bad.
void take_sound(std::span<const Message> messages, const MessageTaker& taker, Account& account,
                const auto& take) {
  size_t begin = 0;
  for (size_t index = 0; index < messages.size(); ++index) {
    const std::optional<std::string> fault = taker.why_bad(messages[index]);
    if (!fault) continue;
    if (index > begin) take(messages.subspan(begin, index - begin));
    account.bad(account.site_of(messages[index]), *fault);
    begin = index + 1;
  }
  if (begin < messages.size()) take(messages.subspan(begin));
}

class MapVertex final : public Vertex {
 public:
  MapVertex(std::unique_ptr<Account> account, Opener<Mapper> open)
      : Vertex(std::move(account)), open_(std::move(open)) {}

  void begin(SavedBytes saved) override { mapper_.emplace(account(), open_, saved); }
  Traffic process(Traffic in) override {
    return {mapper_->map(in.messages), std::move(in.marks), in.pause_time};
  }
  void commit() override { mapper_->finish(); }
  std::string save() override { return mapper_->save(); }

 private:
  Opener<Mapper> open_;
  std::optional<CountedMapper> mapper_;
};

class SinkVertex final : public Vertex {
 public:
  SinkVertex(std::unique_ptr<Account> account, Opener<MessageSink> open)
      : Vertex(std::move(account)), open_(std::move(open)) {}

  void begin(SavedBytes saved) override {
    sink_ = open_(account());
    sink_->begin(saved);
  }

  Traffic process(Traffic in) override {
    take_sound(in.messages, *sink_, account(), [&](std::span<const Message> sound) {
      const uint64_t expected = account().stats.read() + sound.size();
      sink_->write(sound);
      const uint64_t written = expected - account().stats.read();  // It counts bad ones itself.
      account().stats.used += written;
      account().stats.results += written;
    });
    if (!in.marks.empty()) sink_->advance(in.marks.back().watermark);
    if (in.pause_time != kBeforeTime) sink_->advance(in.pause_time);
    sink_->tick();
    return {};
  }

  void commit() override { sink_->commit(); }
  std::string save() override { return sink_->save(); }

 private:
  Opener<MessageSink> open_;
  std::unique_ptr<MessageSink> sink_;
};

}  // namespace

CountedMapper::CountedMapper(Account& account, const Opener<Mapper>& open, SavedBytes saved)
    : account_(account), mapper_(open(account)) {
  if (!saved.empty()) mapper_->load(saved);
}

Messages CountedMapper::map(std::span<const Message> messages) {
  Messages out;
  if (messages.empty()) {
    mapper_->check();
    return out;
  }
  out.reserve(messages.size());
  take_sound(messages, *mapper_, account_, [&](std::span<const Message> sound) {
    const uint64_t expected = account_.stats.read() + sound.size();
    mapper_->map(sound, out);
    account_.stats.used += expected - account_.stats.read();  // all that it did not count itself
  });
  account_.stats.results += out.size();
  return out;
}

std::unique_ptr<Vertex> make_map_vertex(std::unique_ptr<Account> account, Opener<Mapper> open) {
  return std::make_unique<MapVertex>(std::move(account), std::move(open));
}

std::unique_ptr<Vertex> make_sink_vertex(std::unique_ptr<Account> account,
                                         Opener<MessageSink> open) {
  return std::make_unique<SinkVertex>(std::move(account), std::move(open));
}

}  // namespace windrow
