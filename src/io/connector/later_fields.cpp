#include "io/connector/later_fields.h"

#include <algorithm>

#include "base/option_ids.h"
#include "base/text.h"
#include "io/connector/input.h"
#include "table/value_text.h"

namespace windrow {
namespace {

/// Makes a JSON object of the fields of each row that has any.
Column objects_by_row(RowFields fields, Table& table) {
  std::ranges::stable_sort(fields, {}, &RowField::row);
  Column objects(table.rows, Value::null());
  TimeWriter times({});
  std::string json;
  for (size_t i = 0; i < fields.size(); ++i) {
    json += json.empty() ? '{' : ',';
    append_json_string(json, fields[i].name);
    json += ':';
    append_json(json, fields[i].value, times);
    if (i + 1 < fields.size() && fields[i + 1].row == fields[i].row) continue;
    objects[fields[i].row] = Value::of_json(table.arena.copy(json += '}'));
    json.clear();
  }
  return objects;
}

}  // namespace

class LaterFields::WatchedChunk final : public ChunkWrapper {
 public:
  WatchedChunk(std::unique_ptr<Chunk> inner, std::shared_ptr<LaterFields> later)
      : ChunkWrapper(std::move(inner)), later_(std::move(later)) {}

  Table decode(RowFaults& faults) override {
    const size_t earlier_faults = faults.size();
    Table table = inner_->decode(faults);
    Arena arena;
    RowFields fields;
    add_other_fields(later_->known_, arena, fields);
    const std::optional<size_t> column = later_->column_;
    if (!column) {
      for (const RowField& field : fields) later_->tell_of(field.name);
      return table;
    }
    table.columns.insert(table.columns.begin() + static_cast<ptrdiff_t>(*column),
                         objects_by_row(std::move(fields), table));
    for (RowFault& fault : std::span(faults).subspan(earlier_faults)) {
      if (fault.column && *fault.column >= *column) ++*fault.column;
    }
    return table;
  }

 private:
  std::shared_ptr<LaterFields> later_;
};

std::unique_ptr<Chunk> LaterFields::watch(std::unique_ptr<Chunk> chunk) {
  return std::make_unique<WatchedChunk>(std::move(chunk), shared_from_this());
}

void LaterFields::check_schema(Reader& reader) {
  if (reader.has_only_text() || reader.has_open_fields()) return;
  for (const std::string& name : to_strings(outermost(reader.fields()))) {
    if (!known_.find(name)) tell_of(name);
  }
}

void LaterFields::tell_of(std::string_view name) {
  constexpr size_t kMostNames = 100;
  const std::lock_guard lock(mutex_);
  if (told_.size() > kMostNames || told_.contains(name)) return;
  told_.emplace(name);
  if (told_.size() > kMostNames) return notify_("still more fields are left out of the results");
  notify_(
      Phrase("the field {} is left out of the results, since the job's first rows lack it; a new "
             "job keeps it if it is in its first rows or, for JSON input, named in {}",
             quote(name), opt::kTypes));
}

}  // namespace windrow
