#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "windrow/aggregate.h"
#include "windrow/error.h"

namespace windrow::detail {
struct JobState;
}

namespace windrow::v1 {

/// A length of time: text such as "90s" or "1mo", or a std::chrono duration. The latter is always
/// an exact length, so a calendar day must be given as the text "1d".
class Duration {
 public:
  Duration(const char* text) : text_(text) {}
  Duration(std::string text) : text_(std::move(text)) {}
  template <class Count, class Unit>
  Duration(std::chrono::duration<Count, Unit> length)
      : text_(spell(std::chrono::round<std::chrono::nanoseconds>(length))) {}

  const std::string& text() const { return text_; }

 private:
  static std::string spell(std::chrono::nanoseconds length);

  std::string text_;
};

/// Describes what to compute, with the options of `windrow aggregate` or `windrow assign`. Their
/// values are parsed when the job is checked or used. Runs and engines keep a copy.
///
/// Threads may share a Job that none of them changes.
class Job {
 public:
  /// What a window gives: its aggregates, or each of its rows as `windrow assign` does.
  enum class Gives { kAggregates, kRows };

  Job() : Job(Gives::kAggregates) {}
  explicit Job(Gives gives);
  /// A job that a SQL script describes, for `run_sql`. It takes the options of `windrow sql`.
  static Job sql(std::string_view script);
  Job(const Job& other);
  Job& operator=(const Job& other);
  ~Job();

  /// Sets any option, as in set("allowed-lateness", "5m"). The leading dashes are optional, and `_`
  /// may stand for `-`. A repeatable option gains a value, and any other is replaced. Throws a
  /// UsageError for an unknown name, or one that only the windrow program uses.
  Job& set(std::string_view name, std::string_view value);
  /// Sets an option that takes no value, such as "fill".
  Job& set(std::string_view name);

  Job& time(std::string_view column) { return set("time", column); }
  Job& delay(const Duration& delay) { return set("delay", delay.text()); }

  Job& fixed(const Duration& length) { return set("fixed", length.text()); }
  Job& sliding(const Duration& length, const Duration& slide) {
    return set("sliding", length.text() + "/" + slide.text());
  }
  Job& cumulate(const Duration& length, const Duration& step) {
    return set("cumulate", length.text() + "/" + step.text());
  }
  Job& session(const Duration& gap) { return set("session", gap.text()); }
  Job& trailing(const Duration& length) { return set("trailing", length.text()); }
  Job& global() { return set("global"); }

  Job& where(std::string_view condition) { return set("where", condition); }
  Job& by(std::string_view keys) { return set("by", keys); }
  Job& agg(std::string_view aggregates) { return set("agg", aggregates); }
  Job& having(std::string_view condition) { return set("having", condition); }

  /// Lets this job's `agg` and `having` call `function`, which aggregate.h describes. Throws a
  /// UsageError unless `name` is new, and made of lowercase letters, digits and `_`.
  template <class Function>
  Job& define(std::string_view name, Function function = {}) {
    return define_loops(name, std::make_shared<LoopsOf<Function>>(std::move(function)));
  }

  /// Keep the rows that --late and --rejects would write, until they are taken. Otherwise they are
  /// only counted. A bad row is rejected only with set("on-error", "skip").
  Job& keep_late_rows();
  Job& keep_rejected_rows();

  /// Sets the receiver of the warnings that the program would print to standard error. It is called
  /// on the thread that called the library, and must not use the engine that calls it.
  Job& on_notice(std::function<void(const std::string&)> receiver);
  /// Sets a separate receiver for the notices of late rows, bad rows and bad results, which
  /// otherwise go to `on_notice`.
  Job& on_lost_rows(std::function<void(const std::string&)> receiver);

  /// Sets how options are spelled in notices and in the reasons for rejected rows. `wording` may be
  /// called on any thread. For errors, see `Error::worded`.
  Job& word_options(OptionWording wording);

  /// Throws a UsageError if a value cannot be read or the options do not fit together. Expressions
  /// are checked only once there are columns.
  void check() const;

 private:
  friend struct detail::JobState;

  Job& define_loops(std::string_view name, const std::shared_ptr<const AggregateLoops>& loops);

  std::unique_ptr<detail::JobState> state_;
};

/// Returns the library's version, such as "0.1.0".
const char* version();

}  // namespace windrow::v1
