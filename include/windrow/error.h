#pragma once

#include <stdexcept>

namespace windrow::v1 {

/// Its message is the one that the command line gives: the place, the cause and the cure.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The job or the call asks for what cannot be done, whatever the rows hold.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// Bad data, or a failure on the way.
class RunError : public Error {
 public:
  using Error::Error;
};

/// The caller told a run to stop.
class Interrupted : public Error {
 public:
  using Error::Error;
};

}  // namespace windrow::v1
