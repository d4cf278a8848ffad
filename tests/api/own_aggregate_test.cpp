#include "api/harness.h"

namespace windrow {
namespace {

/// `sum(a * b)`, with a state that owns memory.
struct Dot {
  static constexpr std::array kArguments = {v1::Argument::kNumber, v1::Argument::kNumber};
  using State = std::optional<std::vector<int64_t>>;

  static void add(State& state, v1::Call row) {
    if (row[0].as_int() < 0) throw std::domain_error("below zero");
    merge(state, std::vector{row[0].as_int() * row[1].as_int()});
  }
  static void merge(State& state, const State& other) {
    if (other) state = std::vector{finish(state).value_or(0) + other->front()};
  }
  static std::optional<int64_t> finish(const State& state) {
    return state ? std::optional(state->front()) : std::nullopt;
  }
  static std::string save(const State& state) {
    return state ? std::to_string(state->front()) : "";
  }
  static State load(std::string_view text) {
    return text.empty() ? State() : std::vector<int64_t>{std::stoll(std::string(text))};
  }
};

/// The greatest text, after a prefix.
struct Greatest {
  static constexpr std::array kArguments = {v1::Argument::kVerbatim};
  using State = std::string;

  static void add(State& state, v1::Call row) { merge(state, to_string(row[0])); }
  static void merge(State& state, const State& other) { state = std::max(state, other); }
  std::string finish(const State& state) const { return prefix + state; }
  static std::string save(const State& state) { return state; }
  static State load(std::string_view text) { return State(text); }

  std::string prefix;
};

TEST(OwnAggregate, WorksWithEveryKindOfWindow) {
  const Events events(60);
  const ScratchFile file(events.as_csv());
  for (const std::string& options : window_jobs()) {
    SCOPED_TRACE(options);
    const v1::Job built_in = job_of(options).agg("d=sum(n * (n + 1)) * 2, g=concat('>', max(key))");
    v1::Job own = job_of(options).agg("d=dot(n, n + 1) * 2, g=top_text(key)").set("threads", "3");
    own.define<Dot>("dot").define("top_text", Greatest{">"});
    const Texts expected = lines_of(v1::run(built_in, {file.path()}).results);
    EXPECT_EQ(lines_of(v1::run(own, {file.path()}).results), expected);
    EXPECT_EQ(lines_with_reloads(own, events), expected);
  }
}

TEST(OwnAggregate, HidesABuiltInOneOfItsName) {
  const ScratchFile file("n\n2\n3\n");
  for (const std::string name : {"mode", "rate"}) {
    const v1::Job job = job_of("global").define<Dot>(name).agg(name + "(n, n)");
    const v1::Job built_in = job_of("global; agg=sum(n * n)");
    EXPECT_EQ(lines_of(v1::run(job, {file.path()}).results),
              lines_of(v1::run(built_in, {file.path()}).results));
  }
}

TEST(OwnAggregate, BelongsToOneJobAndIsCheckedLikeAnyOther) {
  const auto with_dot = [](const char* options) { return job_of(options).define<Dot>("dot"); };
  const auto pushing = [](const v1::Job& job) {
    return [=] { v1::Engine(job).push({{"n", -1}}); };
  };
  EXPECT_THAT(pushing(with_dot("global; agg=dot(n)")), throws<v1::UsageError>("give it 2"));
  EXPECT_THAT(pushing(with_dot("global; by=k=dot(n, n)")),
              throws<v1::UsageError>("sums up a window"));
  EXPECT_THAT(pushing(job_of("global; agg=dot(n, n)")), throws<v1::UsageError>("dot"));
  const ScratchFile file("n\n-1\n");
  EXPECT_THROW(v1::run(with_dot("global; agg=dot(n, n)"), {file.path()}), std::domain_error);
  for (const char* name : {"count", "abs", "dot", "Dot", "2x", ""}) {
    EXPECT_THROW(with_dot("global").define<Dot>(name), v1::UsageError) << name;
  }
}

}  // namespace
}  // namespace windrow
