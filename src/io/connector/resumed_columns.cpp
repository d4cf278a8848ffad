// How a resumed job reads its columns. It keeps the style that each has had, whichever columns it
// now asks for, and takes up options that agree with how the rows so far were read.

#include <map>

#include "base/option_ids.h"
#include "base/text.h"
#include "io/connector/typed_inputs.h"
#include "table/type_rules.h"

namespace windrow {
namespace {

/// All that a layout has for one column.
struct SavedColumn {
  ReadColumn read;
  ColumnStyle style;
  Type type;
  std::optional<std::string> inferrer;
};

/// Removes the columns from the layout.
std::vector<SavedColumn> take_columns(InputLayout& layout, const std::vector<ReadColumn>& read) {
  Loader::require(read.size() == layout.types.size());
  std::vector<SavedColumn> columns;
  columns.reserve(read.size());
  for (size_t i = 0; i < read.size(); ++i)
    columns.push_back({read[i], (*layout.styles)[i], layout.types[i]});
  for (auto& [column, bytes] : std::exchange(layout.inferrers, {})) {
    Loader::require(column < columns.size());
    columns[column].inferrer = std::move(bytes);
  }
  layout.styles->clear();
  layout.types.clear();
  return columns;
}

[[noreturn]] void refuse_reading(const SavedColumn& column, std::string_view so_far, Option option,
                                 bool can_be_allowed) {
  throw RunError(
      "the saved state is of another job: it has read column {} {}, and this {} contradicts that; "
      "leave the option as it was, {}or start afresh",
      quote(to_string(column.read.path)), so_far, option,
      can_be_allowed ? Phrase("give {} to read only later rows so, ", opt::kAllowChanges) : "");
}

/// The letters of the day, month and short year in their order, or none if no date could be read in
/// another order.
std::string date_order_of(const TimeSpelling& spelling) {
  if (spelling.date_order != TimeSpelling::DateOrder::kUnknown)
    return spelling.date_order == TimeSpelling::DateOrder::kDayFirst ? "dm" : "md";
  std::string order;
  for (size_t at = 1; at < spelling.pattern.size(); ++at) {
    const char letter = spelling.pattern[at] == 'e' ? 'd' : spelling.pattern[at];
    const bool is_field = spelling.pattern[at - 1] == '%' || spelling.pattern[at - 1] == '-';
    if (is_field && (letter == 'd' || letter == 'm' || letter == 'y')) order += letter;
  }
  if (order.ends_with('y')) order.pop_back();
  return order.size() < 2 || spelling.pattern.starts_with("%Y") ? "" : order;
}

void take_time_format(SavedColumn& column, const std::optional<TimeSpelling>& given) {
  const TimeSpelling& had = column.style.times;
  if (!given) {
    // A format that was given once is not guessed again.
    if (!had.pattern.empty() || (had.epoch_unit && !had.unit_is_guessed)) column.inferrer.reset();
    return;
  }
  const auto is_scale = [](const TimeSpelling& one) {
    return one.epoch_unit || (!one.pattern.empty() && one.pattern.find('%') == std::string::npos);
  };
  if (is_scale(had) && (had.epoch_unit != given->epoch_unit || had.pattern != given->pattern))
    refuse_reading(column, "in another unit", opt::kTimeFormat, false);
  const std::string order = date_order_of(had);
  const std::string new_order = date_order_of(*given);
  if (!order.empty() && !new_order.empty() && order != new_order)
    refuse_reading(column, "with its dates in another order", opt::kTimeFormat, false);
  column.style.times = *given;
  column.style.content = ColumnStyle::Content::kTimes;
}

void take_decimal_mark(SavedColumn& column, char mark, bool allows_changes) {
  const NumberStyle& had = column.style.numbers;
  if (had.decimal_mark != mark && (mark == '.' || column.style.has_points) && !allows_changes)
    refuse_reading(column, "with the other decimal mark", opt::kDecimal, true);
  column.style.numbers = {mark, true, true};
}

/// Returns false if no value has been read yet, so that the column must be inferred afresh.
bool take_declared_type(SavedColumn& column, const std::optional<Type>& declared,
                        bool allows_changes) {
  using enum ColumnStyle::Content;
  const ColumnStyle::Content content = column.style.content;
  if (content == kOpen || content == kAmounts || content == kClocks) return false;
  const Type had = column.read.declared.value_or(column.type);
  const bool is_compared =
      column.read.required == RequiredType::kKey || column.read.required == RequiredType::kDistinct;
  const bool stays_numeric =
      !is_compared && had.is_numeric() && (!declared || declared->is_numeric());
  if (!stays_numeric && declared != had && (is_compared || !allows_changes))
    refuse_reading(column, "as " + to_string(had), opt::kTypes, !is_compared);
  if (!stays_numeric && declared != had) return false;
  column.type = declared.value_or(Type::number());
  return true;
}

}  // namespace

/// A resumed run does not see every row, so nothing else would show a misspelled name.
void TypedInputs::check_added_names(const std::vector<Use>& added) {
  for (const Use& use : added) {
    if (use.path == selection_->paths.size() || known_paths_.count(use.request.path) > 0) continue;
    // A reader refuses a column that its present header lacks.
    for (size_t index = 0; index < count(); ++index) {
      if (!readers_.can_open(index, ReadTimeout{0})) continue;
      const auto opened = readers_.open_to_look(index);
      if (opened->reader->fields().empty()) continue;
      opened->reader->select(selection_->paths);
      break;
    }
    const std::string name = to_string(use.request.path);
    readers_.options().notify(fmt::format("the job's first rows had no field {}; {}", quote(name),
                                          suggest(name, known_names_.names(), "fields")));
  }
}

void TypedInputs::resume_columns(const std::vector<Use>& uses) {
  const ReadOptions& options = readers_.options();
  const std::vector<SavedColumn> earlier = take_columns(layout_, layout_.requests);
  std::map<std::pair<FieldPath, RequiredType>, const SavedColumn*> exact;
  auto alike = exact;
  for (const SavedColumn& one : earlier) {
    exact.try_emplace({one.read.path, one.read.required}, &one);
    alike.try_emplace({one.read.path, without_strictness(one.read.required)}, &one);
  }

  std::vector<std::optional<SavedColumn>> kept;
  std::vector<Use> added;
  std::vector<ReadColumn> added_requests;
  for (const Use& use : uses) {
    const auto& [path, required, declared] = use.as_saved;
    std::optional<SavedColumn>& column = kept.emplace_back();
    if (const auto found = exact.find({path, required}); found != exact.end()) {
      column = *found->second;
    } else if (const auto other = alike.find({path, without_strictness(required)});
               other != alike.end()) {
      column = *other->second;
      column->type = type_for_use(column->type, required);
    }
    if (column && column->read.declared != declared &&
        !take_declared_type(*column, declared, options.allows_changes))
      column.reset();
    if (!column) {
      added.push_back(use);
      added_requests.push_back(use.as_saved);
    } else if (use.request.required == RequiredType::kTime) {
      take_time_format(*column, options.time_spelling);
    } else if (options.decimal_mark && use.request.required != RequiredType::kKey &&
               column->style.content == ColumnStyle::Content::kNumbers) {
      take_decimal_mark(*column, *options.decimal_mark, options.allows_changes);
    }
  }

  if (!added.empty()) {
    check_added_names(added);
    find_stated_types(added, true);
    are_all_files() ? infer_from_sample(added) : add_open_columns(added);
  }
  const std::vector<SavedColumn> inferred = take_columns(layout_, added_requests);
  layout_.requests.clear();
  for (size_t i = 0, next = 0; i < uses.size(); ++i) {
    const SavedColumn& column = kept[i] ? *kept[i] : inferred[next++];
    layout_.requests.push_back(uses[i].as_saved);
    layout_.styles->push_back(column.style);
    layout_.types.push_back(column.type);
    if (column.inferrer) layout_.inferrers.emplace_back(i, *column.inferrer);
  }
}

}  // namespace windrow
