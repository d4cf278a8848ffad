#include "exec/row_chain.h"

#include <algorithm>
#include <array>

#include "plan/rules.h"
#include "table/value_text.h"

namespace windrow {
namespace {

void apply_conditions(Batch& batch, std::span<const size_t> conditions, Fate fate) {
  for (const size_t condition : conditions) {
    const Column& holds = batch.table.columns[condition];
    for (size_t row = 0; row < batch.size(); ++row) {
      const bool drops = batch.fates[row] == Fate::kEvent && !holds[row].is_true();
      batch.fates[row] = drops ? fate : batch.fates[row];
    }
  }
}

/// Restores the rows that are bad only because of their time, and returns their faults.
RowFaults excuse_timeless(Batch& batch, size_t first_fault) {
  const auto has_bad_marker = [&](const RowFault& fault) {
    return std::ranges::any_of(std::array{batch.watermarks, batch.clocks}, [&](const Value* cells) {
      return cells != nullptr && !cells[fault.row].is_null() &&
             cells[fault.row].kind() != Kind::kTime;
    });
  };
  const auto first =
      std::stable_partition(batch.faults.begin() + static_cast<ptrdiff_t>(first_fault),
                            batch.faults.end(), has_bad_marker);
  RowFaults excused(std::make_move_iterator(first), std::make_move_iterator(batch.faults.end()));
  batch.faults.erase(first, batch.faults.end());
  for (const RowFault& fault : excused) batch.fates[fault.row] = Fate::kEvent;
  return excused;
}

}  // namespace

RowChain::RowChain(Relation& input, const Plan& plan, std::span<const NodeIndex> nodes,
                   const End& end)
    : scope_(input), columns_(scope_, end.own_aggregates) {
  const size_t depth = plan.rules.limits.expression_depth;
  bool has_watermark = false;
  for (size_t at = 0; at < nodes.size(); ++at) {
    const NodeIndex index = nodes[at];
    const PlanNode& node = plan.nodes[index];
    at_place(node.place, [&] {
      if (const auto* project = node.as<ProjectNode>()) {
        const size_t first = scope_.end();
        scope_.project(*project, node.zone);
        columns_.check_definitions(first);
      } else if (const auto* filter = node.as<FilterNode>()) {
        Link& link = links_.emplace_back(Link{columns_.begin_stage(node.zone)});
        link.fate = filter->is_route ? Fate::kRouted : has_watermark ? Fate::kFiltered : link.fate;
        for (const Expr& condition : filter->conditions)
          link.conditions.push_back(columns_.add(condition, RequiredType::kBool));
      } else {
        EventTimes::Rules rules{node.as<EventTimeNode>(), node.as<WatermarkNode>(),
                                TimeUse::kRequired, end.windowing, depth};
        if (rules.event_time != nullptr) {
          rules.use = time_use_after(plan, index);
          if (at + 1 < nodes.size()) rules.source = plan.nodes[nodes[at + 1]].as<WatermarkNode>();
          at += rules.source != nullptr ? 1 : 0;
        }
        has_watermark |= rules.source != nullptr;
        add_times(rules, node.zone);
      }
    });
  }
  if (end.needs_times && times_.empty())
    add_times({.windowing = end.windowing, .max_depth = depth}, end.zone);
  links_.push_back({columns_.begin_stage(end.zone)});
}

void RowChain::add_times(const EventTimes::Rules& rules, const Zone& zone) {
  const RowColumns::Stage stage = columns_.begin_stage(zone);
  links_.push_back({stage, &times_.emplace_back(rules, scope_, columns_)});
}

std::vector<size_t> RowChain::conditions() const {
  std::vector<size_t> all;
  for (const Link& link : links_)
    all.insert(all.end(), link.conditions.begin(), link.conditions.end());
  return all;
}

std::vector<FieldRequest> RowChain::requests() const {
  std::vector<FieldRequest> all;
  for (const auto& [request, column] : columns_.fields()) {
    all.push_back(request);
    all.back().is_event_time = all.size() == 1 && !times_.empty() && column == times_[0].column();
  }
  return all;
}

void RowChain::request() {
  const std::vector<FieldRequest> own = requests();
  requested_.first = scope_.input().request(own);
  requested_.second = requested_.first + own.size();
  scope_.free_name_index();
  columns_.free_name_index();
}

void RowChain::set_types(std::span<const FieldType> requested) {
  const auto own = requested.subspan(requested_.first, requested_.second - requested_.first);
  std::vector<Type> field_types;
  field_types.reserve(own.size());
  for (const FieldType& field : own) {
    if (field.is_declared) columns_.make_strict(field_types.size());
    field_types.push_back(field.type);
  }
  std::vector<Type> all = columns_.types(field_types);
  types_.reserve(all.size());
  for (Type& type : all) types_.push_back({std::move(type)});
  auto field = own.begin();
  for (const auto& [request, column] : columns_.fields()) types_[column] = *field++;
}

void RowChain::prepare(Batch& batch, const Sameness& is_same) const {
  batch.fates.assign(batch.size(), Fate::kEvent);
  columns_.arrange(batch);
  RowFaults& faults = batch.cell_faults;
  const auto repeated =
      std::ranges::stable_partition(faults, [](const RowFault& one) { return one.repeat == 0; });
  RowFaults repeats(repeated.begin(), repeated.end());
  faults.erase(repeated.begin(), repeated.end());
  evaluate(batch, RepeatedTime::kRefused);
  for (const RowFault& fault : batch.faults) {
    if (fault.repeat != 0) repeats.push_back(fault);
  }
  if (!repeats.empty()) judge_repeated_times(batch, std::move(repeats), is_same);
  for (const Column& column : batch.table.columns) batch.columns.push_back(column.data());
  std::ranges::sort(batch.faults, {}, &RowFault::row);
}

void RowChain::turn_lists_into_json(Batch& batch, size_t column, const Zone& zone) const {
  if (!types_[column].type.is_nested()) return;
  TimeWriter times({.zone = zone});
  for (Value& cell : batch.table.columns[column]) {
    if (cell.kind() != Kind::kList) continue;
    std::string json;
    append_json(json, cell, times);
    cell = Value::of_json(batch.table.arena.copy(json));
  }
}

void RowChain::evaluate(Batch& batch, RepeatedTime fallback) const {
  for (const RowFault& fault : batch.cell_faults) {
    if (!fault.column) reject(batch, fault);
  }
  RowFaults timeless;  // A row that the next filter drops needs no time.
  for (auto link = links_.begin(); link != links_.end(); ++link) {
    size_t settled_faults = batch.faults.size();
    columns_.compute(link->stage, batch, fallback);
    if (link->times != nullptr) {
      // Such faults are final, or else a filter would treat a let that failed as null.
      if (link->times->is_let()) settled_faults = batch.faults.size();
      link->times->read(batch, columns_);
      if (!link[1].conditions.empty()) timeless = excuse_timeless(batch, settled_faults);
      continue;
    }
    apply_conditions(batch, link->conditions, link->fate);
    for (RowFault& fault : std::exchange(timeless, {})) {
      if (batch.fates[fault.row] == Fate::kFiltered) batch.fates[fault.row] = Fate::kDropped;
      reject(batch, std::move(fault));
    }
  }
}

/// Evaluates the batch again. A row with an ambiguous local time, in a cell or from an expression,
/// is bad if the choice could affect results.
void RowChain::judge_repeated_times(Batch& batch, RowFaults repeats,
                                    const Sameness& is_same) const {
  batch.fates.assign(batch.size(), Fate::kEvent);
  batch.faults.clear();
  Batch twins{.table = {.rows = batch.size(), .columns = batch.table.columns},
              .fates = batch.fates,
              .cell_faults = batch.cell_faults};
  const std::vector<RowColumns::InputColumn> inputs = columns_.fields();
  for (const RowFault& fault : repeats) {
    if (!fault.column) continue;
    const Instant earlier = batch.table.columns[*fault.column][fault.row].as_time();
    for (const auto& [request, column] : inputs) {
      Value& cell = twins.table.columns[column][fault.row];
      if (cell.kind() == Kind::kTime && cell.as_time() == earlier)
        cell = Value::of_time(earlier + fault.repeat);
    }
  }
  evaluate(batch, RepeatedTime::kEarlier);
  evaluate(twins, RepeatedTime::kLater);
  for (RowFault& fault : repeats) {
    Fate& fate = batch.fates[fault.row];
    const bool fates_differ = twins.fates[fault.row] != fate;
    if (fates_differ && fate != Fate::kBad) fate = Fate::kEvent;
    if (fate == Fate::kEvent && (fates_differ || !is_same || !is_same(batch, twins, fault.row)))
      reject(batch, std::move(fault));
  }
}

}  // namespace windrow
