#include "graph/vertex.h"

namespace windrow {
namespace {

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
    if (!in.messages.empty()) sink_->write(in.messages);
    account().stats.used += in.messages.size();
    account().stats.results += in.messages.size();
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
  const uint64_t expected = account_.stats.read() + messages.size();
  mapper_->map(messages, out);
  account_.stats.used += expected - account_.stats.read();  // all that it did not count itself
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
