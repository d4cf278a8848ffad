#include "io/postgres/connection.h"

#include <poll.h>

#include <algorithm>

#include "base/module.h"
#include "base/text.h"
#include "io/postgres/libpq.h"

namespace windrow {
namespace {

const Libpq& pq() {
  static const auto& library = *static_cast<const Libpq*>(load_module("pq", "PostgreSQL"));
  return library;
}

/// The transaction failed, but may succeed on a new connection.
class PassingFailure : public Error {
  using Error::Error;
};

/// True for the errors of a server that shuts down, is short of room, has become a replica, or
/// chose this transaction to give way.
bool is_passing(std::string_view sqlstate) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"08", "25006", "25P03", "40", "53", "55P03", "57"},
      [&](std::string_view start) { return sqlstate.starts_with(start); });
}

/// Calls one of libpq's functions that take arrays of keywords and values.
auto call_with(const PostgresParameters& parameters, auto function) {
  std::vector<const char*> names;
  std::vector<const char*> values;
  for (const auto& [name, value] : parameters) {
    names.push_back(name.c_str());
    values.push_back(value.c_str());
  }
  names.push_back(nullptr);
  values.push_back(nullptr);
  return function(names.data(), values.data(), 1);
}

/// libpq's ping takes a failure of TLS for a server that is away, so this one goes without TLS. It
/// would log in if it were asked to, so it gets no real login.
bool is_away(PostgresParameters parameters) {
  for (const char* name : {"user", "password", "sslrootcert"})
    parameters.emplace_back(name, "none");
  parameters.emplace_back("sslmode", "disable");
  const PGPing ping = call_with(parameters, pq().pq_pingParams);
  return ping == PQPING_NO_RESPONSE || ping == PQPING_REJECT;
}

}  // namespace

PostgresConnection::PostgresConnection(const PostgresAddress& address, Remote remote)
    : remote_(std::move(remote)),
      // A server that vanishes is noticed within about half a minute.
      parameters_{{"fallback_application_name", "windrow"},
                  {"connect_timeout", "5"},
                  {"keepalives_idle", "10"},
                  {"keepalives_interval", "5"},
                  {"tcp_user_timeout", "30000"}},
      connection_(nullptr, pq().pq_finish) {
  PostgresParameters given;
  for (const auto& [name, typed] : address.parameters) {
    const std::string& value =
        given.emplace_back(name, secrets_.expand(typed, remote_.name)).second;
    if (name.ends_with("password")) secrets_.keep(value);
  }
  const PostgresParameters tls = tls_defaults_for(given);
  has_tls_defaults_ = !tls.empty();
  parameters_.insert(parameters_.end(), given.begin(), given.end());
  parameters_.insert(parameters_.end(), tls.begin(), tls.end());
  parameters_.emplace_back("client_encoding", "UTF8");
}

void PostgresConnection::connect() {
  const auto attempt = [&] {
    connection_.reset(call_with(parameters_, pq().pq_connectdbParams));
    return pq().pq_status(connection_.get()) == CONNECTION_OK;
  };
  if (!attempt()) {
    // Settings that have worked once are not the cause. Nor are they if the server is away.
    if (session_ > 0 || is_away(parameters_)) throw PassingFailure("{}", last_message());
    // The server may have come up just after the first attempt.
    if (!attempt()) {
      throw RunError(
          "{}: {}; check the address and the login{}", remote_.name, last_message(),
          has_tls_defaults_
              ? ". A server on another machine needs a trusted certificate, so name its authority "
                "with &sslrootcert=FILE, or add &sslmode=prefer on a network that you trust"
              : "");
    }
  }
  ++session_;
  pq().pq_setNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
  pq().pq_setnonblocking(connection_.get(), 1);
  // The locks of a run that vanished must not outlast it by long, and a commit must be durable.
  run("SET idle_in_transaction_session_timeout = '60s'");
  run("SELECT set_config('synchronous_commit', 'on', false) "
      "WHERE current_setting('synchronous_commit') = 'off'");
}

void PostgresConnection::transact(const std::function<void()>& work) {
  Retry retry(remote_);
  retry_ = &retry;
  while (true) {
    try {
      if (!connection_) connect();
      run("BEGIN ISOLATION LEVEL READ COMMITTED");
      work();
      run("COMMIT");
      return retry.succeed();
    } catch (const PassingFailure& failure) {
      connection_.reset();
      retry.wait(failure.what());
    } catch (...) {
      connection_.reset();
      throw;
    }
  }
}

PostgresConnection::Rows PostgresConnection::run(const std::string& statement,
                                                 const std::vector<std::string>& values) {
  send(statement, values);
  return finish_statement();
}

void PostgresConnection::copy(const std::string& statement, std::string_view rows) {
  send(statement, {});
  next_result();
  const auto put = [&](const auto& call) {
    int status = 0;
    while ((status = call()) == 0) wait(true);
    if (status < 0) throw PassingFailure("{}", last_message());
  };
  constexpr size_t kPiece = size_t{256} << 10;
  for (size_t at = 0; at < rows.size(); at += kPiece) {
    const auto size = static_cast<int>(std::min(kPiece, rows.size() - at));
    put([&] { return pq().pq_putCopyData(connection_.get(), rows.data() + at, size); });
  }
  put([&] { return pq().pq_putCopyEnd(connection_.get(), nullptr); });
  finish_statement();
}

std::string PostgresConnection::identifier(std::string_view name) const {
  const std::unique_ptr<char, void (*)(void*)> quoted(
      pq().pq_escapeIdentifier(connection_.get(), name.data(), name.size()), pq().pq_freemem);
  if (!quoted) throw RunError("{}: {}; give another name", remote_.name, last_message());
  return quoted.get();
}

void PostgresConnection::send(const std::string& statement,
                              const std::vector<std::string>& values) {
  finish_statement();  // A refusal leaves the end of its statement unread.
  std::vector<const char*> texts;
  for (const std::string& value : values) texts.push_back(value.c_str());
  if (pq().pq_sendQueryParams(connection_.get(), statement.c_str(), static_cast<int>(texts.size()),
                              nullptr, texts.data(), nullptr, nullptr, 0) == 0) {
    throw PassingFailure("{}", last_message());
  }
}

void PostgresConnection::wait(bool wants_to_write) {
  retry_->check_stop();
  pollfd socket{pq().pq_socket(connection_.get()),
                static_cast<short>(wants_to_write ? POLLIN | POLLOUT : POLLIN), 0};
  constexpr int kMilliseconds = 100;
  ::poll(&socket, 1, kMilliseconds);
  if (pq().pq_consumeInput(connection_.get()) == 0) throw PassingFailure("{}", last_message());
}

PostgresConnection::Result PostgresConnection::next_result() {
  pg_conn* const connection = connection_.get();
  for (int unsent = 0; (unsent = pq().pq_flush(connection)) != 0; wait(true)) {
    if (unsent < 0) throw PassingFailure("{}", last_message());
  }
  while (pq().pq_isBusy(connection) != 0) wait(false);
  Result result(pq().pq_getResult(connection), pq().pq_clear);
  if (!result || pq().pq_resultStatus(result.get()) != PGRES_FATAL_ERROR) return result;

  const auto field = [&](int code) {
    const char* text = pq().pq_resultErrorField(result.get(), code);
    return secrets_.hidden_in(text == nullptr ? "" : text);
  };
  const char* sqlstate = pq().pq_resultErrorField(result.get(), PG_DIAG_SQLSTATE);
  if (sqlstate == nullptr) throw PassingFailure("{}", last_message());
  std::string why = field(PG_DIAG_MESSAGE_PRIMARY);
  if (is_passing(sqlstate)) throw PassingFailure("{}", why);
  for (const int more : std::initializer_list<int>{PG_DIAG_MESSAGE_DETAIL, PG_DIAG_CONTEXT}) {
    if (const std::string text = field(more); !text.empty()) why += " (" + text + ")";
  }
  throw PostgresRefusal(remote_.name, why, sqlstate);
}

PostgresConnection::Rows PostgresConnection::finish_statement() {
  Rows rows;
  while (const Result result = next_result()) {
    for (int row = 0; row < pq().pq_ntuples(result.get()); ++row) {
      std::vector<std::string>& cells = rows.emplace_back();
      for (int column = 0; column < pq().pq_nfields(result.get()); ++column)
        cells.emplace_back(pq().pq_getvalue(result.get(), row, column));
    }
  }
  return rows;
}

/// libpq's further lines only give hints, or tell of further attempts.
std::string PostgresConnection::last_message() const {
  return secrets_.hidden_in(split(pq().pq_errorMessage(connection_.get()), '\n').front());
}

}  // namespace windrow
