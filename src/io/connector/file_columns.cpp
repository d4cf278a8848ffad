#include "io/connector/file_columns.h"

#include "base/percent.h"
#include "base/text.h"
#include "base/utf8.h"
#include "io/connector/input.h"
#include "io/connector/partition_names.h"
#include "io/format/text_chunk.h"
#include "table/name_index.h"

namespace windrow {
namespace {

/// Says where each selected column of one file comes from. A reader shares it with its chunks.
struct FileColumns {
  struct Origin {
    std::optional<size_t> own;  ///< The index among the file's own selected columns.
    /// The index in `partitions`. If neither is set, the column is null.
    std::optional<size_t> partition;
  };

  std::vector<PartitionColumn> partitions;
  std::vector<Origin> origins;
};

class WidenedChunk final : public ChunkWrapper, public HasLastRecord {
 public:
  WidenedChunk(std::unique_ptr<Chunk> inner, std::shared_ptr<const FileColumns> columns)
      : ChunkWrapper(std::move(inner)), columns_(std::move(columns)) {}

  Table decode(RowFaults& faults) override {
    const size_t earlier_faults = faults.size();
    Table table = inner_->decode(faults);
    rows_ = table.rows;
    std::vector<Column> own = std::exchange(table.columns, {});
    std::vector<size_t> places;
    for (const FileColumns::Origin& origin : columns_->origins) {
      if (origin.own) {
        places.push_back(table.columns.size());
        table.columns.push_back(std::move(own[*origin.own]));
        continue;
      }
      const auto text =
          origin.partition ? columns_->partitions[*origin.partition].value : std::nullopt;
      table.columns.emplace_back(table.rows,
                                 text ? Value::of_text(table.arena.copy(*text)) : Value::null());
    }
    for (RowFault& fault : std::span(faults).subspan(earlier_faults)) {
      if (fault.column) fault.column = places[*fault.column];
    }
    return table;
  }

  std::unique_ptr<Chunk> last_record() const override {
    std::unique_ptr<Chunk> last = last_record_of(*inner_);
    return last ? std::make_unique<WidenedChunk>(std::move(last), columns_) : nullptr;
  }

  bool has_column(size_t column) const override {
    const std::optional<size_t> own = columns_->origins[column].own;
    return !own || inner_->has_column(*own);
  }
  void add_other_fields(const NameIndex& known, Arena& arena, RowFields& fields) const override {
    add_other_fields_of(*inner_, known, arena, fields);
    for (const auto& [name, value] : columns_->partitions) {
      if (value && !known.find(name))
        add_column_fields(name, Column(rows_, Value::of_text(*value)), arena, fields);
    }
  }

 private:
  std::shared_ptr<const FileColumns> columns_;
  size_t rows_ = 0;
};

class WidenedReader final : public Reader {
 public:
  WidenedReader(std::unique_ptr<Reader> inner, std::vector<PartitionColumn> partitions,
                const ReadOptions& options)
      : inner_(std::move(inner)),
        optional_columns_(options.optional_columns),
        notify_(options.notify),
        columns_(std::make_shared<FileColumns>(FileColumns{std::move(partitions)})) {}

  const std::vector<FieldPath>& fields() override {
    if (partition_names().names().empty() || inner_->fields().empty()) return inner_->fields();
    if (fields_.empty()) fields_ = with_partitions(inner_->fields());
    return fields_;
  }
  std::vector<FieldPath> scan_columns(ScannedCells& cells) override {
    return inner_->fields().empty() ? inner_->scan_columns(cells)
                                    : with_partitions(inner_->scan_columns(cells));
  }

  std::optional<Type> type_of(const FieldPath& path) override {
    if (partition_names().find(to_string(path))) return Type::text();
    const std::optional<Type> own = inner_->type_of(path);
    return !own && is_absent(path) ? Type::null() : own;
  }

  void select(const std::vector<FieldPath>& paths) override {
    std::vector<FileColumns::Origin> origins;
    std::vector<FieldPath> own;
    for (const FieldPath& path : paths) {
      FileColumns::Origin& origin = origins.emplace_back();
      origin.partition = partition_names().find(to_string(path));
      if (origin.partition) continue;
      if (is_absent(path)) {
        notify_(fmt::format("there is no column {}, so it is null in each file that lacks it",
                            quote(to_string(path))));
        continue;
      }
      origin.own = own.size();
      own.push_back(path);
    }
    inner_->select(own);
    columns_->origins = std::move(origins);
  }

  std::unique_ptr<Chunk> read(ReadTimeout timeout) override {
    std::unique_ptr<Chunk> chunk = inner_->read(timeout);
    return chunk ? std::make_unique<WidenedChunk>(std::move(chunk), columns_) : nullptr;
  }

  std::string format_name() const override { return inner_->format_name(); }
  bool may_yet_have_fields() const override { return inner_->may_yet_have_fields(); }
  bool has_open_fields() const override { return inner_->has_open_fields(); }
  bool has_only_text() const override { return inner_->has_only_text(); }
  bool doubts_points() const override { return inner_->doubts_points(); }
  std::optional<PatternHint> pattern_hint() const override { return inner_->pattern_hint(); }
  std::optional<ReaderPosition> position() const override { return inner_->position(); }
  void seek(const ReaderPosition& position) override { inner_->seek(position); }
  bool has_ended() const override { return inner_->has_ended(); }
  uint64_t first_line() const override { return inner_->first_line(); }
  std::string_view line_noun() const override { return inner_->line_noun(); }
  std::optional<Moment> quiet_at() const override { return inner_->quiet_at(); }

 private:
  const NameIndex& own_names() {
    if (!own_names_) own_names_.emplace(to_strings(inner_->fields()));
    return *own_names_;
  }

  /// A column in the file takes precedence over a folder of the same name.
  const NameIndex& partition_names() {
    if (partition_names_) return *partition_names_;
    std::erase_if(columns_->partitions, [&](const PartitionColumn& column) {
      return own_names().find(column.name).has_value();
    });
    NameIndex& names = partition_names_.emplace();
    for (const PartitionColumn& column : columns_->partitions) names.add(column.name);
    return names;
  }

  std::vector<FieldPath> with_partitions(std::vector<FieldPath> paths) {
    for (const std::string& name : partition_names().names()) {
      if (std::ranges::count(paths, FieldPath{name}) == 0) paths.push_back({name});
    }
    return paths;
  }

  bool is_absent(const FieldPath& path) {
    if (!optional_columns_ || inner_->has_open_fields() || own_names().names().empty())
      return false;
    const auto is_lacking = [&](const std::string& name) {
      return !own_names().find(name) && optional_columns_->find(name);
    };
    const std::string name = to_string(path);
    return is_lacking(name) || (!own_names().find(name) && is_lacking(to_string({path[0]})));
  }

  std::unique_ptr<Reader> inner_;
  std::shared_ptr<const NameIndex> optional_columns_;
  Notify notify_;
  std::shared_ptr<FileColumns> columns_;
  // These are worked out when first needed, since JSON must sample rows to name its fields.
  std::optional<NameIndex> own_names_;
  std::optional<NameIndex> partition_names_;
  std::vector<FieldPath> fields_;
};

}  // namespace

std::vector<PartitionColumn> partition_columns_of(std::string_view path) {
  std::vector<std::string_view> folders = split(path, '/');
  folders.pop_back();
  std::vector<PartitionColumn> columns;
  for (const std::string_view folder : folders) {
    const size_t equals = folder.find('=');
    if (equals == 0 || equals == folder.npos || !is_valid_utf8(folder)) continue;
    const auto decoded = [](std::string_view text) {
      std::string plain = percent_decoded(text);
      return is_valid_utf8(plain) ? plain : std::string(text);
    };
    PartitionColumn column{decoded(folder.substr(0, equals)), decoded(folder.substr(equals + 1))};
    if (column.value == "" || folder.substr(equals + 1) == kNullPartition) column.value.reset();
    std::erase_if(columns, [&](const auto& outer) { return same_name(outer.name, column.name); });
    columns.push_back(std::move(column));
  }
  return columns;
}

std::unique_ptr<Reader> with_file_columns(std::unique_ptr<Reader> reader, std::string_view path,
                                          const ReadOptions& options) {
  std::vector<PartitionColumn> partitions = partition_columns_of(path);
  if (options.format == Format::kLines || (partitions.empty() && !options.optional_columns)) {
    return reader;
  }
  return std::make_unique<WidenedReader>(std::move(reader), std::move(partitions), options);
}

}  // namespace windrow
