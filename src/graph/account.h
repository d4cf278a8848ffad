#pragma once

#include <set>

#include "base/text.h"
#include "format/read_options.h"
#include "graph/message.h"
#include "graph/round_log.h"
#include "runtime/reject_log.h"

namespace windrow {

/// What all vertices of a graph do with messages that they cannot take.
struct GraphRules {
  bool is_live = false;
  bool has_watermark = true;
  bool skips_bad_rows = false;
  bool fails_on_late_rows = false;
  /// Each is begun by every vertex, and must take that.
  Sink* late = nullptr;
  RoundLog* rejects = nullptr;
  Notify notify = [](const std::string&) {};
  bool has_pauses = false;  ///< True if windows are to fire while all sources are idle.
};

/// What became of one vertex's messages.
class Account {
 public:
  Account(const std::string& vertex, GraphRules graph_rules)
      : name(vertex),
        rules(std::move(graph_rules)),
        lane{0, "vertex " + quote(vertex), rules.is_live ? Flow::kStream : Flow::kFile, {{}, {}}} {
    lane.line_noun = "message";
    apply_rules_to(policy_);
  }

  void apply_rules_to(Job& job) const {
    job.skips_bad_rows = rules.skips_bad_rows;
    job.fails_on_late_rows = rules.fails_on_late_rows;
  }
  /// How the fields of its messages are read.
  ReadOptions reading(ReadOptions options) const {
    options.infers_as_rows_come = rules.is_live;
    options.rejects_ambiguous_values = rules.is_live && rules.skips_bad_rows;
    return options;
  }
  Outputs logs() const { return {nullptr, rules.late, rules.rejects}; }

  /// Of the message that is counted next.
  RowSite site_of(const Message& message) const {
    return {lane, [number = stats.read() + 1] { return number; },
            [&message] { return message.value; }, message.step};
  }

  /// Sets the step that causes the rejects from now on.
  void set_step(uint32_t step) const {
    if (rules.rejects != nullptr) rules.rejects->set_step(step);
  }

  /// Each counts the message, and throws a RunError if the run stops at such a one.
  void bad(const RowSite& site, const std::string& cause) {
    reports().bad_row(site, cause);
    rejects().expect(reports().take_bad_rows());
    rejects().end_turn();
    set_step(site.step);
    rejects().flush();
    ++stats.rejected;
  }
  void bad(const BadResult& result) {
    rejects().add(result);
    rejects().flush();
    ++stats.bad_results;
  }
  /// For a function that is meant to go on past such messages.
  void passed_over(const Message& message, const std::string& cause) {
    policy_.skips_bad_rows = true;
    bad(site_of(message), cause);
    apply_rules_to(policy_);
  }
  void admitted(const Message& message, Admission admission, Instant watermark) {
    if (admission == Admission::kLate || admission == Admission::kPartlyLate) {
      reports().late_row(site_of(message), message.time, admission, watermark);
    }
    stats.partly_late += admission == Admission::kPartlyLate ? 1 : 0;
    ++(admission == Admission::kLate         ? stats.late
       : admission == Admission::kUnassigned ? stats.unassigned
                                             : stats.used);
  }

  /// For one whose columns are those of its first messages.
  void lost_field(std::string_view field) {
    constexpr size_t kMostTold = 10;
    if (lost_fields_.size() == kMostTold || !lost_fields_.emplace(field).second) return;
    rules.notify(
        fmt::format("{}: the field {} is not passed on, since the first messages did not have it; "
                    "name the fields with a filter's select",
                    lane.name, quote(field)));
  }

  /// Called once in each round.
  void flush() {
    reports().flush();
    reports().tick();
    rejects().tick();
  }

  const std::string name;
  const GraphRules rules;
  Lane lane;  ///< Only names the vertex in messages.
  Stats stats;
  uint64_t dropped = 0;  ///< Of what it gave, by a tag or for want of an edge.

 private:
  /// These are made late, since making them begins the logs.
  RowReports& reports() {
    return reports_ ? *reports_ : reports_.emplace(policy_, logs(), rules.notify);
  }
  RejectLog& rejects() {
    return rejects_ ? *rejects_
                    : rejects_.emplace(policy_, logs(), rules.notify, rules.is_live, lane.name);
  }

  std::set<std::string> lost_fields_;
  Job policy_;
  std::optional<RowReports> reports_;
  std::optional<RejectLog> rejects_;
};

}  // namespace windrow
