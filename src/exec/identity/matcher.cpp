// Matches the operators of a plan with those of a checkpoint, and says what has changed. Each
// operator is known by what it computes from the operators before it, so they are matched in order.

#include <algorithm>
#include <set>

#include "base/option_ids.h"
#include "base/text.h"
#include "exec/identity/plan_identity.h"
#include "plan/rules.h"

namespace windrow {
namespace {

std::optional<Phrase> fixed_difference(const OperatorIdentity& then, const OperatorIdentity& now) {
  for (Difference& one : differences(then.traits, now.traits)) {
    if (one.rule == StateUse::kFixed) return std::move(one.phrase);
  }
  return std::nullopt;
}

/// Those of `some` that `others` lack.
Traits lacking_in(const Traits& others, Traits some) {
  std::set<Digest> known;
  for (const Trait& one : others) known.insert(one.digest);
  std::erase_if(some, [&](const Trait& one) { return known.contains(one.digest); });
  return some;
}

size_t count_unshared(const Traits& one, const Traits& other) {
  return lacking_in(one, other).size() + lacking_in(other, one).size();
}

std::string_view state_of(std::string_view kind) {
  if (kind == "window" || kind == "reduce") return "the open windows";
  return kind == "limit" || kind == "row number" ? "the count of rows" : "the rows that are held";
}

}  // namespace

class PlanIdentity::Matcher {
 public:
  Matcher(PlanIdentity& identity, SavedRun& run)
      : identity_(identity),
        run_(run),
        matches_(identity.operators_.size()),
        histories_(matches_.size()),
        has_rows_(run.has_rows()) {}

  JobChanges match() {
    uint64_t last_uid = 0;
    for (const SavedOperator& saved : run_.operators)
      last_uid = std::max(last_uid, saved.identity.uid);
    identity_.outputs_.assign(matches_.size(), {});
    // The first pass takes only exact matches, so that no new operator takes an old one's state.
    for (const bool is_last_pass : {false, true}) {
      for (size_t index = 0; index < matches_.size(); ++index) {
        Identification found = identity_.identify(index);
        if (matches_[index] == nullptr) find_match(index, found.own, is_last_pass);
        const SavedOperator* saved = matches_[index];
        identity_.settle(index, found,
                         saved != nullptr ? saved->identity.uid : last_uid + 1 + index);
        if (is_last_pass) identity_.identities_.push_back(std::move(found.own));
      }
    }
    identity_.outputs_.clear();

    changes_.kept = {"the position in each input"};
    for (const SavedOperator& saved : run_.operators) {
      if (saved.identity.has_state && !is_matched(saved) && !changes_.misfit)
        changes_.misfit = why_unmatched(saved);
    }
    for (size_t index = 0; index < matches_.size() && !changes_.misfit; ++index) take_over(index);
    if (!changes_.misfit) file_under_new_ids();
    return std::move(changes_);
  }

 private:
  /// What an operator gave before this run.
  struct History {
    bool has_given = false;
    bool gives_nulls = false;  ///< True if an added aggregate is among its sources.
    /// Its earlier rows, and those in which such an aggregate is null, have no later time.
    Instant horizon = kBeforeTime;
  };

  Operator& operator_at(size_t index) const { return *identity_.operators_[index]; }
  bool is_matched(const SavedOperator& saved) const {
    return std::ranges::count(matches_, &saved) > 0;
  }

  void find_match(size_t index, const OperatorIdentity& own, bool may_differ) {
    const std::string& id = operator_at(index).node().id;
    std::pair<size_t, bool> best{may_differ ? SIZE_MAX : 1, false};
    for (const SavedOperator& saved : run_.operators) {
      const OperatorIdentity& then = saved.identity;
      if (then.kind != own.kind || is_matched(saved)) continue;
      // Sources and sinks are known by their names, as their positions and files are.
      const bool is_end = own.kind == "scan" || own.kind == "sink";
      if (is_end ? saved.id != id
                 : then.inputs != own.inputs || then.is_bound != own.is_bound ||
                       fixed_difference(then, own))
        continue;
      const size_t distance =
          is_end ? 0
                 : count_unshared(then.conditions, own.conditions) +
                       count_unshared(calls_of(then.aggregates), calls_of(own.aggregates));
      if (const std::pair rank(distance, saved.id != id); rank < best) {
        best = rank;
        matches_[index] = &saved;
      }
    }
    if (matches_[index] == nullptr) return;
    at_place(operator_at(index).node().place,
             [&] { operator_at(index).load_layout(run_.parts_of(*matches_[index])); });
  }

  /// Names the operator, unless the job has only one with state.
  Phrase at(size_t index, const Phrase& text) const {
    const PlanNode& node = operator_at(index).node();
    const bool is_plain =
        node.place.empty() &&
        std::ranges::count(identity_.identities_, true, &OperatorIdentity::has_state) <= 1;
    return is_plain ? text
                    : Phrase("in {}, {}", node.place.empty() ? quote(node.id) : node.place, text);
  }

  Phrase why_unmatched(const SavedOperator& saved) const {
    std::optional<Phrase> why;
    for (size_t index = 0; index < matches_.size(); ++index) {
      const OperatorIdentity& own = identity_.identities_[index];
      if (matches_[index] != nullptr || own.kind != saved.identity.kind) continue;
      const std::optional<Phrase> difference = fixed_difference(saved.identity, own);
      if (own.inputs == saved.identity.inputs && difference) return at(index, *difference);
      if (!why) why = at(index, Phrase("the {} now takes its rows from other stages", own.kind));
    }
    return why.value_or(
        Phrase("it had the {} stage {}, and this has not", saved.identity.kind, quote(saved.id)));
  }

  History history_of_inputs(size_t index) const {
    History all;
    for (const Operator::Input& input : operator_at(index).inputs()) {
      const History& one = histories_[identity_.producer_of(input)];
      all = {all.has_given || one.has_given, all.gives_nulls || one.gives_nulls,
             std::max(all.horizon, one.horizon)};
    }
    if (operator_at(index).inputs().empty()) all.horizon = run_.greatest_time();
    return all;
  }

  void take_over(size_t index) {
    const SavedOperator* saved = matches_[index];
    OperatorIdentity& own = identity_.identities_[index];
    History& history = histories_[index] = history_of_inputs(index);
    if (saved != nullptr) {
      compare_traits(index, saved->identity, own);
      own.kind == "sink" ? compare_output(index, saved->identity, own)
                         : compare_state(index, saved->identity, own);
    } else if (own.has_state) {
      add_stage(index, own);
    }
    if (const auto* node = operator_at(index).node().as<WindowNode>())
      date_aggregates(*node, saved, own, history);
    if (saved != nullptr) history.has_given = saved->stats.results > 0;
    if (!own.is_bound || changes_.misfit) return;
    const OperatorIdentity then = saved != nullptr ? saved->identity : OperatorIdentity();
    operator_at(index).take_over(then, own);
    changes_.moves_state |=
        then.has_state &&
        (digests_of(calls_of(then.aggregates)) != digests_of(calls_of(own.aggregates)) ||
         !std::ranges::equal(then.rows, own.rows, {}, digests_of, digests_of));
  }

  void must_allow(std::string_view label, Phrase what, std::string_view effect) {
    JobChanges::Change change{label, std::move(what), effect};
    if (std::ranges::count(changes_.to_allow, change) == 0)
      changes_.to_allow.push_back(std::move(change));
  }

  void compare_traits(size_t index, const OperatorIdentity& then, const OperatorIdentity& now) {
    for (auto& [name, rule, phrase] : differences(then.traits, now.traits)) {
      if (rule == StateUse::kFree) continue;
      changes_.of_results = phrase;
      // What a job reads and writes with is open until it has read a row.
      if (!has_rows_) continue;
      // These options say where rows end, and some positions count rows.
      for (const Option option : {opt::kQuote, opt::kEscape, opt::kPattern}) {
        if (name == flag_of(option) && run_.counts_rows()) rule = StateUse::kFixed;
      }
      if (rule == StateUse::kFixed && !changes_.misfit) changes_.misfit = at(index, phrase);
      if (rule == StateUse::kChangeable)
        must_allow("changed", phrase, "the rows so far stay as they are");
    }
  }

  void compare_state(size_t index, const OperatorIdentity& then, const OperatorIdentity& now) {
    if (!now.has_state) return;
    for (const Trait& gone : lacking_in(now.conditions, then.conditions))
      must_allow("removed", at(index, "it had " + gone.phrase()),
                 "the rows that it left out stay out");
    for (const Trait& added : lacking_in(then.conditions, now.conditions))
      must_allow("added", at(index, "this has " + added.phrase()), "it applies only to later rows");
    const Traits had = calls_of(then.aggregates);
    const Traits has = calls_of(now.aggregates);
    for (const Trait& gone : lacking_in(has, had))
      must_allow("lost", at(index, "it had " + gone.phrase()), "its state is dropped");
    const Traits added = lacking_in(had, has);
    for (const Trait& one : added)
      must_allow("added", at(index, "this has " + one.phrase()),
                 "it is null in the windows that are open");
    std::vector<std::string> kept;
    for (const Trait& one : lacking_in(added, has)) kept.push_back(printable(one.text));
    changes_.kept.push_back(
        at(index, fmt::format("{}{}{}", state_of(now.kind), kept.empty() ? "" : ", with ",
                              join_words(kept))));
  }

  void compare_output(size_t index, const OperatorIdentity& then, const OperatorIdentity& now) {
    if (!then.is_bound || !now.is_bound) return;
    const bool has_same_values =
        have_same_digests(then.conditions, now.conditions) &&
        std::ranges::equal(then.rows, now.rows, [](const Traits& had, const Traits& has) {
          return std::ranges::equal(had, has, {}, &Trait::name, &Trait::name)
                     ? digests_of(had) == digests_of(has)
                     : have_same_digests(had, has);
        });
    if (has_same_values) return;
    changes_.of_results = at(index, "this gives other results");
    if (std::ranges::any_of(identity_.plan_.all<WindowNode>(), [](const WindowNode* node) {
          return node->windows.panes == PaneMode::kRetracting;
        }))
      must_allow("changed", *changes_.of_results,
                 "a retraction may not match the pane that it takes back");
  }

  void add_stage(size_t index, const OperatorIdentity& own) {
    must_allow(
        "added", Phrase("this has the {} stage {}", own.kind, quote(operator_at(index).node().id)),
        own.aggregates.empty() ? "it sees only later rows"
                               : "its aggregates are null in windows that lack earlier rows");
    const auto* join = operator_at(index).node().as<JoinNode>();
    if (join == nullptr || join->has_times()) return;
    // A table that was read for good would be empty to a new join.
    const Operator::Input& right = operator_at(index).inputs()[1];
    if (histories_[identity_.producer_of(right)].has_given)
      changes_.misfit = at(index, "this joins with a table whose rows have been read already");
  }

  /// Says from when on each aggregate has seen all its rows, and adds the nulls to `history`.
  void date_aggregates(const WindowNode& node, const SavedOperator* saved, OperatorIdentity& own,
                       History& history) const {
    const bool lacks_rows =
        history.gives_nulls || (saved != nullptr ? saved->stats.used > 0 : history.has_given);
    // The horizon says nothing of rows that do not come in the order of this window's time. The
    // states of an old window still know whether they hold earlier rows, but a new one has none.
    Instant horizon = history.horizon;
    if (saved == nullptr && history.has_given &&
        (node.postponement == kAfterTime || !identity_.plan_.has_watermark())) {
      horizon = kAfterTime;
    } else if (node.postponement == kAfterTime && !history.gives_nulls) {
      horizon = kBeforeTime;
    }
    const auto places =
        places_in(saved != nullptr ? calls_of(saved->identity.aggregates) : Traits(),
                  calls_of(own.aggregates));
    for (size_t at = 0; at < places.size(); ++at) {
      std::optional<Instant>& added_at = own.aggregates[at].added_at;
      if (places[at]) added_at = saved->identity.aggregates[*places[at]].added_at;
      if (!places[at] && lacks_rows) added_at = horizon;
      if (!added_at) continue;
      const Windowing windowing = checked_windowing(node, identity_.plan_.rules.limits);
      const Instant last = std::max(*added_at, places[at] ? kBeforeTime : history.horizon);
      history.gives_nulls = true;
      history.horizon = std::max(history.horizon, last);
      if (!windowing.usable_times().contains(last)) continue;
      for (const Interval window : windowing.windows_at(last))
        history.horizon = std::max(history.horizon, window.end);
    }
  }

  void file_under_new_ids() {
    std::vector<SavedOperator> filed;
    for (size_t index = 0; index < matches_.size(); ++index) {
      Operator& one = operator_at(index);
      if (matches_[index] != nullptr) {
        SavedOperator& saved = run_.operators[matches_[index] - run_.operators.data()];
        filed.push_back({one.node().id, saved.stats, std::move(saved.parts)});
      } else if (!one.inputs().empty() && one.inputs()[0].producer->node().as<ScanNode>()) {
        // The operator after a scan counts the rows that were read.
        if (const SavedOperator* scan = matches_[identity_.producer_of(one.inputs()[0])])
          filed.push_back({one.node().id, {.used = scan->stats.results}});
      }
    }
    for (SavedOperator& saved : run_.operators) {
      if (saved.identity.kind.empty()) filed.push_back(std::move(saved));
    }
    run_.operators = std::move(filed);
  }

  PlanIdentity& identity_;
  SavedRun& run_;
  std::vector<const SavedOperator*> matches_;  ///< One for each operator, or null if it is new.
  std::vector<History> histories_;
  const bool has_rows_;
  JobChanges changes_;
};

JobChanges PlanIdentity::take_over(SavedRun& run) { return Matcher(*this, run).match(); }

}  // namespace windrow
