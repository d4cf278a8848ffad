#include "base/error.h"
#include "base/text.h"
#include "compute/expr/conversion.h"
#include "compute/expr/memo.h"
#include "compute/expr/row_function.h"
#include "table/number_mask.h"
#include "time/clock.h"
#include "time/date_mask.h"

namespace windrow {
namespace {

/// windrow's own functions have the masks of Hop, and the others those of Flink.
DateMask date_mask_of(const Call& call) {
  if (call.size() < 2) return DateMask("yyyy-MM-dd HH:mm:ss");
  using enum DateMask::LetterS;
  const auto letter_s = call.function.name.ends_with("_time") ? kMilliseconds : kFraction;
  return read_constant(call, 1, "mask", [&](const auto& text) {
    if (letter_s == kFraction && text.starts_with('%'))
      throw UsageError(
          "this takes a mask such as 'yyyy-MM-dd'; use strftime or strptime for % fields");
    return DateMask(text, letter_s);
  });
}

NumberMask number_mask_of(const Call& call) {
  const std::string point = call.size() > 2 ? call.compiler.constant_text(call[2], "point") : ".";
  const std::string comma = call.size() > 3 ? call.compiler.constant_text(call[3], "comma") : ",";
  return read_constant(call, 1, "mask",
                       [&](const auto& text) { return NumberMask(text, point, comma); });
}

/// `read` gives nothing for text that does not fit the mask.
template <class Read>
NodePtr mask_reader(const Call& call, const Read& read) {
  const std::string mask = call.compiler.constant_text(call[1], "mask");
  return row_function(
      call, call.operand(0, RequiredType::kVerbatim), [read, mask](RowArguments& arguments) {
        if (trim(arguments.text(0)).empty()) return Value::null();
        if (const std::optional<Value> value = read(arguments)) return *value;
        return arguments.fault(fmt::format("{} does not fit the mask {}; correct one of them",
                                           arguments.show(0), quote(mask)));
      });
}

NodePtr formatted_time(NodePtr time, const DateMask& mask) {
  const bool is_exact = mask.splits_seconds();
  return memoized(
      std::move(time),
      [is_exact](const Value& value) {
        return is_exact ? value.as_time() : floor_div(value.as_time(), kSecond);
      },
      [mask](const Value& value, Evaluation& evaluation) {
        thread_local std::string text;
        text.clear();
        mask.append(text, value.as_time(), evaluation.zone());
        return evaluation.keep(Value::of_text(text));
      });
}

NodePtr build_format_time(const Call& call) {
  return formatted_time(call.operand(0, RequiredType::kTime), date_mask_of(call));
}

NodePtr build_parse_time(const Call& call) {
  const DateMask mask = date_mask_of(call);
  // Hop's pipelines run `parse_time`, which must give the later of two instants as Java does.
  const bool may_repeat = mask.has_local_clock() && call.function.name != "parse_time";
  return mask_reader(call, [mask, may_repeat, now = wall_clock()](RowArguments& arguments) {
    Evaluation& evaluation = arguments.evaluation();
    const Zone& zone = evaluation.zone();
    std::optional<Instant> time = mask.parse(arguments.text(0), zone, now);
    if (time && may_repeat) {
      const Instant earlier = zone.to_instant(zone.to_local(*time));
      time = evaluation.choose_instant(arguments.text(0), earlier, *time - earlier);
    }
    return time ? std::optional(Value::of_time(*time)) : std::nullopt;
  });
}

/// A number counts seconds since 1970, as in DuckDB. Text is read as in Flink.
Value time_of_any(RowArguments& arguments) {
  static const auto kFromEpoch = std::get<Function::Kernel>(find_function("from_epoch")->body);
  if (arguments[0].is_number()) return kFromEpoch(arguments);
  const auto time = convert(arguments[0], RequiredType::kTime, arguments.evaluation());
  if (time) return *time;
  return arguments.fault(why_not(arguments[0], RequiredType::kTime, arguments.evaluation()));
}

NodePtr build_to_timestamp(const Call& call) {
  if (call.size() > 1) return build_parse_time(call);
  return row_function(call, call.compiler.compile(call[0], RequiredType::kAny), time_of_any);
}

NodePtr build_unix_timestamp(const Call& call) {
  return map_values(build_to_timestamp(call), [](const Value& time) {
    return time.is_null() ? time : Value::of_int(floor_div(time.as_time(), kSecond));
  });
}

NodePtr build_from_unixtime(const Call& call) {
  NodePtr seconds = call.operand(0, RequiredType::kNumber);
  return formatted_time(row_function(call, std::move(seconds), time_of_any), date_mask_of(call));
}

NodePtr number_formatter(const Call& call, bool rounds_exactly) {
  return row_function(call, call.operand(0, RequiredType::kNumber),
                      [mask = number_mask_of(call), rounds_exactly](RowArguments& arguments) {
                        std::string& text = arguments.scratch();
                        if (rounds_exactly && arguments[0].is_exact()) {
                          // A mask rounds a fixed decimal by its own digits, and never as a float.
                          Decimal fixed = arguments[0].as_decimal();
                          fixed.is_fixed = true;
                          mask.append(text, Value::viewing(fixed));
                        } else {
                          mask.append(text, arguments[0]);
                        }
                        return arguments.new_text(text);
                      });
}

NodePtr build_format_number(const Call& call) { return number_formatter(call, false); }
NodePtr build_format_decimal(const Call& call) { return number_formatter(call, true); }

NodePtr build_parse_number(const Call& call) {
  return mask_reader(call, [mask = number_mask_of(call)](RowArguments& arguments) {
    return mask.parse(arguments.text(0), arguments.evaluation().arena());
  });
}

constexpr Function kMaskFunctions[] = {
    {"format_time", "time, mask[, zone]", TypeId::kText, build_format_time},
    {"parse_time", "text, mask[, zone]", TypeId::kTimestamp, build_parse_time},
    {"date_format", "time, mask[, zone]", TypeId::kText, build_format_time},
    {"to_timestamp", "x[, mask]", TypeId::kTimestamp, build_to_timestamp},
    {"unix_timestamp", "text[, mask]", TypeId::kInteger, build_unix_timestamp},
    {"from_unixtime", "seconds[, mask]", TypeId::kText, build_from_unixtime},
    {"format_number", "x, mask[, point[, comma]]", TypeId::kText, build_format_number},
    {"format_decimal", "x, mask[, point[, comma]]", TypeId::kText, build_format_decimal},
    {"parse_number", "text, mask[, point[, comma]]", TypeId::kNumber, build_parse_number},
};

}  // namespace

std::span<const Function> mask_functions() { return kMaskFunctions; }

}  // namespace windrow
