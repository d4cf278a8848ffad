#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "compute/expr/memo.h"
#include "compute/expr/row_function.h"
#include "time/cctz.h"

namespace windrow {
namespace {

std::string pattern_argument(const Call& call) {
  std::string pattern = call.compiler.constant_text(call[1], "pattern");
  if (pattern.find('%') == std::string::npos) {
    call[1].place.refuse("this pattern has no fields; write them as in '%Y-%m-%d %H:%M:%S'");
  }
  return pattern;
}

NodePtr build_strftime(const Call& call) {
  NodePtr time = call.operand(0, RequiredType::kTime);
  std::string pattern = pattern_argument(call);
  // cctz has its own spelling for the microseconds that are %f elsewhere.
  for (size_t at = pattern.find('%'); at != std::string::npos; at = pattern.find('%', at + 2)) {
    if (pattern.compare(at, 2, "%f") == 0) pattern.insert(at + 1, "E6");
  }
  const Nanos unit = pattern.find("%E") == std::string::npos ? kSecond : 1;
  return memoized(
      std::move(time), [unit](const Value& value) { return floor_div(value.as_time(), unit); },
      [pattern](const Value& value, Evaluation& evaluation) {
        const Instant instant = value.as_time();
        const cctz::seconds offset(evaluation.offset_at(instant) / kSecond);
        const cctz::time_point<std::chrono::nanoseconds> point{std::chrono::nanoseconds(instant)};
        return evaluation.keep(
            Value::of_text(cctz::format(pattern, point, cctz::fixed_time_zone(offset))));
      });
}

TimeSpelling spelling_argument(const Call& call) {
  const std::string pattern = pattern_argument(call);
  try {
    return *parse_time_format(pattern);
  } catch (const UsageError& error) {
    call[1].place.refuse(error.cause());
  }
}

class Strptime final : public Node {
 public:
  explicit Strptime(const Call& call)
      : text_(call.operand(0, RequiredType::kVerbatim)),
        spelling_(spelling_argument(call)),
        place_(call.expr.place) {}

  Values evaluate(Evaluation& evaluation, Rows rows) const override {
    const Values texts = text_->evaluate(evaluation, rows);
    TimeParser parser(spelling_, evaluation.zone());
    parser.assume_year(1970);
    Column result = evaluation.new_column();
    for (const uint32_t row : rows) {
      const Value& text = texts[row];
      Instant time = 0;
      if (text.is_null() || text.as_text().empty()) {
        result[row] = Value::null();
      } else if (const auto chosen =
                     parser.parse(text.as_text(), time)
                         ? evaluation.choose_instant(text.as_text(), time, parser.take_repeat())
                         : std::nullopt) {
        result[row] = Value::of_time(*chosen);
      } else {
        result[row] = evaluation.fault(
            row, place_,
            fmt::format("{} is no time of that pattern; change the pattern, or guard the call with "
                        "if(...)",
                        quote(text.as_text())));
      }
    }
    return Values::computed(std::move(result));
  }

 private:
  NodePtr text_;
  TimeSpelling spelling_;
  Place place_;
};

NodePtr build_strptime(const Call& call) { return std::make_unique<Strptime>(call); }

constexpr Function kTimeTextFunctions[] = {
    {"strftime", "time, pattern[, zone]", TypeId::kText, build_strftime},
    {"strptime", "text, pattern[, zone]", TypeId::kTimestamp, build_strptime},
};

}  // namespace

std::span<const Function> time_text_functions() { return kTimeTextFunctions; }

}  // namespace windrow
