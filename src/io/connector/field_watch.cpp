#include "io/connector/field_watch.h"

#include <numeric>

#include "base/text.h"
#include "io/format/reader.h"
#include "table/name_index.h"

namespace windrow {

FieldWatch::FieldWatch(std::vector<std::string> wanted, std::vector<std::string> known,
                       Notify notify, bool only_warns)
    : wanted_(std::move(wanted)),
      known_(std::move(known)),
      notify_(std::move(notify)),
      only_warns_(only_warns),
      unseen_(wanted_.size()) {
  std::iota(unseen_.begin(), unseen_.end(), 0);
}

void FieldWatch::observe(const Chunk& chunk, size_t rows) {
  const std::lock_guard lock(mutex_);
  std::erase_if(unseen_, [&](size_t column) { return chunk.has_column(column); });
  const bool passes_sample = rows_ < kSampleRows && rows_ + rows >= kSampleRows;
  rows_ += rows;
  if (!passes_sample || unseen_.empty()) return;
  const NameIndex known(known_);
  for (const size_t column : unseen_) {
    if (known.find_exact(wanted_[column])) continue;  // A later row has it.
    notify_(fmt::format("none of the first {} has the field {}", count_of(kSampleRows, "row"),
                        advice_for(column)));
  }
}

void FieldWatch::finish() {
  const std::lock_guard lock(mutex_);
  // With no known field, no row could be parsed, and each has been reported for that.
  if (rows_ == 0 || known_.empty() || unseen_.empty()) return;
  const std::string message = "no row has the field " + advice_for(unseen_.front());
  if (!only_warns_) throw UsageError("{}", message);
  if (rows_ < kSampleRows) notify_(message);
}

std::string FieldWatch::advice_for(size_t column) const {
  return fmt::format("{}; {}", quote(wanted_[column]), suggest(wanted_[column], known_, "fields"));
}

}  // namespace windrow
