#include "exec/join/columns.h"

#include "plan/metadata.h"

namespace windrow {
namespace {

RowSite site_of_pair(const JoinedPairs& pairs, size_t at) {
  std::optional<RowSite> site;
  for (const size_t side : {kLeft, kRight}) {
    if (pairs.is_probe(side) || !pairs.has(side, at)) continue;
    RowSite own = pairs.leases[side].site_of(pairs.stored[side][at], "the joined row");
    if (own.line) return own;
    if (!site) site = std::move(own);
  }
  const bool has_probe = pairs.probe_batch && pairs.has(pairs.probe_side, at);
  return has_probe ? pairs.probe_batch->sites(pairs.probe_rows[at]) : site.value_or(RowSite());
}

/// Adds the faults of a column of the probe batch to those of the last column of `out`.
void forward_probe_faults(const JoinedPairs& pairs, size_t column, OutputRows& out) {
  std::map<size_t, const Phrase*> by_row;
  for (const RowFault& fault : pairs.probe_batch->cell_faults) {
    if (fault.column == column) by_row.emplace(fault.row, &fault.message);
  }
  for (size_t at = 0; !by_row.empty() && at < pairs.size(); ++at) {
    if (const auto found = by_row.find(pairs.probe_rows[at]); found != by_row.end())
      out.cell_faults.push_back({at, *found->second, out.table.columns.size() - 1});
  }
}

}  // namespace

std::pair<size_t, FieldPath> JoinColumns::locate(FieldPath path) {
  if (!node_.right_name.empty()) {
    if (path.size() < 2 || path[0] != FieldPath::value_type(node_.right_name)) return {kLeft, path};
    path.erase(path.begin());
    return {kRight, path};
  }
  if (!right_names_) {
    NameIndex taken(to_strings(chains_[kLeft]->fields()));
    for (const Expr& key : node_.right.keys) taken.add(to_string(key.field));
    right_names_.emplace();
    for (const FieldPath& own : chains_[kRight]->fields()) {
      if (!taken.find(to_string({own[0]}))) right_names_->add(to_string(own));
    }
  }
  const bool is_right =
      metadata::name_in(path).empty() &&
      (right_names_->find(to_string(path)) || right_names_->find(to_string({path[0]})));
  return {is_right ? kRight : kLeft, path};
}

std::optional<FieldPath> JoinColumns::shown(FieldPath path) {
  if (!node_.right_name.empty()) path.insert(path.begin(), node_.right_name);
  return locate(path).first == kRight ? std::optional(path) : std::nullopt;
}

std::vector<FieldPath> JoinColumns::fields() {
  std::vector<FieldPath> all = chains_[kLeft]->fields();
  for (const FieldPath& own : chains_[kRight]->fields()) {
    if (std::optional<FieldPath> path = shown(own)) all.push_back(std::move(*path));
  }
  return all;
}

std::vector<FieldRequest> JoinColumns::columns() {
  std::vector<FieldRequest> all = chains_[kLeft]->whole_row();
  for (const FieldRequest& own : chains_[kRight]->whole_row()) {
    if (std::optional<FieldPath> path = shown(own.path))
      all.push_back({std::move(*path), own.required});
  }
  return all;
}

bool JoinColumns::is_closed() {
  return chains_[kLeft]->scope().is_closed() && chains_[kRight]->scope().is_closed();
}

bool JoinColumns::converts(const FieldPath& path) {
  const auto [side, own] = locate(path);
  return chains_[side]->columns().converts(own);
}

void JoinColumns::pass_on_requests() {
  std::array<std::map<size_t, size_t>, 2> cells;
  for (const FieldRequest& request : requests_) {
    const auto [side, path] = locate(request.path);
    const size_t column = chains_[side]->columns().pass_on({path, request.required});
    const auto [cell, is_new] = cells[side].try_emplace(column, stored_columns_[side].size());
    if (is_new) stored_columns_[side].push_back(column);
    origins_.push_back({side, column, cell->second});
  }
}

std::vector<FieldType> JoinColumns::types() {
  std::vector<FieldType> all;
  all.reserve(origins_.size());
  for (const Origin& origin : origins_) all.push_back(chains_[origin.side]->types()[origin.column]);
  return all;
}

void JoinColumns::identify(Identification& out) const {
  for (const size_t side : {kLeft, kRight}) out.add_rows(side, stored_columns_[side]);
  for (const Origin& origin : origins_) {
    Meaning& output = out.outputs.emplace_back(out.columns[origin.side][origin.column]);
    output.digest = make_digest(origin.side, output.digest);
  }
}

OutputRows JoinColumns::gather(const std::shared_ptr<const JoinedPairs>& pairs, size_t first,
                               size_t end, bool takes_batch) const {
  OutputRows out{.table = {.rows = pairs->size(), .owners = {pairs}},
                 .sites = [pairs](size_t at) { return site_of_pair(*pairs, at); }};
  // A lookup that finds one row for each passes on the columns of its batch as they are.
  const bool moves_columns =
      takes_batch && pairs->probe_batch && is_whole_batch(pairs->probe_rows, *pairs->probe_batch);
  for (const auto& [side, column, cell] : std::span(origins_).subspan(first, end - first)) {
    if (!pairs->is_probe(side)) {
      pairs->leases[side].gather(pairs->stored[side], cell, out);
      continue;
    }
    Batch& batch = *pairs->probe_batch;
    if (moves_columns && !batch.table.columns[column].empty()) {
      out.table.columns.push_back(std::move(batch.table.columns[column]));
    } else {
      const Value* from = batch.columns[column];
      Value* cells = out.table.columns.emplace_back(pairs->size()).data();
      for (const uint32_t row : pairs->probe_rows)
        *cells++ = row != JoinedPairs::kNoRow ? from[row] : Value::null();
    }
    forward_probe_faults(*pairs, column, out);
  }
  return out;
}

}  // namespace windrow
