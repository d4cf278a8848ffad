#pragma once

#include <map>

#include "front/sql/bound_table.h"

namespace windrow::sql {

/// The tables that a script reads. Each becomes a Source when it is first used.
class Catalog {
 public:
  /// If `is_batch`, a table that ends does not get the watermark that it declares.
  Catalog(const SqlScript& script, PlanBuilder& builder, bool is_batch)
      : script_(script), builder_(builder), is_batch_(is_batch) {}

  /// An input, given by its address.
  BoundTable input(const std::string& address, const Place& place);
  /// One of the caller's own tables.
  BoundTable own_table(const std::string& name, const Place& place);
  BoundTable declared(const TableDefinition& table);

 private:
  Source source_at(const std::string& name, TableAddress address, const Place& place) const;
  BoundTable undeclared(const std::string& name, const TableAddress& address, const Place& place);

  const SqlScript& script_;
  PlanBuilder& builder_;
  bool is_batch_;
  /// These are found by their names, and by whether those are addresses.
  std::map<std::pair<std::string, bool>, BoundTable> undeclared_;
};

}  // namespace windrow::sql
