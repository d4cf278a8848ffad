// What a window's state depends on, and how it takes over the state of other aggregates.

#include "base/option_ids.h"
#include "exec/bound_window.h"
#include "exec/identity/meaning.h"

namespace windrow {
namespace {

/// The first of a function's names, so that `avg` and `mean` are one aggregate.
std::string_view own_name_of(const AggregateFunction& function) {
  return std::ranges::find_if(aggregate_functions(),
                              [&](const AggregateFunction& one) {
                                return one.make == function.make && one.series == function.series;
                              })
      ->name;
}

std::unique_ptr<Aggregate> aggregate_like(const AggregateIdentity& saved) {
  AggregateCall call{.columns = std::vector<size_t>(saved.arguments),
                     .parameter = saved.parameter,
                     .interval = saved.interval};
  for (size_t bound = 0; bound < saved.bounds; ++bound)
    call.bounds.push_back(Value::of_int(static_cast<int64_t>(bound)));
  for (const AggregateFunction& function : aggregate_functions()) {
    const bool repeats_argument = function.parameter == AggregateFunction::Parameter::kInterval;
    if (function.name != saved.function ||
        (function.arguments.size() != saved.arguments && !repeats_argument))
      continue;
    return saved.added_at ? make_added_aggregate(function.make(call)) : function.make(call);
  }
  throw UsageError("the saved state is another job's: it had {}, and this has not",
                   saved.call.phrase());
}

/// Rearranges each list, so that it has the items from these places.
template <class... Items>
void put_in_order(const std::vector<std::optional<size_t>>& places, std::vector<Items>&... lists) {
  const auto rearrange = [&](auto& list) {
    auto old = std::move(list);
    list.clear();
    for (const std::optional<size_t> place : places) list.push_back(std::move(old[place.value()]));
  };
  (rearrange(lists), ...);
}

}  // namespace

Meanings ResultColumns::identify(Identification& out) const {
  const Meanings& row = out.columns[0];
  Meanings columns(column_count_);
  for (size_t i = 0; i < key_count_; ++i) columns[i] = row[rows_.keys()[i].column];
  for (const auto& [fact, column] : facts_)
    columns[column] = {make_digest("fact", fact), "of the window"};
  for (const auto& [index, function, expr, call] : aggregate_calls_) {
    const std::string name(function != nullptr ? own_name_of(*function) : expr.function);
    Saver parts;
    parts(name, digest_of_constants(expr));
    for (const size_t column : call.columns) parts(row[column].digest);
    if (function != nullptr && function->time_use != TimeUse::kNone) parts(out.times[0].digest);
    const Meaning& meaning = columns[aggregate_columns_[index]] = {digest_of_bytes(parts.view()),
                                                                   std::string(expr.place.text())};
    out.own.aggregates.push_back(
        {meaning.as_trait(expr.place.is_in_script ? "the aggregate" : flag_of(opt::kAgg)), name,
         call.columns.size(), call.parameter, call.interval, call.bounds.size()});
  }
  const auto name_fills = [&] {
    for (const auto& [interpolates, argument, column] : fills_)
      columns[column] = {make_digest(interpolates, columns[argument].digest),
                         columns[argument].text};
  };
  for (const auto& [program, column] : computed_) {
    name_fills();
    columns[column] = meaning_of(program, columns);
  }
  name_fills();
  if (series_calls_.empty() && fills_.empty()) return columns;

  // These functions hold rows and results outside of the states, where nothing converts them.
  Trait series{"a function such as rate or locf, and just the aggregates"};
  for (const AggregateIdentity& one : out.own.aggregates)
    series.text += (series.text.empty() ? "" : ", ") + one.call.text;
  out.add_rows(0, rows_.arguments());
  Traits& fills = out.own.rows.emplace_back();
  for (const SeriesPlan::Fill& fill : fills_) fills.push_back(columns[fill.column].as_cell());
  std::vector parts{digests_of(calls_of(out.own.aggregates)), digests_of(out.own.rows[0]),
                    digests_of(fills)};
  for (std::vector<Digest>& digests : parts) std::ranges::sort(digests);
  series.digest = make_digest(parts);
  out.own.traits.push_back(std::move(series));
  return columns;
}

void ResultColumns::take_order_of_series(const OperatorIdentity& saved, OperatorIdentity& own) {
  put_in_order(places_in(own.rows.at(0), saved.rows[0]), rows_.arguments(), own.rows[0]);
  put_in_order(places_in(own.rows.at(1), saved.rows.at(1)), fills_, own.rows[1]);
  // The aggregates beside a list of rows are in a fixed order already.
  if (aggregate_calls_.size() < aggregates_.size()) return;
  const auto places = places_in(calls_of(own.aggregates), calls_of(saved.aggregates));
  put_in_order(places, aggregates_, aggregate_columns_, aggregate_calls_, own.aggregates);
  for (size_t index = 0; index < places.size(); ++index) aggregate_calls_[index].index = index;
  for (SeriesPlan::Call& call : series_calls_)
    call.aggregate = std::ranges::find(places, call.aggregate) - places.begin();
  std::ranges::sort(series_calls_, {}, &SeriesPlan::Call::aggregate);
}

std::optional<StateConversion> ResultColumns::take_over(const OperatorIdentity& saved,
                                                        OperatorIdentity& own) {
  if (!saved.rows.empty()) take_order_of_series(saved, own);
  const auto places = places_in(calls_of(saved.aggregates), calls_of(own.aggregates));
  StateConversion conversion;
  conversion.sources.resize(saved.aggregates.size());
  bool is_same = places.size() == saved.aggregates.size();
  for (size_t at = 0; at < places.size(); ++at) {
    const size_t index = aggregate_calls_[at].index;
    is_same &= places[at] == at;
    if (places[at]) conversion.sources[*places[at]].targets.push_back(index);
    if (!own.aggregates[at].added_at) continue;
    aggregates_[index] = make_added_aggregate(std::move(aggregates_[index]));
    added_at_[index] = *own.aggregates[at].added_at;
    if (!places[at]) conversion.added.push_back(index);
  }
  if (is_same || !saved.has_state) return std::nullopt;
  for (size_t at = 0; at < saved.aggregates.size(); ++at) {
    if (conversion.sources[at].targets.empty())
      conversion.sources[at].dropped = aggregate_like(saved.aggregates[at]);
  }
  return conversion;
}

Meanings ResultPlan::identify(Identification& out) const {
  const Meanings columns = columns_.identify(out);
  Meanings projected;
  if (row_list_) {
    for (const size_t column : row_list_->sources) {
      projected.push_back(out.columns[0][column]);
      out.own.traits.push_back(projected.back().as_cell());
    }
    // Its states cannot be converted, so the aggregates that a condition uses are fixed too.
    std::ranges::copy(calls_of(out.own.aggregates), std::back_inserter(out.own.traits));
  }
  auto place = projected.begin() + static_cast<ptrdiff_t>(row_width_);
  for (const size_t column : shown_) place = projected.insert(place, columns[column]) + 1;

  for (const size_t column : conditions_) columns[column].add_as_conditions(out.output_conditions);
  if (dropped_if_) out.output_conditions.push_back(Trait::of(opt::kPartial, "drop"));
  if (top_) {
    out.output_conditions.push_back(
        {flag_of(opt::kTop),
         fmt::format("{} by {}", top_->count, without_literals(columns[top_->column].text)),
         make_digest(top_->count, columns[top_->column].digest, top_->keeps_ties)});
  }
  return projected;
}

void WindowRows::identify(Identification& out) const {
  const Meanings& row = out.columns[0];
  Traits& traits = out.own.traits = traits_of(node_.windows);
  if (node_.windows.shape.kind != WindowKind::kGlobal)
    traits.push_back(out.times[0].as_trait("the event time"));
  for (const NamedColumn& key : keys_) traits.push_back(row[key.column].as_trait("the key"));
  if (gap_) traits.push_back(row[*gap_].as_trait("the session gap"));
  if (dedupe_) traits.push_back(row[*dedupe_].as_trait("no duplicates of"));
  // Only with this option does a window note the span of time that its rows cover.
  if (node_.partial != WindowNode::Partial::kKeep) traits.push_back(Trait::of(opt::kPartial));
  if (node_.gives == WindowNode::Gives::kRows) traits.push_back({"each row in its windows"});
}

void BoundWindow::identify(Identification& out) const {
  out.own.has_state = true;
  rows_.identify(out);
  const Meanings projected = results_.identify(out);
  for (const Origin& origin : origins_) {
    Meaning& output = out.outputs.emplace_back(origin.kind <= Origin::Kind::kKeyByContent
                                                   ? projected[origin.column]
                                                   : Meaning{0, "of the window"});
    if (origin.kind != Origin::Kind::kColumn)
      output.digest = make_digest(origin.kind, output.digest);
  }
}

}  // namespace windrow
