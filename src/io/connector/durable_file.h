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
class DurableFile final : public Sink, public DurableOutput {
 public:
  DurableFile(FileSystem& files, Path path, WriteOptions options, bool job_ends);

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

  FileSystem& files_;
  Path path_;
  WriteOptions options_;
  State state_;
  std::optional<MarkedFile> file_;
  std::unique_ptr<Sink> writer_;
};

}  // namespace windrow
