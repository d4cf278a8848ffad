#include "exec/event_times.h"

#include "base/option_ids.h"
#include "base/text.h"
#include "exec/column_names.h"
#include "plan/metadata.h"
#include "table/time_digits.h"
#include "table/value_text.h"

namespace windrow {

EventTimes::EventTimes(const Rules& rules, RowScope& scope, RowColumns& columns) : rules_(rules) {
  const std::vector<std::string> known = to_strings(scope.fields(scope.end()));
  if (const std::vector<Expr> parts = find(scope.input(), known); !parts.empty())
    add(parts, scope, columns);
  const auto add_marker = [&](const std::optional<std::string>& text, Option option) {
    if (!text) return std::optional<size_t>();
    const Expr expr = parse_column(*text, option, known, rules.max_depth);
    return std::optional(columns.add(expr, RequiredType::kTime));
  };
  if (rules.source != nullptr) {
    watermark_ = add_marker(rules.source->watermark_field, opt::kWatermarkField);
    clock_ = add_marker(rules.source->clock_field, opt::kClockField);
  }
  definition_ = scope.define_event_time();
  if (column_) columns.set_time_column(definition_, *column_);
}

std::vector<Expr> EventTimes::find(Relation& input, std::span<const std::string> known) const {
  if (rules_.event_time != nullptr && rules_.event_time->parsed_time)
    return {*rules_.event_time->parsed_time};
  if (rules_.event_time != nullptr && rules_.event_time->time) {
    std::vector<Expr> parts;
    for (NamedExpr& part :
         parse_columns(*rules_.event_time->time, opt::kTime, known, rules_.max_depth)) {
      parts.push_back(std::move(part.expr));
    }
    return parts;
  }
  if (is_processing_time()) {
    if (!rules_.source->clock_field) return {};
    return {parse_column(*rules_.source->clock_field, opt::kClockField, known, rules_.max_depth)};
  }
  if (rules_.event_time == nullptr) return {metadata::field(metadata::kTime)};
  if (rules_.use == TimeUse::kNone) return {};
  // An input with no fields has no good rows, so any name will do.
  if (input.fields().empty()) return {field_expr({"time"}, opt::kTime)};
  return choose(*input.inputs());
}

std::vector<Expr> EventTimes::choose(Inputs& inputs) const {
  std::vector<FieldPath> candidates = inputs.time_fields();
  std::erase_if(candidates, [&](const FieldPath& path) {
    const std::string name = to_string(path);
    return rules_.source != nullptr &&
           (same_name(name, rules_.source->watermark_field.value_or("")) ||
            same_name(name, rules_.source->clock_field.value_or("")));
  });
  if (candidates.empty()) {
    if (rules_.use == TimeUse::kIfThereIsOne) return {};
    throw UsageError(
        "no column plainly holds times; name one with {} (and its spelling with {}), or use {}; {}",
        opt::kTime, opt::kTimeFormat, opt::kProcessingTime,
        suggest({}, to_strings(inputs.fields()), "columns"));
  }
  const ClockFields clocks = inputs.clock_fields();
  std::vector<std::string> names;
  for (const FieldPath& path : candidates) names.push_back(quote(to_string(path)));
  const auto with_clock = [&] {
    return opt::kTime.with_quoted(to_string(candidates[0]) + "," + to_string(clocks.paths[0]));
  };
  if (candidates.size() > 1) {
    throw UsageError(
        "{} all hold times; name the event time with {}{}", join_words(names), opt::kTime,
        clocks.paths.empty() ? Phrase()
                             : Phrase(", or a date and its time of day as in {}", with_clock()));
  }
  const Expr date = field_expr(candidates[0], opt::kTime);
  if (clocks.is_plain) return {date, field_expr(clocks.paths[0], opt::kTime)};
  const auto counts_days = [](const Windowing& windowing) {
    const WindowShape& shape = windowing.rules().shape;
    return windowing.has_grid() && shape.length.nanos == 0 && shape.slide.nanos == 0 &&
           shape.offset.nanos == 0;
  };
  if (clocks.paths.empty() || (rules_.windowing != nullptr && counts_days(*rules_.windowing)))
    return {date};
  throw UsageError(
      "{} holds only dates, and {} may hold their time of day; give {}, with a {} such as '%F %H' "
      "if that is no clock, or {} for the dates alone",
      names[0], quote(to_string(clocks.paths[0])), with_clock(), opt::kTimeFormat,
      opt::kTime.with_quoted(to_string(candidates[0])));
}

void EventTimes::add(const std::vector<Expr>& parts, const RowScope& scope, RowColumns& columns) {
  const std::vector<std::string> known = to_strings(scope.fields(scope.end()));
  std::vector<FieldPath> fields;
  for (const Expr& part : parts) {
    const bool is_name = part.form == Expr::Form::kField;
    is_let_ = is_name && scope.find(part.field, scope.end());
    if (parts.size() > 1 && (!is_name || is_let_))
      part.place.refuse("the parts of a time must be columns of the input, as in Date,Time");
    const bool is_metadata = !metadata::name_in(part.field).empty();
    if (is_name && !is_metadata && !find_name(known, to_string(part.field)))
      missing_cure_ = suggest(part.place.text(), known, "fields");
    fields.push_back(part.field);
    name_ += fmt::format("{}{}", name_.empty() ? "" : ",",
                         is_metadata ? "_timestamp" : part.place.text());
  }
  column_ = parts.size() > 1 ? columns.add_joined_time(fields)
                             : columns.add(parts[0], RequiredType::kTime);
}

Type EventTimes::type(std::span<const FieldType> types) const {
  if (is_processing_time()) return instant_with_digits(fraction_digits(1));
  return column_ ? types[*column_].type : Type::instant();
}

void EventTimes::read(Batch& batch, const RowColumns& columns) const {
  if (watermark_) batch.watermarks = batch.table.columns[*watermark_].data();
  if (clock_) batch.clocks = batch.table.columns[*clock_].data();
  if (!column_) {
    const Instant time = is_processing_time() ? batch.arrival : 0;
    batch.times.assign(batch.size(), time);
    if (const auto shown = columns.time_column(definition_))
      batch.table.columns[*shown].assign(batch.size(), Value::of_time(time));
    return;
  }
  batch.times.resize(batch.size());
  const Interval usable = rules_.windowing != nullptr ? rules_.windowing->usable_times()
                                                      : Interval{kBeforeTime, kAfterTime};
  const Value* cells = batch.table.columns[*column_].data();
  Instant* times = batch.times.data();
  for (size_t row = 0, rows = batch.size(); row < rows; ++row) {
    times[row] = cells[row].as_time();
    if (cells[row].kind() != Kind::kTime || !usable.contains(times[row]))
      judge_timeless(batch, row);
  }
}

void EventTimes::judge_timeless(Batch& batch, size_t row) const {
  if (batch.fates[row] != Fate::kEvent) return;
  const Value& cell = batch.table.columns[*column_][row];
  const auto is_set = [&](const Value* cells) { return cells != nullptr && !cells[row].is_null(); };
  if (!cell.is_null()) {
    reject(batch, {row, fmt::format("column {}: the windows of {} reach beyond the years 1677 to "
                                    "2262; correct it, or use shorter windows",
                                    quote(name_), quote(cell))});
  } else if (is_set(batch.watermarks) || is_set(batch.clocks)) {
    batch.fates[row] = Fate::kMarker;
  } else {
    reject(batch,
           {row, fmt::format("column {} is empty or missing; {}", quote(name_), missing_cure_)});
  }
}

}  // namespace windrow
