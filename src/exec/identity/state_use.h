#pragma once

namespace windrow {

/// How saved state depends on something, and so what happens if a resumed job has it otherwise.
enum class StateUse {
  kFree,
  kAddable,     ///< A job that lacked it may add it. Otherwise it is as kChangeable.
  kChangeable,  ///< The user must allow the change.
  kFixed,
};

}  // namespace windrow
