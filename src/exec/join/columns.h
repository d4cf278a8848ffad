#pragma once

#include "exec/join/pairs.h"
#include "exec/row_chain.h"

namespace windrow {

/// The columns of a join's results: which side has each, and how they are gathered from pairs.
class JoinColumns final : public Relation {
 public:
  /// All arguments must outlive this.
  JoinColumns(const JoinNode& node, RowChain& left, RowChain& right)
      : node_(node), chains_{&left, &right} {}

  std::vector<FieldPath> fields() override;
  std::vector<FieldRequest> columns() override;
  bool is_closed() override;
  bool converts(const FieldPath& path) override;
  void pass_on_requests() override;
  std::vector<FieldType> types() override;

  /// Adds the stored rows, and the meanings of the requested columns.
  void identify(Identification& out) const;

  /// The columns of a side's batches that its stored rows must have.
  const std::vector<size_t>& stored_columns(size_t side) const { return stored_columns_[side]; }

  /// Gives the requests from `first` to before `end` for the pairs. With `takes_batch`, nothing
  /// reads the probe batch's columns afterwards. Any thread may call it.
  OutputRows gather(const std::shared_ptr<const JoinedPairs>& pairs, size_t first, size_t end,
                    bool takes_batch) const;

 private:
  struct Origin {
    size_t side;
    size_t column;  ///< Its column in the side's batches.
    size_t cell;    ///< Its place in the side's stored rows.
  };

  /// The side that has a column of the results, and its path there.
  std::pair<size_t, FieldPath> locate(FieldPath path);
  /// The path in the results of a right column, unless it is hidden.
  std::optional<FieldPath> shown(FieldPath path);

  const JoinNode& node_;
  const std::array<RowChain*, 2> chains_;
  /// Where the right columns have no prefix: those of their names that the left has not.
  std::optional<NameIndex> right_names_;
  std::vector<Origin> origins_;
  std::array<std::vector<size_t>, 2> stored_columns_;
};

}  // namespace windrow
