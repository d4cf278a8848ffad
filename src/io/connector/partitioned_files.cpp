#include "io/connector/partitioned_files.h"

#include "base/option_ids.h"
#include "base/saved.h"
#include "base/text.h"
#include "storage/descriptor.h"

namespace windrow {
namespace {

std::string part_ending_of(Format format, Compression compression) {
  return fmt::format(".{}{}", name_of(format),
                     compression == Compression::kGzip   ? ".gz"
                     : compression == Compression::kZstd ? ".zst"
                                                         : "");
}

}  // namespace

PartitionedFiles::PartitionedFiles(FileSystem& files, const Path& folder,
                                   std::unique_ptr<MemoryBudget> spill_to, Options options)
    : files_(files),
      spill_to_(std::move(spill_to)),
      options_(std::move(options)),
      folder_(files, folder,
              {part_ending_of(options_.writing.format, options_.compression), options_.appends,
               options_.has_checkpoints, options_.renames_at_once, options_.notify}),
      format_(options_.writing, options_.compression, state_.types, options_.notify),
      parts_(options_.limits, *spill_to_,
             [this](const std::string& partition, BufferedRows rows, bool ends) {
               write_part(partition, std::move(rows), ends, format_.schema());
             }),
      writers_(options_.threads) {
  if (!options_.has_checkpoints) folder_.check_for_new_job();
}

// After a failure, the rows of live input are kept, since they cannot be read again.
PartitionedFiles::~PartitionedFiles() {
  if (options_.has_checkpoints) return;
  try {
    try {
      if (options_.writing.is_live) parts_.end_all();
      writers_.wait();
      if (options_.writing.is_live) folder_.publish_as_partial();
    } catch (const std::exception&) {
      if (options_.writing.is_live) return;
    }
    for (const auto& [partition, part] : begun_) folder_.add_part({part.number, partition});
    folder_.remove_hidden();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The run reports the failure that ended it, and what is left stays hidden.
  }
}

void PartitionedFiles::change_columns(bool has_same_names) {
  state_.types.clear();
  columns_change_ = !has_same_names;
}

void PartitionedFiles::set_roles(const std::vector<Role>& roles) {
  first_level_ = std::ranges::find(roles, Role::kPartition) - roles.begin();
}

void PartitionedFiles::begin(const Schema& schema) {
  const std::vector<std::string> levels(schema.names.begin() + std::ptrdiff_t(first_level_),
                                        schema.names.end());
  const bool has_parts = folder_.state().next > 1 || !state_.open_parts.empty();
  if (has_parts && levels != state_.levels) {
    throw RunError(At{opt::kPartitionBy},
                   "{} is partitioned by {}, and readers need the same in all its folders; keep "
                   "that, or start afresh with another folder",
                   quote_path(folder_.path()), printable(join_words(state_.levels)));
  }
  state_.levels = levels;
  names_.emplace(schema, first_level_, options_.writing);
  Schema stored;
  for (size_t column = 0; column < first_level_; ++column) {
    if (std::ranges::count(levels, schema.names[column]) > 0) continue;
    file_columns_.push_back(column);
    stored.add(schema.names[column], schema.types[column]);
  }
  format_.begin(stored);
  if (!options_.has_checkpoints) folder_.recover();

  // The columns may have changed since the checkpoint, so its open parts take no further rows.
  for (const auto& [partition, packed] : std::exchange(state_.open_parts, {})) {
    BufferedRows rows;
    rows.add(packed);
    write_part(partition, std::move(rows), true, state_.schema_of_open_parts);
  }
  if (columns_change_ && has_parts) {
    options_.notify(
        fmt::format("the columns have changed, so the new parts in {} differ from those before",
                    quote_path(folder_.path())));
  }
}

Table PartitionedFiles::file_columns_of(const Table& table) const {
  Table stored{.rows = table.rows};
  for (const size_t column : file_columns_) stored.columns.push_back(table.columns[column]);
  return stored;
}

RowFaults PartitionedFiles::find_unwritable(const Table& table) const {
  RowFaults faults = format_.find_unwritable(file_columns_of(table));
  names_->find_too_long(table, faults);
  return faults;
}

Sink::Write PartitionedFiles::encode(const Table& table) {
  if (table.rows == 0) return [] {};
  const auto grouping = std::make_shared<const PartitionNames::Grouping>(names_->group(table));
  const auto packed = std::make_shared<const PackedRows>(table, file_columns_, grouping->of_row,
                                                         grouping->partitions.size());
  return [this, grouping, packed] {
    if (!std::exchange(has_rows_, true)) {
      RowUnpacker first(file_columns_.size(), [&](const Table& row) { format_.settle(row); });
      first.add({packed->bytes.data(), packed->row_sizes[0]});
      first.flush();
    }
    if (grouping->has_empty_text && !std::exchange(has_told_of_empty_text_, true)) {
      options_.notify(
          Phrase("{}: as in Hive and Spark, empty text is null in the name of a folder; to tell "
                 "them apart, partition by a copy of the column",
                 opt::kPartitionBy));
    }
    parts_.add(*grouping, *packed);
  };
}

void PartitionedFiles::write_part(const std::string& partition, BufferedRows rows, bool ends,
                                  const Schema& schema) {
  BegunPart& part = begun_[partition];
  if (!part.writer) {
    part.number = folder_.number_part();
    part.writer = std::make_shared<PartWriter>(files_, folder_.hidden_path(part.number), format_,
                                               schema, options_.has_checkpoints);
  }
  std::function<void()> task = part.writer->task_for(std::move(rows), ends);
  if (ends) {
    folder_.add_part({part.number, partition});
    begun_.erase(partition);
  }
  writers_.submit(std::move(task));
}

void PartitionedFiles::tick() {
  if (options_.age && now() >= next_look_at_ages_) {
    const std::chrono::nanoseconds age(*options_.age);
    const Moment present = now();
    parts_.end_if([&](const OpenPart& part) { return present - part.begun_at >= age; });
    next_look_at_ages_ =
        present + std::min<std::chrono::nanoseconds>(age / 8, std::chrono::seconds(1));
  }
  if (options_.has_checkpoints || !options_.writing.is_live || !folder_.must_publish()) return;
  writers_.wait();
  folder_.publish();
}

void PartitionedFiles::commit() {
  parts_.end_all();
  writers_.wait();
  if (options_.is_cut_short()) return folder_.publish_as_partial();
  folder_.mark_whole();
  if (!options_.has_checkpoints) folder_.publish();
}

void PartitionedFiles::check(CheckpointId /*id*/, SavedBytes saved) {
  if (saved.empty()) return folder_.check_for_new_job();
  Loader loader(saved);
  loader(state_);
  folder_.load(loader.next<PartitionedFolder::State>());
}

void PartitionedFiles::resume(CheckpointId /*id*/, SavedBytes /*saved*/) { folder_.recover(); }

std::string PartitionedFiles::prepare() {
  // The smallest parts stay open, since they would make the worst files.
  std::vector<uint64_t> sizes;
  for (const auto& [partition, part] : parts_.all()) sizes.push_back(part.size);
  std::ranges::sort(sizes);
  uint64_t total = 0;
  const auto too_large = std::ranges::find_if(
      sizes, [&](uint64_t size) { return (total += size) > options_.limits.saved_bytes; });
  if (too_large != sizes.end())
    parts_.end_if([&](const OpenPart& part) { return part.size >= *too_large; });
  writers_.wait();

  State state = state_;
  for (const auto& [partition, part] : parts_.all()) {
    std::string& bytes = state.open_parts.emplace_back(partition, "").second;
    part.rows.read([&](std::string_view rows, bool /*is_fleeting*/) { bytes += rows; });
  }
  std::ranges::sort(state.open_parts);
  if (!parts_.all().empty()) state.schema_of_open_parts = format_.schema();
  return saved(state, folder_.state());
}

}  // namespace windrow
