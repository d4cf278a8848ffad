#include "io/format/other_fields.h"

#include "io/format/json_record.h"

namespace windrow {

void add_other_fields_of(const Chunk& chunk, const NameIndex& known, Arena& arena,
                         RowFields& fields) {
  if (const auto* able = dynamic_cast<const HasOtherFields*>(&chunk))
    able->add_other_fields(known, arena, fields);
}

void add_column_fields(std::string_view name, std::span<const Value> cells, Arena& arena,
                       RowFields& fields) {
  name = arena.copy(name);
  for (size_t row = 0; row < cells.size(); ++row) {
    if (!cells[row].is_null()) fields.push_back({row, name, cells[row].copied_to(arena)});
  }
}

bool add_json_fields(JsonRecord& parser, std::string_view json, size_t row, const NameIndex& known,
                     Arena& arena, RowFields& fields) {
  if (parser.parse(json)) return false;
  bool has_others = false;
  for (const auto& [name, value] : parser.members(arena)) {
    if (known.find(name)) continue;
    has_others = true;
    if (!value.is_null()) fields.push_back({row, name, value});
  }
  return has_others;
}

}  // namespace windrow
