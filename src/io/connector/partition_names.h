#pragma once

#include "io/format/writer.h"

namespace windrow {

/// What stands for null in the name of a partition's folder.
constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

/// Names the partition of each row as Hive does: `day=2031-09-29/region=eu`. Any thread may use it.
class PartitionNames {
 public:
  /// The partitions of a table's rows.
  struct Grouping {
    std::vector<std::string_view> partitions;  ///< Each is listed once, and lies in `names`.
    Arena names;
    Buffer<uint32_t> of_row;
    bool has_empty_text = false;  ///< True if an empty value was named as null.
  };

  /// The columns of `schema` from `first` on give the levels of folders. Values are spelled as
  /// `writing` spells them in CSV.
  PartitionNames(const Schema& schema, size_t first, WriteOptions writing);

  /// Adds a fault for each row whose names would be too long for a file system or for S3.
  void find_too_long(const Table& table, RowFaults& faults) const;
  Grouping group(const Table& table) const;

 private:
  struct Level {
    size_t column;
    Type type;
    std::string name;
    std::string prefix;  ///< The escaped name and `=`.
  };

  /// Appends the name of a cell's folder to `out`. Returns false if the cell is empty text.
  bool append_folder(std::string& out, const Level& level, const Value& cell,
                     TimeWriter& times) const;
  bool have_same_cells(const Table& table, size_t row, size_t other) const;

  std::vector<Level> levels_;
  WriteOptions writing_;
};

}  // namespace windrow
