#include "format/record_buffer.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "format/grace.h"

namespace windrow {
namespace {

constexpr char kControlZ = '\x1A';
constexpr Patience kLongWait{100};

}  // namespace

RecordBuffer::RecordBuffer(std::unique_ptr<ByteSource> source, const ReadOptions& options)
    : source_(std::move(source)),
      chunk_bytes_(std::min(options.chunk_bytes, options.max_record_bytes)),
      max_record_bytes_(options.max_record_bytes),
      sample_wait_(options.sample_wait),
      is_stopping_(options.is_stopping) {}

bool RecordBuffer::fill(size_t size, Patience patience) {
  const size_t before = pending_.size();
  if (before >= size || source_has_ended_) return false;
  pending_.reserve(size + 1 + PaddedText::kPadding);
  size_t filled = before;
  pending_.resize(size);
  try {
    while (filled < size && !source_has_ended_) {
      const std::optional<size_t> got = source_->read(std::span(pending_).subspan(filled),
                                                      filled == before ? patience : Patience{0});
      if (!got) break;
      filled += *got;
      source_has_ended_ = *got == 0;
      if (source_has_ended_ && filled > 0 && pending_[filled - 1] == kControlZ) --filled;
    }
  } catch (const RunError&) {
    pending_.resize(filled);  // a look ahead gives up here, and the run reads on
    throw;
  }
  pending_.resize(filled);
  return filled > before;
}

std::string_view RecordBuffer::head() {
  const auto view = [&] { return std::string_view(pending_.data(), pending_.size()); };
  if (!std::exchange(has_head_, true)) {
    while (trim(view()).empty() && !head_is_full() && extend_head()) continue;
    const Grace grace(sample_wait_);
    while (fill(kHeadBytes, grace.left())) continue;
  }
  return view();
}

bool RecordBuffer::extend_head() {
  while (!source_has_ended_) {
    if (extend_head(kLongWait)) return true;
    if (is_stopping_()) break;
  }
  return false;
}

bool RecordBuffer::extend_head(Patience patience) {
  if (head_is_full()) refuse_if_too_long();
  return fill(head_is_full() ? 2 * pending_.size() : kHeadBytes, patience);
}

void RecordBuffer::skip(size_t bytes) {
  pending_.erase(pending_.begin(), pending_.begin() + static_cast<ptrdiff_t>(bytes));
  offset_ += bytes;
}

void RecordBuffer::seek(uint64_t offset) {
  while (offset_ < offset && !has_ended()) {
    if (pending_.empty()) offset_ += source_->skip(offset - offset_);
    fill(kHeadBytes, Patience{0});
    skip(std::min<uint64_t>(pending_.size(), offset - offset_));
  }
}

size_t RecordBuffer::whole_records(size_t limit, const FindEnd& find_end) {
  const size_t size = pending_.size();
  pending_.resize(size + PaddedText::kPadding, '\0');
  const size_t end = find_end({pending_.data(), std::min(size, limit)});
  pending_.resize(size);
  return end;
}

std::optional<PaddedText> RecordBuffer::next(Patience patience, char line_end,
                                             const FindEnd& find_end) {
  size_t limit = chunk_bytes_;
  fill(limit, Patience{0});
  size_t end = whole_records(limit, find_end);
  while (end == 0) {
    if (pending_.size() >= limit && (pending_.size() > limit || !source_has_ended_)) {
      if (limit > max_record_bytes_) refuse_if_too_long();
      limit = std::min(2 * limit, max_record_bytes_ + 1);
      fill(limit, Patience{0});
    } else if (source_has_ended_) {
      if (pending_.empty()) return std::nullopt;
      offset_ += pending_.size();
      if (pending_.back() != line_end) pending_.push_back(line_end);
      return PaddedText(std::exchange(pending_, {}));
    } else if (!fill(limit, patience) && !source_has_ended_) {
      return std::nullopt;
    }
    end = whole_records(limit, find_end);
  }
  Buffer<char> rest(pending_.begin() + static_cast<ptrdiff_t>(end), pending_.end());
  pending_.resize(end);
  offset_ += end;
  return PaddedText(std::exchange(pending_, std::move(rest)));
}

void RecordBuffer::refuse_if_too_long() const {
  if (pending_.size() <= max_record_bytes_) return;
  throw RunError(
      "the record that starts with {} is longer than {}; a quote that never closes does this, or "
      "else raise --max-record-size",
      quote(std::string_view(pending_.data(), std::min<size_t>(pending_.size(), 100))),
      count_of(max_record_bytes_, "byte"));
}

}  // namespace windrow
