#pragma once

#include "io/connector/marked_file.h"
#include "io/connector/part_format.h"
#include "table/durable_output.h"

namespace windrow {

/// Writes `out.csv` as the parts `out-000001.csv`, `out-000002.csv` and so on, each a complete file
/// of its format. A part has a hidden name until it is committed: by the first checkpoint after it
/// ends or, without checkpoints, as soon as it ends. No part is ever overwritten.
class RolledFiles final : public Sink, public DurableOutput {
 public:
  struct Options {
    WriteOptions writing;
    Compression compression = Compression::kNone;
    std::optional<uint64_t> size;  ///< A part ends with the row that brings it to about this size.
    std::optional<Nanos> age;      ///< A part ends this long after its first row.
    bool has_checkpoints = false;
    Notify notify = [](const std::string&) {};
    /// While this returns true, parts get names that end in `.partial`.
    std::function<bool()> is_cut_short = [] { return false; };
    /// If true, each name has a tag of the job after its number. That is for a store where another
    /// job could take the same number unnoticed.
    bool tags_names = false;
  };

  RolledFiles(FileSystem& files, const Path& path, Options options);

  void change_columns(bool has_same_names) override;
  void begin(const Schema& schema) override;
  RowFaults find_unwritable(const Table& table) const override;
  Write encode(const Table& table) override;
  void tick() override;
  void commit() override;

  void check(CheckpointId id, SavedBytes saved) override;
  void resume(CheckpointId id, SavedBytes saved) override;
  void wind_down() override { end_part(); }
  std::string prepare() override;
  void publish(CheckpointId id) override;
  bool must_publish() const override { return state_.first_hidden != state_.next; }

 private:
  struct State {
    uint64_t first_hidden = 1;
    uint64_t next = 1;  ///< The number of the open part, or else of the next one.
    FileMark open_part;
    /// The types of all parts. It is empty, and not saved, unless an open column has been settled.
    std::vector<Type> types;

    static void fields(const State& self, Saver& saver);
    static void fields(State& self, Loader& loader);
  };

  Path part(uint64_t number) const;
  Path hidden_part(uint64_t number) const;
  /// The number and the name of the last part that is there. The number is 0 if there is none.
  std::pair<uint64_t, std::string> last_part(bool has_any_tag) const;
  void set_tag(uint64_t job);
  bool can_be_cut_back() const;

  void write(const Table& table);
  void begin_part(uint64_t keep);
  void end_part();

  FileSystem& files_;
  Path folder_;
  std::string stem_;
  std::string tag_;  ///< It is empty, or begins with a dash.
  std::string ending_;
  Options options_;
  State state_;
  PartFormat format_;
  bool columns_change_ = false;

  // The open part.
  std::optional<MarkedFile> file_;
  std::unique_ptr<Sink> writer_;
  Moment begun_at_;
  uint64_t rows_ = 0;
  uint64_t cell_bytes_ = 0;
};

}  // namespace windrow
