#include "cli/inspect/first_look.h"

#include <algorithm>
#include <set>

#include "base/option_ids.h"
#include "base/text.h"
#include "exec/column_names.h"
#include "io/connector/log_input.h"
#include "io/format/declared_type.h"
#include "io/format/time_columns.h"
#include "table/name_index.h"
#include "time/clock.h"
#include "time/epoch_text.h"

namespace windrow {
namespace {

constexpr size_t kMostFields = 500;

std::string list_names(std::span<const FieldPath> paths) {
  constexpr size_t kMostListed = 6;
  std::vector<std::string> names;
  for (const FieldPath& path : paths.first(std::min(paths.size(), kMostListed))) {
    names.push_back(quote(to_string(path)));
  }
  if (paths.size() > kMostListed)
    names.push_back(fmt::format("{} more", paths.size() - kMostListed));
  return join_words(names);
}

/// Records the inputs' formats in `look`, and returns the fields that can be selected from them.
std::vector<FieldPath> common_fields(Readers& readers, FirstLook& look) {
  std::vector<FieldPath> paths;
  std::set<FieldPath> known;
  std::set<FieldPath> holders;
  std::set<std::vector<std::string>> headers;
  for (size_t index = 0; index < readers.count(); ++index) {
    const auto opened = readers.open_to_look(index);
    Reader& reader = *opened->reader;
    while (reader.fields().empty() && reader.may_yet_have_fields()) readers.pause();
    for (const FieldPath& path : reader.fields()) {
      // These repeat what the other columns of a record say, or only count the records.
      const std::string name = to_string(path);
      if (opened->input->flow() == Flow::kStream && (name == kRecordValue || name == kRecordNumber))
        continue;
      if (known.insert(path).second) paths.push_back(path);
      holders.emplace(path.begin(), path.end() - 1);
    }
    if (!reader.has_open_fields() && !reader.fields().empty()) {
      headers.insert(to_strings(reader.fields()));
    }
    look.doubts_points |= reader.doubts_points();
    const std::string format = reader.format_name();
    if (std::ranges::count(look.formats, format) == 0) look.formats.push_back(format);
  }

  const std::vector<NameIndex> indexes(headers.begin(), headers.end());
  std::vector<FieldPath> repeated;
  std::set<std::vector<std::optional<size_t>>> taken;
  std::erase_if(paths, [&](const FieldPath& path) {
    if (holders.contains(path)) return true;
    std::vector<std::optional<size_t>> places;
    for (const NameIndex& header : indexes) {
      const std::optional<size_t> place = header.find(to_string(path));
      if (place && header.count(header.names()[*place]) > 1) {
        repeated.push_back(path);
        return true;
      }
      places.push_back(place);
    }
    // `Value` in one header and `value` in the next are one column.
    return std::ranges::any_of(places, &std::optional<size_t>::has_value) &&
           !taken.insert(places).second;
  });
  readers.set_optional_columns(paths);
  if (!repeated.empty()) {
    look.notes.push_back(
        fmt::format("more than one column is called {}; give each its own name in the header",
                    list_names(repeated)));
  }
  return paths;
}

std::vector<size_t> find_named_time(const std::string& time, std::span<const FieldPath> paths) {
  const std::vector<std::string> names = to_strings(paths);
  std::vector<size_t> parts;
  for (const NamedExpr& part : parse_columns(time, "--time", names, kDefaultMaxExpressionDepth)) {
    if (part.expr.form != Expr::Form::kField) {
      throw UsageError("--time: {} is computed, but inspect takes a column", quote(time));
    }
    const std::string name = to_string(part.expr.field);
    const std::optional<size_t> place = find_name(names, name);
    if (!place) {
      throw UsageError("--time: there is no column {}; {}", quote(name),
                       suggest(name, names, "columns"));
    }
    parts.push_back(*place);
  }
  return parts;
}

constexpr auto kWholeSample = TypeInferrer::Evidence::kSample;

/// Infers one field from its first rows, both as times and as other values.
struct InputSample {
  TypeInferrer as_times;
  TypeInferrer as_values;
  RequiredType required;  ///< The type that `as_values` is inferred for.
  std::optional<Type> declared;
  size_t rows = 0;
  size_t nulls = 0;
  bool has_typed_times = false;

  void observe(std::span<const Value> cells) {
    as_times.sample(cells);
    as_values.sample(cells);
    for (const Value& cell : cells.first(std::min(cells.size(), kSampleRows - rows))) {
      ++rows;
      nulls += cell.is_null() ? 1 : 0;
      has_typed_times |= cell.kind() == Kind::kTime;
    }
  }

  // Both throw a RunError if the cells can be read in more than one way.

  FirstLook::Field time_field(const FieldPath& path, const ReadOptions& options) const {
    return {Converter({path, RequiredType::kTime}, as_times.style(kWholeSample), options.zone),
            true, spelling(options)};
  }

  FirstLook::Field value_field(const FieldPath& path, const ReadOptions& options) const {
    const ColumnStyle style = as_values.style(kWholeSample);
    if (required != RequiredType::kVerbatim) as_values.tell_of(style);
    return {Converter({path, required}, style, options.zone, declared), false, ""};
  }

  std::string spelling(const ReadOptions& options) const {
    if (has_typed_times) return "timestamps";
    const std::optional<TimeSpelling>& stated = options.time_spelling;
    if (stated && !stated->pattern.empty()) return stated->pattern;
    if (!stated || !stated->epoch_unit || !as_times.holds_numbers()) {
      return as_times.times().describe();
    }
    return fmt::format("epoch {}", epoch_unit_of(*stated->epoch_unit).name);
  }
};

/// If several fields hold times, chooses the first with the fewest empty cells.
void choose_event_time(FirstLook& look, std::span<const InputSample> samples,
                       bool has_doubtful_times) {
  std::vector<FieldPath> candidates;
  for (size_t i = 0; i < look.fields.size(); ++i) {
    if (!look.fields[i].holds_times) continue;
    // A record's own time comes last, and may only say when it was sent.
    if (look.event_time && to_string(look.paths[i]) == kRecordTime) continue;
    candidates.push_back(look.paths[i]);
    if (!look.event_time || samples[i].nulls < samples[*look.event_time].nulls) look.event_time = i;
  }
  if (candidates.size() > 1) {
    look.notes.push_back(
        fmt::format("{} hold times; {} is taken as the event time, and --time names another",
                    list_names(candidates), quote(to_string(look.paths[*look.event_time]))));
  } else if (candidates.empty() && !has_doubtful_times && !samples.empty() && samples[0].rows > 0) {
    look.notes.emplace_back(
        "no column plainly holds times; name one with --time, and its spelling with --time-format");
  }
}

/// Configures the event time's converter as a job would.
void prepare_event_time(FirstLook& look, const InputSample& sample, const ReadOptions& options) {
  Converter& converter = look.fields[*look.event_time].converter;
  converter.read_repeated_times(RepeatedTime::kRefused);
  if (options.year || !sample.as_times.times().lacks_year()) return;
  look.assumed_year = date_of(wall_clock()).year;
  look.notes.push_back(
      Phrase("the times have no year, so {} is assumed; give that of the first row with {}",
             *look.assumed_year, opt::kYear));
}

}  // namespace

FirstLook take_first_look(Readers& readers, const std::optional<std::string>& time) {
  FirstLook look;
  std::vector<FieldPath>& paths = look.paths = common_fields(readers, look);
  std::optional<size_t> named;
  std::vector<size_t>& parts = look.time_parts;
  if (time && !paths.empty()) parts = find_named_time(*time, paths);
  if (paths.size() > kMostFields) {
    look.notes.push_back(fmt::format("only the first {} of {} are shown", kMostFields,
                                     count_of(paths.size(), "field")));
    size_t place = kMostFields;
    for (size_t& part : parts) {
      if (part < kMostFields) continue;
      do {
        --place;
      } while (std::ranges::count(parts, place) > 0);
      paths[place] = paths[part];
      part = place;
    }
    paths.resize(kMostFields);
  }
  if (!parts.empty()) named = parts[0];
  if (parts.size() == 1) parts.clear();

  const ReadOptions& options = readers.options();
  ReadOptions quiet = options;
  quiet.notify = [](const std::string&) {};  // The report already names each spelling of times.
  const NameIndex declared_names(options.types.names);
  std::vector<InputSample> samples;
  for (const FieldPath& path : paths) {
    std::optional<Type> declared;
    if (const auto place = declared_names.find(to_string(path)))
      declared = options.types.types[*place];
    const RequiredType required =
        declared ? required_of_declared(*declared, RequiredType::kAny).value() : RequiredType::kAny;
    samples.push_back({{{path, RequiredType::kTime}, quiet},
                       {{path, required}, options, declared, look.doubts_points},
                       required,
                       declared});
  }
  size_t rows = 0;
  readers.look_ahead(paths, [&](const Chunk&, const Table& table, const RowFaults&) {
    Table shown{.rows = table.rows, .columns = table.columns};
    if (!parts.empty()) shown.columns[parts[0]] = join_time_parts(shown, parts, options.zone);
    rows += table.rows;
    bool is_torn = false;
    for (size_t i = 0; i < samples.size(); ++i) {
      const TypeInferrer& as_times = samples[i].as_times;
      samples[i].observe(shown.columns[i]);
      is_torn |= (i == named || as_times.holds_times()) && as_times.wants_sample();
    }
    using enum Readers::Interest;
    return rows < kSampleRows || is_torn ? kWorthAWait : kEnough;
  });
  std::vector<TypeInferrer> as_times;
  for (const InputSample& sample : samples) as_times.push_back(sample.as_times);
  const TimeColumns found = find_time_columns(paths, as_times);
  const auto is_time = [&](size_t i) {
    const std::optional<Type>& declared = samples[i].declared;
    return i == named ||
           (declared ? declared->is_temporal() : std::ranges::count(found.times, i) > 0);
  };

  bool has_doubtful_times = false;
  for (size_t i = 0; i < paths.size(); ++i) {
    try {
      look.fields.push_back(is_time(i) ? samples[i].time_field(paths[i], options)
                                       : samples[i].value_field(paths[i], options));
    } catch (const RunError& doubt) {
      look.notes.emplace_back(doubt.what());
      has_doubtful_times |= is_time(i);
      look.fields.push_back({Converter({paths[i], RequiredType::kVerbatim}, {}, options.zone),
                             false, is_time(i) ? samples[i].spelling(options) : ""});
    }
  }
  const auto first = readers.first_with_fields();
  for (size_t i = 0; i < paths.size(); ++i) {
    std::optional<Type>& type = look.fields[i].type = samples[i].declared;
    if (type || look.formats.size() > 1) continue;
    type = first->reader->type_of(paths[i]);
    if (type && (type->is(TypeId::kText) || (look.fields[i].holds_times && !type->is_temporal())))
      type.reset();
  }
  if (!named) {
    choose_event_time(look, samples, has_doubtful_times);
    if (found.is_date_and_clock && look.event_time == found.times[0]) {
      parts = found.clocks;
      parts.insert(parts.begin(), found.times[0]);
    } else if (look.event_time && !found.clocks.empty()) {
      const std::string clock = to_string(paths[found.clocks[0]]);
      look.notes.push_back(Phrase(
          "{} may hold the time of day; if so, give {}, with a {} such as '%F %H%M' if that is no "
          "clock",
          quote(clock),
          opt::kTime.with_quoted(printable(to_string(paths[*look.event_time]) + "," + clock)),
          opt::kTimeFormat));
    }
  } else if (look.fields[*named].holds_times) {
    look.event_time = named;
  }
  if (look.event_time) prepare_event_time(look, samples[*look.event_time], options);
  for (FirstLook::Field& field : look.fields)
    field.converter.assume_year(options.year ? options.year : look.assumed_year);
  return look;
}

}  // namespace windrow
