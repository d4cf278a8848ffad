#pragma once

#include <atomic>

#include "io/connector/input_layout.h"
#include "io/connector/readers.h"
#include "io/connector/typed_source.h"
#include "io/format/type_inferrer.h"
#include "table/field_tree.h"

namespace windrow {

/// A job's inputs, in any format. Each column has one type and style in them all.
class TypedInputs final : public Inputs {
 public:
  TypedInputs(InputList inputs, ReadOptions options)
      : readers_(std::move(inputs), std::move(options)) {}

  /// These may be changed until `select`. Inputs that are already open keep theirs.
  ReadOptions& options() { return readers_.options(); }

  size_t count() const override { return readers_.count(); }
  std::string name(size_t index) const override { return input(index).name(); }
  Flow flow(size_t index) const override { return input(index).flow(); }
  std::string identity(size_t index) const override { return input(index).identity(); }

  std::string start(size_t index, const InputStart& start) override;
  void release(size_t index, std::string_view needed, std::string_view done) override;

  bool renew(size_t index) override { return input(index).renew(); }

  bool is_finder(size_t index) const override { return input(index).finder() != nullptr; }
  std::vector<NewInput> add_found(size_t /*finder*/) override { return readers_.add_found(); }
  bool add_saved(const std::string& identity, uint32_t format) override {
    return readers_.add_saved(identity, format);
  }
  bool remove(size_t index) override { return readers_.remove(index); }

  std::string save_layout() const override;
  void load_layout(SavedBytes layout) override { layout_ = Loader(layout).next<InputLayout>(); }
  bool began_in_format_1() const override { return layout_.began_in_format_1; }

  const std::vector<FieldPath>& fields() override;
  /// True if later rows may have other fields than the first.
  bool has_open_fields();
  std::vector<FieldPath> time_fields() override;
  ClockFields clock_fields() const override { return layout_.clock_fields; }
  std::vector<FieldPath> all_columns() override;
  RequiredType passed_as() override;
  std::vector<FieldType> select(std::vector<FieldRequest> requests) override;
  /// Replaces `select` for rows of a known shape. No row is sampled, and any row may lack a field.
  void select_unseen(const std::vector<FieldRequest>& requests);
  /// Declares the fields of rows whose type is known, and must be called first. No row is sampled,
  /// and text is read as a number only where a number is required.
  void declare_fields(std::vector<FieldPath> all, std::vector<FieldPath> times);
  /// After `select`: the field that a path names, which may differ from it in case and spaces.
  FieldPath known_as(const FieldPath& path) const;
  std::unique_ptr<Source> open(size_t index) override;
  void finish() override;

  // These two serve a progress display, and are thread-safe.
  uint64_t bytes_read() const { return readers_.bytes_read(); }
  bool is_finished() const { return is_finished_; }

 private:
  Input& input(size_t index) const { return *readers_.input(index); }

  /// True if each column of text has an inferred type, also as a key or when it is passed on.
  bool types_its_text();
  std::vector<FieldPath> find_time_fields();
  std::vector<FieldPath> choose_time_fields(std::span<const FieldPath> paths,
                                            std::span<const TypeInferrer> samples);
  std::vector<FieldPath> find_all_columns();
  /// Does the work of `select` for the columns that readers give.
  std::vector<FieldType> select_fields(const std::vector<FieldRequest>& requests);
  /// One of the columns that were asked for.
  struct Use {
    FieldRequest request;  ///< Its required type is the one by which the cells are read.
    size_t path;           ///< Its index in the selection's paths.
    bool is_key = false;
    std::optional<Type> declared;
    std::optional<Type> stated;
    ReadColumn as_saved;
  };

  /// True if styles follow from the rows so far, and not from a sample.
  bool is_live() const;
  bool are_all_files() const;
  bool any_input(bool (*holds)(const Input&)) const;
  std::vector<Use> uses_of(const std::vector<FieldRequest>& requests);
  void describe_event_time(const FieldRequest& request, std::vector<Use>& uses, FieldTree& paths);
  void chain_years();
  void check_declared_names(const std::vector<Use>& uses);
  void find_stated_types(std::vector<Use>& uses, bool of_files_only);
  TypeInferrer inferrer_for(const Use& use, const ReadOptions& options) const;
  void infer_from_sample(const std::vector<Use>& uses);
  void add_open_columns(const std::vector<Use>& uses);
  void infer_from_first_row(const std::vector<Use>& uses);
  void settle_spellings_from_backlog(const std::vector<Use>& uses);
  void add_column(const TypeInferrer& inferrer, TypeInferrer::Evidence evidence);
  /// Rearranges a saved layout for these uses, and infers the columns that it lacks. Throws a
  /// RunError if the options contradict how a column has been read so far.
  void resume_columns(const std::vector<Use>& uses);
  void check_added_names(const std::vector<Use>& added);
  void open_columns(const std::vector<Use>& uses);

  /// Passes the first rows of `paths` to `look`, with flags for those that inference may use.
  /// Returns true if those were all the rows, and in that case throws if some field was in none.
  using Look = std::function<Readers::Interest(const Table&, const std::vector<bool>& counts)>;
  bool survey(const std::vector<FieldPath>& paths, std::optional<size_t> time, const Look& look);
  /// Passes the first rows to `take` one by one, until it returns true. That row alone is then the
  /// sample of a live input. `counts` says whether inference may use the row.
  using Take = std::function<bool(const Table&, size_t row, bool counts)>;
  void find_first_row(const std::vector<FieldPath>& paths, std::optional<size_t> time,
                      const Take& take);

  Readers readers_;
  InputLayout layout_;
  ScannedCells scanned_;
  FieldTree known_paths_;  ///< The fields, once `select` has been called.
  NameIndex known_names_;

  /// The style of every column, if no row is to be sampled.
  std::optional<ColumnStyle> unseen_style_;
  std::shared_ptr<Selection> selection_;
  std::mutex earlier_times_mutex_;
  /// Keyed by input, and removed when the input is opened.
  std::map<size_t, EarlierTimes> earlier_times_;
  bool keeps_positions_ = false;  ///< True once an input has been told where to start.
  std::atomic<bool> is_finished_ = false;
};

}  // namespace windrow
