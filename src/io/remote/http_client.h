#pragma once

#include <memory>
#include <vector>

#include "base/secrets.h"
#include "io/remote/retry.h"

namespace windrow {

/// The file of the certificate authorities that this system trusts, or nothing. A library that came
/// in a wheel would look where the system that built it keeps them.
std::string system_ca_file();

struct RemoteRequest {
  std::string url;                   ///< A `USER:PASSWORD@` in it is sent as basic authentication.
  std::vector<std::string> headers;  ///< Each is `Name: value`.
  std::optional<std::string_view> body;  ///< With a body the request is a POST, and else a GET.
  /// If true, 409 to a repeated request means that the server still works on an earlier attempt.
  bool has_idempotency_key = false;
};

struct RemoteAnswer {
  int status = 0;
  std::string body;  ///< Cut off after `max_answer_bytes`.

  bool is_ok() const { return status / 100 == 2; }
};

/// Sends requests over one connection that is kept open, from one thread at a time. It follows no
/// redirect, so no token goes to another address than the one that it was given for.
class HttpClient {
 public:
  struct Options {
    Remote remote;
    Secrets secrets;      ///< These are hidden in every message.
    std::string login;    ///< `USER:PASSWORD` for basic authentication, or empty.
    std::string ca_file;  ///< The authorities to trust, as PEM, in place of the system's.
    std::optional<Option> ca_option;            ///< The option that sets `ca_file`, for messages.
    std::chrono::milliseconds timeout{30'000};  ///< Limits each attempt.
    size_t max_answer_bytes = size_t{16} << 20;
  };

  /// Loads libcurl, and connects to nothing.
  explicit HttpClient(Options options);

  /// Returns the first answer that is not 408, 429 or 5xx. Those, time-outs and lost connections
  /// are retried without end, as Retry says. Throws a RunError if retrying cannot help, as with a
  /// certificate that is not trusted.
  RemoteAnswer send(const RemoteRequest& request);

  /// Words an answer for a message, as in `it answered 403: no such token`, without secrets.
  std::string describe(const RemoteAnswer& answer) const;

 private:
  Options options_;
  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace windrow
