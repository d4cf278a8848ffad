#include "compute/expr/evaluation.h"

#include <utility>

#include "base/option_ids.h"
#include "base/text.h"
#include "table/number_text.h"
#include "table/value_text.h"

namespace windrow {

Evaluation::Evaluation(Table& table, RowFaults& faults, const Zone& zone, RepeatedTime fallback)
    : table_(table),
      faults_(faults),
      own_zone_(zone),
      zone_(&zone),
      time_parser_(spelling_, zone),
      time_writer_({.zone = zone}),
      repeated_time_(zone.repeated_time() == RepeatedTime::kRefused ? fallback
                                                                    : zone.repeated_time()) {}

std::string_view Evaluation::text_of(const Value& value) {
  if (value.kind() == Kind::kText || value.kind() == Kind::kJson) return value.as_text();
  scratch_.clear();
  append_text(scratch_, value, time_writer_);
  return table_.arena.copy(scratch_);
}

std::string Evaluation::show(const Value& value) {
  return value.is_view() && !value.is_number() ? quote(text_of(value))
                                               : std::string(text_of(value));
}

std::optional<Instant> Evaluation::read_time(std::string_view text) {
  Instant time = 0;
  // A bare number could count any unit, or be no time at all.
  if (parse_number(text) || !time_parser_.parse(text, time)) return std::nullopt;
  return choose_instant(text, time, time_parser_.take_repeat());
}

std::optional<Instant> Evaluation::choose_instant(std::string_view text, Instant earlier,
                                                  Nanos repeat) {
  if (repeat == 0 || repeated_time_ == RepeatedTime::kEarlier) return earlier;
  if (repeated_time_ == RepeatedTime::kLater) return earlier + repeat;
  refused_repeat_ = repeat;
  refused_text_ = text;
  return std::nullopt;
}

Nanos Evaluation::offset_at(Instant time) {
  if (!last_period_.during.contains(time)) last_period_ = zone_->period_at(time);
  return last_period_.offset;
}

Value Evaluation::fault(size_t row, const Place& place, const Phrase& cause_and_cure) {
  const Nanos repeat = std::exchange(refused_repeat_, 0);
  const Phrase cause = repeat == 0
                           ? cause_and_cure
                           : Phrase("{} came twice, since the clocks went back; give {} or later",
                                    quote(refused_text_), opt::kRepeatedTime.with("earlier"));
  if (first_cause_.empty()) first_cause_ = cause;
  const Phrase option = place.option.empty() ? Phrase() : Phrase(" in {}", place.option);
  faults_.push_back(
      {row, Phrase("{}{}: {}", quote(place.text()), option, cause), std::nullopt, repeat});
  return Value::null();
}

}  // namespace windrow
