// Windows and GROUP BY.

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "exec/column_names.h"
#include "front/options/window_options.h"
#include "front/sql/stages.h"
#include "plan/rules.h"

namespace windrow::sql {
namespace {

/// These options have no spelling in SQL, and apply to the script's GROUP BY.
constexpr Option kGroupingOptions[] = {
    opt::kTrigger, opt::kAllowedLateness, opt::kPanes,    opt::kLateBy,    opt::kFill,
    opt::kFillFor, opt::kPartial,         opt::kDedupeBy, opt::kMaxLength, opt::kSessionGapField};

/// The name of the entry that computes `expr`, which is added if there is none.
std::string name_in(std::vector<NamedExpr>& list, const Expr& expr, PlanBuilder& builder) {
  const auto known =
      std::ranges::find_if(list, [&](const NamedExpr& one) { return same_expr(one.expr, expr); });
  if (known != list.end()) return known->name;
  const std::string base = is_field(expr) ? std::string(expr.place.text()) : default_name(expr);
  return list.emplace_back(NamedExpr{builder.new_name(base), expr}).name;
}

void check_window(Planning& planning, const WindowNode& window, const Place& place) {
  try {
    checked_windowing(window, planning.builder.plan().rules.limits);
  } catch (const UsageError& error) {
    place.refuse(error.message());
  }
}

NodeIndex add_window(Planning& planning, NodeIndex rows, WindowNode window, const Place& place) {
  check_window(planning, window, place);
  return planning.builder.add(std::move(window), {rows}, place);
}

/// True if the options close windows of this shape on the right.
bool is_closed_right(const PlanBuilder& builder, const WindowShape& shape) {
  return builder.options().is(opt::kClosed, "right") && shape.kind != WindowKind::kSession &&
         shape.kind != WindowKind::kGlobal;
}

void name_bounds(WindowNode& node, const PendingWindow& window) {
  node.windows.shape = window.windows.shape;
  node.start_field = window.start;
  node.end_field = window.end;
  node.max_field = window.max_time;
}

/// True if the groups are exactly the windows, so that their aggregates can be computed on slices.
bool groups_by(const PlanBuilder& builder, const PendingWindow& window, std::span<const Expr> keys,
               std::span<Expr* const> outputs) {
  const WindowKind kind = window.windows.shape.kind;
  std::vector<Expr> others;
  bool has_bound = false;
  for (const Expr& key : keys) {
    if (!window.is_bound(key)) {
      others.push_back(key);
    } else if (kind != WindowKind::kCumulate || to_string(key.field) != window.start) {
      has_bound = true;
    }
  }
  const auto uses_bounds = [&](const Expr& expr) { return window.is_used_by(expr); };
  const auto aggregates_bounds = [&](const Expr* output) {
    return find_part(*output,
                     [&](const Expr& part) { return is_aggregate(part) && uses_bounds(part); });
  };
  const auto all_in = [&](std::span<const Expr> some, std::span<const Expr> all) {
    return std::ranges::all_of(
        some, [&](const Expr& one) { return builder.find_same(all, one) != nullptr; });
  };
  return has_bound && std::ranges::none_of(others, uses_bounds) &&
         std::ranges::none_of(outputs, aggregates_bounds) &&
         (kind != WindowKind::kSession ||
          (all_in(others, window.keys) && all_in(window.keys, others)));
}

/// One GROUP BY while its Window node is made.
class Grouping {
 public:
  Grouping(Planning& planning, BoundTable& table, std::vector<Expr> keys, const Place& place)
      : planning_(planning),
        builder_(planning.builder),
        table_(table),
        keys_(std::move(keys)),
        place_(place) {
    node_.parsed_aggregates.emplace();
    node_.gives_result_of_no_rows = keys_.empty();
    node_.start_field = builder_.new_name("window_start");
    node_.end_field = builder_.new_name("window_end");
    node_.max_field = builder_.new_name("window_time");
    node_.windows.shape.zone = builder_.zone();
    std::erase_if(keys_, [](const Expr& key) { return !uses_row(key); });
  }

  void choose_windows(std::span<Expr* const> outputs) {
    if (table_.window && groups_by(builder_, *table_.window, keys_, outputs))
      return take_pending_window();
    assign_windows(planning_, table_);
    if (take_group_window() || take_bucket()) return;
    has_windows_ = false;
    // Rows with one value of a time attribute are complete once the watermark has passed it.
    if (const Expr* time = planning_.times.best_of(table_.rows, keys_))
      return use_windows({{WindowKind::kFixed, Duration::exactly(kMillisecond)}, *time});
    if (!builder_.ends(table_.rows) && !builder_.options().has(opt::kTrigger)) {
      place_.refuse(Phrase(
          "the input never ends, so these groups would never be complete; group by a window too, "
          "as with time_bucket(INTERVAL '1' MINUTE, ts), or give a trigger such as {}",
          opt::kTrigger.with_quoted("after(10s)")));
    }
    const NodeIndex timed = table_.rows;
    planning_.times.use_arrival_order(table_.rows, place_);
    has_event_time_ = table_.rows == timed;
  }

  Expr over_groups(const Expr& output) {
    return rewritten(output, [&](const Expr& part) -> std::optional<Expr> {
      if (const std::string* bound = bound_for(part)) return field_at(part.place, {*bound});
      if (const Expr* key = builder_.find_same(keys_, part))
        return field_at(part.place, {name_in(node_.parsed_keys, *key, builder_)});
      if (is_aggregate(part)) note_series(part);
      if (fills_results(part.function)) {
        Expr call = part;
        for (Expr& argument : call.arguments) {
          if (const Expr* over =
                  find_part(argument, [](const Expr& one) { return one.function == kOver; }))
            over->place.refuse("this cannot be inside an aggregate; compute it in a subquery");
          argument = over_groups(argument);
        }
        return field_at(part.place, {name_in(*node_.parsed_aggregates, call, builder_)});
      }
      if (is_aggregate(part)) {
        for (const Expr& argument : part.arguments) {
          if (const Expr* inner = find_part(argument, [](const Expr& one) {
                return is_aggregate(one) || one.function == kOver;
              }))
            inner->place.refuse("this cannot be inside an aggregate; compute it in a subquery");
        }
        return field_at(part.place, {name_in(*node_.parsed_aggregates, part, builder_)});
      }
      if (!is_field(part)) return std::nullopt;
      if (find_name(columns_from_options(builder_.options()), to_string(part.field))) return part;
      part.place.refuse(fmt::format(
          "a group has many values of this; add it to GROUP BY, or put it inside an aggregate, as "
          "in max({})",
          part.place.text()));
    });
  }

  void name_keys() {
    for (const Expr& key : keys_) name_in(node_.parsed_keys, key, builder_);
  }

  void finish() {
    const Arguments& options = builder_.options();
    node_.windows = window_rules_around(node_.windows.shape, options);
    // These two go to the groups that have a use for them, however many others the script has.
    if (!has_series_) node_.windows.stale_after.reset();
    if (!fills_) node_.windows.fill_for.reset();
    node_.windows.fill = fills_ || options.has(opt::kFill);
    node_.windows.closed_right = has_windows_ && is_closed_right(builder_, node_.windows.shape);
    node_.session_gap_field = options.text(opt::kSessionGapField);
    node_.dedupe_by = options.text(opt::kDedupeBy);
    node_.partial = options.choice<WindowNode::Partial>(opt::kPartial);
    table_.rows = add_window(planning_, table_.rows, std::move(node_), place_);
    planning_.groupings.emplace_back(table_.rows, place_);
    builder_.filter(table_.rows, std::move(conditions_));
  }

 private:
  void note_series(const Expr& call) {
    const SeriesKind kind =
        std::ranges::find(aggregate_functions(), call.function, &AggregateFunction::name)->series;
    has_series_ |= kind != SeriesKind::kNone;
    if (kind == SeriesKind::kNone ||
        (kind == SeriesKind::kIncrease ? has_event_time_ : has_windows_))
      return;
    call.place.refuse(fmt::format(
        "{}() needs a window; group by one, as with time_bucket(INTERVAL '1' MINUTE, ts)",
        call.function));
  }

  void use_windows(const Bucket& windows) {
    fills_ = windows.fills;
    node_.windows.shape = windows.shape;
    node_.postponement =
        planning_.times.use_as_event_time(table_.rows, windows.time, "these windows");
  }

  void take_pending_window() {
    const PendingWindow window = *std::exchange(table_.window, std::nullopt);
    name_bounds(node_, window);
    use_windows(window.windows);
    conditions_ = window.conditions;
    for (const std::string& name : {window.start, window.end, window.max_time})
      bounds_.emplace_back(field_at(place_, {name}), name);
    std::erase_if(keys_, [&](const Expr& key) { return window.is_bound(key); });
  }

  /// Takes a key such as `TUMBLE(ts, ...)`, whose bounds are `TUMBLE_START(ts, ...)` and its kin.
  bool take_group_window() {
    const auto is_window = [](const Expr& key) { return names_windows(key.function); };
    const auto key = std::ranges::find_if(keys_, is_window);
    if (key == keys_.end()) return false;
    Expr call = *key;
    keys_.erase(key);
    if (const auto second = std::ranges::find_if(keys_, is_window); second != keys_.end())
      second->place.refuse("a GROUP BY has one window; put the other in a query around this one");
    if (call.arguments.empty()) call.place.refuse("this needs a time and an interval");
    const std::string function = call.function;
    use_windows(
        {shape_of(function, std::span(call.arguments).subspan(1), builder_.zone(), call.place),
         call.arguments[0]});
    for (const auto& [suffix, name] :
         {std::pair("_start", node_.start_field), std::pair("_end", node_.end_field),
          std::pair("_rowtime", *node_.max_field), std::pair("_proctime", *node_.max_field)}) {
      call.function = function + suffix;
      bounds_.emplace_back(call, name);
    }
    return true;
  }

  /// Takes a key such as `time_bucket(...)`. Of several, it is the one that fills, or else the
  /// first that the watermark closes.
  bool take_bucket() {
    std::optional<Bucket> chosen;
    auto chosen_key = keys_.end();
    int chosen_rank = -1;
    for (auto key = keys_.begin(); key != keys_.end(); ++key) {
      std::optional<Bucket> bucket =
          bucket_of(builder_.definition_of(table_.rows, *key), builder_.zone());
      if (!bucket) continue;
      const bool closes =
          planning_.times.find(table_.rows, bucket->time, Evidence::kSure).has_value();
      const int rank = bucket->fills ? 2 : closes ? 1 : 0;
      if (rank > chosen_rank)
        std::tie(chosen, chosen_key, chosen_rank) = std::tuple(std::move(bucket), key, rank);
    }
    if (!chosen ||
        (!chosen->fills && !planning_.times.find(table_.rows, chosen->time, Evidence::kSure) &&
         planning_.times.best_of(table_.rows, keys_) != nullptr)) {
      return false;
    }
    bounds_.emplace_back(*chosen_key, node_.start_field);
    keys_.erase(chosen_key);
    use_windows(*chosen);
    return true;
  }

  const std::string* bound_for(const Expr& expr) const {
    for (const auto& [spelling, name] : bounds_) {
      if (builder_.means_same(spelling, expr)) return &name;
    }
    return nullptr;
  }

  Planning& planning_;
  PlanBuilder& builder_;
  BoundTable& table_;
  std::vector<Expr> keys_;
  Place place_;
  WindowNode node_;
  bool has_windows_ = true;  ///< False if no key is a window, whatever windows the node then has.
  bool has_event_time_ = true;
  bool has_series_ = false;
  bool fills_ = false;
  std::vector<std::pair<Expr, std::string>> bounds_;  ///< How the query spells a window's bounds.
  std::vector<Expr> conditions_;
};

}  // namespace

void assign_windows(Planning& planning, BoundTable& table) {
  if (!table.window) return;
  const PendingWindow window = *std::exchange(table.window, std::nullopt);
  WindowNode node;
  node.gives = WindowNode::Gives::kRows;
  node.hides_columns = true;
  name_bounds(node, window);
  node.windows.closed_right = is_closed_right(planning.builder, node.windows.shape);
  for (const Expr& key : window.keys) name_in(node.parsed_keys, key, planning.builder);
  node.postponement =
      planning.times.use_as_event_time(table.rows, window.windows.time, "these windows");
  table.rows = add_window(planning, table.rows, std::move(node), window.place);
  planning.builder.filter(table.rows, window.conditions);
}

void assign_windows_for(Planning& planning, BoundTable& table, const Expr& expr) {
  if (table.window && table.window->is_used_by(expr)) assign_windows(planning, table);
}

void group(Planning& planning, BoundTable& table, std::vector<Expr> keys,
           std::span<Expr* const> outputs, const Place& place) {
  Grouping grouping(planning, table, std::move(keys), place);
  grouping.choose_windows(outputs);
  grouping.name_keys();
  for (Expr* output : outputs) *output = grouping.over_groups(*output);
  grouping.finish();
}

std::vector<std::string> columns_from_options(const Arguments& options) {
  std::vector<std::string> names;
  const bool retracts = options.is(opt::kPanes, "retracting");
  if (options.has(opt::kTrigger) || options.has(opt::kAllowedLateness) || retracts)
    names = {"pane_index", "pane_timing", "pane_last"};
  if (retracts) names.emplace_back("pane_retract");
  if (options.is(opt::kPartial, "mark")) names.emplace_back("window_partial");
  return names;
}

void check_grouping_options(Planning& planning) {
  PlanBuilder& builder = planning.builder;
  const Arguments& options = builder.options();
  const auto is_taken = [&](auto WindowRules::* rule) {
    return std::ranges::any_of(builder.plan().all<WindowNode>(), [&](const WindowNode* node) {
      return static_cast<bool>(node->windows.*rule);
    });
  };
  if (options.has(opt::kStaleAfter) && !is_taken(&WindowRules::stale_after)) {
    throw UsageError(
        "{} is for functions such as rate and locf, and the script has none; leave it out",
        opt::kStaleAfter);
  }
  if (options.is(opt::kClosed, "right") && !is_taken(&WindowRules::closed_right)) {
    throw UsageError(
        "{} is for TUMBLE, HOP, CUMULATE and groups by time_bucket, and the script has none; leave "
        "it out",
        opt::kClosed);
  }
  for (const auto& [window, place] : planning.groupings) {
    if (builder.ends(window)) continue;
    try {
      refuse_endless_wait(builder.plan(), builder.node(window));
    } catch (const UsageError& error) {
      place.refuse(error.message());
    }
  }
  const bool is_for_gapfill = is_taken(&WindowRules::fill_for);
  const auto* given = std::ranges::find_if(kGroupingOptions, [&](Option one) {
    return options.has(one) && !(one == opt::kFillFor && is_for_gapfill);
  });
  if (given == std::end(kGroupingOptions)) return;
  if (planning.groupings.empty())
    throw UsageError("{} is for a GROUP BY, and the script has none; leave it out", *given);
  if (planning.groupings.size() > 1) {
    planning.groupings[1].second.refuse(
        Phrase("{} is for a script with one GROUP BY, and this is a second", *given));
  }
  const auto& [window, place] = planning.groupings[0];
  if (options.has(opt::kFillFor)) {
    auto& only = std::get<WindowNode>(builder.plan().nodes[window].what);
    only.windows.fill = true;
    only.windows.fill_for = options.nanos(opt::kFillFor);
    check_window(planning, only, place);
  }
  if (columns_from_options(options).empty()) return;
  std::set<NodeIndex> after = {window};
  for (NodeIndex index = window + 1; index < builder.plan().nodes.size(); ++index) {
    const PlanNode& node = builder.node(index);
    if (std::ranges::none_of(node.inputs, [&](NodeIndex in) { return after.contains(in); }))
      continue;
    after.insert(index);
    if (node.as<ProjectNode>() || node.as<FilterNode>() || node.as<LimitNode>() ||
        node.as<SinkNode>())
      continue;
    place.refuse(Phrase(
        "with {}, this GROUP BY must be the last stage, since a later one would take each of its "
        "panes for a row of its own; leave out the option or the later stage",
        *given));
  }
}

}  // namespace windrow::sql
