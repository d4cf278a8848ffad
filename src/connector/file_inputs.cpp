#include "connector/file_inputs.h"

#include <algorithm>

#include "base/text.h"

namespace windrow {
namespace {

/// The place of `path` in `paths`, to which it is added if need be.
size_t place_in(std::vector<FieldPath>& paths, const FieldPath& path) {
  const size_t place = std::ranges::find(paths, path) - paths.begin();
  if (place == paths.size()) paths.push_back(path);
  return place;
}

}  // namespace

const std::vector<FieldPath>& FileInputs::fields() {
  if (!fields_) {
    fields_.emplace();
    for (size_t index = 0; index < count() && fields_->empty(); ++index) {
      const auto opened = readers_.open_to_look(index);
      fields_ = opened->reader->fields();
      doubts_points_ = opened->reader->doubts_points();
    }
  }
  return *fields_;
}

std::vector<FieldPath> FileInputs::time_fields() {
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
  return found;
}

std::vector<FieldPath> FileInputs::all_columns() {
  std::vector<FieldPath> columns;
  for (size_t index = 0; index < count(); ++index) {
    const auto opened = readers_.open_to_look(index);
    Reader& reader = *opened->reader;
    const auto own = is_live(index) ? outermost(reader.fields()) : reader.scan_columns();
    if (is_live(index) && reader.has_open_fields()) {
      readers_.options().notify(fmt::format(
          "{} cannot be read twice, so only the fields of its first rows are passed on: {}",
          name(index), printable(join_words(to_strings(own)))));
    }
    for (const FieldPath& path : own) place_in(columns, path);
  }
  return columns;
}

void FileInputs::select(std::vector<FieldRequest> requests) {
  const ReadOptions& options = readers_.options();
  const std::vector<std::string> names = to_strings(fields());
  selection_ = std::make_shared<Selection>();
  std::vector<FieldPath>& paths = selection_->paths;
  for (FieldRequest& request : requests) {
    const bool is_known = std::ranges::count(fields(), request.path) > 0;
    const auto alike = is_known ? std::nullopt : find_name(names, to_string(request.path));
    if (alike) request.path = fields()[*alike];
    place_in(paths, request.path);
  }

  std::vector<ColumnSurvey> surveys;
  for (const FieldPath& path : paths) {
    const bool wants_times = std::ranges::count(requests, FieldRequest{path, Need::kTime}) > 0;
    surveys.emplace_back(wants_times, options);
  }
  survey(paths, surveys, true);

  std::vector<ColumnStyle> styles;
  for (size_t i = 0; i < paths.size(); ++i) {
    styles.push_back(surveys[i].decide("column " + quote(to_string(paths[i]))));
    // A column that begins empty, as one of watermarks may, is spelled as the first that is asked
    // for.
    if (!surveys[i].has_values()) styles[i].times = styles[0].times;
  }
  for (const FieldRequest& request : requests) {
    const size_t path = place_in(paths, request.path);
    ColumnStyle style = styles[path];
    style.numbers = surveys[path].decide_numbers("column " + quote(to_string(request.path)),
                                                 request.need, doubts_points_);
    selection_->columns.push_back({path, Converter(request, std::move(style), options.zone)});
  }
  selection_->doubts_points = doubts_points_ || options.decimal_mark;
  selection_->watch = std::make_unique<FieldWatch>(to_strings(paths), names, options.notify);
}

void FileInputs::survey(const std::vector<FieldPath>& paths, std::vector<ColumnSurvey>& surveys,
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
}

std::unique_ptr<Source> FileInputs::open(size_t index) {
  return make_typed_source(readers_.take(index), selection_);
}

void FileInputs::finish() {
  is_finished_ = true;
  selection_->watch->finish();
}

}  // namespace windrow
