#include "columnar/arrow_export.h"

#include <array>
#include <cerrno>
#include <deque>

#include "columnar/arrow_rows.h"

namespace windrow {
namespace {

/// What lies behind an exported schema or array. A consumer may move any child out of it.
template <class Struct>
struct Exported {
  std::deque<Released<Struct>> children;
  std::vector<Struct*> pointers;

  Struct* add_child() { return pointers.emplace_back(&children.emplace_back()); }
};

struct SchemaData : Exported<ArrowSchema> {
  std::string format;
  std::string name;
};

void export_schema(std::unique_ptr<SchemaData> data, int64_t flags, ArrowSchema* out) {
  *out = {data->format.c_str(),       data->name.c_str(),   nullptr, flags,
          std::ssize(data->pointers), data->pointers.data()};
  hand_over(std::move(data), out);
}

void export_field(const std::string& name, const ColumnProfile& profile, const Zone& zone,
                  ArrowSchema* out) {
  using enum ColumnProfile::Shape;
  auto data = std::make_unique<SchemaData>();
  data->name = name;
  switch (profile.shape()) {
    case kNull: data->format = "n"; break;
    case kBool: data->format = "b"; break;
    case kInt: data->format = "l"; break;
    case kFloat: data->format = "g"; break;
    case kText: data->format = "u"; break;
    case kBinary: data->format = "z"; break;
    case kTime:
      data->format = (profile.timestamp_unit() == 1 ? "tsn:" : "tsu:") + arrow_name(zone);
      break;
    case kList:
      data->format = "+l";
      export_field("item", profile.items(), zone, data->add_child());
      break;
  }
  export_schema(std::move(data), ARROW_FLAG_NULLABLE, out);
}

struct ArrayData : Exported<ArrowArray> {
  std::array<const void*, 3> buffers{};
  std::shared_ptr<const ArrowColumn> column;
};

void export_array(std::unique_ptr<ArrayData> data, size_t rows, size_t nulls, int buffers,
                  ArrowArray* out) {
  *out = {static_cast<int64_t>(rows),
          static_cast<int64_t>(nulls),
          0,
          buffers,
          std::ssize(data->pointers),
          data->buffers.data(),
          data->pointers.data()};
  hand_over(std::move(data), out);
}

void export_column(const std::shared_ptr<const ArrowColumn>& column, ArrowArray* out) {
  using enum ColumnProfile::Shape;
  auto data = std::make_unique<ArrayData>();
  data->column = column;
  data->buffers = {column->validity.data(), column->words.data(), column->text.data()};
  if (column->shape == kBool) data->buffers[1] = column->bits.data();
  if (!column->offsets.empty()) data->buffers[1] = column->offsets.data();
  if (column->items) export_column({column, column->items.get()}, data->add_child());
  const int buffers = column->shape == kNull ? 0 : column->text.empty() ? 2 : 3;
  export_array(std::move(data), column->size, column->nulls, buffers, out);
}

class TableStream {
 public:
  explicit TableStream(std::shared_ptr<const BlockTable> table) : table_(std::move(table)) {}

  void schema(ArrowSchema* out) {
    auto data = std::make_unique<SchemaData>();
    data->format = "+s";
    for (size_t column = 0; column < table_->names.size(); ++column) {
      export_field(table_->names[column], table_->profiles[column], table_->zone,
                   data->add_child());
    }
    export_schema(std::move(data), 0, out);
  }

  void next(ArrowArray* out) {
    // Consumers pay for each batch, so small blocks are worth joining.
    constexpr size_t kFewRows = 512;
    constexpr size_t kJoinedRows = 8192;
    const Blocks rest = Blocks(table_->blocks).subspan(next_block_);
    *out = {};
    if (rest.empty()) return;
    size_t count = 1;
    size_t rows = rest[0]->rows;
    while (count < rest.size() && rows < kJoinedRows && rest[0]->rows < kFewRows &&
           rest[count]->rows < kFewRows) {
      rows += rest[count++]->rows;
    }
    auto data = std::make_unique<ArrayData>();
    for (size_t column = 0; column < table_->names.size(); ++column) {
      export_column(joined(rest.first(count), column), data->add_child());
    }
    export_array(std::move(data), rows, 0, 1, out);
    next_block_ += count;
  }

  /// As a callback of the stream, which returns an errno.
  template <auto Method, class Out>
  static int call(ArrowArrayStream* stream, Out* out) {
    auto& self = *static_cast<TableStream*>(stream->private_data);
    try {
      (self.*Method)(out);
      return 0;
    } catch (const Error& error) {
      self.failure_ = error;
      return EINVAL;
    } catch (const std::exception&) {
      self.failure_.reset();
      return ENOMEM;
    }
  }

  static const char* last_error(ArrowArrayStream* stream) {
    const auto& failure = static_cast<TableStream*>(stream->private_data)->failure_;
    return failure ? failure->what() : nullptr;
  }

 private:
  using Blocks = std::span<const std::shared_ptr<const BlockTable::Block>>;

  std::shared_ptr<const ArrowColumn> joined(Blocks blocks, size_t column) const {
    const ColumnProfile& profile = table_->profiles[column];
    if (blocks.size() == 1) {
      if (auto ready = blocks[0]->columns[column].as_arrow(profile)) return ready;
    }
    Column cells;
    for (const auto& block : blocks) {
      for (size_t row = 0; row < block->rows; ++row)
        cells.push_back(block->columns[column].at(row));
    }
    return std::make_shared<ArrowColumn>(cells, profile, table_->zone);
  }

  std::shared_ptr<const BlockTable> table_;
  size_t next_block_ = 0;
  std::optional<Error> failure_;
};

}  // namespace

void export_stream(std::shared_ptr<const BlockTable> table, ArrowArrayStream* out) {
  auto stream = std::make_unique<TableStream>(std::move(table));
  *out = {TableStream::call<&TableStream::schema>, TableStream::call<&TableStream::next>,
          TableStream::last_error};
  hand_over(std::move(stream), out);
}

}  // namespace windrow
