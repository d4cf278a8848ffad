#pragma once

#include "front/sql/sql.h"

namespace windrow {

/// Checks all of a script that can be checked without a run, and describes its plan. With
/// `is_check`, its files need not exist, and a verdict follows. Throws a UsageError.
std::string drawing_of_script(const SqlScript& script, bool is_check);

}  // namespace windrow
