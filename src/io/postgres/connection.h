#pragma once

#include <memory>

#include "base/secrets.h"
#include "io/postgres/address.h"
#include "io/postgres/tls_defaults.h"
#include "io/remote/retry.h"

struct pg_conn;
struct pg_result;

namespace windrow {

/// The server refused a statement, and would do so again.
class PostgresRefusal : public RunError {
 public:
  PostgresRefusal(const std::string& server, const std::string& why, std::string code)
      : RunError("{}: {}", server, why), sqlstate(std::move(code)) {}

  std::string sqlstate;
};

/// A connection to PostgreSQL that is made again whenever it is lost. One thread uses it at a time.
class PostgresConnection {
 public:
  /// Rows of text, in which a null is empty.
  using Rows = std::vector<std::vector<std::string>>;

  /// Expands the address's variables, and connects to nothing.
  PostgresConnection(const PostgresAddress& address, Remote remote);

  /// Runs `work` in a transaction, and starts again for as long as the server is away or busy. A
  /// commit whose answer was lost is also tried again, so `work` must be safe to repeat.
  void transact(const std::function<void()>& work);
  /// Counts the connections that were made. Temporary tables last only while it stays the same.
  uint64_t session() const { return session_; }

  // These are for `work`.

  /// Runs one statement, with `values` for its `$1`, `$2` and so on.
  Rows run(const std::string& statement, const std::vector<std::string>& values = {});
  /// Runs a `COPY ... FROM STDIN`.
  void copy(const std::string& statement, std::string_view rows);
  /// Quotes a name, so that it can be nothing else in a statement.
  std::string identifier(std::string_view name) const;

 private:
  using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;

  void connect();
  void send(const std::string& statement, const std::vector<std::string>& values);
  /// Waits until the socket is ready or a moment has passed, and reads what has come.
  void wait(bool wants_to_write);
  /// Returns null once the statement has no more results.
  Result next_result();
  Rows finish_statement();
  std::string last_message() const;

  Remote remote_;
  Secrets secrets_;
  PostgresParameters parameters_;
  bool has_tls_defaults_ = false;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  uint64_t session_ = 0;
  Retry* retry_ = nullptr;  ///< That of the present transaction.
};

}  // namespace windrow
