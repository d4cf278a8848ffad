#include "proto/map.pb.h"
#include "proto/sourcetransformer.pb.h"
#include "udf/grpc/client_messages.h"
#include "udf/grpc/module.h"

namespace windrow {
namespace {

/// What comes back for some messages, in any order.
class MapResults {
 public:
  MapResults(std::span<const Message> inputs, uint64_t& next_id)
      : answers("", next_id, inputs.size()), inputs_(inputs), results_(inputs.size()) {
    next_id += inputs.size();
  }

  Message& add(size_t index, Message result) {
    const Message& input = inputs_[index];
    Messages& results = results_[index];
    result.time = input.time;
    result.headers = input.headers;
    result.id = results.empty() ? input.id : fmt::format("{}-{}", input.id, results.size());
    result.watermark = input.watermark;
    result.step = input.step;
    return results.emplace_back(std::move(result));
  }

  void move_to(Messages& out) {
    for (Messages& results : results_) std::ranges::move(results, std::back_inserter(out));
  }

  Answers answers;

 private:
  std::span<const Message> inputs_;
  std::vector<Messages> results_;
};

class MapClient final : public Mapper {
 public:
  explicit MapClient(std::unique_ptr<FunctionServer> server)
      : talk_(std::move(server), "map.v1.Map", "MapFn"), mode_(talk_.server().map_mode()) {}

  void map(std::span<const Message> messages, Messages& out) override {
    MapResults results(messages, next_id_);
    if (mode_ == MapMode::kBatch) {
      const auto request_for = [&](size_t index) { return request(messages, results, index); };
      talk_.exchange_batches(results.answers, request_for,
                             [&](wire::MapResponse& response) { take(response, results); });
    } else {
      for (size_t i = 0; i < messages.size(); ++i) talk_.send(request(messages, results, i));
      while (!results.answers.are_all_settled()) {
        wire::MapResponse response = talk_.receive();
        take(response, results);
      }
    }
    results.move_to(out);
  }

  void check() override { talk_.check(); }

 private:
  static wire::MapRequest request(std::span<const Message> messages, const MapResults& results,
                                  size_t index) {
    wire::MapRequest request;
    put_payload(messages[index], *request.mutable_request());
    request.set_id(results.answers.id(index));
    return request;
  }

  void take(wire::MapResponse& response, MapResults& results) const {
    if (mode_ == MapMode::kBatch && response.status().eot() && response.id().empty()) return;
    const size_t index = results.answers.index_of(response.id());
    for (wire::Result& result : *response.mutable_results())
      results.add(index, take_result(result));
    if (mode_ != MapMode::kStream || response.status().eot()) results.answers.settle(index);
  }

  Conversation<wire::MapRequest, wire::MapResponse> talk_;
  MapMode mode_;
  uint64_t next_id_ = 1;
};

class TransformerClient final : public Mapper {
 public:
  explicit TransformerClient(std::unique_ptr<FunctionServer> server)
      : talk_(std::move(server), "sourcetransformer.v1.SourceTransform", "SourceTransformFn") {}

  void map(std::span<const Message> messages, Messages& out) override {
    MapResults results(messages, next_id_);
    for (size_t i = 0; i < messages.size(); ++i) {
      wire::TransformRequest request;
      put_payload(messages[i], *request.mutable_request());
      request.mutable_request()->set_id(results.answers.id(i));
      talk_.send(request);
    }
    while (!results.answers.are_all_settled()) {
      wire::TransformResponse response = talk_.receive();
      const size_t index = results.answers.index_of(response.id());
      for (wire::TransformResponse::Result& result : *response.mutable_results()) {
        take_event_time(result, results.add(index, take_result(result)));
      }
      results.answers.settle(index);
    }
    results.move_to(out);
  }

  void check() override { talk_.check(); }

 private:
  Conversation<wire::TransformRequest, wire::TransformResponse> talk_;
  uint64_t next_id_ = 1;
};

}  // namespace

std::unique_ptr<Mapper> open_map_client(std::unique_ptr<FunctionServer> server) {
  return std::make_unique<MapClient>(std::move(server));
}

std::unique_ptr<Mapper> open_transformer_client(std::unique_ptr<FunctionServer> server) {
  return std::make_unique<TransformerClient>(std::move(server));
}

}  // namespace windrow
