#pragma once

#include "base/saved.h"
#include "columnar/column_block.h"
#include "table/sink.h"

namespace windrow {

/// A table that owns its cells, in the blocks in which they came.
struct BlockTable {
  struct Block {
    size_t first_row;
    size_t rows;
    std::vector<ColumnBlock> columns;

    /// Their text lasts as long as the block.
    Table cells() const;
  };

  Zone zone;  ///< Of its times.
  std::vector<std::string> names;
  std::vector<ColumnProfile> profiles;
  std::vector<std::shared_ptr<const Block>> blocks;
  size_t rows = 0;

  Value at(size_t row, size_t column) const;
};

/// Gathers tables in memory.
class BlockSink : public Sink {
 public:
  explicit BlockSink(const Zone& zone) : table_{zone} {}

  /// Lets windows' bounds be typed as times even if there is no result.
  void set_roles(const std::vector<Role>& roles);

  /// Types the columns as if they had held such values.
  void expect(const std::vector<ColumnProfile>& profiles);

  void begin(const Schema& schema) override;
  Write encode(const Table& table) override;
  void commit() override {}

  /// The rows since the last take. Its profiles are those of all rows so far.
  BlockTable take();

  void save(Saver& saver) const;
  void load(Loader& loader);

 private:
  BlockTable table_;
};

}  // namespace windrow
