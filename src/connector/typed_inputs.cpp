#include "connector/typed_inputs.h"

#include <algorithm>

#include "base/text.h"
#include "connector/log_input.h"

namespace windrow {
namespace {

/// The place of `path` in `paths`, to which it is added if need be.
size_t place_in(std::vector<FieldPath>& paths, const FieldPath& path) {
  const size_t place = std::ranges::find(paths, path) - paths.begin();
  if (place == paths.size()) paths.push_back(path);
  return place;
}

}  // namespace

std::string TypedInputs::save_layout() const {
  if (!selection_ || !selection_->deferred_styles) return saved(layout_);
  InputLayout layout = layout_;
  selection_->deferred_styles->describe(layout.styles.value(), layout.deferred);
  return saved(layout);
}

std::vector<std::string> TypedInputs::unsettled_options() const {
  if (!selection_->deferred_styles) return {};
  return selection_->deferred_styles->unsettled_options();
}

const std::vector<FieldPath>& TypedInputs::fields() {
  if (!layout_.all_fields) {
    const auto opened = readers_.first_with_fields();
    layout_.all_fields = opened ? opened->reader->fields() : std::vector<FieldPath>();
    layout_.doubts_points = opened && opened->reader->doubts_points();
  }
  return *layout_.all_fields;
}

std::vector<FieldPath> TypedInputs::time_fields() {
  if (!layout_.time_fields) layout_.time_fields = find_time_fields();
  return *layout_.time_fields;
}

std::vector<FieldPath> TypedInputs::all_columns() {
  if (!layout_.columns) layout_.columns = find_all_columns();
  return *layout_.columns;
}

std::vector<FieldPath> TypedInputs::find_time_fields() {
  std::vector<FieldPath> candidates;
  for (const FieldPath& path : fields()) {
    if (std::ranges::count(fields(), path) == 1) candidates.push_back(path);
  }
  std::vector<ColumnSurvey> surveys(candidates.size(), ColumnSurvey(true, readers_.options()));
  survey(candidates, surveys, false);
  std::vector<FieldPath> found;
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (surveys[i].holds_times()) found.push_back(candidates[i]);
  }
  const FieldPath record_time{std::string(kRecordTime)};
  if (flow(0) != Flow::kStream || std::ranges::count(found, record_time) == 0) return found;
  // A time in the value says when it happened; the record's may only say when it was sent.
  for (const auto other : {kRecordNumber, kRecordKey, kRecordValue})
    std::erase(found, FieldPath{std::string(other)});
  if (found.size() > 1) {
    std::erase(found, record_time);
  } else {
    readers_.options().notify(
        "no field plainly holds times, so each record's own time is used; if that is wrong, give "
        "--time");
  }
  return found;
}

std::vector<FieldPath> TypedInputs::find_all_columns() {
  std::vector<FieldPath> columns;
  bool has_told = false;
  for (size_t index = 0; index < count(); ++index) {
    if (readers_.options().passes_over_silence && !readers_.can_open(index, Patience{0})) continue;
    const auto opened = readers_.open_to_look(index);
    Reader& reader = *opened->reader;
    const auto own =
        flow(index) == Flow::kPipe ? outermost(reader.fields()) : reader.scan_columns();
    if (flow(index) != Flow::kFile && reader.has_open_fields() && !own.empty() && !has_told) {
      has_told = flow(index) == Flow::kStream;  // not for each partition
      readers_.options().notify(fmt::format(
          "{} cannot be read twice, so only the fields of its first rows are passed on: {}",
          name(index), printable(join_words(to_strings(own)))));
    }
    for (const FieldPath& path : own) place_in(columns, path);
  }
  return columns;
}

void TypedInputs::select(std::vector<FieldRequest> requests) {
  const ReadOptions& options = readers_.options();
  const std::vector<std::string> names = to_strings(fields());
  selection_ = std::make_shared<Selection>();
  std::vector<FieldPath>& paths = selection_->paths;
  for (FieldRequest& request : requests) {
    request.path = known_as(request.path);
    place_in(paths, request.path);
  }
  if (unseen_style_) layout_.styles.emplace(requests.size(), *unseen_style_);
  const bool is_resumed = layout_.styles.has_value();
  if (!is_resumed) layout_.styles = find_styles(requests, paths);
  Loader::require(layout_.styles->size() == requests.size());
  for (size_t i = 0; i < requests.size(); ++i) {
    selection_->columns.push_back({place_in(paths, requests[i].path),
                                   Converter(requests[i], (*layout_.styles)[i], options.zone)});
  }
  for (const size_t column : layout_.deferred) {
    Loader::require(column < requests.size());
    selection_->columns[column].is_deferred = true;
  }
  if (!layout_.deferred.empty()) {
    // A resumed run may have other options, but its columns must still come to be settled.
    ReadOptions deferring = options;
    deferring.defers_ambiguous_styles = true;
    selection_->deferred_styles = std::make_shared<DeferredStyles>(
        requests, *layout_.styles, layout_.deferred, layout_.doubts_points, std::move(deferring));
  }
  selection_->doubts_points = layout_.doubts_points || options.decimal_mark;
  // A resumed run cannot tell that no row had a field, since it does not see them all.
  selection_->watch = std::make_unique<FieldWatch>(
      is_resumed ? std::vector<std::string>() : to_strings(paths), names, options.notify);
}

void TypedInputs::select_unseen(const std::vector<FieldRequest>& requests) {
  layout_.all_fields.emplace();
  unseen_style_ = {true, readers_.options().time_spelling.value_or(TimeSpelling{})};
  select(requests);
}

void TypedInputs::declare_fields(std::vector<FieldPath> all, std::vector<FieldPath> times) {
  layout_ = {.all_fields = all, .time_fields = std::move(times), .columns = outermost(all)};
  unseen_style_ = {false, readers_.options().time_spelling.value_or(TimeSpelling{})};
}

FieldPath TypedInputs::known_as(const FieldPath& path) const {
  const std::vector<FieldPath>& known = layout_.all_fields.value();
  if (std::ranges::count(known, path) > 0) return path;
  const auto alike = find_name(to_strings(known), to_string(path));
  return alike ? known[*alike] : path;
}

std::vector<ColumnStyle> TypedInputs::find_styles(const std::vector<FieldRequest>& requests,
                                                  std::vector<FieldPath> paths) {
  std::vector<ColumnSurvey> surveys;
  for (const FieldPath& path : paths) {
    const bool wants_times = std::ranges::count(requests, FieldRequest{path, Need::kTime}) > 0;
    surveys.emplace_back(wants_times, readers_.options());
  }
  // A log may begin with a banner, and a run that has seen no time could not read the later ones.
  const ReadOptions& options = readers_.options();
  const bool needs_a_time = options.passes_over_silence && !options.time_spelling &&
                            !requests.empty() && requests[0].need == Need::kTime;
  // But rows that go on lacking one must come to be counted and told, so their styles are deferred.
  constexpr size_t kLongestBanner = 9;
  const auto waits_for_a_time = [&] {
    return needs_a_time && !surveys[0].has_values() &&
           !(options.defers_ambiguous_styles && surveys[0].row_count() > kLongestBanner);
  };
  for (const std::vector<ColumnSurvey> blank = surveys;
       survey(paths, surveys, true) && waits_for_a_time(); surveys = blank) {
    if (options.is_stopping())
      throw StoppedBeforeRows("stopped before the first row that has a time");
    readers_.pause();
  }

  std::vector<ColumnStyle> styles;
  for (size_t i = 0; i < paths.size(); ++i) {
    styles.push_back(surveys[i].decide("column " + quote(to_string(paths[i]))));
    // A column that begins empty, as one of watermarks may, is spelled as the first that is asked
    // for.
    if (!surveys[i].has_values()) styles[i].times = styles[0].times;
  }
  std::vector<ColumnStyle> by_request;
  for (const FieldRequest& request : requests) {
    const size_t path = place_in(paths, request.path);
    const ColumnSurvey& seen = surveys[path];
    const bool takes_first_spelling =
        !seen.has_values() && !surveys[0].defers_times() && to_string(paths[0]) != kRecordTime;
    const bool may_hold_numbers = request.need >= Need::kAny && request.need <= Need::kNumber;
    const bool is_unseen = may_hold_numbers && !seen.has_values() && surveys[0].defers_times();
    if (request.need == Need::kTime
            ? seen.defers_times() && !takes_first_spelling
            : is_unseen || seen.defers_numbers(request.need, layout_.doubts_points)) {
      layout_.deferred.push_back(by_request.size());
    }
    by_request.push_back(styles[path]);
    // A whole record is no key, so its spaces and letter case call for no warning.
    if (request.need == Need::kVerbatim && to_string(request.path) == kRecordValue) continue;
    by_request.back().numbers = seen.decide_numbers("column " + quote(to_string(request.path)),
                                                    request.need, layout_.doubts_points);
  }
  return by_request;
}

bool TypedInputs::survey(const std::vector<FieldPath>& paths, std::vector<ColumnSurvey>& surveys,
                         bool waits_for_styles) {
  using enum Readers::Interest;
  // A name that is wrong should be told as that, and not as a first row with no time.
  FieldWatch watch(to_strings(paths), to_strings(fields()), [](const std::string&) {});
  size_t rows = 0;
  const bool saw_all = readers_.look_ahead(paths, [&](const Chunk& chunk, const Table& table) {
    watch.observe(chunk, table.rows);
    rows += table.rows;
    for (size_t i = 0; i < surveys.size(); ++i) surveys[i].observe(table.columns[i]);
    if (rows == 0 || (waits_for_styles && std::ranges::any_of(surveys, &ColumnSurvey::is_torn))) {
      return kWorthAWait;
    }
    return rows < kSampleRows ? kWhileItFlows : kEnough;
  });
  if (saw_all) watch.finish();
  return !saw_all && rows < kSampleRows;
}

std::unique_ptr<Source> TypedInputs::open(size_t index) {
  return make_typed_source(readers_, index, selection_);
}

void TypedInputs::finish() {
  is_finished_ = true;
  selection_->watch->finish();
}

}  // namespace windrow
