#include <set>

#include "api/boundary.h"
#include "api/results_state.h"
#include "exec/bound_job.h"
#include "exec/scan_operator.h"
#include "io/columnar/packed_cell.h"
#include "io/connector/file_input.h"
#include "io/connector/typed_inputs.h"
#include "table/name_index.h"
#include "windrow/host_files.h"

namespace windrow::detail {
namespace {

std::vector<InputFile> regular_files(const std::vector<std::string>& paths) {
  if (paths.empty()) throw UsageError("name a file to read");
  std::vector<InputFile> files = find_input_files(paths);
  for (const InputFile& file : files) {
    if (file.is_regular && file.path != "-") continue;
    throw UsageError("{} cannot be read twice, as a host must; save it to a file", file.name());
  }
  return files;
}

/// Ranks the types as which a job may read one field. The others can be derived from the highest.
int generality(RequiredType required) {
  switch (required) {
    case RequiredType::kTime: return 4;
    case RequiredType::kKey: return 3;
    case RequiredType::kVerbatim: return 2;
    case RequiredType::kDistinct: return 1;
    default: return 0;
  }
}

/// The type to state for a field's cells as `required` made them. An engine parses the text in a
/// column of numbers, which is right only if the job `compares_numbers` that were kept as text.
Type packed_type(const Type& type, RequiredType required, bool compares_numbers) {
  if (generality(required) == 0 || required == RequiredType::kTime) return type;
  const bool may_be_text = type.is(TypeId::kText) || type.is(TypeId::kMixed);
  if (compares_numbers) return may_be_text ? Type::number() : type;
  return required == RequiredType::kDistinct && type.is(TypeId::kNumber) ? Type::mixed() : type;
}

}  // namespace

class FileRowsState {
 public:
  FileRowsState(const JobState& described, const std::vector<std::string>& files, size_t index)
      : job_(described.read(described.notify)),
        inputs_(make_file_inputs(regular_files(files)),
                read_options_from(described.arguments, described.notify)),
        bound_(job_, inputs_),
        tables(array_style_of(described)),
        reports_(job_, tables.logs_for(described), described.notify, false),
        partition_{.index = index, .flow = Flow::kFile, .watermark = {{}, {}}} {
    if (index >= inputs_.count())
      throw UsageError("there is no file {} among {}, counted from 0", index, inputs_.count());
    partition_.name = inputs_.name(index);
    inputs_.start(index, {});
    reports_.begin();
    choose_columns();
  }

  const Stats& stats() const { return counters_.stats; }

  ArrowField packed_field() const {
    ArrowField batch{.format = "+s", .is_nullable = false};
    for (size_t i = 0; i < schema_.size(); ++i) {
      batch.children.push_back({.name = schema_.names[i],
                                .format = "z",
                                .extension = kPackedExtension,
                                .extension_metadata = saved(schema_.types[i])});
    }
    return batch;
  }

  /// Reads until at least one more row is used, or the file ends.
  v1::Results read(bool packs) {
    BlockSink& sink = packs ? packed_ : tables.results;
    for (const uint64_t before = stats().used; stats().used == before && !partition_.is_read;) {
      const InputPartition::Reading reading = partition_.read(inputs_, ReadTimeout{0}, false);
      if (partition_.note(reading) != nullptr) {
        Table used = used_rows(reading.batch);
        if (packs) pack(used);
        sink.write_now(used);
      }
      if (partition_.is_read && inputs_.count() == 1) inputs_.finish();
    }
    return ResultsState::publish(sink.take());
  }

 private:
  /// The fields in which some use, such as `max`, has found numbers.
  std::set<std::string> read_as_numbers() const {
    const std::string bytes = inputs_.save_layout();
    const auto layout = Loader(just_saved(bytes)).next<InputLayout>();
    std::set<std::string> names;
    for (size_t i = 0; layout.styles && i < layout.requests.size(); ++i) {
      const ReadColumn& use = layout.requests[i];
      if (without_strictness(use.required) == RequiredType::kNumber &&
          layout.styles->at(i).content == ColumnStyle::Content::kNumbers) {
        names.insert(to_string(use.path));
      }
    }
    return names;
  }

  void choose_columns() {
    NameIndex names;
    std::vector<RequiredType> requirements;
    const std::set<std::string> compared_as_numbers = read_as_numbers();
    const std::vector<FieldType>& types = bound_.chain().types();
    for (const auto& [request, column] : bound_.chain().columns().fields()) {
      const std::string name = to_string(inputs_.known_as(request.path));
      const size_t place = names.find_exact(name).value_or(requirements.size());
      if (place == requirements.size()) {
        names.add(name);
        requirements.push_back(request.required);
        columns_.push_back(column);
      } else if (generality(request.required) > generality(requirements[place])) {
        requirements[place] = request.required;
        columns_[place] = column;
      }
    }
    for (size_t i = 0; i < columns_.size(); ++i) {
      schema_.add(names.names()[i], packed_type(types[columns_[i]].type, requirements[i],
                                                compared_as_numbers.contains(names.names()[i])));
    }
    tables.results.begin(Schema::of(names.names(), Type::mixed()));
    packed_.begin(Schema::of(names.names(), Type::binary()));
  }

  static void pack(Table& table) {
    std::string bytes;
    for (Column& cells : table.columns) {
      for (Value& cell : cells) {
        if (cell.is_null()) continue;
        pack_cell(cell, bytes);
        cell = Value::of_text(table.arena.copy(bytes));
      }
    }
  }

  /// The table's cells point into the batch.
  Table used_rows(const std::shared_ptr<Batch>& batch) {
    if (batch->chunk) keep_error(*batch, [&] { bound_.prepare(*batch); });
    partition_.advance(batch->size());
    const RowRange range{&partition_, batch, 0, batch->size()};
    throw_if_unread(range);
    add_sites(range);
    Table used{.columns = std::vector<Column>(columns_.size())};
    for (size_t row = 0; row < batch->size(); ++row) {
      if (batch->fates[row] == Fate::kEvent) {
        for (size_t i = 0; i < columns_.size(); ++i)
          used.columns[i].push_back(batch->columns[columns_[i]][row]);
        ++used.rows;
      } else {
        counters_.count_other(*batch, row);
      }
    }
    reports_.write_until();
    counters_.stats.used += used.rows;
    return used;
  }

  const Job job_;
  TypedInputs inputs_;
  const BoundJob bound_;

 public:
  KeptTables tables;

 private:
  ReportLog reports_;
  RowCounters counters_{reports_, 0};
  InputPartition partition_;
  std::vector<size_t> columns_;
  Schema schema_;  ///< It has the types that the packed cells state.
  BlockSink packed_{ArrayStyle{}};
};

}  // namespace windrow::detail

namespace windrow::v1 {

std::vector<std::string> find_files(const std::vector<std::string>& paths) {
  std::vector<std::string> found;
  for (const InputFile& file : detail::publicly([&] { return detail::regular_files(paths); })) {
    found.push_back(file.path);
  }
  return found;
}

FileRows::FileRows(const Job& job, const std::vector<std::string>& files, size_t index)
    : state_(detail::publicly([&] {
        return std::make_unique<detail::FileRowsState>(detail::JobState::of(job), files, index);
      })) {}

FileRows::FileRows(FileRows&& other) noexcept = default;
FileRows& FileRows::operator=(FileRows&& other) noexcept = default;
FileRows::~FileRows() = default;

Results FileRows::next() {
  return detail::publicly([&] { return state_->read(false); });
}

Results FileRows::next_packed() {
  return detail::publicly([&] { return state_->read(true); });
}

void FileRows::packed_schema(ArrowSchema* out) const { export_field(state_->packed_field(), out); }

Results FileRows::take_rejected_rows() {
  return detail::ResultsState::publish(state_->tables.rejected.take());
}

Stats FileRows::stats() const { return detail::to_public(state_->stats()); }

}  // namespace windrow::v1
