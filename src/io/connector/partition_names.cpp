#include "io/connector/partition_names.h"

#include <xxhash.h>

#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>

#include "base/option_ids.h"
#include "base/text.h"
#include "base/utf8.h"
#include "io/format/date_columns.h"
#include "table/value_text.h"

namespace windrow {
namespace {

/// This is the limit of nearly all file systems.
constexpr size_t kLongestFolderName = 255;
/// A key in S3 has at most 1,024 bytes, which must also hold the output's folder and a part's name.
constexpr size_t kLongestPartition = 768;

/// Spark decodes each `%XX` as one character, so characters beyond ASCII must stay as they are.
std::string escaped_for_folder(std::string_view text, bool escapes_first) {
  std::string escaped;
  while (!text.empty()) {
    const Utf8Character next = first_character(text);
    const bool is_plain = next.code >= 0x80 || is_made_of(next.bytes, "-_.");
    if (is_plain && !(escapes_first && escaped.empty())) {
      escaped += next.bytes;
    } else {
      for (const char byte : next.bytes)
        escaped += fmt::format("%{:02X}", static_cast<uint8_t>(byte));
    }
    text.remove_prefix(next.bytes.size());
  }
  return escaped;
}

uint64_t hash_of_cell(const Value& cell) {
  if (!cell.is_view()) return cell.as_int();
  if (cell.kind() == Kind::kList) return std::hash<std::string>()(to_text(cell));
  return XXH3_64bits(cell.as_text().data(), cell.as_text().size());
}

}  // namespace

PartitionNames::PartitionNames(const Schema& schema, size_t first, WriteOptions writing)
    : writing_(std::move(writing)) {
  for (size_t column = first; column < schema.size(); ++column) {
    const std::string& name = schema.names[column];
    // Readers skip folders whose names begin so.
    const bool would_hide = name.starts_with('.') || name.starts_with('_');
    levels_.push_back(
        {column, schema.types[column], name, escaped_for_folder(name, would_hide) + '='});
  }
}

// Spark cannot read a folder whose value is empty, so that is null, as in Hive. DuckDB takes a
// plain `null` for null.
bool PartitionNames::append_folder(std::string& out, const Level& level, const Value& cell,
                                   TimeWriter& times) const {
  out += level.prefix;
  const size_t start = out.size();
  Arena arena;
  append_text(out, with_dates_as_text(cell, level.type, writing_, arena), times);
  const std::string_view text = std::string_view(out).substr(start);
  if (text.empty()) {
    out += kNullPartition;
    return cell.is_null();
  }
  const bool looks_null = text == kNullPartition || equal_ignoring_case(text, "null");
  if (looks_null || !is_made_of(text, "-_."))
    out.replace(start, text.size(), escaped_for_folder(text, looks_null));
  return true;
}

void PartitionNames::find_too_long(const Table& table, RowFaults& faults) const {
  // No number or time takes more than this, and no byte of a text more than three.
  constexpr size_t kLongestScalar = 64;
  TimeWriter times(writing_.times);
  for (size_t row = 0; row < table.rows; ++row) {
    size_t most = 0;
    for (const Level& level : levels_) {
      const Value& cell = table.columns[level.column][row];
      const bool is_text = cell.kind() == Kind::kText;
      most += level.prefix.size() + (is_text ? 3 * cell.as_text().size() + kNullPartition.size()
                                     : cell.is_view() ? kLongestFolderName
                                                      : kLongestScalar);
    }
    if (most <= kLongestFolderName) continue;
    size_t total = 0;
    for (const Level& level : levels_) {
      const Value& cell = table.columns[level.column][row];
      std::string folder;
      append_folder(folder, level, cell, times);
      total += folder.size() + 1;
      if (folder.size() <= kLongestFolderName && total <= kLongestPartition) continue;
      faults.push_back(
          {row, Phrase("{} in column {} is too long for a folder, whose name may have {} bytes, "
                       "and {} with those above it; shorten it in {}, as with substr",
                       quote(cell), quote(level.name), kLongestFolderName, kLongestPartition,
                       opt::kPartitionBy)});
      break;
    }
  }
}

bool PartitionNames::have_same_cells(const Table& table, size_t row, size_t other) const {
  return std::ranges::all_of(levels_, [&](const Level& level) {
    const Value& a = table.columns[level.column][row];
    const Value& b = table.columns[level.column][other];
    if (a.form() != b.form()) return false;
    if (a.kind() == Kind::kList) return to_text(a) == to_text(b);
    return a.is_view() ? a.as_text() == b.as_text() : a.as_int() == b.as_int();
  });
}

// Rows are grouped by their cells, so a name is made only once for each group. Different cells may
// still have one name, as 1 and '1' do.
PartitionNames::Grouping PartitionNames::group(const Table& table) const {
  constexpr uint32_t kVacant = UINT32_MAX;
  constexpr uint64_t kMixer = 0x9E3779B97F4A7C15;
  const int bits = static_cast<int>(std::bit_width(table.rows)) + 1;
  std::vector<uint32_t> first_rows(size_t{1} << bits, kVacant);
  boost::unordered_flat_map<std::string_view, uint32_t, std::hash<std::string_view>> by_name;
  std::string name;
  TimeWriter times(writing_.times);
  Grouping grouping{.of_row = Buffer<uint32_t>(table.rows)};
  for (size_t row = 0; row < table.rows; ++row) {
    uint64_t hash = 0;
    for (const Level& level : levels_)
      hash = (std::rotl(hash, 29) ^ hash_of_cell(table.columns[level.column][row])) * kMixer;
    size_t slot = hash >> (64 - bits);
    while (first_rows[slot] != kVacant && !have_same_cells(table, row, first_rows[slot]))
      slot = (slot + 1) & (first_rows.size() - 1);
    if (first_rows[slot] != kVacant) {
      grouping.of_row[row] = grouping.of_row[first_rows[slot]];
      continue;
    }
    first_rows[slot] = row;
    name.clear();
    for (const Level& level : levels_) {
      if (!name.empty()) name += '/';
      if (!append_folder(name, level, table.columns[level.column][row], times))
        grouping.has_empty_text = true;
    }
    const auto [entry, is_new] = by_name.emplace(grouping.names.copy(name), by_name.size());
    if (is_new) grouping.partitions.push_back(entry->first);
    grouping.of_row[row] = entry->second;
  }
  return grouping;
}

}  // namespace windrow
