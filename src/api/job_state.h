#pragma once

#include "front/options/job_options.h"
#include "windrow/job.h"

namespace windrow::detail {

/// Gives each notice to the caller's receiver for it, in the caller's wording.
struct NoticeReceivers {
  std::function<void(const std::string&)> of_any;
  std::function<void(const std::string&)> of_lost_rows;
  Wording wording;

  void operator()(const Notice& notice) const {
    const auto& receiver =
        notice.code == Notice::Code::kLostRows && of_lost_rows ? of_lost_rows : of_any;
    if (receiver) receiver(notice.worded(wording));
  }
};

struct JobState {
  static const JobState& of(const v1::Job& job) { return *job.state_; }

  /// Parses and validates the options. Throws a UsageError if they are invalid.
  Job read(const Notify& receiver) const;

  Arguments arguments;
  std::optional<std::string> script;  ///< It is set for a job of SQL.
  std::vector<OwnAggregate> own_aggregates;
  bool keeps_late_rows = false;
  bool keeps_rejected_rows = false;
  bool is_hosted = false;
  bool is_checked = false;  ///< True once all notices about the options have been sent.
  NoticeReceivers notify;
};

}  // namespace windrow::detail
