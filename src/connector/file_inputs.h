#pragma once

#include <atomic>

#include "connector/readers.h"
#include "connector/typed_source.h"
#include "format/column_survey.h"

namespace windrow {

/// A job's files and pipes, in any format. How each column is written is settled once for them all.
class FileInputs final : public Inputs {
 public:
  FileInputs(std::vector<InputFile> files, ReadOptions options)
      : readers_(std::move(files), std::move(options)) {}

  size_t count() const override { return readers_.files().size(); }
  std::string name(size_t index) const override { return readers_.files()[index].name(); }
  bool is_live(size_t index) const override { return !readers_.files()[index].is_regular; }

  const std::vector<FieldPath>& fields() override;
  std::vector<FieldPath> time_fields() override;
  std::vector<FieldPath> all_columns() override;
  void select(std::vector<FieldRequest> requests) override;
  std::unique_ptr<Source> open(size_t index) override;
  void finish() override;

  // For a progress display, from any thread.
  uint64_t bytes_read() const { return readers_.bytes_read(); }
  bool is_finished() const { return is_finished_; }

 private:
  /// Shows the first rows of `paths` to `surveys`. Throws if that is all, and a field is in none.
  void survey(const std::vector<FieldPath>& paths, std::vector<ColumnSurvey>& surveys,
              bool waits_for_styles);

  Readers readers_;
  std::optional<std::vector<FieldPath>> fields_;
  bool doubts_points_ = false;  ///< As the input that gave `fields_` does.
  std::shared_ptr<Selection> selection_;
  std::atomic<bool> is_finished_ = false;
};

}  // namespace windrow
