#include "http/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

namespace windrow {

Connection::Connection(Descriptor socket, const TlsContext& tls, int stop)
    : socket_(std::move(socket)), tls_(tls ? SSL_new(tls.get()) : nullptr, SSL_free), stop_(stop) {
  const int yes = 1;
  ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  if (!tls) return;
  is_open_ = tls_ && SSL_set_fd(tls_.get(), socket_.get()) == 1;
  if (is_open_) SSL_set_accept_state(tls_.get());  // the first read shakes hands
}

template <class Attempt>
size_t Connection::transfer(short event, Moment deadline, Attempt attempt) {
  while (is_open_) {
    if (tls_) ERR_clear_error();
    const ssize_t count = attempt();
    if (count > 0) return count;
    if (tls_) {
      const int error = SSL_get_error(tls_.get(), static_cast<int>(count));
      is_open_ = error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE;
      event = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else {
      is_open_ = count < 0 && (errno == EAGAIN || errno == EINTR);
    }
    if (is_open_ && !wait_for(event, deadline)) break;
  }
  return 0;
}

bool Connection::wait_for(short event, Moment deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - now()).count();
  if (left <= 0) return false;
  pollfd waits[] = {{socket_.get(), event, 0}, {stop_, POLLIN, 0}};
  ::poll(waits, 2, static_cast<int>(left));
  if (waits[1].revents != 0) is_open_ = false;
  return is_open_;
}

size_t Connection::read(std::span<char> into, Moment deadline) {
  return transfer(POLLIN, deadline, [&]() -> ssize_t {
    return tls_ ? SSL_read(tls_.get(), into.data(), static_cast<int>(into.size()))
                : ::recv(socket_.get(), into.data(), into.size(), 0);
  });
}

bool Connection::write(std::string_view bytes, Moment deadline) {
  while (!bytes.empty()) {
    const size_t count = transfer(POLLOUT, deadline, [&]() -> ssize_t {
      return tls_ ? SSL_write(tls_.get(), bytes.data(), static_cast<int>(bytes.size()))
                  : ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    });
    if (count == 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

void Connection::hang_up(Moment deadline) {
  if (tls_ && is_open_) SSL_shutdown(tls_.get());
  tls_.reset();
  ::shutdown(socket_.get(), SHUT_WR);
  char ignored[16384];
  while (is_open_ && wait_for(POLLIN, deadline)) read(ignored, deadline);
}

}  // namespace windrow
