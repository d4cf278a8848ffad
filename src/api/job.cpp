#include <algorithm>

#include "api/boundary.h"
#include "api/job_state.h"
#include "api/own_aggregate.h"
#include "base/text.h"
#include "expr/function.h"
#include "runtime/run.h"

namespace windrow::detail {
namespace {

/// Those that the library obeys. The rest are about the program's outputs, servers and process.
const std::vector<std::string>& library_options() {
  static const std::vector<std::string> kNames = {"fixed",
                                                  "sliding",
                                                  "cumulate",
                                                  "session",
                                                  "trailing",
                                                  "global",
                                                  "offset",
                                                  "week-start",
                                                  "max-length",
                                                  "merge-touching",
                                                  "session-gap-field",
                                                  "time",
                                                  "time-format",
                                                  "tz",
                                                  "input-tz",
                                                  "processing-time",
                                                  "clock-field",
                                                  "by",
                                                  "agg",
                                                  "let",
                                                  "where",
                                                  "dedupe-by",
                                                  "having",
                                                  "top",
                                                  "fill",
                                                  "fill-for",
                                                  "partial",
                                                  "delay",
                                                  "watermark-field",
                                                  "max-jump",
                                                  "allowed-lateness",
                                                  "trigger",
                                                  "panes",
                                                  "on-late",

                                                  "input-format",
                                                  "encoding",
                                                  "delimiter",
                                                  "skip-lines",
                                                  "header",
                                                  "no-header",
                                                  "columns",
                                                  "decimal",
                                                  "types",
                                                  "on-error",
                                                  "start-field",
                                                  "end-field",
                                                  "max-field",
                                                  "session-extent",
                                                  "threads",
                                                  "max-record-size",
                                                  "max-nesting",
                                                  "max-expression-depth",
                                                  "max-results-per-row"};
  return kNames;
}

const OptionInfo& option_for(const CommandInfo& command, std::string_view typed) {
  std::string name(typed.substr(typed.starts_with("--") ? 2 : 0));
  std::ranges::replace(name, '_', '-');
  const bool is_obeyed = is_library_option(name);
  for (const OptionGroup& group : option_groups()) {
    for (const OptionInfo& option : group.options) {
      if (option.name.substr(2) != name) continue;
      if (is_obeyed && (option.commands & command.command) != 0) return option;
      if (is_obeyed) throw UsageError("{} takes no {}; leave it out", command.name, option.name);
      throw UsageError("{} is for the windrow program, and means nothing to the library; {}",
                       option.name,
                       name == "late" || name == "rejects" ? "have the job keep those rows instead"
                                                           : "leave it out");
    }
  }
  throw UsageError("there is no option {}; {}", quote(typed),
                   suggest(name, library_options(), "options"));
}

void set_option(Arguments& arguments, std::string_view name,
                std::optional<std::string_view> value) {
  const OptionInfo& option = option_for(*arguments.command, name);
  if (option.value.empty() && value)
    throw UsageError("{} takes no value; give its name alone", option.name);
  if (!option.value.empty() && !value)
    throw UsageError("{} needs a value: {}", option.name, option.value);
  std::vector<std::string>& values = arguments.options[std::string(option.name)];
  if (!option.value.ends_with("...")) values.clear();
  values.emplace_back(value.value_or("true"));
}

void check_function_name(const JobState& job, std::string_view name) {
  if (name.empty() || is_digit(name[0]) ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string_view::npos) {
    throw UsageError("{} cannot name an aggregate; use small letters, digits and _, as in my_mean",
                     quote(name));
  }
  if (find_function(name) != nullptr ||
      std::ranges::count(aggregate_functions(), name, &AggregateFunction::name) > 0 ||
      std::ranges::count(job.own_aggregates, name, &OwnAggregate::name) > 0) {
    throw UsageError("there is a function {} already; choose another name", quote(name));
  }
}

}  // namespace

bool is_library_option(std::string_view name) {
  return std::ranges::count(library_options(), name) > 0;
}

Job JobState::read(const Notify& receiver) const {
  Job job = job_from(arguments, is_checked ? JobState().notify : receiver);
  job.own_aggregates = own_aggregates;
  check_job(job);
  return job;
}

}  // namespace windrow::detail

namespace windrow::v1 {

std::string Duration::spell(std::chrono::nanoseconds length) {
  return windrow::to_string(windrow::Duration::exactly(length.count()));
}

Job::Job(Gives gives) : state_(std::make_unique<detail::JobState>()) {
  const Command command = gives == Gives::kRows ? kAssign : kAggregate;
  state_->arguments.command = &*std::ranges::find(commands(), command, &CommandInfo::command);
}

Job::Job(const Job& other) : state_(std::make_unique<detail::JobState>(*other.state_)) {}

Job& Job::operator=(const Job& other) {
  if (this != &other) *state_ = *other.state_;
  return *this;
}

Job::~Job() = default;

Job& Job::set(std::string_view name, std::string_view value) {
  detail::publicly([&] { detail::set_option(state_->arguments, name, value); });
  return *this;
}

Job& Job::set(std::string_view name) {
  detail::publicly([&] { detail::set_option(state_->arguments, name, std::nullopt); });
  return *this;
}

Job& Job::define_loops(std::string_view name, const std::shared_ptr<const AggregateLoops>& loops) {
  detail::publicly([&] { detail::check_function_name(*state_, name); });
  state_->own_aggregates.push_back(detail::own_aggregate(std::string(name), loops));
  return *this;
}

Job& Job::keep_late_rows() {
  state_->keeps_late_rows = true;
  return *this;
}

Job& Job::keep_rejected_rows() {
  state_->keeps_rejected_rows = true;
  return *this;
}

Job& Job::on_notice(std::function<void(const std::string&)> receiver) {
  state_->notify = receiver ? std::move(receiver) : detail::JobState().notify;
  return *this;
}

void Job::check() const {
  detail::publicly([&] {
    const Notify later = [](const std::string&) {};  // whatever uses the job tells them
    state_->read(later);
    read_options_from(state_->arguments, later);
    thread_count(state_->arguments);
  });
}

const char* version() { return WINDROW_VERSION; }

}  // namespace windrow::v1
