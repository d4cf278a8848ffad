#include "exec/result_columns.h"

#include <algorithm>
#include <cmath>

#include "base/option_ids.h"
#include "base/text.h"
#include "compute/aggregate/holistic.h"
#include "compute/expr/bucket.h"
#include "compute/expr/inference.h"
#include "table/cell_types.h"
#include "table/open_type.h"
#include "table/value_text.h"

namespace windrow {

using Parameter = AggregateFunction::Parameter;

const AggregateFunction* find_aggregate(const Expr& call) {
  std::vector<std::string> usages;
  for (const AggregateFunction& function : aggregate_functions()) {
    if (function.name != call.function) continue;
    const size_t count =
        function.arguments.size() + (function.parameter == Parameter::kNone ? 0 : 1);
    if (function.parameter == Parameter::kInterval ? call.arguments.size() >= count
                                                   : call.arguments.size() == count)
      return &function;
    usages.emplace_back(function.usage);
  }
  if (usages.empty()) return nullptr;
  call.place.refuse(fmt::format("{} does not take {}; write {}", call.function,
                                count_of(call.arguments.size(), "argument"),
                                join_words(usages, "or")));
}

namespace {

/// `meaning` completes "must be ...".
double number_in(const Expr& argument, std::string_view meaning, bool (*accepts)(double)) {
  const Value number = value_of(argument.literal);
  if (!number.is_number() || !accepts(number.as_number()))
    argument.place.refuse(fmt::format("this must be {}", meaning));
  return number.as_number();
}

std::string separator_in(const Expr& argument) {
  const auto* text = std::get_if<std::string>(&argument.literal);
  if (text == nullptr) argument.place.refuse("this must be text in 'single quotes', such as ', '");
  return *text;
}

std::vector<Value> bounds_in(const Expr& list) {
  constexpr std::string_view kCure = "write the bounds as rising numbers, as in [10, 100, 1000]";
  if (list.function != "list_value" || list.arguments.empty()) list.place.refuse(kCure);
  std::vector<Value> bounds;
  for (const Expr& item : list.arguments) {
    Value bound = value_of(item.literal);
    if (!bound.is_number()) item.place.refuse(kCure);
    if (bound.is_view()) bound = Value::of_float(bound.as_number());
    if (!bounds.empty() && compare(bounds.back(), bound) >= 0) item.place.refuse(kCure);
    bounds.push_back(bound);
  }
  return bounds;
}

Nanos funnel_interval_of(const Expr& call) {
  if (call.has_filter) call.place.refuse("this takes no FILTER; add it to each condition");
  if (call.arguments.size() > kMostFunnelSteps + 1)
    call.place.refuse(fmt::format("a funnel has at most {} conditions", kMostFunnelSteps));
  const std::optional<Duration> interval = interval_of(call.arguments[0]);
  if (!interval || interval->months != 0 || interval->is_negative()) {
    call.arguments[0].place.refuse(
        "write the longest time from the first step to the last, as in interval '30 minutes'");
  }
  return exact_length(*interval, {});
}

/// A call of `function`, with the place of its one argument.
Expr applied(std::string function, const Expr& argument) {
  return {Expr::Form::kCall, {}, {}, std::move(function), {argument}, argument.place};
}

using Fact = ResultColumns::Fact;

Type type_of_fact(Fact fact) {
  if (fact <= Fact::kMaxTime) return Type::instant();
  if (fact == Fact::kPaneIndex) return Type::integer();
  return fact == Fact::kPaneTiming ? Type::text() : Type::boolean();
}

Value fact_of(Fact fact, const Piece::Entry& entry, const Coverage& coverage) {
  static constexpr std::string_view kTimings[] = {"early", "on_time", "late"};
  const auto& panes = entry.results->panes;
  const Pane* pane = panes.empty() ? nullptr : &panes[entry.index()];
  const Interval window = entry.window();
  switch (fact) {
    case Fact::kStart: return start_cell(window);
    case Fact::kEnd: return end_cell(window);
    case Fact::kMaxTime: return max_time_cell(window);
    case Fact::kIsPartial:
      return Value::of_bool(pane != nullptr ? pane->is_partial : coverage.is_partial(window));
    case Fact::kPaneIndex: return Value::of_int(pane->index);
    case Fact::kPaneTiming: return Value::of_text(kTimings[static_cast<size_t>(pane->timing)]);
    case Fact::kPaneIsLast: return Value::of_bool(pane->is_last);
    case Fact::kPaneIsRetraction: return Value::of_bool(pane->is_retraction);
  }
  return Value::null();
}

/// `top_k` and `mode` count numbers in their simplest form, and this gives decimals their scale
/// back.
Value with_scale(const Value& cell, int scale, Arena& arena) {
  if (cell.kind() == Kind::kList) {
    const std::span<Value> items = arena.allocate<Value>(cell.as_list().size());
    std::ranges::transform(cell.as_list(), items.begin(),
                           [&](const Value& item) { return with_scale(item, scale, arena); });
    return Value::of_list(items);
  }
  if (!cell.is_number()) return cell;
  auto number = cell.is_exact() ? cell.as_decimal() : to_decimal(cell.as_float());
  if (number) number = rescale(*number, scale);
  return number ? Value::of_decimal({number->unscaled, scale, true}, arena) : cell;
}

}  // namespace

AggregateCall bind_call(const Expr& call, const AggregateFunction& function,
                        const std::function<size_t(const Expr&, RequiredType)>& add_column) {
  AggregateCall bound{std::string(call.place.text())};
  if (function.parameter == Parameter::kInterval) {
    for (const Expr& step : std::span(call.arguments).subspan(1))
      bound.columns.push_back(add_column(step, function.arguments[0]));
  } else if (function.make == make_string_agg) {
    // Only an expression knows the zone in which a time is written as text.
    bound.columns = {add_column(applied("text", call.arguments[0]), function.arguments[0])};
  } else {
    for (size_t i = 0; i < function.arguments.size(); ++i)
      bound.columns.push_back(add_column(call.arguments[i], function.arguments[i]));
  }
  switch (function.parameter) {
    case Parameter::kNone: break;
    case Parameter::kRank:
      bound.parameter = number_in(call.arguments.back(), "a number from 0 to 1, such as 0.99",
                                  [](double q) { return q >= 0 && q <= 1; });
      break;
    case Parameter::kListLength:
      bound.parameter =
          number_in(call.arguments.back(), "a whole number from 1 to 1000000000",
                    [](double k) { return k >= 1 && k <= 1e9 && k == std::floor(k); });
      break;
    case Parameter::kSeparator: bound.separator = separator_in(call.arguments.back()); break;
    case Parameter::kBounds: bound.bounds = bounds_in(call.arguments.back()); break;
    case Parameter::kInterval: bound.interval = funnel_interval_of(call); break;
  }
  return bound;
}

ResultColumns::ResultColumns(const WindowNode& node, WindowRows& rows)
    : own_aggregates_(node.own_aggregates),
      rows_(rows),
      zone_(node.windows.shape.zone),
      key_count_(rows.keys().size()),
      column_count_(key_count_) {}

size_t ResultColumns::add(Fact fact) {
  facts_.emplace_back(fact, column_count_);
  return column_count_++;
}

size_t ResultColumns::add(std::unique_ptr<Aggregate> aggregate) {
  aggregates_.push_back(std::move(aggregate));
  aggregate_columns_.push_back(column_count_);
  return column_count_++;
}

size_t ResultColumns::add(const Expr& expr, RequiredType required) {
  sources_so_far_.clear();
  Program program(expr, required, *this, zone_);
  // Only a program checks that its values meet a requirement.
  if (program.plain_column() && required != RequiredType::kBool) return *program.plain_column();
  sources_[column_count_] = sources_so_far_;
  computed_.emplace_back(std::move(program), column_count_);
  return column_count_++;
}

void ResultColumns::name(const std::string& name, size_t column) {
  names_.push_back(name);
  named_columns_.push_back(column);
}

bool ResultColumns::depends_on(size_t column, size_t other) const {
  const auto sources = sources_.find(column);
  return column == other || (sources != sources_.end() && sources->second.contains(other));
}

std::optional<size_t> ResultColumns::bind(const Expr& expr, RequiredType /*required*/) {
  const std::optional<size_t> column = find_column(expr);
  if (!column) return column;
  sources_so_far_.insert(*column);
  if (const auto sources = sources_.find(*column); sources != sources_.end())
    sources_so_far_.insert(sources->second.begin(), sources->second.end());
  return column;
}

std::optional<size_t> ResultColumns::find_column(const Expr& expr) {
  if (expr.form == Expr::Form::kCall) {
    if (const auto known = calls_.find(expr.place.text()); known != calls_.end())
      return known->second;
    std::optional<size_t> column = bind_own_aggregate(expr);
    if (const AggregateFunction* function = column ? nullptr : find_aggregate(expr))
      column = bind_aggregate(expr, *function);
    if (column) calls_[std::string(expr.place.text())] = *column;
    return column;
  }
  const std::string wanted = to_string(expr.field);
  if (const auto index = find_name(names_, wanted)) return named_columns_[*index];
  expr.place.refuse(
      Phrase("{} is no column of the results; a column of the input goes inside an aggregate, as "
             "in sum({}), or in {}; {}",
             quote(wanted), expr.place.text(), opt::kBy,
             suggest(wanted, names_, "results' columns so far")));
}

size_t ResultColumns::bind_aggregate(const Expr& call, const AggregateFunction& function) {
  if (function.time_use == TimeUse::kRequired && !rows_.has_time()) {
    call.place.refuse(Phrase("this needs an event time; name its column with {}", opt::kTime));
  }
  if (function.series != SeriesKind::kNone) check_series(call, function);
  if (function.fills_results()) return bind_fill(call, function.series == SeriesKind::kInterpolate);
  const AggregateCall bound =
      bind_call(call, function, std::bind_front(&WindowRows::add_argument, &rows_));
  if (function.series != SeriesKind::kNone)
    series_calls_.push_back({function.series, aggregates_.size(), bound.columns[0]});
  aggregate_calls_.push_back({aggregates_.size(), &function, call, bound});
  const size_t column = add(function.make(bound));
  TypedCall& typed =
      typed_calls_.emplace_back(TypedCall{function.result, std::nullopt, column, false});
  if (!bound.columns.empty()) {
    typed.argument = bound.columns[0];
    typed.is_ordered = function.arguments[0] == RequiredType::kOrdered;
    typed.counts_values = function.name == "top_k" || function.name == "mode";
  }
  return column;
}

void ResultColumns::check_series(const Expr& call, const AggregateFunction& function) const {
  const WindowRules& rules = rows_.windowing().rules();
  if (rules.shape.kind == WindowKind::kGlobal && function.series != SeriesKind::kIncrease) {
    call.place.refuse(
        fmt::format("{}() needs windows with a start and an end, and here is one over all time; "
                    "use fixed windows",
                    call.function));
  }
  // The rules were made from the aggregates and the conditions, and not from a ranking.
  const bool is_known =
      function.series == SeriesKind::kInterpolate
          ? rules.reads_other_results == function.name
          : !(function.fills_results() ? rules.reads_other_results : rules.reads_previous_rows)
                 .empty();
  if (!is_known) call.place.refuse(Phrase("name this in {}, and use that name here", opt::kAgg));
}

size_t ResultColumns::bind_fill(const Expr& call, bool interpolates) {
  if (call.has_filter) call.place.refuse("put the FILTER after the aggregate inside this");
  Expr argument = call.arguments[0];
  if (interpolates) argument = {Expr::Form::kCall, {}, {}, "float", {argument}, call.place};
  const std::set<size_t> outer_sources = sources_so_far_;
  const size_t source = add(argument, RequiredType::kAny);
  sources_[column_count_] = std::exchange(sources_so_far_, outer_sources);
  sources_[column_count_].insert(source);
  for (const SeriesPlan::Fill& fill : fills_) {
    if (!depends_on(source, fill.column)) continue;
    call.place.refuse(
        "locf and interpolate cannot be inside one another; to interpolate and then carry the last "
        "value on, write coalesce(interpolate(x), locf(x))");
  }
  fills_.push_back({interpolates, source, column_count_});
  return column_count_++;
}

SeriesPlan ResultColumns::series() const {
  return {rows_.arguments(), series_calls_, fills_,
          [this](const Results& results, const Coverage* coverage) {
            const Piece piece = Piece::viewing(results, coverage);
            RowFaults reported_later;
            return compute(piece, piece.in_order(), reported_later);
          }};
}

std::optional<size_t> ResultColumns::bind_own_aggregate(const Expr& call) {
  const auto own = std::ranges::find(own_aggregates_, call.function, &OwnAggregate::name);
  if (own == own_aggregates_.end()) return std::nullopt;
  if (own->arguments.size() != call.arguments.size()) {
    call.place.refuse(fmt::format("{} does not take {}; give it {}", own->name,
                                  count_of(call.arguments.size(), "argument"),
                                  own->arguments.size()));
  }
  const AggregateCall bound = bind_call(call, {.arguments = own->arguments},
                                        std::bind_front(&WindowRows::add_argument, &rows_));
  aggregate_calls_.push_back({aggregates_.size(), nullptr, call, bound});
  return add(own->make(bound));
}

std::vector<std::string> ResultColumns::function_names() const {
  std::vector<std::string> names;
  for (const OwnAggregate& own : own_aggregates_) names.push_back(own.name);
  for (const AggregateFunction& function : aggregate_functions()) names.emplace_back(function.name);
  return names;
}

std::vector<Type> ResultColumns::types(std::span<const Type> row_types) const {
  std::vector<Type> types(column_count_);
  for (size_t i = 0; i < key_count_; ++i) types[i] = row_types[rows_.keys()[i].column];
  for (const auto& [fact, column] : facts_) types[column] = type_of_fact(fact);
  for (const TypedCall& call : typed_calls_) {
    types[call.column] = call.result(call.argument ? row_types[*call.argument] : Type::null());
  }
  const auto type_fills = [&] {
    for (const SeriesPlan::Fill& fill : fills_) types[fill.column] = types[fill.argument];
  };
  for (const auto& [program, column] : computed_) {
    type_fills();
    types[column] = program.type(types, false);
  }
  // A min or max has one kind, so typed output can take its type from a result instead of using
  // text.
  for (const TypedCall& call : typed_calls_) {
    if (call.is_ordered && types[call.column].is(TypeId::kMixed)) types[call.column] = open_type();
  }
  type_fills();
  return types;
}

Table ResultColumns::compute(const Piece& piece, std::span<const Piece::Entry> entries,
                             RowFaults& faults) const {
  Table table{.rows = entries.size()};
  table.columns.resize(column_count_);
  for (const Piece::Run& run : piece.runs) table.owners.push_back(run.results);
  const auto fill = [&](size_t column, auto value_of) {
    table.columns[column].resize(entries.size());
    std::ranges::transform(entries, table.columns[column].begin(), value_of);
  };

  for (size_t i = 0; i < key_count_; ++i) table.columns[i].resize(entries.size());
  if (key_count_ == 1)
    fill(0, [&](const auto& entry) { return entry.head->key.first_column(table.arena); });
  for (size_t row = 0; key_count_ > 1 && row < entries.size(); ++row) {
    std::string_view rest = entries[row].head->key.bytes();
    for (size_t i = 0; i < key_count_; ++i)
      table.columns[i][row] = Key::take_column(rest, table.arena);
  }
  for (const auto& [fact, column] : facts_) {
    // Nearly every job has these two facts, so they get loops with no dispatch per row.
    if (fact == Fact::kStart) {
      fill(column, [](const auto& entry) { return start_cell(entry.window()); });
    } else if (fact == Fact::kEnd) {
      fill(column, [](const auto& entry) { return end_cell(entry.window()); });
    } else {
      fill(column,
           [&, which = fact](const auto& entry) { return fact_of(which, entry, *piece.coverage); });
    }
  }
  for (size_t i = 0; i < aggregates_.size(); ++i) {
    fill(aggregate_columns_[i],
         [i](const auto& entry) { return entry.results->values[i][entry.index()]; });
    Column& cells = table.columns[aggregate_columns_[i]];
    if (const auto added = added_at_.find(i); added != added_at_.end()) {
      for (size_t row = 0; row < entries.size(); ++row) {
        if (entries[row].window().start <= added->second) cells[row] = Value::null();
      }
    }
    if (!aggregates_[i]->may_fail()) continue;
    for (Value& cell : cells) {
      if (cell.kind() != Kind::kText) [[likely]]
        continue;
      faults.push_back({static_cast<size_t>(&cell - cells.data()), std::string(cell.as_text()),
                        aggregate_columns_[i]});
      cell = Value::null();
    }
  }
  for (size_t next = aggregates_.size(); const auto& filled : fills_) {
    fill(filled.column, [at = next++](const auto& entry) {
      const std::vector<Column>& values = entry.results->values;
      return at < values.size() ? values[at][entry.index()] : Value::null();
    });
  }
  for (const TypedCall& call : typed_calls_) {
    if (!call.counts_values) continue;
    const FieldType& argument = rows_.chain().types()[*call.argument];
    const int scale = argument.type.scale;
    const bool has_scale =
        scale != 0 && (argument.is_declared || !may_be_roomy_decimal(argument.type));
    for (Value& cell : table.columns[call.column]) {
      if (has_scale) cell = with_scale(cell, scale, table.arena);
      if (argument.type.is(TypeId::kFloat) && cell.is_exact())
        cell = Value::of_float(cell.as_number());
    }
  }
  for (const auto& [program, column] : computed_) {
    const size_t known = faults.size();
    table.columns[column] = program.evaluate(table, faults);
    for (RowFault& fault : std::span(faults).subspan(known)) fault.column = column;
  }
  return table;
}

std::string ResultColumns::describe(const ResultHead& head) const {
  std::string text =
      head.window.end == kAfterTime
          ? "the global window"
          : fmt::format("the window from {} to {}", format_time(head.window.start, zone_),
                        format_time(head.window.end, zone_));
  Arena arena;
  std::string_view rest = head.key.bytes();
  for (size_t i = 0; i < key_count_; ++i)
    text += (i == 0 ? " of key " : ", ") + quote(Key::take_column(rest, arena));
  return text;
}

}  // namespace windrow
