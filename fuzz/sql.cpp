#include "front/sql/sql.h"

#include "base/error.h"
#include "target.h"

using namespace windrow;

namespace {

/// No file is opened. A table's name decides what it is like: those from `m` on never end, and
/// those of an odd length have open fields.
TableFacts made_up_facts(const std::string& name, const TableAddress& /*address*/) {
  const auto columns = [] { return std::vector<std::string>{"ts", "k", "v"}; };
  TableFacts facts{.ends = name < "m", .columns = columns(), .time_fields = {{"ts"}}};
  facts.has_open_fields = name.size() % 2 == 1;
  if (facts.ends && facts.has_open_fields) facts.scan_columns = columns;
  return facts;
}

}  // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  SqlScript script{.text = std::string(text_of(data, size)), .facts_of = made_up_facts};
  script.options.set(opt::kDelay, "1s");
  SqlPlan planned;
  try {
    planned = plan_of(script);
  } catch (const UsageError&) {
    return 0;
  }
  require(!planned.sinks.empty(), "a script that is accepted gives something");

  script.text = "/* a comment */\n" + script.text + "\n";
  const SqlPlan again = plan_of(script);
  require(again.plan.nodes.size() == planned.plan.nodes.size() &&
              again.sources.size() == planned.sources.size(),
          "spacing and comments do not change a script");
  return 0;
}
