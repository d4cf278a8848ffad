#include "api/pushed_input.h"

#include "time/clock.h"

namespace windrow::detail {

PushedInput::PushedInput(const Job& job, const ReadOptions& reading, const Beginning& beginning)
    : waiting_(beginning.first),
      first_(beginning.first.get()),
      inputs_({make_memory_input(Flow::kStream, beginning.type,
                                 [this] { return std::exchange(waiting_, nullptr); })},
              reading) {
  if (!beginning.layout.empty()) {
    inputs_.load_layout(beginning.layout);
  } else if (!beginning.first) {
    inputs_.declare_fields(fields_in(*beginning.type), time_fields_in(*beginning.type));
  }
  plan_.emplace(job, inputs_);
  source_ = inputs_.open(0);
}

void PushedInput::push(Rows rows, const std::function<void(const std::shared_ptr<Batch>&)>& take) {
  // The inputs hold the first rows already.
  if (rows.get() != std::exchange(first_, nullptr)) waiting_ = std::move(rows);
  while (std::unique_ptr<Chunk> chunk = source_->read(Patience{0})) {
    const auto batch = std::make_shared<Batch>();
    batch->chunk = std::move(chunk);
    batch->arrival = wall_clock();
    take(batch);
  }
}

}  // namespace windrow::detail
