#include "exec/forwarding_operator.h"

#include "plan/metadata.h"
#include "table/type_rules.h"

namespace windrow {
namespace {

/// The metadata that holds each row's JSON object, as the row's own input builds it.
constexpr std::string_view kForwardedObject = "forwarded_object";

/// The items of all lists, each name once.
template <class Item>
std::vector<Item> union_by_name(const std::deque<Operator::Input>& inputs,
                                std::vector<Item> (RowChain::*list)() const, const auto& path_of) {
  std::vector<Item> all;
  std::set<FieldPath> seen;
  for (const Operator::Input& input : inputs) {
    for (Item& item : (*input.chain.*list)()) {
      if (seen.insert(std::invoke(path_of, item)).second) all.push_back(std::move(item));
    }
  }
  return all;
}

/// Tells which columns the rows of a chain have.
class ColumnFinder {
 public:
  explicit ColumnFinder(const RowChain& chain)
      : chain_(chain), known_(to_strings(chain.fields())) {}

  bool has(const FieldPath& path) {
    if (!metadata::name_in(path).empty() || knows(path)) return true;
    if (!std::exchange(has_all_columns_, true)) {
      for (const FieldRequest& column : chain_.whole_row()) known_.add(to_string(column.path));
    }
    return knows(path);
  }

 private:
  bool knows(const FieldPath& path) const {
    return known_.find(to_string(path)) || known_.find(to_string({path[0]}));
  }

  const RowChain& chain_;
  NameIndex known_;
  bool has_all_columns_ = false;  ///< Finding them all may take a pass over the input.
};

}  // namespace

ForwardingOperator::Selection ForwardingOperator::Selection::of(const Packet& packet,
                                                                Buffer<uint32_t> rows) {
  Selection selection{.batches = {packet.batch}, .rows = std::move(rows)};
  selection.steps.reserve(selection.rows.size());
  for (const uint32_t row : selection.rows) selection.steps.push_back(packet.step_at(row));
  return selection;
}

std::optional<size_t> ForwardingOperator::own_index(const FieldPath& column) const {
  const std::vector<FieldPath> own = own_columns();
  const auto found = std::ranges::find(own, column);
  return found == own.end() ? std::nullopt : std::optional<size_t>(found - own.begin());
}

std::vector<FieldPath> ForwardingOperator::fields() {
  std::vector<FieldPath> all = union_by_name(inputs_, &RowChain::fields, std::identity());
  for (FieldPath& own : own_columns()) {
    if (metadata::name_in(own).empty() && std::ranges::count(all, own) == 0)
      all.push_back(std::move(own));
  }
  return all;
}

std::vector<FieldRequest> ForwardingOperator::columns() {
  return union_by_name(inputs_, &RowChain::whole_row, &FieldRequest::path);
}

Expr ForwardingOperator::object() {
  const bool changes_row = std::ranges::any_of(
      own_columns(), [](const FieldPath& own) { return metadata::name_in(own).empty(); });
  return changes_row ? Relation::object() : metadata::field(kForwardedObject);
}

bool ForwardingOperator::is_closed() {
  return std::ranges::all_of(inputs_, [](Input& one) { return one.chain->scope().is_closed(); });
}

bool ForwardingOperator::has_later_fields() {
  return std::ranges::any_of(inputs_,
                             [](Input& one) { return one.chain->scope().has_later_fields(); });
}

bool ForwardingOperator::converts(const FieldPath& path) {
  return !computes(path) && std::ranges::all_of(inputs_, [&](Input& one) {
    return one.chain->columns().converts(path);
  });
}

void ForwardingOperator::pass_on_requests() {
  using enum Origin::Kind;
  std::vector<ColumnFinder> finders;
  for (const Input& input : inputs_) {
    if (inputs_.size() > 1) finders.emplace_back(*input.chain);
  }
  for (FieldRequest request : requests_) {
    if (metadata::name_in(request.path) == kForwardedObject)
      request.path = metadata::path(metadata::kObject);
    const auto has = [&](ColumnFinder& finder) { return finder.has(request.path); };
    // A field that no input is known to have is requested from every input that may yet have it.
    const bool is_known = std::ranges::any_of(finders, has);
    std::vector<Origin>& origins = origins_.emplace_back();
    for (size_t input = 0; input < inputs_.size(); ++input) {
      RowChain& chain = *inputs_[input].chain;
      if (const std::optional<size_t> own = own_index(request.path)) {
        origins.push_back({kOwn, *own});
      } else if (metadata::name_in(request.path) == metadata::kTime && chain.times() != nullptr) {
        origins.push_back({kTimes});
      } else if (is_known ? !has(finders[input]) : chain.scope().is_closed() && !is_closed()) {
        origins.push_back({kMissing});
      } else {
        origins.push_back({kColumn, chain.columns().pass_on(request)});
      }
    }
  }
}

std::vector<FieldType> ForwardingOperator::types() {
  std::vector<FieldType> all;
  for (const std::vector<Origin>& origins : origins_) {
    std::optional<FieldType> common;
    for (size_t input = 0; input < origins.size(); ++input) {
      const RowChain& chain = *inputs_[input].chain;
      const auto [kind, column] = origins[input];
      if (kind == Origin::Kind::kMissing) continue;
      FieldType own = kind == Origin::Kind::kOwn     ? FieldType{own_type(all.size())}
                      : kind == Origin::Kind::kTimes ? FieldType{chain.times()->type(chain.types())}
                                                     : chain.types()[column];
      if (common && common->type != own.type) own.type = common_type(common->type, own.type);
      common = std::move(own);
    }
    all.push_back(common.value_or(FieldType()));
  }
  return all;
}

void ForwardingOperator::identify(Identification& out) const {
  using enum Origin::Kind;
  for (const std::vector<Origin>& origins : origins_) {
    Meaning& output = out.outputs.emplace_back();
    for (size_t input = 0; input < origins.size(); ++input) {
      const auto [kind, column] = origins[input];
      const Digest earlier = output.digest;
      output = kind == kColumn  ? out.columns[input][column]
               : kind == kTimes ? out.times[input]
                                : Meaning{make_digest(kind, column), output.text};
      if (input > 0) output.digest = make_digest(earlier, output.digest);
    }
  }
}

void ForwardingOperator::give_rows(RoundPart part, Selection selection) {
  if (selection.rows.empty()) return give({std::move(part)});
  constexpr size_t kMostCells = size_t{256} << 10;
  const size_t most_rows = std::max<size_t>(kMostCells / (origins_.size() + 1), 1);
  give({std::move(part), [this, most_rows, begin = size_t{0},
                          all = std::make_shared<const Selection>(std::move(selection))]() mutable {
          const size_t end = std::min(begin + most_rows, all->rows.size());
          return gather(all, std::exchange(begin, end), end);
        }});
}

OutputRows ForwardingOperator::gather(const std::shared_ptr<const Selection>& selection,
                                      size_t begin, size_t end) const {
  const Selection& all = *selection;
  OutputRows out{.table = {.rows = end - begin, .owners = {selection}},
                 .steps = {&all.steps[begin], &all.steps[begin] + (end - begin)},
                 .is_last = end == all.rows.size()};
  const auto input_at = [](const Selection& from, size_t at) {
    return from.inputs.empty() ? 0 : from.inputs[at];
  };
  // A batch that is passed on whole gives up its columns.
  const bool moves_columns = all.batches.size() == 1 && out.table.rows == all.rows.size() &&
                             is_whole_batch(all.rows, *all.batches[0]);
  for (const std::vector<Origin>& origins : origins_) {
    if (const auto [kind, column] = origins[0]; moves_columns && kind == Origin::Kind::kColumn &&
                                                !all.batches[0]->table.columns[column].empty()) {
      out.table.columns.push_back(std::move(all.batches[0]->table.columns[column]));
      continue;
    }
    Value* cells = out.table.columns.emplace_back(end - begin).data() - begin;
    // Rows of one input come in runs, each of which is copied in a tight loop.
    for (size_t at = begin; at < end;) {
      const size_t input = input_at(all, at);
      size_t run_end = all.inputs.empty() ? end : at;
      while (run_end < end && all.inputs[run_end] == input) ++run_end;
      const Batch& batch = *all.batches[input];
      const auto fill = [&](const auto& cell_at) {
        for (; at < run_end; ++at) cells[at] = cell_at(all.rows[at]);
      };
      switch (const auto [kind, column] = origins[input]; kind) {
        case Origin::Kind::kColumn:
          fill([from = batch.columns[column]](size_t row) { return from[row]; });
          break;
        case Origin::Kind::kTimes:
          fill([&](size_t row) { return Value::of_time(batch.times[row]); });
          break;
        case Origin::Kind::kOwn: fill([&](size_t) { return all.own[at]; }); break;
        case Origin::Kind::kMissing: fill([](size_t) { return Value::null(); }); break;
      }
    }
  }
  forward_cell_faults(all, begin, end, out.cell_faults);
  out.sites = [selection, begin, input_at](size_t row) {
    return selection->batches[input_at(*selection, begin + row)]->sites(
        selection->rows[begin + row]);
  };
  return out;
}

/// Passes conversion faults on, since only later operators know whether the cell is used.
void ForwardingOperator::forward_cell_faults(const Selection& selection, size_t begin, size_t end,
                                             RowFaults& faults) const {
  std::multimap<std::pair<size_t, size_t>, const RowFault*> by_input_and_row;
  for (size_t input = 0; input < selection.batches.size(); ++input) {
    if (!selection.batches[input]) continue;
    for (const RowFault& fault : selection.batches[input]->cell_faults)
      by_input_and_row.emplace(std::pair(input, fault.row), &fault);
  }
  for (size_t at = begin; at < end && !by_input_and_row.empty(); ++at) {
    const size_t input = selection.inputs.empty() ? 0 : selection.inputs[at];
    for (auto [one, last] = by_input_and_row.equal_range({input, selection.rows[at]}); one != last;
         ++one) {
      for (size_t request = 0; request < origins_.size(); ++request) {
        const auto [kind, column] = origins_[request][input];
        if (kind == Origin::Kind::kColumn && one->second->column == column)
          faults.push_back({at - begin, one->second->message, request});
      }
    }
  }
}

}  // namespace windrow
