#pragma once

#include <memory>
#include <string>

#include "base/phrase.h"
#include "io/format/column_style.h"
#include "table/field.h"
#include "table/table.h"
#include "table/type.h"
#include "time/repeated_times.h"

namespace windrow {

/// Gives one column's cells the type that their use needs. Safe to share between threads.
class Converter {
 public:
  /// The cells also get the `declared` type, if there is one.
  Converter(const FieldRequest& request, ColumnStyle style, Zone zone,
            std::optional<Type> declared = std::nullopt);

  /// Converts the rows of a column from `first_row` up to `end_row`. A cell that cannot be
  /// converted stays as it is, and is a fault of column `index` alone. New values are kept in
  /// `arena`. If `previous_time` is given, missing years are inferred from it.
  void convert(Column& cells, size_t index, RowFaults& faults, Arena& arena, size_t first_row = 0,
               size_t end_row = SIZE_MAX,
               std::optional<Instant> previous_time = std::nullopt) const;

  /// The zone in which the cell is a local time, or null if the time cannot be affected by a clock
  /// change.
  const Zone* local_zone_of(const Value& cell) const;
  /// Chooses the instant for a local time that occurred twice. kRefused gives the earlier one, and
  /// also adds a fault whose `repeat` is set.
  void read_repeated_times(RepeatedTime choice) { repeated_time_ = choice; }
  void assume_year(std::optional<int> year) { year_ = year; }

  /// Says that the cells are keys of this type. Equal keys then get one form in all inputs.
  void use_as_key(const Type& bound) {
    is_key_ = true;
    key_scale_ = bound.scale;
  }
  void set_style(ColumnStyle style) { style_ = std::move(style); }
  /// From now on, refuses the ambiguous `1.234` and `1,234`.
  void doubt_marks() {
    style_.numbers.is_sure_of_points = style_.numbers.is_sure_of_commas = false;
  }
  /// Gives the type that the input's format states for the cells, if it states one.
  void expect(std::optional<Type> stated);

 private:
  /// The cells that one call converts, and where their faults and new values go.
  struct Work {
    std::span<Value> cells;
    const Value* column;
    size_t index;
    RowFaults& faults;
    Arena& arena;
    std::optional<Instant> previous_time;
  };

  bool has_stated_times() const { return stated_ && stated_->is_temporal(); }
  bool has_stated_local_times() const;
  bool may_leave_nan() const;
  void by_content(const Work& work) const;
  void to_numbers(const Work& work) const;
  void to_times(const Work& work) const;
  void to_times_or_text(const Work& work) const;
  Nanos note_repeat(const Work& work, const Value& cell, Nanos repeat) const;
  void to_bools(const Work& work) const;
  void to_declared(const Work& work) const;
  void to_keys(const Work& work, Kind first) const;
  /// Text for which `is_spared` holds stays as it is.
  void refuse_text(const Work& work, const Phrase& why,
                   bool (*is_spared)(std::string_view) = nullptr) const;
  /// Returns false if the cell cannot be converted.
  bool to_number(Value& cell, Arena& arena) const;
  bool changes_keys() const;
  bool keeps_spelling(std::string_view text) const;
  Phrase why_no_number(const Value& cell) const;
  Phrase why_no_time(const TimeParser& parser, const Value& cell) const;
  void fault(const Work& work, const Value& cell, const Phrase& why) const;

  std::string name_;
  RequiredType required_;
  ColumnStyle style_;
  Zone zone_;
  // Each of thousands of columns may have a converter, and few have a type of their own.
  std::shared_ptr<const Type> declared_;
  std::shared_ptr<const Type> stated_;
  bool is_key_ = false;
  int key_scale_ = 0;  ///< The scale of decimal keys, which is the greatest that any input has.
  RepeatedTime repeated_time_ = RepeatedTime::kEarlier;
  std::optional<int> year_;
};

}  // namespace windrow
