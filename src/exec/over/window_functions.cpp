#include "exec/over/window_functions.h"

#include "base/text.h"
#include "compute/expr/inference.h"
#include "exec/result_columns.h"
#include "table/open_type.h"

namespace windrow {
namespace {

using RankingKind = WindowFunctions::Ranking::Kind;
using TypeOfFunction = std::function<Type(const StoredColumns&)>;

void check_argument_count(const Expr& call, size_t least, size_t most,
                          std::string_view parameters) {
  if (call.arguments.size() >= least && call.arguments.size() <= most) return;
  call.place.refuse(fmt::format("{0} does not take {1}; write {0}({2})", call.function,
                                count_of(call.arguments.size(), "argument"), parameters));
}

uint64_t whole_constant(const Expr& argument, int64_t least) {
  const auto* number = std::get_if<int64_t>(&argument.literal);
  if (argument.form != Expr::Form::kLiteral || number == nullptr || *number < least)
    argument.place.refuse(fmt::format("write a whole number here that is at least {}", least));
  return *number;
}

std::optional<WindowFunctions::Ranking> as_ranking(size_t function, const Expr& call) {
  static constexpr std::array<std::string_view, 6> kNames = {
      "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile"};
  const auto* name = std::ranges::find(kNames, call.function);
  if (name == kNames.end()) return std::nullopt;
  const auto kind = static_cast<RankingKind>(name - kNames.begin());
  const size_t arguments = kind == RankingKind::kNtile ? 1 : 0;
  check_argument_count(call, arguments, arguments, arguments > 0 ? "buckets" : "");
  return {{function, kind, arguments > 0 ? whole_constant(call.arguments[0], 1) : 0}};
}

std::optional<WindowFunctions::Pick> as_pick(size_t function, const Expr& call,
                                             const OverNode::Frame& frame) {
  WindowFunctions::Pick pick{function, frame, call.function == "last_value"};
  if (call.function == "lag" || call.function == "lead") {
    check_argument_count(call, 1, 3, "x[, offset[, default]]");
    const uint64_t offset = call.arguments.size() > 1 ? whole_constant(call.arguments[1], 0) : 1;
    if (offset == 0) return {{function, {true, 0, 0}}};
    if (call.function == "lag") return {{function, {true, std::nullopt, -1}, true, offset}};
    return {{function, {true, 1, std::nullopt}, false, offset}};
  }
  if (call.function == "nth_value") {
    check_argument_count(call, 2, 2, "x, n");
    pick.nth = whole_constant(call.arguments[1], 1);
    return pick;
  }
  if (call.function != "first_value" && call.function != "last_value") return std::nullopt;
  check_argument_count(call, 1, 1, "x");
  return pick;
}

TypeOfFunction add_aggregate(const OverNode& node, size_t function,
                             std::vector<WindowFunctions::Group>& groups, StoredColumns& cells) {
  const Expr& call = node.functions[function].call;
  const OverNode::Frame& frame = node.functions[function].frame;
  const AggregateFunction* aggregate = find_aggregate(call);
  if (aggregate == nullptr) {
    call.place.refuse(
        fmt::format("{}() cannot take OVER, which is for aggregates and for functions such as "
                    "row_number and lag",
                    call.function));
  }
  if (aggregate->series != SeriesKind::kNone) {
    call.place.refuse(fmt::format(
        "{}() cannot take OVER, since it reaches beyond its window; GROUP BY a window, or use lag "
        "or last_value with IGNORE NULLS",
        call.function));
  }
  std::optional<size_t> time;
  if (aggregate->time_use == TimeUse::kRequired) {
    if (node.order.empty())
      call.place.refuse("this needs an event time; begin the window's ORDER BY with it");
    Expr checked = call_expr(
        "required",
        {node.order[0].expr, literal_expr(call.function + "() needs a time in every row")});
    checked.place = node.order[0].expr.place;
    time = cells.add(checked, RequiredType::kTime);
  }
  auto group = std::ranges::find_if(groups, [&](const WindowFunctions::Group& one) {
    return one.time == time && one.frame.counts_rows == frame.counts_rows &&
           one.frame.start == frame.start && one.frame.end == frame.end;
  });
  if (group == groups.end()) group = groups.insert(group, {frame, time});

  const AggregateCall bound =
      bind_call(call, *aggregate, [&](const Expr& argument, RequiredType required) {
        group->arguments.push_back(cells.add(argument, required));
        return group->arguments.size() - 1;
      });
  group->functions.push_back(function);
  group->aggregates.push_back(aggregate->make(bound));
  const auto first =
      bound.columns.empty() ? std::nullopt : std::optional(group->arguments[bound.columns[0]]);
  return [aggregate, first, time](const StoredColumns& typed) {
    Type type = aggregate->result(first ? typed.type(*first) : Type::null());
    if (time && type.is_temporal()) return typed.type(*time);
    const bool is_ordered = first && aggregate->arguments[0] == RequiredType::kOrdered;
    return is_ordered && type.is(TypeId::kMixed) ? open_type() : type;
  };
}

}  // namespace

size_t StoredColumns::add(const Expr& expr, RequiredType required) {
  return keep(read_.emplace_back(chain_.columns().add(expr, required)));
}

size_t StoredColumns::keep(size_t column) {
  const auto [place, is_new] = cells_.try_emplace(column, columns_.size());
  if (is_new) columns_.push_back(column);
  return place->second;
}

size_t StoredColumns::pass_on(const Expr& expr, RequiredType required) {
  return keep(expr.form == Expr::Form::kField ? chain_.columns().pass_on({expr.field, required})
                                              : chain_.columns().add(expr, RequiredType::kAny));
}

WindowFunctions::WindowFunctions(const OverNode& node, StoredColumns& cells)
    : count(node.functions.size()), top(node.top), types(count) {
  for (size_t index = 0; index < count; ++index) {
    const auto& [name, call, frame, ignores_nulls] = node.functions[index];
    if (const std::optional<Ranking> ranking = as_ranking(index, call)) {
      rankings.push_back(*ranking);
      types[index] = [kind = ranking->kind](const StoredColumns& /*typed*/) {
        const bool is_share = kind == RankingKind::kPercentRank || kind == RankingKind::kCumeDist;
        return is_share ? Type::floating() : Type::integer();
      };
    } else if (std::optional<Pick> pick = as_pick(index, call, frame)) {
      if (ignores_nulls) pick->skipped_if_null = cells.add(call.arguments[0], RequiredType::kAny);
      picks.push_back(*pick);
      frames.push_back(pick->frame);
    } else if (call.function == "count" && call.arguments.empty()) {
      row_counts.push_back({index, frame});
      types[index] = [](const StoredColumns& /*typed*/) { return Type::integer(); };
      frames.push_back(frame);
    } else {
      types[index] = add_aggregate(node, index, groups, cells);
      frames.push_back(frame);
    }
  }
}

bool WindowFunctions::needs_positions() const {
  return std::ranges::any_of(
             rankings, [](const Ranking& one) { return one.kind != RankingKind::kRowNumber; }) ||
         std::ranges::any_of(frames, [](const OverNode::Frame& frame) {
           return !frame.counts_rows && (frame.start || frame.end);
         });
}

Nanos WindowFunctions::time_following() const {
  Nanos most = 0;
  for (const OverNode::Frame& frame : frames) {
    if (!frame.counts_rows) most = std::max(most, frame.end.value_or(0));
  }
  return most;
}

std::optional<Nanos> WindowFunctions::time_preceding() const {
  if (!rankings.empty() || top) return std::nullopt;
  Nanos most = 0;
  for (const OverNode::Frame& frame : frames) {
    if (frame.counts_rows || !frame.start || !frame.end) return std::nullopt;
    most = std::max(most, -*frame.start);
  }
  return most;
}

}  // namespace windrow
