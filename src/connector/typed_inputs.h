#pragma once

#include <atomic>

#include "connector/input_layout.h"
#include "connector/readers.h"
#include "connector/typed_source.h"
#include "format/column_survey.h"

namespace windrow {

/// A job's inputs, in any format. How each column is written is settled once for them all.
class TypedInputs final : public Inputs {
 public:
  TypedInputs(InputList inputs, ReadOptions options)
      : readers_(std::move(inputs), std::move(options)) {}

  size_t count() const override { return readers_.count(); }
  std::string name(size_t index) const override { return input(index).name(); }
  Flow flow(size_t index) const override { return input(index).flow(); }
  std::string identity(size_t index) const override { return input(index).identity(); }

  std::string start(size_t index, const InputStart& start) override {
    return input(index).start(start);
  }
  void release(size_t index, std::string_view needed, std::string_view done) override {
    if (const auto one = readers_.input(index)) one->release(needed, done);
  }

  bool is_finder(size_t index) const override { return input(index).finder() != nullptr; }
  std::vector<NewInput> add_found(size_t /*finder*/) override { return readers_.add_found(); }
  bool add_saved(const std::string& identity, uint32_t format) override {
    return readers_.add_saved(identity, format);
  }
  bool remove(size_t index) override { return readers_.remove(index); }

  std::string save_layout() const override;
  void load_layout(SavedBytes layout) override { layout_ = Loader(layout).next<InputLayout>(); }

  const std::vector<FieldPath>& fields() override;
  std::vector<FieldPath> time_fields() override;
  std::vector<FieldPath> all_columns() override;
  void select(std::vector<FieldRequest> requests) override;
  /// In place of `select`, for rows whose form is known: none is looked at, and any may lack a
  /// field.
  void select_unseen(const std::vector<FieldRequest>& requests);
  /// First of all, for rows of a known type: none is looked at, and text is no number unless one is
  /// asked for.
  void declare_fields(std::vector<FieldPath> all, std::vector<FieldPath> times);
  /// After `select`: the field that a path names, which may differ from it in case and spaces.
  FieldPath known_as(const FieldPath& path) const;
  std::unique_ptr<Source> open(size_t index) override;
  void finish() override;

  /// After `select`: the options that would settle the columns whose styles are still deferred.
  std::vector<std::string> unsettled_options() const;

  // For a progress display, from any thread.
  uint64_t bytes_read() const { return readers_.bytes_read(); }
  bool is_finished() const { return is_finished_; }

 private:
  Input& input(size_t index) const { return *readers_.input(index); }

  std::vector<FieldPath> find_time_fields();
  std::vector<FieldPath> find_all_columns();
  std::vector<ColumnStyle> find_styles(const std::vector<FieldRequest>& requests,
                                       std::vector<FieldPath> paths);

  /// Shows the first rows of `paths` to `surveys`. Throws if that is all, and a field is in none.
  /// True if the sample is not full, and more rows may come.
  bool survey(const std::vector<FieldPath>& paths, std::vector<ColumnSurvey>& surveys,
              bool waits_for_styles);

  Readers readers_;
  InputLayout layout_;
  std::optional<ColumnStyle> unseen_style_;  ///< Of every column, if no row is to be looked at.
  std::shared_ptr<Selection> selection_;
  std::atomic<bool> is_finished_ = false;
};

}  // namespace windrow
