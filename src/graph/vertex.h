#pragma once

#include "graph/account.h"
#include "graph/functions.h"
#include "graph/traffic.h"
#include "runtime/run_control.h"

namespace windrow {

/// One stop in a graph. It is used by one thread, and its errors need not name it.
class Vertex {
 public:
  explicit Vertex(std::unique_ptr<Account> account) : account_(std::move(account)) {}
  virtual ~Vertex() = default;

  Account& account() const { return *account_; }

  /// Once the outputs have been resumed. `saved` is from `save`, or empty.
  virtual void begin(SavedBytes /*saved*/) {}
  /// Once in each round. A round with no traffic lets it do what is due by the clock.
  virtual Traffic process(Traffic in) = 0;
  /// After the watermark has passed all time.
  virtual void commit() {}

  virtual bool has_windows() const { return false; }

  virtual std::string save() { return {}; }
  /// Adds its windows and keys.
  virtual void describe(RunStatus& /*status*/) const {}

 private:
  std::unique_ptr<Account> account_;
};

/// Makes a vertex's function when the run begins, so that none is started for a run that is
/// refused.
template <class Function>
using Opener = std::function<std::unique_ptr<Function>(Account&)>;

std::unique_ptr<Vertex> make_map_vertex(std::unique_ptr<Account> account, Opener<Mapper> open);
std::unique_ptr<Vertex> make_sink_vertex(std::unique_ptr<Account> account,
                                         Opener<MessageSink> open);

/// A mapper, and the counting of its messages.
class CountedMapper {
 public:
  CountedMapper(Account& account, const Opener<Mapper>& open, SavedBytes saved);

  Messages map(std::span<const Message> messages);
  void finish() { mapper_->finish(); }
  std::string save() { return mapper_->save(); }

 private:
  Account& account_;
  std::unique_ptr<Mapper> mapper_;
};

}  // namespace windrow
