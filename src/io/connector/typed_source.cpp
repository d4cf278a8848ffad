#include "io/connector/typed_source.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "io/connector/ordered_chunks.h"
#include "io/format/text_chunk.h"
#include "io/format/time_columns.h"

namespace windrow {
namespace {

/// How many rows of a pipe are held, at most, until a later one explains an ambiguous value.
constexpr uint64_t kMostRowsOnHold = 5'000'000;

/// A time further than this from a clock change is neither repeated nor in the hour next to a
/// repeated one.
constexpr Nanos kNearChange = 6 * kHour;

/// A range of rows of one column that are read in an earlier style than the chunk's last rows.
struct EarlierRows {
  size_t column;
  size_t end_row;  ///< The range begins where the column's previous one ends.
  Converter converter;
};

class TypedChunk final : public ChunkWrapper {
 public:
  /// `earlier` is in the order of columns, and then of rows.
  TypedChunk(Readers::Placed raw, std::shared_ptr<const Selection> selection,
             std::vector<EarlierRows> earlier)
      : ChunkWrapper(std::move(raw.chunk)),
        end_(std::move(raw.end)),
        selection_(std::move(selection)),
        earlier_(std::move(earlier)) {}

  Table decode(RowFaults& faults) override { return decode_after(std::nullopt, faults); }

  /// After `decode_after`: whether the first event time was a local one, if any row had a time.
  std::optional<bool> has_local_times() const {
    return zone_ ? std::optional(*zone_ != nullptr) : std::nullopt;
  }

  /// The time of the last row, if that can be had before decoding and is far from a clock change.
  std::optional<Instant> calm_end() const {
    std::unique_ptr<Chunk> record = earlier_.empty() ? last_record_of(*inner_) : nullptr;
    if (!record) return std::nullopt;
    TypedChunk last({std::move(record)}, selection_, {});
    RowFaults faults;
    const Table table = last.decode_after(kBeforeTime, faults);
    if (table.rows != 1 || table.columns[0][0].kind() != Kind::kTime) return std::nullopt;
    const Instant time = table.columns[0][0].as_time();
    const Zone* zone = last.zone_.value_or(nullptr);
    if (zone == nullptr) return time;
    const Interval during = zone->period_at(time).during;
    const bool is_calm =
        during.contains(shift(time, -kNearChange)) && during.contains(shift(time, kNearChange));
    return is_calm ? std::optional(time) : std::nullopt;
  }

  /// Decodes a chunk in input order. `previous` is the event time of the row before.
  Table decode_after(std::optional<Instant> previous, RowFaults& faults) {
    RowFaults raw_faults;
    Table table = inner_->decode(raw_faults);
    selection_->join_time(table);
    pass_on(std::move(raw_faults), faults);
    selection_->watch->observe(*inner_, table.rows);
    rows_ = table.rows;
    std::vector<Column> raw = std::exchange(table.columns, {});
    if (previous) look_at_spelling(raw[selection_->columns[0].path]);
    auto earlier = earlier_.begin();
    for (const Selection::Wanted& wanted : selection_->columns) {
      const size_t column = table.columns.size();
      Column& cells = table.columns.emplace_back(wanted.is_last_use ? std::move(raw[wanted.path])
                                                                    : Column(raw[wanted.path]));
      size_t row = 0;
      for (; earlier != earlier_.end() && earlier->column == column; row = earlier++->end_row) {
        earlier->converter.convert(cells, column, faults, table.arena, row, earlier->end_row,
                                   previous);
      }
      wanted.converter.convert(cells, column, faults, table.arena, row, SIZE_MAX, previous);
    }
    return table;
  }

  std::optional<std::string> position_after(size_t rows) const override {
    return end_ && rows == rows_ ? end_ : inner_->position_after(rows);
  }

 private:
  void look_at_spelling(const Column& times) {
    for (const Value& cell : times) {
      // A banner or a placeholder says nothing of the times after it.
      if (cell.is_null() ||
          (cell.kind() == Kind::kText && std::ranges::none_of(cell.as_text(), is_digit)))
        continue;
      zone_ = selection_->columns[0].converter.local_zone_of(cell);
      return;
    }
  }

  /// Renumbers faults from the reader's columns, one per path, to the job's, where a path may have
  /// several uses.
  void pass_on(RowFaults raw_faults, RowFaults& faults) const {
    const auto& wanted = selection_->columns;
    for (RowFault& fault : raw_faults) {
      for (size_t column = 0; fault.column && column < wanted.size(); ++column) {
        if (wanted[column].path == fault.column)
          faults.push_back({fault.row, fault.message, column});
      }
      if (!fault.column) faults.push_back(std::move(fault));
    }
  }

  std::optional<std::string> end_;
  size_t rows_ = 0;
  std::optional<const Zone*> zone_;  ///< Set once a row had a time; null if that was not local.
  std::shared_ptr<const Selection> selection_;
  std::vector<EarlierRows> earlier_;
};

class TypedSource final : public Source {
 public:
  TypedSource(Readers& readers, size_t index, std::shared_ptr<const Selection> selection,
              EarlierTimes earlier)
      : readers_(readers),
        index_(index),
        selection_(std::move(selection)),
        year_start_(earlier.for_year) {
    const ReadOptions& options = readers.options();
    if (selection_->time_order) {
      order_.emplace(*selection_->time_order, options.repeated_time,
                     earlier.adjacent.value_or(AdjacentTime()));
      needs_order_ =
          earlier.adjacent || options.year || options.repeated_time != RepeatedTime::kRefused;
    }
    if (selection_->open_columns) follow_open_columns();
    is_open(ReadTimeout{0});
  }

  std::unique_ptr<Chunk> read(ReadTimeout timeout) override {
    std::unique_ptr<Chunk> chunk = read_in_order(timeout);
    if (!chunk || !selection_->later_fields) return chunk;
    return selection_->later_fields->watch(std::move(chunk));
  }

  bool has_ended() const override {
    return opened_ && opened_->held.empty() && observed_.empty() &&
           (!order_ || order_->is_empty()) && !failure_ && opened_->reader->has_ended();
  }
  uint64_t first_line() const override { return opened_ ? opened_->reader->first_line() : 1; }
  std::string_view line_noun() const override {
    return opened_ ? opened_->reader->line_noun() : "line";
  }

  std::optional<Moment> quiet_at() const override {
    return opened_ ? opened_->reader->quiet_at() : now();
  }
  std::optional<uint64_t> backlog() const override {
    return opened_ ? opened_->reader->backlog() : std::nullopt;
  }
  ReadTimeout poll_interval() const override {
    return opened_ ? opened_->reader->poll_interval() : ReadTimeout{0};
  }
  bool drain() override {
    is_draining_ = true;
    return opened_ && (opened_->reader->drain() || !opened_->held.empty() || !observed_.empty() ||
                       (order_ && !order_->is_empty()));
  }

 private:
  using enum TypeInferrer::Evidence;

  /// A chunk that OpenColumns has observed, and its range of row numbers in this input.
  struct Observed {
    Readers::Placed raw;
    uint64_t first_row;
    uint64_t end_row;
  };

  std::unique_ptr<Chunk> read_in_order(ReadTimeout timeout) {
    while (order_) {
      if (std::optional<TimeOrder::Rows> rows = order_->take()) {
        if (opened_->input->flow() == Flow::kStream && order_->settled().rows > 0)
          selection_->stream_time->set(order_->settled());
        return make_ordered_chunk(std::move(*rows));
      }
      if (failure_) std::rethrow_exception(failure_);
      try {
        if (std::unique_ptr<TypedChunk> chunk = read_typed(timeout)) {
          if (auto unordered = put_in_order(std::move(chunk))) return unordered;
          continue;
        }
      } catch (const RunError&) {
        failure_ = std::current_exception();  // It is thrown after the rows before it.
      }
      if (!failure_ && (order_->is_empty() || waits_for_more())) return nullptr;
      order_->flush();
    }
    return read_typed(timeout);
  }

  std::unique_ptr<TypedChunk> read_typed(ReadTimeout timeout) {
    if (!is_open(timeout)) return nullptr;
    while (observed_.empty() || is_holding()) {
      Readers::Placed raw = read_raw(timeout);
      if (!raw.chunk) {
        if (observed_.empty() || !end_hold()) return nullptr;
        break;
      }
      if (opened_->reader->doubts_points() && !selection_->doubts_points) doubt_points();
      if (observed_.empty() && !has_open_columns()) {
        return std::make_unique<TypedChunk>(std::move(raw), selection_, std::vector<EarlierRows>());
      }
      observe(std::move(raw));
      if (rows_observed_ - observed_.front().first_row > kMostRowsOnHold) release(kSample);
    }
    return take_observed();
  }

  bool is_open(ReadTimeout timeout) {
    if (!opened_ && readers_.can_open(index_, timeout)) {
      opened_ = readers_.take(index_);
      opened_->reader->select(selection_->paths);
      expect_stated_types();
      if (selection_->later_fields && opened_->input->flow() == Flow::kFile)
        selection_->later_fields->check_schema(*opened_->reader);
    }
    return opened_ != nullptr;
  }

  void expect_stated_types() {
    // Inputs share the selection where they can, since it is large if there are many columns.
    const auto is_text = [&](const FieldPath& path) {
      return opened_->reader->type_of(path) == Type::text();
    };
    if (selection_->expects_text && std::ranges::all_of(selection_->paths, is_text)) return;
    auto own = std::make_shared<Selection>(*selection_);
    for (Selection::Wanted& wanted : own->columns) {
      if (wanted.path == own->paths.size()) continue;  // A joined time is text.
      wanted.converter.expect(opened_->reader->type_of(own->paths[wanted.path]));
    }
    selection_ = std::move(own);
  }

  /// Other inputs may have changed the styles since the run began.
  void follow_open_columns() {
    auto own = std::make_shared<Selection>(*selection_);
    for (Selection::Wanted& wanted : own->columns) {
      progress_.push_back(own->open_columns->start(progress_.size()));
      wanted.converter.set_style(progress_.back().style);
    }
    selection_ = std::move(own);
  }

  Readers::Placed read_raw(ReadTimeout timeout) {
    if (opened_->held.empty()) return opened_->read(timeout);
    Readers::Placed raw = std::move(opened_->held.front());
    opened_->held.pop_front();
    return raw;
  }

  bool has_open_columns() const {
    return std::ranges::any_of(progress_, &OpenColumns::Progress::is_open);
  }
  bool is_holding() const {
    return std::ranges::any_of(progress_,
                               [](const auto& one) { return one.held_from.has_value(); });
  }

  /// Chunks are converted in any order, so open columns see their cells here, where they are read.
  void observe(Readers::Placed raw) {
    RowFaults faults;
    Table table = raw.chunk->decode(faults);
    selection_->join_time(table);
    const ReadOptions& options = readers_.options();
    const std::vector<bool> counts = rows_that_count(table, faults, selection_->time, options);
    for (size_t column = 0; column < progress_.size(); ++column) {
      if (!progress_[column].is_open) continue;
      selection_->open_columns->observe(column, table.columns[selection_->columns[column].path],
                                        counts, rows_observed_, !options.rejects_ambiguous_values,
                                        progress_[column]);
    }
    observed_.push_back({std::move(raw), rows_observed_, rows_observed_ + table.rows});
    rows_observed_ += table.rows;
  }

  /// Whether to keep holding rows when nothing can be read just now. Only a pipe is waited for.
  bool waits_for_more() const {
    return !opened_->reader->has_ended() && !is_draining_ &&
           opened_->input->flow() != Flow::kStream;
  }

  bool end_hold() {
    if (waits_for_more()) return false;
    release(opened_->reader->has_ended() ? kAll : kSoFar);
    return true;
  }

  /// Returns the chunk if it need not be held: if it is far from a clock change, or if the input's
  /// first time shows that order does not matter. Otherwise `order_` takes it.
  std::unique_ptr<Chunk> put_in_order(std::unique_ptr<TypedChunk> chunk) {
    const Flow flow = opened_->input->flow();
    // Times with no year depend on every row before them.
    const bool may_be_calm = flow == Flow::kFile && !readers_.options().year;
    const std::optional<Instant> end = may_be_calm ? chunk->calm_end() : std::nullopt;
    if (std::exchange(is_calm_, end.has_value()) && end && needs_order_ && order_->is_empty()) {
      TimeOrder next = order_->restarted({*end, 1});
      return make_calm_chunk(std::move(chunk), std::exchange(*order_, std::move(next)), *end);
    }
    Instant previous = order_->latest();
    if (previous == kBeforeTime)
      previous = flow == Flow::kStream ? selection_->stream_time->get().time : year_start_;
    TimeOrder::Rows rows;
    rows.table = chunk->decode_after(previous, rows.faults);
    const std::optional<bool> is_local = chunk->has_local_times();
    rows.chunk = std::move(chunk);
    needs_order_ |= is_local.value_or(false);
    if (!needs_order_) {
      if (is_local) order_.reset();
      return make_ordered_chunk(std::move(rows));
    }
    order_->add(std::move(rows), flow == Flow::kFile ? std::nullopt : std::optional(wall_clock()));

    return nullptr;
  }

  void release(TypeInferrer::Evidence evidence) {
    for (size_t column = 0; column < progress_.size(); ++column) {
      selection_->open_columns->release(column, evidence, progress_[column]);
    }
  }

  std::unique_ptr<TypedChunk> take_observed() {
    Observed next = std::move(observed_.front());
    observed_.pop_front();
    std::shared_ptr<Selection> own;
    std::vector<EarlierRows> earlier;
    for (size_t column = 0; column < progress_.size(); ++column) {
      std::vector<OpenColumns::Change>& changes = progress_[column].changes;
      auto change = changes.begin();
      for (; change != changes.end() && change->first_row < next.end_row; ++change) {
        if (!own) own = std::make_shared<Selection>(*selection_);
        Converter& converter = own->columns[column].converter;
        earlier.push_back({column, change->first_row - next.first_row, converter});
        converter.set_style(std::move(change->style));
        if (has_own_doubts_) converter.doubt_marks();
      }
      changes.erase(changes.begin(), change);
    }
    if (own) selection_ = std::move(own);
    return std::make_unique<TypedChunk>(std::move(next.raw), selection_, std::move(earlier));
  }

  /// This file may come from another locale than those that settled the columns' styles.
  void doubt_points() {
    auto own = std::make_shared<Selection>(*selection_);
    for (Selection::Wanted& column : own->columns) column.converter.doubt_marks();
    own->doubts_points = has_own_doubts_ = true;
    selection_ = std::move(own);
  }

  Readers& readers_;
  size_t index_;
  std::shared_ptr<const Selection> selection_;
  std::shared_ptr<Readers::Opened> opened_;
  bool has_own_doubts_ = false;
  bool is_draining_ = false;

  std::vector<OpenColumns::Progress> progress_;  ///< One for each column, if any column began open.
  std::deque<Observed> observed_;
  uint64_t rows_observed_ = 0;

  std::optional<TimeOrder> order_;  ///< Unset once it is known that order does not matter.
  bool needs_order_ = false;
  bool is_calm_ = false;  ///< True if the last chunk had a `calm_end`.
  Instant year_start_;
  std::exception_ptr failure_;
};

}  // namespace

void Selection::join_time(Table& table) const {
  if (!time_parts.empty()) table.columns.push_back(join_time_parts(table, time_parts, zone));
}

std::unique_ptr<Source> make_typed_source(Readers& readers, size_t index,
                                          std::shared_ptr<const Selection> selection,
                                          EarlierTimes earlier) {
  return std::make_unique<TypedSource>(readers, index, std::move(selection), earlier);
}

Instant first_time_of(Readers& readers, size_t index, std::shared_ptr<const Selection> selection,
                      Instant previous) {
  const auto opened = readers.open_to_look(index);
  opened->reader->select(selection->paths);
  Readers::Placed raw = opened->read(ReadTimeout{0});
  if (!raw.chunk) return previous;
  RowFaults faults;
  const Table table =
      TypedChunk(std::move(raw), std::move(selection), {}).decode_after(previous, faults);
  const auto first = std::ranges::find(table.columns[0], Kind::kTime, &Value::kind);
  return first == table.columns[0].end() ? previous : first->as_time();
}

}  // namespace windrow
