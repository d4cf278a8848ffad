#include "io/connector/part_writer.h"

#include <chrono>
#include <utility>

namespace windrow {

/// The source of an Outcome. It gives false unless it is kept.
class PartWriter::Promise {
 public:
  Promise() = default;
  Promise(const Promise&) = delete;
  ~Promise() {
    if (!is_kept_) promise_.set_value(false);
  }

  Outcome outcome() { return promise_.get_future(); }
  void keep() {
    is_kept_ = true;
    promise_.set_value(true);
  }

 private:
  std::promise<bool> promise_;
  bool is_kept_ = false;
};

std::function<void()> PartWriter::task_for(BufferedRows rows, bool ends) {
  const auto opens = opened_.valid() ? nullptr : std::make_shared<Promise>();
  if (opens) opened_ = opens->outcome();
  const auto writes = std::make_shared<Promise>();
  return [self = shared_from_this(), rows = std::move(rows), ends, opens, writes, opened = opened_,
          earlier = std::exchange(written_, writes->outcome())] {
    if (opens) {
      self->open();
      opens->keep();
    }
    if (!opened.get() || !self->write(rows, earlier)) return;
    if (ends) self->sink_->commit();
    if (ends && self->is_synced_) self->file_->sync();
    writes->keep();
  };
}

void PartWriter::open() {
  file_.emplace(files_, path_, 0);
  sink_ = format_.open(file_->bytes(), schema_);
}

// If the chunk before is already written, tables go straight to the file. That always holds for the
// first chunk, which may be larger than memory.
bool PartWriter::write(const BufferedRows& rows, const Outcome& earlier) {
  const bool is_due =
      !earlier.valid() ||
      (earlier.wait_for(std::chrono::seconds(0)) == std::future_status::ready && earlier.get());
  std::vector<Sink::Write> encoded;
  RowUnpacker tables(schema_.size(), [&](const Table& table) {
    is_due ? sink_->write_now(table) : encoded.push_back(sink_->encode(table));
  });
  rows.read([&](std::string_view packed, bool is_fleeting) {
    tables.add(packed);
    if (is_fleeting) tables.flush();
  });
  tables.flush();
  if (!is_due && !earlier.get()) return false;
  for (const Sink::Write& write : encoded) write();
  return true;
}

}  // namespace windrow
