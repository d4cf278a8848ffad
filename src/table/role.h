#pragma once

namespace windrow {

/// What a column of results is, whatever it has been named.
enum class Role { kStart, kEnd, kKey, kAggregate, kRetraction, kOther };

}  // namespace windrow
