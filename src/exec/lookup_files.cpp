#include "exec/lookup_files.h"

namespace windrow {

LookupFiles::LookupFiles(const Plan& plan, Dataflow& dataflow, SourceSet& inputs,
                         InputScheduler& scheduler, const Notify& notify)
    : dataflow_(dataflow), inputs_(inputs), scheduler_(scheduler), notify_(notify) {
  for (size_t index = 0; index < inputs.count(); ++index) {
    if (inputs.rules_of(index).is_reloaded)
      tables_[inputs.place_of(index).source].inputs.push_back(index);
  }
  for (auto& [source, table] : tables_) {
    for (const auto& one : dataflow.operators()) {
      const NodeIndex node = &one->node() - plan.nodes.data();
      if (std::ranges::count(inputs.lookups_in(source), node) > 0)
        table.joins.emplace_back(one.get())->forget_lookup_table();
    }
  }
}

bool LookupFiles::has_changed(const LookupTable& table) {
  const auto has_ended = [&](size_t index) { return scheduler_.partition(index).has_ended; };
  if (!std::ranges::all_of(table.inputs, has_ended)) return false;
  bool has_any_changed = false;
  for (const size_t index : table.inputs) {
    if (!inputs_.renew(index)) continue;
    notify_(inputs_.name(index) + " has changed, so the lookup table is read again");
    has_any_changed = true;
  }
  return has_any_changed;
}

bool LookupFiles::reload() {
  if (!tables_.empty() && stale_ == nullptr && now() >= next_look_) {
    constexpr std::chrono::milliseconds kBetweenLooks{500};
    next_look_ = now() + kBetweenLooks;
    for (const auto& [source, table] : tables_) {
      if (stale_ == nullptr && has_changed(table)) stale_ = &table;
    }
  }
  if (stale_ == nullptr || !dataflow_.is_at_rest()) return false;
  for (Operator* join : stale_->joins) join->forget_lookup_table();
  for (const size_t index : stale_->inputs) scheduler_.read_again(index);
  stale_ = nullptr;
  return true;
}

}  // namespace windrow
