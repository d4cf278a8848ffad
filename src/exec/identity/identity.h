#pragma once

// A job's identity is what its bound operators compute, with every name resolved. A checkpoint
// holds it, so that a later run can tell which state still fits its own plan.

#include <map>
#include <span>

#include "base/phrase.h"
#include "base/saved.h"
#include "compute/window/rules.h"
#include "exec/identity/state_use.h"
#include "time/instant.h"

namespace windrow {

/// A hash that is equal for things that mean the same. Checkpoints hold digests, so the way in
/// which each is made must stay as it is.
using Digest = uint64_t;

Digest digest_of_bytes(std::string_view bytes);
template <class... Parts>
Digest make_digest(const Parts&... parts) {
  return digest_of_bytes(saved(parts...));
}

/// The expression without the content of its text literals, which may be secrets.
std::string without_literals(std::string_view expression);

/// One thing that an operator's state or output depends on, such as a key or an option.
struct Trait {
  static Trait of(Option option, std::string value = {}, StateUse rule = StateUse::kFixed);

  /// Describes it for a message.
  Phrase phrase() const;

  std::string name;  ///< A flag, or words such as `the key`.
  /// This is for messages only. An expression is saved `without_literals`.
  std::string text;
  Digest digest = 0;
  StateUse rule = StateUse::kFixed;

  static void fields(const Trait& self, Saver& saver);
  static void fields(Trait& self, Loader& loader);
};
using Traits = std::vector<Trait>;

/// The options that describe these windows, each in one spelling. Defaults are left out, so that a
/// new option changes no job's identity.
Traits traits_of(const WindowRules& rules);

/// One aggregate of a window.
struct AggregateIdentity {
  Trait call;
  // These make an aggregate like it, to read past its state if a later job lacks it.
  std::string function;
  size_t arguments = 0;
  double parameter = 0;
  Nanos interval = 0;
  size_t bounds = 0;
  /// Set if it was added to a running job. It is null in the windows that start by this time.
  std::optional<Instant> added_at;

  static void fields(auto& self, auto& archive) {
    archive(self.call, self.function, self.arguments, self.parameter, self.interval, self.bounds,
            self.added_at);
  }
};

struct OperatorIdentity {
  std::string kind;
  /// Numbers the operator for the life of the job, whatever its node is called in later runs.
  uint64_t uid = 0;
  std::vector<Digest> inputs;  ///< Each stands for the operator that makes an input's rows.
  bool is_bound = false;       ///< False while it waits for the first message.
  bool has_state = false;      ///< True if it keeps more than a watermark and its counts.
  Traits traits;
  /// For a sink or an operator with state: what its rows have met since the last such operator.
  Traits conditions;
  std::vector<AggregateIdentity> aggregates;  ///< They are in the order of their states.
  /// The cells of each kind of row that it stores, or the columns that a sink writes.
  std::vector<Traits> rows;

  static void fields(auto& self, auto& archive) {
    archive(self.kind, self.uid, self.inputs, self.is_bound, self.has_state, self.traits,
            self.conditions, self.aggregates, self.rows);
  }
};

/// For each node, by its id: the options with which its front end reads, writes or reduces.
using NodeSettings = std::map<std::string, Traits>;

/// One name under which two lists of traits differ.
struct Difference {
  std::string name;
  StateUse rule;  ///< It is kAddable only if the trait was added.
  Phrase phrase;  ///< Such as `it had the key user, and this has the key host`.
};
std::vector<Difference> differences(const Traits& then, const Traits& now);

std::vector<Digest> digests_of(const Traits& traits);
/// True if both have the same digests, in any order.
bool have_same_digests(const Traits& one, const Traits& other);

/// For each of `now`, its place among `then`, if it has one. Repeated ones are paired in order.
std::vector<std::optional<size_t>> places_in(const Traits& then, const Traits& now);
Traits calls_of(std::span<const AggregateIdentity> aggregates);

}  // namespace windrow
