#include "io/connector/typed_inputs.h"

#include <algorithm>
#include <map>

#include "base/option_ids.h"
#include "base/text.h"
#include "io/connector/format_1_layout.h"
#include "io/connector/log_input.h"
#include "io/format/declared_type.h"
#include "table/open_type.h"
#include "table/type_rules.h"

namespace windrow {
namespace {

/// Gives an inferrer the cells of the rows flagged in `counts`, and nulls for the others.
void sample_rows(TypeInferrer& inferrer, const Column& cells, const std::vector<bool>& counts) {
  for (size_t row = 0; row < cells.size() && inferrer.wants_sample(); ++row) {
    inferrer.observe(counts[row] ? cells[row] : Value::null());
  }
}

/// The names of the sampled fields, and of the columns that a scan has found.
std::vector<std::string> names_seen(const std::vector<FieldPath>& sampled,
                                    const InputLayout& layout) {
  if (!layout.columns) return to_strings(sampled);
  FieldTree paths(sampled);
  for (const FieldPath& path : *layout.columns) paths.place_of(path);
  return to_strings(paths.paths());
}

}  // namespace

std::string TypedInputs::start(size_t index, const InputStart& start) {
  keeps_positions_ = true;
  std::string_view position = start.position.value_or(SavedBytes()).bytes();
  const std::optional<AdjacentTime> before = take_time_from(position);
  if (!before) return input(index).start(start);
  earlier_times_[index].adjacent = before;
  InputStart own = start;
  own.position = SavedBytes(position, start.position->format());
  return position_with_time(input(index).start(own), *before);
}

void TypedInputs::release(size_t index, std::string_view needed, std::string_view done) {
  take_time_from(needed);
  take_time_from(done);
  if (const auto one = readers_.input(index)) one->release(needed, done);
}

std::string TypedInputs::save_layout() const {
  if (!selection_) return saved(layout_);
  InputLayout layout = layout_;
  layout.stream_time = selection_->stream_time->get();
  if (selection_->open_columns) selection_->open_columns->describe(layout);
  return saved(layout);
}

const std::vector<FieldPath>& TypedInputs::fields() {
  if (!layout_.all_fields) {
    const auto opened = readers_.first_with_fields();
    layout_.all_fields =
        opened ? readers_.fields_of_all(*opened->reader) : std::vector<FieldPath>();
    layout_.doubts_points = opened && opened->reader->doubts_points();
    layout_.has_only_text = opened && opened->reader->has_only_text();
  }
  return *layout_.all_fields;
}

bool TypedInputs::has_open_fields() {
  const auto opened = readers_.first_with_fields();
  return opened && opened->reader->has_open_fields();
}

std::vector<FieldPath> TypedInputs::time_fields() {
  if (!layout_.time_fields) layout_.time_fields = find_time_fields();
  return *layout_.time_fields;
}

std::vector<FieldPath> TypedInputs::all_columns() {
  if (!layout_.columns) layout_.columns = find_all_columns();
  std::vector<FieldPath> columns = *layout_.columns;
  // A resumed job may have another output.
  if (!readers_.options().keeps_later_fields)
    std::erase(columns, FieldPath{std::string(kLaterFields)});
  return columns;
}

RequiredType TypedInputs::passed_as() {
  return types_its_text() ? RequiredType::kAny : RequiredType::kVerbatim;
}

bool TypedInputs::types_its_text() {
  if (!readers_.options().infers_column_types) return false;
  fields();
  return layout_.has_only_text;
}

std::vector<FieldPath> TypedInputs::find_all_columns() {
  FieldTree columns;
  const ReadOptions& options = readers_.options();
  bool may_grow = !are_all_files();
  for (size_t index = 0; index < count(); ++index) {
    if (options.passes_over_silence && !readers_.can_open(index, ReadTimeout{0})) continue;
    const auto opened = readers_.open_to_look(index);
    Reader& reader = *opened->reader;
    const auto own =
        flow(index) == Flow::kPipe ? outermost(reader.fields()) : reader.scan_columns(scanned_);
    for (const FieldPath& path : own) columns.place_of(path);
    may_grow |= reader.has_only_text() && !reader.has_open_fields();  // CSV may have more headers.
    if (flow(index) == Flow::kFile || !reader.has_open_fields() || own.empty()) continue;
    const NameIndex known(to_strings(reader.fields()));
    for (const std::string& declared : options.types.names) {
      const bool is_outermost = declared.find_first_of(".[") == std::string::npos;
      if (is_outermost && !known.find(declared)) columns.place_of({declared});
    }
  }
  if (options.keeps_later_fields && may_grow && columns.size() > 0)
    columns.place_of({std::string(kLaterFields)});
  return columns.paths();
}

std::vector<FieldType> TypedInputs::select(std::vector<FieldRequest> requests) {
  const auto later =
      std::ranges::find(requests, FieldPath{std::string(kLaterFields)}, &FieldRequest::path);
  std::optional<size_t> later_column;
  if (later != requests.end()) {
    later_column = later - requests.begin();
    requests.erase(later);
  }
  std::vector<FieldType> types = select_fields(requests);
  if (later_column)
    types.insert(types.begin() + static_cast<ptrdiff_t>(*later_column), {Type::json()});
  if (layout_.columns && !unseen_style_ && (later_column || !are_all_files())) {
    selection_->later_fields = std::make_shared<LaterFields>(
        NameIndex(to_strings(*layout_.columns)), later_column, readers_.options().notify);
  }
  return types;
}

std::vector<FieldType> TypedInputs::select_fields(const std::vector<FieldRequest>& requests) {
  const ReadOptions& options = readers_.options();
  known_paths_ = FieldTree(fields());
  known_names_ = NameIndex(to_strings(fields()));
  selection_ = std::make_shared<Selection>();
  selection_->stream_time->set(layout_.stream_time);
  // An Engine's rows have no positions to carry the preceding time, so the layout supplies it.
  if (!keeps_positions_ && layout_.stream_time.rows > 0)
    earlier_times_[0].adjacent = layout_.stream_time;
  std::vector<Use> uses = uses_of(requests);
  std::vector<FieldPath> optional = fields();
  if (!requests.empty() && requests[0].is_event_time)
    std::erase(optional, known_as(requests[0].path));
  readers_.set_optional_columns(optional);

  const bool is_resumed = layout_.styles.has_value() || unseen_style_;
  if (unseen_style_) {
    if (!fields().empty()) find_stated_types(uses, false);
    layout_.styles.emplace(uses.size(), *unseen_style_);
    layout_.types.clear();
    for (const Use& use : uses) {
      if (use.stated == Type::number())
        (*layout_.styles)[layout_.types.size()].content = ColumnStyle::Content::kNumbers;
      layout_.types.push_back(
          type_for_use(use.stated.value_or(Type::mixed()), use.request.required));
    }
  } else if (!is_resumed) {
    check_declared_names(uses);
    find_stated_types(uses, false);
    layout_.styles.emplace().reserve(uses.size());
    layout_.types.reserve(uses.size());
    is_live() ? infer_from_first_row(uses) : infer_from_sample(uses);
  } else if (layout_.types.size() != layout_.styles->size()) {
    find_stated_types(uses, true);
    std::vector<std::optional<Type>> stated;
    for (const Use& use : uses) {
      stated.push_back(use.stated);
      layout_.requests.push_back({use.as_saved.path, use.as_saved.required});
    }
    upgrade_format_1(layout_, requests, stated);
  } else {
    resume_columns(uses);
  }
  if (!is_resumed || unseen_style_) {
    layout_.requests.clear();
    for (const Use& use : uses) layout_.requests.push_back(use.as_saved);
  }
  open_columns(uses);

  std::vector<FieldType> types;
  types.reserve(uses.size());
  selection_->columns.reserve(uses.size());
  for (size_t i = 0; i < uses.size(); ++i) {
    const Use& use = uses[i];
    selection_->columns.push_back(
        {use.path, Converter(use.request, (*layout_.styles)[i], options.zone, use.declared)});
    selection_->columns.back().converter.expect(use.stated);
    selection_->columns.back().converter.assume_year(options.year);
    // TimeOrder settles the event time, and the other uses of its field with it.
    const bool is_copy = requests[0].is_event_time && use.path == uses[0].path;
    selection_->columns.back().converter.read_repeated_times(requests[i].is_event_time
                                                                 ? RepeatedTime::kRefused
                                                             : is_copy ? RepeatedTime::kEarlier
                                                                       : options.repeated_time);
    if (use.is_key) selection_->columns.back().converter.use_as_key(layout_.types[i]);
    types.push_back({use.declared.value_or(layout_.types[i]), use.declared.has_value()});
  }
  selection_->expects_text =
      std::ranges::all_of(uses, [](const Use& use) { return use.stated == Type::text(); });
  std::vector<bool> is_used_later(selection_->paths.size() + 1);
  for (size_t i = selection_->columns.size(); i-- > 0;) {
    Selection::Wanted& column = selection_->columns[i];
    column.is_last_use = !is_used_later[column.path];
    is_used_later[column.path] = true;
  }
  selection_->doubts_points = layout_.doubts_points || options.decimal_mark;
  // A resumed run does not see every row, so it cannot know that none had a field.
  selection_->watch = std::make_unique<FieldWatch>(
      is_resumed ? std::vector<std::string>() : to_strings(selection_->paths),
      names_seen(fields(), layout_), options.notify, options.is_declared_table);
  if (options.year && selection_->time_order) chain_years();
  return types;
}

bool TypedInputs::is_live() const {
  return readers_.options().infers_as_rows_come && !are_all_files();
}

bool TypedInputs::are_all_files() const {
  return !any_input([](const Input& one) { return one.flow() != Flow::kFile; });
}

bool TypedInputs::any_input(bool (*holds)(const Input&)) const {
  for (size_t index = 0; index < count(); ++index) {
    if (holds(input(index))) return true;
  }
  return false;
}

std::vector<TypedInputs::Use> TypedInputs::uses_of(const std::vector<FieldRequest>& requests) {
  const Schema& declared = readers_.options().types;
  const NameIndex declared_names(declared.names);
  FieldTree paths;
  std::vector<Use> uses;
  uses.reserve(requests.size());
  for (const FieldRequest& request : requests) {
    const FieldPath path = known_as(request.path);
    Use& use = uses.emplace_back(Use{
        {path, request.required}, paths.place_of(path), request.required == RequiredType::kKey});
    const std::optional<size_t> place = declared_names.find(to_string(path));
    const auto required =
        place ? required_of_declared(declared.types[*place], request.required) : std::nullopt;
    if (!required && use.is_key && types_its_text()) use.request.required = RequiredType::kDistinct;
    if (!required) continue;
    use.declared = declared.types[*place];
    use.request.required = *required;
  }
  if (!requests.empty() && requests[0].is_event_time) describe_event_time(requests[0], uses, paths);
  for (size_t i = 0; i < uses.size(); ++i)
    uses[i].as_saved = {uses[i].request.path, requests[i].required, uses[i].declared};
  selection_->paths = paths.paths();
  if (!requests.empty() && requests[0].required == RequiredType::kTime)
    selection_->time = uses[0].path;
  return uses;
}

void TypedInputs::check_declared_names(const std::vector<Use>& uses) {
  const ReadOptions& options = readers_.options();
  if (options.types.size() == 0 || fields().empty()) return;
  NameIndex names = known_names_;
  for (const Use& use : uses) names.add(to_string(use.request.path));
  for (const std::string& name : options.types.names) {
    if (names.find(name)) continue;
    const auto opened = readers_.first_with_fields();
    const std::string message = Phrase("{}: there is no column {}; {}", opt::kTypes, quote(name),
                                       suggest(name, known_names_.names(), "columns"));
    // The rows of JSON, and the batches or messages of a stream, may yet have it.
    if (opened->reader->has_open_fields()) {
      if (!options.is_declared_table) options.notify(message);
    } else if (opened->input->flow() != Flow::kStream) {
      throw UsageError("{}", message);
    }
  }
}

void TypedInputs::find_stated_types(std::vector<Use>& uses, bool of_files_only) {
  bool is_first = true;
  for (size_t index = 0; index < count(); ++index) {
    // An input that is not a file is asked only if it answers at once, and the same in every run.
    if (flow(index) != Flow::kFile &&
        (of_files_only || !is_first || !readers_.can_open(index, ReadTimeout{0}))) {
      continue;
    }
    const auto opened = readers_.open_to_look(index);
    if (opened->reader->fields().empty()) continue;
    bool states_more_than_text = false;
    for (Use& use : uses) {
      const bool is_joined = use.path == selection_->paths.size();
      const std::optional<Type> own =
          is_joined ? Type::text() : opened->reader->type_of(use.request.path);
      if (is_first || !own) {
        use.stated = own;
      } else if (use.stated) {
        use.stated = common_type(*use.stated, *own);
      }
      states_more_than_text |= use.stated && !use.stated->is(TypeId::kText);
    }
    // A text column can hold whatever later files have, so they need not be opened.
    if (!states_more_than_text) return;
    is_first = false;
  }
}

TypeInferrer TypedInputs::inferrer_for(const Use& use, const ReadOptions& options) const {
  TypeInferrer inferrer(use.request, options, use.declared ? use.declared : use.stated,
                        layout_.doubts_points);
  if (options.infers_column_types && !use.declared)
    inferrer.infer_column_type(layout_.has_only_text);
  if (!use.is_key && to_string(use.request.path) == kRecordValue) inferrer.ignore_spelling();
  return inferrer;
}

void TypedInputs::add_column(const TypeInferrer& inferrer, TypeInferrer::Evidence evidence) {
  layout_.styles->push_back(inferrer.style(evidence));
  layout_.types.push_back(inferrer.type(evidence));
}

void TypedInputs::infer_from_sample(const std::vector<Use>& uses) {
  ReadOptions options = readers_.options();
  options.infers_as_rows_come = false;
  std::vector<TypeInferrer> inferrers;
  inferrers.reserve(uses.size());
  for (const Use& use : uses) inferrers.push_back(inferrer_for(use, options));
  const bool saw_all = survey(selection_->paths, selection_->time,
                              [&](const Table& table, const std::vector<bool>& counts) {
                                for (size_t i = 0; i < uses.size(); ++i) {
                                  sample_rows(inferrers[i], table.columns[uses[i].path], counts);
                                }
                                return std::ranges::any_of(inferrers, &TypeInferrer::wants_sample)
                                           ? Readers::Interest::kWorthAWait
                                           : Readers::Interest::kEnough;
                              });
  for (size_t i = 0; i < uses.size(); ++i) {
    using enum TypeInferrer::Evidence;
    const bool has_seen_all = saw_all && inferrers[i].wants_sample();
    add_column(inferrers[i], has_seen_all ? kAll : kSample);
    const FieldRequest& request = uses[i].request;
    const auto* name =
        request.path.size() == 1 ? std::get_if<std::string>(request.path.data()) : nullptr;
    if (!has_seen_all && request.required == RequiredType::kVerbatim && name != nullptr &&
        scanned_.contains(*name)) {
      layout_.types.back() = inferrers[i].type_after_scan(scanned_.at(*name));
    }
    ColumnStyle& style = layout_.styles->back();
    inferrers[i].tell_of(style);
    // A column that begins empty, as one of watermarks may, is spelled as the event time is.
    if (uses[i].request.required == RequiredType::kTime && !inferrers[i].has_values() &&
        selection_->time) {
      style.times = layout_.styles->front().times;
    }
  }
}

/// Adds columns whose styles will follow from the rows as they come.
void TypedInputs::add_open_columns(const std::vector<Use>& uses) {
  for (const Use& use : uses) {
    const TypeInferrer inferrer = inferrer_for(use, readers_.options());
    layout_.inferrers.emplace_back(layout_.types.size(), saved(inferrer));
    add_column(inferrer, TypeInferrer::Evidence::kSoFar);
    if (layout_.types.back().is(TypeId::kMixed)) layout_.types.back() = open_type();
  }
}

/// Binding the schema cannot wait for a second row, so the first row alone determines it.
void TypedInputs::infer_from_first_row(const std::vector<Use>& uses) {
  const ReadOptions& options = readers_.options();
  std::vector<TypeInferrer> inferrers;
  inferrers.reserve(uses.size());
  for (const Use& use : uses) inferrers.push_back(inferrer_for(use, options));
  add_open_columns(uses);
  // A log may begin with a banner, which says nothing of the rows after it.
  const bool needs_a_time =
      options.passes_over_silence && !options.time_spelling && selection_->time;
  find_first_row(selection_->paths, selection_->time,
                 [&](const Table& table, size_t row, bool counts) {
                   if (needs_a_time && table.columns[*selection_->time][row].is_null())
                     return false;
                   for (size_t i = 0; counts && i < uses.size(); ++i) {
                     inferrers[i].observe(table.columns[uses[i].path][row]);
                   }
                   return true;
                 });
  for (size_t i = 0; i < uses.size(); ++i) {
    const Type type = inferrers[i].type(TypeInferrer::Evidence::kSoFar);
    layout_.types[i] = type.is(TypeId::kMixed) && !inferrers[i].has_values() ? open_type() : type;
  }
  if (any_input([](const Input& one) { return one.is_followed(); }))
    settle_spellings_from_backlog(uses);
}

/// The rows that followed files hold at the start are there whatever the timing. If one of them
/// shows how an earlier value is spelled, the job starts with that knowledge.
void TypedInputs::settle_spellings_from_backlog(const std::vector<Use>& uses) {
  const ReadOptions& options = readers_.options();
  std::map<size_t, TypeInferrer> scouts;
  for (size_t i = 0; i < uses.size(); ++i) scouts.emplace(i, inferrer_for(uses[i], options));
  const auto settles = [&](size_t column, const Table& table, const std::vector<bool>& counts) {
    TypeInferrer& scout = scouts.at(column);
    const Column& cells = table.columns[uses[column].path];
    for (size_t row = 0; row < table.rows && scout.wants_backlog(); ++row) {
      const bool was_open = scout.has_open_spelling();
      if (counts[row]) scout.observe(cells[row]);
      if (was_open && !scout.has_open_spelling()) return true;
    }
    return false;
  };
  size_t rows = 0;
  survey(selection_->paths, selection_->time,
         [&](const Table& table, const std::vector<bool>& counts) {
           for (auto& [column, bytes] : layout_.inferrers) {
             if (!scouts.contains(column)) continue;
             if (settles(column, table, counts)) {
               TypeInferrer informed = inferrer_for(uses[column], options);
               informed.take_spelling_from(scouts.extract(column).mapped());
               bytes = saved(informed);
             }
           }
           rows += table.rows;
           std::erase_if(scouts, [](const auto& one) { return !one.second.wants_backlog(); });
           return scouts.empty() || rows > Readers::kMostHeldRows || options.is_stopping()
                      ? Readers::Interest::kEnough
                      : Readers::Interest::kWhileItFlows;
         });
}

void TypedInputs::open_columns(const std::vector<Use>& uses) {
  if (layout_.inferrers.empty()) return;
  std::vector<std::optional<TypeInferrer>> inferrers(uses.size());
  for (const auto& [column, bytes] : layout_.inferrers) {
    Loader::require(column < uses.size());
    const Use& use = uses[column];
    TypeInferrer& inferrer = inferrers[column].emplace(inferrer_for(use, readers_.options()));
    Loader{just_saved(bytes)}(inferrer);
  }
  selection_->open_columns = std::make_shared<OpenColumns>(*layout_.styles, std::move(inferrers));
}

void TypedInputs::select_unseen(const std::vector<FieldRequest>& requests) {
  layout_.all_fields.emplace();
  unseen_style_ = {ColumnStyle::Content::kNumbers,
                   readers_.options().time_spelling.value_or(TimeSpelling{})};
  select(requests);
}

void TypedInputs::declare_fields(std::vector<FieldPath> all, std::vector<FieldPath> times) {
  layout_ = {.all_fields = all, .time_fields = std::move(times), .columns = outermost(all)};
  unseen_style_ = {ColumnStyle::Content::kText,
                   readers_.options().time_spelling.value_or(TimeSpelling{})};
}

FieldPath TypedInputs::known_as(const FieldPath& path) const {
  if (known_paths_.count(path) > 0) return path;
  const std::optional<size_t> alike = known_names_.find(to_string(path));
  return alike ? known_paths_[*alike] : path;
}

bool TypedInputs::survey(const std::vector<FieldPath>& paths, std::optional<size_t> time,
                         const Look& look) {
  // A misspelled name should be reported as such, and not as a first row with no time.
  FieldWatch watch(to_strings(paths), names_seen(fields(), layout_), readers_.options().notify,
                   readers_.options().is_declared_table);
  const bool saw_all = readers_.look_ahead(
      paths, [&](const Chunk& chunk, const Table& table, const RowFaults& faults) {
        watch.observe(chunk, table.rows);
        if (time != paths.size())
          return look(table, rows_that_count(table, faults, time, readers_.options()));
        Table joined{.rows = table.rows, .columns = table.columns};
        selection_->join_time(joined);
        return look(joined, rows_that_count(joined, faults, time, readers_.options()));
      });
  if (saw_all) watch.finish();
  return saw_all;
}

void TypedInputs::find_first_row(const std::vector<FieldPath>& paths, std::optional<size_t> time,
                                 const Take& take) {
  constexpr size_t kLongestBanner = 9;
  bool is_found = false;
  size_t rows = 0;
  const auto look = [&](const Table& table, const std::vector<bool>& counts) {
    for (size_t row = 0; row < table.rows && !is_found; ++row) {
      is_found = take(table, row, counts[row]) || rows + row == kLongestBanner;
    }
    rows += table.rows;
    if (!is_found) return Readers::Interest::kWorthAWait;
    // Further rows serve only to report a field that none of them has.
    return rows >= kSampleRows ? Readers::Interest::kEnough : Readers::Interest::kWhileItFlows;
  };
  // An Engine has no more rows until its caller pushes them.
  while (!survey(paths, time, look) && !is_found && readers_.options().passes_over_silence) {
    rows = 0;
    if (readers_.options().is_stopping())
      throw StoppedBeforeRows("stopped before the first row that has a time");
    readers_.pause();
  }
}

std::unique_ptr<Source> TypedInputs::open(size_t index) {
  std::unique_lock lock(earlier_times_mutex_);
  const auto earlier = earlier_times_.extract(index);
  lock.unlock();
  return make_typed_source(readers_, index, selection_,
                           earlier ? earlier.mapped() : EarlierTimes());
}

void TypedInputs::finish() {
  is_finished_ = true;
  selection_->watch->finish();
}

}  // namespace windrow
