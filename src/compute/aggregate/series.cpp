#include "compute/aggregate/series.h"

#include <cmath>
#include <tuple>

#include "compute/aggregate/row_times.h"
#include "compute/aggregate/sum.h"

namespace windrow {
namespace {

/// The distance is unsigned, because it may not fit 63 bits.
uint64_t nanos_between(Instant from, Instant to) {
  return to > from ? static_cast<uint64_t>(to) - static_cast<uint64_t>(from) : 0;
}

const Sample& previous_of(const Row& row) { return row.previous()[row.index()]; }

void subtract(Total& total, const Value& number) {
  if (number.kind() == Kind::kFloat) return total.add(Value::of_float(-number.as_float()));
  if (!number.is_view() && number.as_int() != INT64_MIN)
    return total.add(Value::of_form(number.form(), -number.as_int()));
  if (number.kind() == Kind::kInt) {
    total.add(Value::of_int(INT64_MAX));
    return total.add(Value::of_int(1));
  }
  const Decimal opposite = -number.as_decimal();
  total.add(Value::viewing(opposite));
}

struct Increase : Sum {
  using Sum::Sum;

  static void add(State& state, const Row& row) {
    const Value& now = row.value();
    if (now.is_null()) return;
    const Sample& previous = previous_of(row);
    const Value& before = row.time() < previous.stale_from ? *previous.value : now;
    int64_t rise = 0;
    if (now.form() == before.form() && now.is_exact() && !now.is_view() &&
        !__builtin_sub_overflow(now.as_int(), before.as_int(), &rise)) {
      return state.add(Value::of_form(now.form(), rise < 0 ? now.as_int() : rise));
    }
    state.add(now);
    if (compare(now, before) >= 0) subtract(state, before);
  }
};

struct Rate {
  using State = Mean::State;

  static void add(State& state, const Row& row) {
    Increase::add(state.total, row);
    state.count |= row.value().is_null() ? 0 : 1;
  }
  static void merge(State& state, const State& other) {
    state.total.merge(other.total);
    state.count |= other.count;
  }
  /// The count is at most 1, so this is the increase as a float.
  static Value finish(const State& state, Arena& arena) { return Mean::finish(state, arena); }
};

/// A value that holds up to a time.
struct Hold {
  double value = 0;
  Instant until = kBeforeTime;

  static Hold of(const Sample& sample) {
    return sample.value->is_null() ? Hold{} : Hold{sample.value->as_number(), sample.stale_from};
  }
  static void fields(auto& self, auto& archive) { archive(self.value, self.until); }
};

/// The area under the values that held during some time.
struct Area {
  double sum = 0;
  uint64_t nanos = 0;
  double least = INFINITY;
  double greatest = -INFINITY;

  void add(const Hold& hold, Instant from, Instant to) {
    const uint64_t length = nanos_between(from, std::min(to, hold.until));
    if (length > 0)
      add({hold.value * seconds_of(length).as_float(), length, hold.value, hold.value});
  }
  void add(const Area& other) {
    *this = {sum + other.sum, nanos + other.nanos, std::min(least, other.least),
             std::max(greatest, other.greatest)};
  }
  /// Rounding must not move the mean out of the values' range, so a constant stays as it is.
  double mean() const {
    const double quotient = sum / seconds_of(nanos).as_float();
    return std::isnan(quotient) ? quotient : std::clamp(quotient, least, greatest);
  }
  static void fields(auto& self, auto& archive) {
    archive(self.sum, self.nanos, self.least, self.greatest);
  }
};

struct TimeWeightedMean {
  /// A run of a key's rows, and what holds on either side of it.
  struct State {
    Instant first = kAfterTime;
    uint64_t first_number = 0;
    Instant last = kBeforeTime;
    Hold before;
    Hold after;
    Area between;

    bool empty() const { return first > last; }
    static void fields(auto& self, auto& archive) {
      archive(self.first, self.first_number, self.last, self.before, self.after, self.between);
    }
  };

  static void add(State& state, const Row& row) {
    if (state.empty()) {
      state.first = row.time();
      state.first_number = row.number();
      state.before = state.after = Hold::of(previous_of(row));
    } else {
      state.between.add(state.after, state.last, row.time());
    }
    state.last = row.time();
    if (!row.value().is_null())
      state.after = {row.value().as_number(), shift(row.time(), row.stale_after())};
  }

  static void merge(State& state, const State& other) {
    if (other.empty()) return;
    State later = other;
    if (std::tie(later.first, later.first_number) < std::tie(state.first, state.first_number))
      std::swap(state, later);
    if (later.empty()) return;
    state.between.add(state.after, state.last, later.first);
    state.between.add(later.between);
    state.last = later.last;
    state.after = later.after;
  }

  /// The result is the state's own bytes.
  static Value finish(const State& state, Arena& arena) {
    if (state.empty()) return Value::null();
    return Value::of_text(arena.copy({reinterpret_cast<const char*>(&state), sizeof state}));
  }
};

}  // namespace

std::unique_ptr<Aggregate> make_increase(const AggregateCall& call) {
  return make_aggregate<Increase>(call);
}

std::unique_ptr<Aggregate> make_rate(const AggregateCall& call) {
  return make_aggregate<Rate>(call);
}

std::unique_ptr<Aggregate> make_time_weighted_mean(const AggregateCall& call) {
  return make_aggregate<TimeWeightedMean>(call);
}

Value rate_over(const Value& result, Interval window) {
  if (result.is_null()) return result;
  return Value::of_float(result.as_float() /
                         seconds_of(nanos_between(window.start, window.end)).as_float());
}

Value time_weighted_mean_over(const Value& result, Interval window) {
  auto rows = load<TimeWeightedMean::State>(result.as_text().data());
  rows.between.add(rows.before, window.start, rows.first);
  rows.between.add(rows.after, rows.last, window.end);
  if (rows.between.nanos > 0) return Value::of_float(rows.between.mean());
  // A window that includes its end may have its only value there.
  return rows.after.until > window.end ? Value::of_float(rows.after.value) : Value::null();
}

}  // namespace windrow
