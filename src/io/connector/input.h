#pragma once

#include <atomic>

#include "io/format/other_fields.h"
#include "io/format/reader.h"

namespace windrow {

class Input;

/// Discovers new inputs during a run. It is not thread-safe.
class InputFinder {
 public:
  /// An input that has been started.
  struct Found {
    std::shared_ptr<Input> input;
    std::string position;
  };

  virtual ~InputFinder() = default;

  virtual void search() = 0;
  /// Returns the inputs found since the last call. It searches first if it never has.
  virtual std::vector<Found> take_found() = 0;
  /// As InputSet::add_saved. Null if the identity is not one of its own.
  virtual std::shared_ptr<Input> find_saved(const std::string& identity, uint32_t format) = 0;
};

/// A source of rows: a file, a pipe, or a partition of a topic. Methods without a comment behave as
/// those of Inputs do.
class Input {
 public:
  struct Opening {
    ReadOptions options;
    bool keeps_open;                    ///< If not, a file is opened for each read.
    std::atomic<uint64_t>* bytes_read;  ///< Null if the input is opened only to be sampled.
    /// A large file may be cut into chunks this many times the usual size. Each chunk costs the
    /// threads some tens of microseconds, in which their caches exchange what they share.
    size_t chunk_growth = 1;
  };

  virtual ~Input() = default;

  virtual std::string name() const = 0;
  virtual Flow flow() const = 0;
  virtual std::string identity() const = 0;

  virtual std::string start(const InputStart& start) = 0;
  virtual void release(std::string_view /*needed*/, std::string_view /*done*/) {}

  virtual bool renew() { return false; }

  /// True for a file that is read as it grows.
  virtual bool is_followed() const { return false; }
  /// Non-null for an input that has no rows, but searches for other inputs whenever it is read.
  virtual InputFinder* finder() { return nullptr; }
  /// For an input that has ended, true if no later run needs to know of it.
  virtual bool can_be_forgotten() { return false; }

  /// False if `open` would have to wait for the first byte.
  virtual bool can_open(const Opening& /*opening*/, ReadTimeout /*timeout*/) { return true; }

  /// The first line of a file as it is stored. Empty if that is long, or the input is no file.
  virtual std::string stored_first_line() const { return {}; }

  /// Only a file is opened more than once. A stream's reader has no fields until rows come.
  virtual std::unique_ptr<Reader> open(const Opening& opening) = 0;

  /// The position of the run's reader, from which `start` can resume. Returns nothing if the input
  /// can resume only by counting rows, or if no positions are kept.
  virtual std::optional<std::string> position(const Reader& reader) const = 0;
};

using InputList = std::vector<std::shared_ptr<Input>>;

/// Forwards every call to another chunk. Subclasses override what differs.
class ChunkWrapper : public Chunk, public HasOtherFields {
 public:
  explicit ChunkWrapper(std::unique_ptr<Chunk> inner) : inner_(std::move(inner)) {}

  Table decode(RowFaults& faults) override { return inner_->decode(faults); }
  uint64_t line_count() const override { return inner_->line_count(); }
  uint64_t lines_before(size_t row) override { return inner_->lines_before(row); }
  std::string record(size_t row) const override { return inner_->record(row); }
  bool has_column(size_t column) const override { return inner_->has_column(column); }
  bool is_json() const override { return inner_->is_json(); }
  std::optional<uint64_t> first_line() const override { return inner_->first_line(); }
  std::optional<std::string> position_after(size_t rows) const override {
    return inner_->position_after(rows);
  }
  bool follows_gap() const override { return inner_->follows_gap(); }
  Nanos overlap() const override { return inner_->overlap(); }
  void add_other_fields(const NameIndex& known, Arena& arena, RowFields& fields) const override {
    add_other_fields_of(*inner_, known, arena, fields);
  }

 protected:
  std::unique_ptr<Chunk> inner_;
};

}  // namespace windrow
