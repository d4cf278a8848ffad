#pragma once

#include <map>

#include "io/connector/open_parts.h"
#include "io/connector/part_format.h"
#include "io/connector/part_writer.h"
#include "io/connector/partition_names.h"
#include "io/connector/partitioned_folder.h"
#include "io/connector/task_pool.h"
#include "table/durable_output.h"

namespace windrow {

/// Writes rows to Hive-style folders, by the last columns, whose role is kPartition. The files hold
/// the other columns, except those of the same names.
///
/// Any thread partitions and packs rows, OpenParts buffers them, and a pool of threads writes the
/// parts. A part that has ended is published by the next checkpoint. Without checkpoints, the parts
/// of live input are published as they end, and others at `commit`.
class PartitionedFiles final : public Sink, public DurableOutput {
 public:
  struct Options {
    WriteOptions writing;
    Compression compression = Compression::kNone;
    OpenParts::Limits limits;
    std::optional<Nanos> age;  ///< A part ends this long after its first row.
    bool appends = false;
    bool has_checkpoints = false;
    size_t threads = 1;
    size_t renames_at_once = 1;
    Notify notify = [](const std::string&) {};
    /// If this returns true at `commit`, the last parts get names that readers skip.
    std::function<bool()> is_cut_short = [] { return false; };
  };

  /// `spill_to` names the folder for rows that do not fit in memory.
  PartitionedFiles(FileSystem& files, const Path& folder, std::unique_ptr<MemoryBudget> spill_to,
                   Options options);
  ~PartitionedFiles() override;

  void change_columns(bool has_same_names) override;
  void set_roles(const std::vector<Role>& roles) override;
  void begin(const Schema& schema) override;
  RowFaults find_unwritable(const Table& table) const override;
  Write encode(const Table& table) override;
  void tick() override;
  void commit() override;

  void check(CheckpointId id, SavedBytes saved) override;
  void resume(CheckpointId id, SavedBytes saved) override;
  void wind_down() override { parts_.end_all(); }
  std::string prepare() override;
  void publish(CheckpointId /*id*/) override { folder_.publish(); }
  bool must_publish() const override { return folder_.must_publish(); }

 private:
  struct State {
    std::vector<std::string> levels;  ///< The names of the partition columns.
    std::vector<Type> types;          ///< See PartFormat.
    /// The partition and the packed rows of each part that stayed open.
    std::vector<std::pair<std::string, std::string>> open_parts;
    Schema schema_of_open_parts;

    static void fields(auto& self, auto& archive) {
      archive(self.levels, self.types, self.open_parts, self.schema_of_open_parts);
    }
  };

  /// A part that has a file and has not ended.
  struct BegunPart {
    uint64_t number = 0;
    std::shared_ptr<PartWriter> writer;
  };

  Table file_columns_of(const Table& table) const;
  void write_part(const std::string& partition, BufferedRows rows, bool ends, const Schema& schema);

  FileSystem& files_;
  std::unique_ptr<MemoryBudget> spill_to_;
  Options options_;
  State state_;
  PartitionedFolder folder_;
  PartFormat format_;
  OpenParts parts_;
  std::map<std::string, BegunPart> begun_;

  size_t first_level_ = 0;
  std::vector<size_t> file_columns_;
  std::optional<PartitionNames> names_;
  bool has_rows_ = false;
  bool columns_change_ = false;
  bool has_told_of_empty_text_ = false;
  Moment next_look_at_ages_;

  TaskPool writers_;  ///< It comes last, since its tasks use the others.
};

}  // namespace windrow
