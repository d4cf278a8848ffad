#pragma once

#include "front/sql/sql.h"

namespace windrow::sql {

/// Rewrites the plan into a cheaper one with the same results, and gives its nodes their ids.
void optimize(SqlPlan& bound);

}  // namespace windrow::sql
