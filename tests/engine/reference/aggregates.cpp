#include "engine/reference/aggregates.h"

#include <cmath>
#include <map>

namespace windrow::reference {
namespace {

using Events = std::vector<Event>;
using Values = std::vector<Number>;

/// A long double holds every 64-bit integer exactly.
long double real(const Number& number) {
  return std::visit([](auto value) { return static_cast<long double>(value); }, number);
}

/// Every fraction in a scenario has one digit, and is read as that decimal.
__int128_t tenths_of(const Number& number) {
  const int64_t* integer = std::get_if<int64_t>(&number);
  return integer != nullptr ? __int128_t{*integer} * 10 : std::llround(real(number) * 10);
}

Cell number_cell(const Number& number) {
  const int64_t* integer = std::get_if<int64_t>(&number);
  return integer != nullptr ? int_cell(*integer)
                            : tenths_cell(static_cast<int64_t>(tenths_of(number)));
}

Cell seconds_cell(Nanos length) { return static_cast<double>(length) / kSecond; }

/// Those that are not null.
Values values_of(const Events& events) {
  Values values;
  for (const Event& event : events) {
    if (event.value) values.push_back(*event.value);
  }
  return values;
}

/// Makes an aggregate that skips nulls, and is null over no values.
auto over_values(Cell (*of)(const Values&)) {
  return [of](const Events& events) {
    const Values values = values_of(events);
    return values.empty() ? null_cell() : of(values);
  };
}

/// Makes an aggregate that is null over no rows.
auto over_rows(Cell (*of)(const Events&)) {
  return [of](const Events& events) { return events.empty() ? null_cell() : of(events); };
}

bool has_fraction(const Values& values) {
  const auto is_float = [](const Number& value) { return std::holds_alternative<double>(value); };
  return std::ranges::any_of(values, is_float);
}

/// One fraction among the values makes the result a decimal.
Cell of_their_kind(const Values& values, __int128_t tenths) {
  if (has_fraction(values)) return tenths_cell(static_cast<int64_t>(tenths));
  if (tenths / 10 < INT64_MIN || tenths / 10 > INT64_MAX) throw Overflow();
  return int_cell(static_cast<int64_t>(tenths / 10));
}

__int128_t total_tenths(const Values& values) {
  __int128_t tenths = 0;
  for (const Number& value : values) tenths += tenths_of(value);
  return tenths;
}

long double total(const Values& values) {
  return static_cast<long double>(total_tenths(values)) / 10;
}

Cell sum(const Values& values) { return of_their_kind(values, total_tenths(values)); }
Cell mean(const Values& values) { return static_cast<double>(total(values) / values.size()); }

Cell least(const Values& values) {
  return of_their_kind(values, tenths_of(std::ranges::min(values, {}, real)));
}

Cell greatest(const Values& values) {
  return of_their_kind(values, tenths_of(std::ranges::max(values, {}, real)));
}

Cell variance(const Values& values) {
  if (values.size() < 2) return null_cell();
  const long double centre = total(values) / values.size();
  long double squares = 0;
  for (const Number& value : values) squares += (real(value) - centre) * (real(value) - centre);
  return static_cast<double>(squares / (values.size() - 1));
}

Cell stddev(const Values& values) {
  return values.size() < 2 ? null_cell() : std::sqrt(std::get<double>(variance(values)));
}

template <int kPercent>
Cell quantile(const Values& values) {
  Values sorted = values;
  std::ranges::sort(sorted, {}, real);
  const size_t place = (sorted.size() - 1) * kPercent;
  const long double below = real(sorted[place / 100]);
  const long double above = real(sorted[(place + 99) / 100]);
  return static_cast<double>(below + (above - below) * (place % 100) / 100);
}

Cell first(const Values& values) { return number_cell(values.front()); }
Cell last(const Values& values) { return number_cell(values.back()); }

Cell collect(const Values& values) {
  std::vector<Cell> items;
  for (const Number& value : values) items.push_back(number_cell(value));
  return list_cell(items);
}

std::vector<Cell> most_frequent(const Values& values) {
  std::map<Number, int> counts;
  for (const Number& value : values) ++counts[value];
  std::map<std::pair<int, std::string>, Number> ranked;
  for (const auto& [value, count] : counts) ranked[{-count, text_of(number_cell(value))}] = value;
  std::vector<Cell> items;
  for (const auto& [rank, value] : ranked) {
    // Equal numbers of all kinds are counted as one, which is an integer or a float.
    if (items.size() < 3)
      items.push_back(std::visit([](auto number) { return Cell(number); }, value));
  }
  return items;
}

Cell top_three(const Values& values) { return list_cell(most_frequent(values)); }
Cell mode(const Values& values) { return most_frequent(values)[0]; }

Cell count_rows(const Events& events) { return int_cell(std::ssize(events)); }
Cell count_values(const Events& events) { return int_cell(std::ssize(values_of(events))); }

Cell count_positive(const Events& events) {
  const auto is_positive = [](const Number& value) { return real(value) > 0; };
  return int_cell(std::ranges::count_if(values_of(events), is_positive));
}

Cell count_distinct(const Events& events) {
  const Values values = values_of(events);
  return int_cell(std::ssize(std::set(values.begin(), values.end())));
}

/// The label of the row with the best value. The earliest wins a tie.
template <class Better>
Cell label_of_best(const Events& events) {
  const Event* best = nullptr;
  for (const Event& event : events) {
    if (!event.value) continue;
    if (best == nullptr || Better()(real(*event.value), real(*best->value))) best = &event;
  }
  return best == nullptr ? null_cell() : best->row->label;
}

Cell first_time(const Events& events) { return time_cell(events.front().time); }
Cell last_time(const Events& events) { return time_cell(events.back().time); }
Cell span(const Events& events) { return seconds_cell(events.back().time - events.front().time); }

Cell max_gap(const Events& events) {
  Nanos longest = 0;
  for (size_t next = 1; next < events.size(); ++next) {
    longest = std::max(longest, events[next].time - events[next - 1].time);
  }
  return events.size() < 2 ? null_cell() : seconds_cell(longest);
}

template <bool kOfRoot>
Cell population_variance(const Values& values) {
  const auto count = static_cast<double>(values.size());
  const double result = count < 2 ? 0 : std::get<double>(variance(values)) * (count - 1) / count;
  return kOfRoot ? std::sqrt(result) : result;
}

/// The sums of the squares and products of distances from the means. x is a value's sign, and y is
/// the value held within 20 of zero.
struct Sums {
  long double count = 0;
  long double xx = 0;
  long double xy = 0;
  long double yy = 0;

  /// The sums come from all pairs of rows, with no mean.
  explicit Sums(const Values& values) : count(values.size()) {
    const auto x = [](const Number& value) { return (real(value) > 0) - (real(value) < 0); };
    const auto y = [](const Number& value) { return std::clamp(real(value), -20.0L, 20.0L); };
    for (const Number& a : values) {
      for (const Number& b : values) {
        xx += (x(a) - x(b)) * (x(a) - x(b)) / (2 * count);
        xy += (x(a) - x(b)) * (y(a) - y(b)) / (2 * count);
        yy += (y(a) - y(b)) * (y(a) - y(b)) / (2 * count);
      }
    }
  }
};

Cell covariance(const Values& values) {
  const Sums sums(values);
  return sums.count < 2 ? null_cell() : static_cast<double>(sums.xy / (sums.count - 1));
}

Cell correlation(const Values& values) {
  const Sums sums(values);
  return static_cast<double>(sums.xy / std::sqrt(sums.xx * sums.yy));
}

Cell slope(const Values& values) {
  const Sums sums(values);
  return static_cast<double>(sums.xy / sums.xx);
}

Cell any_positive(const Values& values) { return real(std::ranges::max(values, {}, real)) > 0; }
Cell all_positive(const Values& values) { return real(std::ranges::min(values, {}, real)) > 0; }

Cell histogram(const Values& values) {
  std::vector<Cell> counts(4, int_cell(0));
  for (const Number& value : values)
    ++std::get<int64_t>(counts[(real(value) > -1) + (real(value) > 0.5) + (real(value) > 3)]);
  return list_cell(counts);
}

Cell joined(const Values& values) {
  std::string text;
  for (const Number& value : values)
    text += (text.empty() ? "" : "; ") + text_of(number_cell(value));
  return text;
}

/// Tries each row as the first step, and then takes the earliest row for each further one.
Cell funnel(const Events& events) {
  const auto meets = [](const Event& event, int64_t step) {
    if (!event.value) return false;
    return step == 0   ? real(*event.value) > 0
           : step == 1 ? real(*event.value) < 3
                       : real(*event.value) > 1;
  };
  int64_t deepest = 0;
  for (size_t start = 0; start < events.size(); ++start) {
    if (!meets(events[start], 0)) continue;
    int64_t depth = 1;
    for (size_t next = start + 1; next < events.size() && depth < 3; ++next) {
      if (events[next].time - events[start].time <= 4 * kSecond && meets(events[next], depth))
        ++depth;
    }
    deepest = std::max(deepest, depth);
  }
  return int_cell(deepest);
}

}  // namespace

const std::vector<Aggregate>& all_aggregates() {
  static const std::vector<Aggregate> kAggregates = {
      {"n", "count()", count_rows},
      {"present", "count(v)", count_values},
      {"positive", "count_if(v > 0)", count_positive},
      {"unique", "count_distinct(v)", count_distinct},
      {"total", "sum(v)", over_values(sum)},
      {"average", "mean(v)", over_values(mean)},
      {"low", "min(v)", over_values(least)},
      {"high", "max(v)", over_values(greatest)},
      {"var", "variance(v)", over_values(variance)},
      {"sd", "stddev(v)", over_values(stddev)},
      {"p50", "median(v)", over_values(quantile<50>)},
      {"p75", "quantile(v, 0.75)", over_values(quantile<75>)},
      {"opening", "first(v)", over_values(first)},
      {"closing", "last(v)", over_values(last)},
      {"values", "collect(v)", over_values(collect)},
      {"common", "top_k(v, 3)", over_values(top_three)},
      {"lowest", "arg_min(label, v)", label_of_best<std::less<>>},
      {"highest", "arg_max(label, v)", label_of_best<std::greater<>>},
      {"began", "first_time()", over_rows(first_time)},
      {"ended", "last_time()", over_rows(last_time)},
      {"lasted", "span()", over_rows(span)},
      {"pause", "max_gap()", max_gap},
      {"spread", "var_pop(v)", over_values(population_variance<false>)},
      {"deviation", "stddev_pop(v)", over_values(population_variance<true>)},
      {"covariance", "covar_samp(least(greatest(v, -20), 20), sign(v))", over_values(covariance)},
      {"r", "corr(least(greatest(v, -20), 20), sign(v))", over_values(correlation)},
      {"slope", "regr_slope(least(greatest(v, -20), 20), sign(v))", over_values(slope)},
      {"some", "bool_or(v > 0)", over_values(any_positive)},
      {"every", "bool_and(v > 0)", over_values(all_positive)},
      {"usual", "mode(v)", over_values(mode)},
      {"bins", "histogram(v, [-1, 0.5, 3])", over_values(histogram)},
      {"joined", "string_agg(v + 0, '; ')", over_values(joined)},
      {"depth", "window_funnel(interval '4 seconds', v > 0, v < 3, v > 1)", funnel},
      {"rise", "increase(v)"},
      {"speed", "rate(v)"},
      {"level", "time_weighted_mean(v)"},
      {"carried", "locf(mean(v))"},
      {"between", "interpolate(mean(v))"},
  };
  return kAggregates;
}

const Aggregate& aggregate_named(std::string_view name) {
  return *std::ranges::find(all_aggregates(), name, &Aggregate::name);
}

}  // namespace windrow::reference
