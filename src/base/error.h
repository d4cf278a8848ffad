#pragma once

#include <fmt/core.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <utility>

namespace windrow {

/// Every message names the place, the cause and the cure, in that order.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The job asks for something that cannot be done, whatever the rows hold. Exit status 2.
class UsageError : public Error {
  using Error::Error;
};

/// Bad data, or a failure on the way. Exit status 1.
class RunError : public Error {
  using Error::Error;
};

/// The run cannot go on, but one that starts from the last checkpoint can.
class Restart : public RunError {
  using RunError::RunError;
};

/// Receives what the user should know but that stops nothing. May be called from any thread.
using Notify = std::function<void(const std::string&)>;

}  // namespace windrow
