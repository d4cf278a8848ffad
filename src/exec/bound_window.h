#pragma once

#include "exec/output_queue.h"
#include "exec/result_plan.h"
#include "exec/timeline.h"

namespace windrow {

/// The event times of a window node's results, and the watermark that it passes on. A result's time
/// is its window's last millisecond, and no result is behind that watermark.
class ResultTimes {
 public:
  explicit ResultTimes(const Windowing& windowing)
      : beyond_end_(windowing.waits_beyond_end() ? 1 : 0),
        lag_(shift(windowing.allowed_lateness() + beyond_end_, windowing.longest_wait())) {}

  Instant passed_on(Instant watermark) const;
  /// The timeline step, numbered by `step_of`, at which a result fired. The search starts at
  /// `from`.
  uint32_t firing_of(const Piece::Entry& result, const Timeline& timeline, uint32_t from = 0) const;

 private:
  Nanos beyond_end_;
  Nanos lag_;  ///< A window can give results for this long after its end.
};

/// `time`, rounded down to a millisecond.
Instant whole_milliseconds(Instant time);

/// A window node bound to its input: the columns that it reads from each row, and its result
/// columns.
class BoundWindow final : public Relation {
 public:
  /// All arguments must outlive this. Throws a UsageError.
  BoundWindow(const WindowNode& node, const JobRules& rules, const Windowing& windowing,
              RowChain& chain);

  std::vector<FieldPath> fields() override;
  std::vector<FieldRequest> columns() override { return verbatim(fields()); }
  Expr object() override;
  bool is_closed() override { return !gives_rows() || rows_.chain().scope().is_closed(); }
  bool has_later_fields() override;
  void pass_on_requests() override;
  std::vector<FieldType> types() override;

  /// See Operator::identify and ResultColumns::take_over.
  void identify(Identification& out) const;
  std::optional<StateConversion> take_over(const OperatorIdentity& saved, OperatorIdentity& own) {
    return results_.take_over(saved, own);
  }

  const WindowRows& rows() const { return rows_; }
  const ResultPlan& results() const { return results_; }
  /// The columns of the results, once `types` has been called.
  const Schema& schema() const { return schema_; }

  /// Returns a function that makes the requested columns of a piece's results, a block per call.
  /// Any thread may call it. Without `needs_steps`, all rows have step 0.
  std::function<OutputRows()> rows_of(Piece piece, std::shared_ptr<const Timeline> timeline,
                                      bool needs_steps) const;

 private:
  /// Where a requested column comes from.
  struct Origin {
    enum class Kind { kColumn, kKeyByContent, kTime, kKeys };

    Kind kind;
    size_t column = 0;  ///< A column of the projected results.
    bool is_last_use = false;
  };
  struct Projecting;

  bool gives_rows() const { return node_.gives == WindowNode::Gives::kRows; }
  Origin origin_of(const FieldRequest& request);
  OutputRows project_next(const std::shared_ptr<Projecting>& projecting) const;
  Column times_of(const Projecting& projecting, std::span<const uint32_t> results,
                  std::span<const uint32_t> firings) const;

  const WindowNode& node_;
  const Windowing& windowing_;
  const ResultTimes times_;
  WindowRows rows_;
  ResultPlan results_;
  Schema schema_;
  std::vector<Origin> origins_;
  bool gives_times_ = false;
};

}  // namespace windrow
