#pragma once

#include "compute/expr/program.h"
#include "exec/identity/identity.h"

namespace windrow {

/// What a column holds, in terms of the sources' fields. Names, spacing, lets and views leave no
/// trace in the digest.
struct Meaning {
  Digest digest = 0;
  std::string text;  ///< How the user wrote it.
  Traits conjuncts;  ///< For a conjunction, the conditions that must all hold.
  /// For a field, exactly how it is read. That matters only where its cells are stored.
  RequiredType form = RequiredType::kAny;

  /// The event time of rows that have no column for it.
  static Meaning of_arrival() { return {.text = "of arrival"}; }

  Trait as_trait(std::string name) const { return {std::move(name), text, digest}; }
  Trait as_cell() const { return {"the column", text, make_digest(digest, form)}; }
  void add_as_conditions(Traits& conditions) const;
};
using Meanings = std::vector<Meaning>;

/// `columns` are those of the table that the program reads.
Meaning meaning_of(const Program& program, std::span<const Meaning> columns);
/// The digest of the arguments of a call that are the same for all rows, such as a quantile's rank.
Digest digest_of_constants(const Expr& call);

/// What a bound operator says of itself.
struct Identification {
  /// For each input: what the columns of its batches mean, and its rows' event time.
  std::vector<Meanings> columns;
  Meanings times;

  OperatorIdentity own;
  /// One for each column that was requested of it. If it gives none, they go by their paths.
  Meanings outputs;
  Traits output_conditions;  ///< What its own output must meet, such as a window's `having`.

  /// Adds a kind of row that has these columns of an input.
  void add_rows(size_t input, std::span<const size_t> stored);
};

/// Where the cells of a stored row lie in the rows that a checkpoint holds.
struct SavedCells {
  SavedCells(const Traits& then, const Traits& now);

  size_t width;
  std::vector<size_t> places;
  std::optional<Phrase> missing;  ///< Describes a cell that the saved rows lack.
};

}  // namespace windrow
