#include "compute/window/series.h"

namespace windrow {

std::string WrappingProcessor::save(RecordStore* store) {
  return saved(inner_->save(store), save_keys(keys_, store, [this] { return key_saver(); }));
}

void WrappingProcessor::load(std::span<const SavedBytes> parts, HashRange own, RecordStore* store) {
  std::vector<SavedBytes> of_inner(parts.begin(), parts.end());
  std::vector<SavedBytes> of_keys = of_inner;
  for (size_t i = 0; i < parts.size(); ++i) Loader{parts[i]}(of_inner[i], of_keys[i]);
  inner_->load(of_inner, own, store);
  load_keys(of_keys, own, store, keys_, [this](KeyId key, Loader& loader) {
    resize_keys(keys_.id_limit());
    load_key(key, loader);
  });
  finish_loading();
}

std::vector<KeyId> WrappingProcessor::look_up(std::span<const ResultHead> heads) {
  KeyColumn column;
  for (const ResultHead& head : heads) {
    column.keys.push_back(head.key);
    column.hashes.push_back(head.key.hash());
  }
  std::vector<KeyId> ids(heads.size());
  keys_.look_up(column.keys.data(), column.hashes.data(), ids);
  resize_keys(keys_.id_limit());
  return ids;
}

bool WrappingProcessor::is_time_to_forget(Instant now) {
  const std::optional<Nanos> period = windowing_.rules().stale_after;
  if (!period || now < shift(forgot_at_, *period)) return false;
  forgot_at_ = now;
  return true;
}

std::unique_ptr<WindowProcessor> make_processor(const Windowing& windowing, Aggregates aggregates,
                                                const SeriesPlan& plan) {
  std::unique_ptr<WindowProcessor> processor = windowing.make_operator(aggregates);
  if (!plan.calls.empty()) processor = with_previous_values(std::move(processor), windowing, plan);
  if (!plan.fills.empty()) processor = with_gaps_filled(std::move(processor), windowing, plan);
  return processor;
}

}  // namespace windrow
