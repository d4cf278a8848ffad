#pragma once

#include "compute/expr/syntax.h"
#include "table/source.h"

namespace windrow {

/// An operator's output as its consumers see it while a plan is bound. Binding resolves names from
/// the sources down, then requests fields from the sinks up, and last settles types from the
/// sources down. So only the fields in use are read, each as the type that its use requires.
class Relation {
 public:
  virtual ~Relation() = default;

  /// The fields that are known, nested ones too.
  virtual std::vector<FieldPath> fields() = 0;
  /// The columns of the whole row, each requested as it is read when it is only passed through.
  virtual std::vector<FieldRequest> columns() = 0;
  /// The whole row as a JSON object, computed from the fields.
  virtual Expr object();

  /// True if the rows have no other columns than `columns`.
  virtual bool is_closed() { return true; }
  /// True if rows may bring fields that `columns` could not foresee.
  virtual bool has_later_fields() { return false; }
  /// True if the field's cells are converted as requested. Otherwise the request is only a hint,
  /// and each use converts them.
  virtual bool converts(const FieldPath& /*path*/) { return false; }
  /// True if the operator computes this column, so that a path into it is no field of its own.
  virtual bool computes(const FieldPath& /*column*/) { return false; }
  /// The inputs that the rows are read from, if this relation reads them directly.
  virtual Inputs* inputs() { return nullptr; }

  /// Adds columns to every table that the operator gives. Returns the position of the first.
  size_t request(const std::vector<FieldRequest>& more) {
    requests_.insert(requests_.end(), more.begin(), more.end());
    return requests_.size() - more.size();
  }
  /// Called once all requests are made, so that the operator can make its own requests of its
  /// inputs.
  virtual void pass_on_requests() {}
  /// Gives the type of each request. Throws a UsageError for a field that is not there.
  virtual std::vector<FieldType> types() = 0;

 protected:
  std::vector<FieldRequest> requests_;
};

/// The expression for a JSON object of these columns.
Expr object_of(const std::vector<FieldRequest>& columns);

/// Requests each path as kVerbatim.
std::vector<FieldRequest> verbatim(const std::vector<FieldPath>& paths);

/// An internal function whose argument, a field, is read as a number where it holds one.
constexpr std::string_view kByContent = "$by_content";

}  // namespace windrow
