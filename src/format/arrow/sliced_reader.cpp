#include "format/arrow/sliced_reader.h"

#include "format/arrow/failure.h"
#include "table/value_text.h"

namespace windrow {

struct SlicedReader::Shared {
  InputSettings settings;
  std::string_view format;
  Places places = std::make_shared<std::vector<ColumnPlace>>();
};

class SlicedReader::SlicedChunk final : public Chunk {
 public:
  SlicedChunk(size_t rows, Fetch fetch, std::shared_ptr<const Shared> shared)
      : rows_(rows), fetch_(std::move(fetch)), shared_(std::move(shared)) {}

  Table decode(RowFaults& faults) override {
    return while_reading(shared_->format, [&] {
      if (places_ != shared_->places) {
        slices_ = fetch_(shared_->places);
        places_ = shared_->places;
        records_.reset();
      }
      return make_table(faults);
    });
  }

  uint64_t line_count() const override { return rows_; }
  uint64_t lines_before(size_t row) override { return row; }

  std::string record(size_t row) const override {
    if (RowFaults ignored; !records_) records_ = make_table(ignored);
    TimeWriter times({});
    std::string json = "{";
    for (size_t column = 0; column < slices_.size(); ++column) {
      if (column > 0) json += ',';
      append_json_string(json, (*places_)[column].name);
      json += ':';
      append_json(json, records_->columns[column][row], times);
    }
    return json + '}';
  }

 private:
  Table make_table(RowFaults& faults) const {
    Table table{.rows = rows_, .owners = {slices_.begin(), slices_.end()}};
    for (size_t column = 0; column < slices_.size(); ++column) {
      CellMaker maker(table.arena, shared_->settings.zone);
      Column& cells = table.columns.emplace_back(rows_);
      slices_[column]->make_cells(cells, maker);
      if (!maker.has_gone_beyond_time()) continue;
      for (size_t row = 0; row < rows_; ++row) {
        if (!maker.is_beyond_time(cells[row])) continue;
        faults.push_back({row,
                          fmt::format("column {}: {} is outside the years 1677 to 2262; correct it",
                                      quote((*places_)[column].name), quote(cells[row])),
                          column});
      }
    }
    return table;
  }

  size_t rows_;
  Fetch fetch_;
  std::shared_ptr<const Shared> shared_;

  Places places_;  ///< Of `slices_`.
  Slices slices_;
  mutable std::optional<Table> records_;  ///< The cells as they stood, once a record is asked for.
};

SlicedReader::SlicedReader(InputSettings settings, std::string_view format)
    : shared_(std::make_shared<Shared>(Shared{std::move(settings), format})) {}

void SlicedReader::set_schema(std::shared_ptr<arrow::Schema> schema) {
  schema_ = std::move(schema);
  fields_ = fields_of(*schema_);
}

void SlicedReader::select(const std::vector<FieldPath>& paths) {
  if (!schema_) return;
  auto places = std::make_shared<std::vector<ColumnPlace>>();
  for (const FieldPath& path : paths) {
    places->push_back(find_place(*schema_, path, shared_->settings.name));
  }
  shared_->places = std::move(places);
}

std::unique_ptr<Chunk> SlicedReader::make_chunk(size_t rows, Fetch fetch) const {
  return std::make_unique<SlicedChunk>(rows, std::move(fetch), shared_);
}

std::string SlicedReader::format_name() const { return std::string(shared_->format); }
const Places& SlicedReader::places() const { return shared_->places; }
size_t SlicedReader::chunk_rows() const { return shared_->settings.chunk_rows; }

}  // namespace windrow
