#include "aggregate/call.h"
#include "aggregate/collect.h"
#include "aggregate/count.h"
#include "aggregate/extreme.h"
#include "aggregate/first_last.h"
#include "aggregate/sum.h"
#include "aggregate/variance.h"

namespace windrow {

std::span<const AggregateFunction> aggregate_functions() {
  using enum Need;
  static const std::vector<AggregateFunction> kFunctions = {
      {"count", "count()", {}, make_aggregate<CountRows>},
      {"count", "count(x)", {kAny}, make_aggregate<CountValues>},
      {"count_if", "count_if(condition)", {kBool}, make_aggregate<CountIf>},
      {"sum", "sum(x)", {kNumber}, make_aggregate<Sum>},
      {"mean", "mean(x)", {kNumber}, make_aggregate<Mean>},
      {"avg", "avg(x)", {kNumber}, make_aggregate<Mean>},
      {"min", "min(x)", {kOrdered}, make_aggregate<Min>},
      {"max", "max(x)", {kOrdered}, make_aggregate<Max>},
      {"variance", "variance(x)", {kNumber}, make_aggregate<Variance>},
      {"stddev", "stddev(x)", {kNumber}, make_aggregate<Stddev>},
      {"first", "first(x)", {kAny}, make_aggregate<First>, {}, TimeUse::kIfThereIsOne},
      {"last", "last(x)", {kAny}, make_aggregate<Last>, {}, TimeUse::kIfThereIsOne},
      {"collect", "collect(x)", {kAny}, make_collect, {}, TimeUse::kIfThereIsOne},
  };
  return kFunctions;
}

}  // namespace windrow
