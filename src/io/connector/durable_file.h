#pragma once

#include "io/connector/marked_file.h"
#include "io/format/writer.h"
#include "table/durable_output.h"

namespace windrow {

/// A text output that a resumed run truncates to its checkpoint and then appends to, so that it
/// ends up with the same bytes as after an uninterrupted run.
///
/// A bounded job writes `PATH.unfinished`, and renames it at the end. An unbounded job must write
/// PATH itself, and so refuses to start if that file already has rows.
///
/// A CSV file has one set of columns. If those change, it is set aside as `NAME-until-N.csv`, where
/// N is the checkpoint's number, and a new one begins.
class DurableFile final : public Sink, public DurableOutput {
 public:
  DurableFile(
      FileSystem& files, Path path, WriteOptions options, bool job_ends,
      Notify notify = [](const Notice&) {});

  bool has_fixed_columns() const override;
  void change_columns(bool has_same_names) override;
  void begin(const Schema& schema) override;
  Write encode(const Table& table) override { return writer_->encode(table); }
  void commit() override;

  void check(CheckpointId id, SavedBytes saved) override;
  void resume(CheckpointId id, SavedBytes saved) override;
  std::string prepare() override;
  void publish(CheckpointId id) override;
  bool must_publish() const override { return state_.is_whole; }

 private:
  struct State {
    std::string name;
    FileMark mark;
    bool is_in_place = false;
    bool is_whole = false;

    static void fields(auto& self, auto& archive) {
      archive(self.name, self.mark, self.is_in_place, self.is_whole);
    }
  };

  Path working_path() const;
  bool has_been_renamed() const;
  void set_aside();

  FileSystem& files_;
  Path path_;
  WriteOptions options_;
  Notify notify_;
  State state_;
  Path aside_;
  /// True if a run that set the file aside has died before its first checkpoint.
  bool is_aside_ = false;
  bool columns_change_ = false;
  std::optional<MarkedFile> file_;
  std::unique_ptr<Sink> writer_;
};

}  // namespace windrow
