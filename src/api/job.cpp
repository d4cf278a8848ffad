#include <algorithm>

#include "api/boundary.h"
#include "api/job_state.h"
#include "api/own_aggregate.h"
#include "base/text.h"
#include "compute/expr/function.h"
#include "front/sql/syntax.h"
#include "front/sql/tables.h"
#include "plan/rules.h"

namespace windrow::detail {
namespace {

Option option_named(const CommandInfo& command, std::string_view typed) {
  std::string name(typed.substr(typed.starts_with("--") ? 2 : 0));
  std::ranges::replace(name, '_', '-');
  std::vector<std::string> known;
  for (const OptionInfo& option : options_of(kLibrary)) {
    if (known.emplace_back(option.id.name()) != name) continue;
    if (option.is_for(command.command)) return option.id;
    if (command.command == kSql) refuse_if_sql_spells(option.id);
    throw UsageError("{} takes no {}; leave it out", command.name, option.id);
  }
  for (const OptionInfo& option : options_of(~kLibrary)) {
    if (option.id.name() != name) continue;
    throw UsageError("{} is for the windrow program, and means nothing to the library; {}",
                     option.id,
                     option.id == opt::kLate || option.id == opt::kRejects
                         ? "have the job keep those rows instead"
                         : "leave it out");
  }
  throw UsageError("there is no option {}; {}", quote(typed), suggest(name, known, "options"));
}

void set_option(Arguments& arguments, std::string_view name,
                std::optional<std::string_view> value) {
  arguments.set(option_named(*arguments.command, name), value);
}

void check_function_name(const JobState& job, std::string_view name) {
  if (job.script) throw UsageError("a job of SQL cannot define aggregates; use the built-in ones");
  if (name.empty() || is_digit(name[0]) ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string_view::npos) {
    throw UsageError("{} cannot name an aggregate; use small letters, digits and _, as in my_mean",
                     quote(name));
  }
  // It may hide a built-in aggregate, so that a new one of those never breaks a program. Only
  // `count` is also called where a job does not name it.
  if (find_function(name) != nullptr || name == "count" ||
      std::ranges::count(job.own_aggregates, name, &OwnAggregate::name) > 0) {
    throw UsageError("there is a function {} already; choose another name", quote(name));
  }
}

}  // namespace

Job JobState::read(const Notify& receiver) const {
  if (script) throw UsageError("a job of SQL names its own tables; run it with run_sql");
  Job job = job_from(arguments, is_checked ? NoticeReceivers() : receiver);
  job.own_aggregates = own_aggregates;
  checked_windowing(job);
  return job;
}

}  // namespace windrow::detail

namespace windrow::v1 {

std::string Duration::spell(std::chrono::nanoseconds length) {
  return windrow::to_string(windrow::Duration::exactly(length.count()));
}

Job::Job(Gives gives) : state_(std::make_unique<detail::JobState>()) {
  state_->arguments.command = &command_info(gives == Gives::kRows ? kAssign : kAggregate);
}

Job Job::sql(std::string_view script) {
  Job job;
  job.state_->arguments.command = &command_info(kSql);
  job.state_->script = script;
  return job;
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
  state_->notify.of_any = std::move(receiver);
  return *this;
}

Job& Job::on_lost_rows(std::function<void(const std::string&)> receiver) {
  state_->notify.of_lost_rows = std::move(receiver);
  return *this;
}

Job& Job::word_options(OptionWording wording) {
  state_->notify.wording = detail::to_inner(std::move(wording));
  return *this;
}

void Job::check() const {
  detail::publicly([&] {
    if (state_->script) {
      check_sql_options(state_->arguments);
      sql::parse_script(*state_->script, {}, *state_->arguments.count(opt::kMaxExpressionDepth));
      return;
    }
    const Notify later = [](const std::string&) {};  // Whatever runs the job reports the notices.
    state_->read(later);
    read_options_from(state_->arguments, later);
    thread_count(state_->arguments);
  });
}

const char* version() { return WINDROW_VERSION; }

}  // namespace windrow::v1
