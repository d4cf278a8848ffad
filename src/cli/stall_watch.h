#pragma once

#include "exec/run_control.h"
#include "plan/plan.h"

namespace windrow {

/// Reports what is holding back the watermark when open windows have given no result for a long
/// time. It reports again each time the silence doubles.
class StallWatch {
 public:
  StallWatch(Nanos timeout, const Plan& plan, std::string_view idle_option)
      : timeout_(timeout),
        sources_(plan.all<WatermarkNode>()),
        zone_(plan.nodes.front().zone),
        idle_option_(idle_option) {}

  std::optional<std::string> look(const RunStatus& status, Moment moment);

 private:
  std::string cause(const RunStatus& status) const;

  std::chrono::nanoseconds timeout_;
  std::vector<const WatermarkNode*> sources_;
  const Zone& zone_;
  std::string_view idle_option_;
  Moment since_ = now();
  std::chrono::nanoseconds next_after_ = timeout_;
  uint64_t results_ = 0;
  Instant watermark_ = kBeforeTime;  ///< The watermark at `since_`.
};

}  // namespace windrow
