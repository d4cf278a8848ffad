#include "compute/expr/evaluation.h"

#include "base/text.h"
#include "table/number_text.h"
#include "table/value_text.h"

namespace windrow {

Evaluation::Evaluation(Table& table, RowFaults& faults, const Zone& zone)
    : table_(table),
      faults_(faults),
      own_zone_(zone),
      zone_(&zone),
      time_parser_(spelling_, zone),
      time_writer_({.zone = zone}) {}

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
  return time;
}

Nanos Evaluation::offset_at(Instant time) {
  if (!last_period_.during.contains(time)) last_period_ = zone_->period_at(time);
  return last_period_.offset;
}

Value Evaluation::fault(size_t row, const Place& place, const Phrase& cause_and_cure) {
  if (first_cause_.empty()) first_cause_ = cause_and_cure;
  const Phrase option = place.option.empty() ? Phrase() : Phrase(" in {}", place.option);
  faults_.push_back({row, Phrase("{}{}: {}", quote(place.text()), option, cause_and_cure)});
  return Value::null();
}

}  // namespace windrow
